from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitprior import InputError, Scenario
from gaitprior.ocp.terms.joints import JOINT_TERMS
from gaitprior.prediction.problem import TERMS
from gaitprior.scenario import OBJECTIVES, SPEED_RANGE_MPS, Weights

DEFAULTS = Scenario().model_dump()

scenarios = st.fixed_dictionaries(
    {},
    optional={
        "speed": st.floats(*SPEED_RANGE_MPS) | st.just("free"),
        "gait": st.sampled_from(["auto", "walk", "run"]),
        "objective": st.sampled_from(list(OBJECTIVES)),
        "weights": st.dictionaries(st.sampled_from(list(TERMS)), st.floats(0, 1e4)),
        "body": st.fixed_dictionaries({"strength": st.floats(0.1, 5)}),
        "seed": st.integers(min_value=0),
        "solver": st.fixed_dictionaries({"constraint_tolerance": st.floats(1e-9, 1e-3)}),
    },
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)
places = st.sampled_from(
    [(key,) for key in DEFAULTS]
    + [(key, inner) for key, part in DEFAULTS.items() if isinstance(part, dict) for inner in part]
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("scenario") / "scenario.yaml"


def load(path, text):
    path.write_text(text, encoding="utf-8")
    return Scenario.load(path)


def loads_or_is_refused_in_one_line(path, text):
    try:
        scenario = load(path, text)
    except InputError as error:
        assert str(error).startswith(f"{path}: ")
        assert len(str(error).splitlines()) == 1
    else:
        assert scenario.replace() == scenario


@given(scenarios, st.booleans())
def test_a_file_gives_the_scenario_that_it_states(path, content, flow):
    scenario = load(path, yaml.safe_dump(content, default_flow_style=flow))
    found = scenario.model_dump()
    for key, default in DEFAULTS.items():
        if isinstance(default, dict):
            assert found[key] == default | content.get(key, {})
        else:
            assert found[key] == content.get(key, default)
    assert load(path, yaml.safe_dump(scenario.model_dump(mode="json"))) == scenario


@settings(max_examples=200)
@given(places, anything)
def test_any_value_loads_or_is_refused_in_one_line(path, place, value):
    for key in reversed(place):
        value = {key: value}
    loads_or_is_refused_in_one_line(path, yaml.safe_dump(value))


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*DEFAULTS, *"\n\t[]{}&*!~#'\"?|<-1", ": ", "  ", "\0", "!!int "])))
def test_any_text_loads_or_is_refused_in_one_line(path, pieces):
    loads_or_is_refused_in_one_line(path, "".join(pieces))


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("# only a comment\n", {}),
        ("body:\n#  strength: 3\n", {}),
        ("body:\n  loads:\n#    torso: {mass_kg: 3}\n", {}),
        ("speed: 1,25", {"speed": 1.25}),
        ("speed: ' Free '\ngait: Run", {"speed": "free", "gait": "run"}),
        ("start: Generic", {"start": "generic"}),
        ("solver:\n\tconstraint_tolerance: 1e-6", {"solver": {"constraint_tolerance": 1e-6}}),
    ],
)
def test_what_people_type_is_understood(path, text, changes):
    assert load(path, text) == Scenario().replace(**changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sped: 1", "unknown key 'sped'; did you mean 'speed'"),
        ("body: {strenght: 1}", "body: unknown key 'strenght'; did you mean 'strength'"),
        ("speed: 5 km/h", r"speed: expected .* \(m/s\) or 'free', not '5 km/h'"),
        ("speed: yes", "'speed' cannot be true or false"),
        ("weights: {prior: -1}", "weights.prior: .* 0, not -1"),
        ("weights: {prior: .inf}", "weights.prior: .* finite"),
        (f"weights: {dict.fromkeys(Weights.model_fields, 0)}", "weights: all are zero"),
        ("solver: {nodes: 20.5}", "solver.nodes: .* integer"),
        ("solver: {max_iterations: 1000000000000}", "solver.max_iterations: .* less than"),
        ("start: 3", "start: expected 'shipped', 'generic' or"),
    ],
)
def test_a_mistake_is_named(path, text, message):
    with pytest.raises(InputError, match=rf"scenario\.yaml: line 1: {message}"):
        load(path, text)


def test_paths_are_relative_to_the_file(path):
    scenario = load(path, "model: ~$é.json\nprior: ~/prior\nstart: ../walk")
    assert scenario.model == path.parent / "~$é.json"
    assert scenario.prior == Path.home() / "prior"
    assert scenario.start == path.parent / "../walk"


def test_replacing_a_key_keeps_the_rest_of_its_section():
    scenario = Scenario().replace(solver={"nodes": 77}).replace(solver={"max_iterations": 5})
    assert (scenario.solver.nodes, scenario.solver.max_iterations) == (77, 5)


def test_edits_compose_at_any_depth():
    weak = Scenario().replace(body={"muscles": {"soleus": {"strength": 0.5}, "tfl": {"mass": 2}}})
    both = weak.replace(body={"muscles": {"soleus": {"fibre_length": 0.8}, "tfl": None}})
    soleus, tfl = both.body.muscles.values()
    assert (soleus.strength, soleus.fibre_length, tfl.mass) == (0.5, 0.8, None)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_every_cost_term_has_a_weight_that_can_be_changed(objective):
    assert {*OBJECTIVES[objective]} <= {*Weights.model_fields} == {"prior", *TERMS, *JOINT_TERMS}
    scenario = Scenario().replace(objective=objective, weights={"prior": 0})
    unused = dict.fromkeys(Weights.model_fields, 0)
    assert scenario.cost_weights == unused | OBJECTIVES[objective] | {"prior": 0}
