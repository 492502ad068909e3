import math

import casadi as ca
import pytest

from gaitprior import InputError, Scenario
from gaitprior.ocp.node import Node
from gaitprior.ocp.terms.own import own_term
from gaitprior.prediction.guess import generic_guess
from gaitprior.prediction.problem import asymmetry
from gaitprior.scenario import OwnCost


def traced(problem, **cost):
    return own_term(Node(problem.body, problem.mesh), "mine", OwnCost(**cost))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda node: node.activation("soleus"), "the gait has no variable 'activation/soleus'"),
        (lambda node: node.motion.position["knee"], "KeyError: 'knee'"),
        (lambda node: 1 if node.speed_mps > 1 else 0, "(Runtime)?E"),
        (lambda node: math.sin(node.speed_mps), "expected one number that depends on the node"),
        (lambda node: ca.vertcat(node.speed_mps, 1), "expected one number"),
        (lambda node: None, "expected one number"),
    ],
)
def test_a_faulty_function_is_named(problem, function, message):
    with pytest.raises(InputError, match=f"costs.mine: {message}"):
        traced(problem, function=function)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def mien(node): ...", r"terms\.py: unknown function 'mine'; did you mean 'mien'"),
        ("def mine(node):\n    return 1 / 0", r"terms\.py: line 2: costs\.mine: ZeroDivisionError"),
        ("\nimport no_such", r"terms\.py: line 2: costs\.mine: ModuleNotFoundError"),
        ("def mine(", r"costs\.mine: SyntaxError: .*terms\.py, line 1"),
    ],
)
def test_a_faulty_file_is_named(problem, tmp_path, text, message):
    (tmp_path / "terms.py").write_text(text)
    with pytest.raises(InputError, match=message):
        traced(problem, file=tmp_path / "terms.py")


def test_a_stored_scenario_keeps_the_weight_and_no_code(problem):
    def mine(node):
        return node.speed_mps

    stored = Scenario.model_validate_json(Scenario(costs={mine: 2}).model_dump_json())
    assert stored.cost_weights["mine"] == 2
    with pytest.raises(InputError, match=r"costs\.mine: give its file"):
        traced(problem, **dict(stored.costs["mine"]))


def test_a_term_named_as_a_newer_built_in_one_takes_its_place():
    def fatigue(node):
        return node.activation("soleus_r")

    scenario = Scenario(costs={fatigue: 2})
    assert scenario.cost_weights["fatigue"] == 2
    assert scenario.unedited().cost_weights["fatigue"] == 0


@pytest.mark.parametrize(
    ("key", "message"), [("effort", "is a built-in term"), (lambda node: 0, "not '<lambda>'")]
)
def test_a_term_needs_a_name_of_its_own(key, message):
    with pytest.raises(InputError, match=f"costs: .*{message}"):
        Scenario().replace(costs={key: {}})


def test_a_one_sided_term_is_noticed_even_where_the_start_is_constant(problem_of):
    def even(node):
        return node.activation("soleus_r") ** 2 + node.activation("soleus_l") ** 2

    def a_right_one(node):
        return node.activation("soleus_r") ** 2

    scenario = Scenario().replace(solver={"nodes": 10}, costs={even: 1, a_right_one: 1})
    own = problem_of(scenario)
    variables = own.variables(generic_guess(scenario, own.model))
    assert asymmetry(own, variables) == "cost/a_right_one"
    assert own.costs(variables)["even"] == pytest.approx(2 * 0.1**2)


def test_a_term_that_is_not_finite_is_refused(problem_of, shipped_walk):
    def root(node):
        return ca.sqrt(-node.speed_mps)

    own = problem_of(Scenario().replace(solver={"nodes": 10}, costs={root: 1}))
    with pytest.raises(InputError, match=r"costs\.root: it is not finite"):
        own.variables(shipped_walk.nodes)
