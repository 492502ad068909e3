"""Each example's edit, in the equations at one fixed gait, against an analytic answer."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from gaitprior import InputError, Scenario
from gaitprior.body.edited import Unknown
from gaitprior.body.scaling import scaled
from gaitprior.nlp.mesh import Tap
from gaitprior.ocp import dynamics, muscles
from gaitprior.ocp.node import Node
from gaitprior.ocp.outputs import outputs
from gaitprior.prediction.problem import gait_mesh, gait_problem

EXAMPLES = Path(__file__).parents[2] / "examples"
COARSE = {"speed": 1.2, "solver": {"nodes": 10}}
EVERYTHING = {
    "slope_percent": 5,
    "body": {
        "muscles": {"soleus_l": {"strength": 0.5, "fibre_length": 0.9, "tendon_stiffness": 2}},
        "loads": {"torso": {"mass_kg": 5, "up_m": 0.1}},
        "springs": {"ankle_angle_r": {"stiffness_nm_per_rad": 50, "neutral_deg": 5}},
        "exoskeletons": {"hip_flexion_l": {"min_nm": -10, "max_nm": 20}},
    },
    "contact": {"shoes": {"left": {"stiffness": 2, "damping": 0.5}}},
}


def example(name):
    return Scenario.load(EXAMPLES / f"{name}.yaml")


@pytest.fixture(scope="module")
def posed(shipped_walk, problem_of):
    """A scenario's problem, and the shipped walk as its variables."""

    def pose(scenario, **changes):
        problem = problem_of(scenario.replace(**COARSE).replace(**changes))
        return problem, problem.variables(shipped_walk.nodes)

    return pose


def rows(problem, variables):
    values = problem.assembly.values(variables)
    return pd.DataFrame({name: values[index] for name, index in problem.rows.index.items()})


@pytest.fixture(scope="module")
def usual(posed):
    return posed(Scenario())


@pytest.fixture(scope="module")
def change(posed, usual):
    """What a scenario adds to each row."""
    return lambda scenario: rows(*posed(scenario)) - rows(*usual)


@pytest.fixture(scope="module")
def everything(posed):
    return posed(Scenario().replace(**EVERYTHING))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.yaml")), ids=lambda path: path.stem)
def test_an_example_names_parts_of_the_model(path, shipped_walk):
    scenario = Scenario.load(path)
    assert scenario != Scenario()
    assert len(scenario.edited(shipped_walk.model).muscles) == 92
    one_sided = "weak_calf", "drop_foot", "knee_brace", "patient", "lengthening"
    assert scenario.full_cycle == (path.stem in one_sided)


def test_short_fibres_pull_harder_when_the_ankle_is_bent_most(change, usual):
    problem, variables = usual
    most = variables[problem.mesh.index["position/ankle_angle_r"]].argmax()
    other = variables[problem.mesh.index["position/ankle_angle_l"]].argmax()
    added = change(example("contracture"))
    assert max(added["tendon/soleus_r"][most], added["tendon/soleus_l"][other]) > 0.1
    assert not added["tendon/tib_ant_r"].any()


def test_a_stiff_tendon_stretches_less_for_the_same_force(usual):
    problem, variables = usual
    model, mesh, stiff = problem.model, problem.mesh, example("stiff_tendon")
    before, after = (outputs(own.edited(model), mesh, variables) for own in (Scenario(), stiff))
    peak = before["muscle_force/soleus_r"].argmax()
    assert after["muscle_force/soleus_r"].equals(before["muscle_force/soleus_r"])
    assert after["fibre_length/soleus_r"][peak] > before["fibre_length/soleus_r"][peak] + 0.005


def test_a_load_acts_as_a_segment_of_that_mass(change, usual):
    problem, variables = usual
    model, mesh = problem.model, problem.mesh
    torso = next(segment for segment in model.segments if segment.name == "torso")
    pack = {"name": "pack", "parent": "torso", "joint": (), "inertia_kgm2": ((0, 0, 0),) * 3}
    pack |= {"mass_kg": 20, "mass_centre_m": np.add(torso.mass_centre_m, (-0.15, 0, 0)).tolist()}
    laden = model.model_copy(update={"segments": (*model.segments, torso.model_copy(update=pack))})
    bare, welded, carried = (
        outputs(scenario.edited(body), mesh, variables)[: mesh.nodes].filter(regex="^mom")
        for body, scenario in [
            (model, Scenario()),
            (laden, Scenario()),
            (model, example("backpack")),
        ]
    )
    np.testing.assert_allclose(carried[welded.columns], welded, atol=1e-9)
    added = change(example("backpack"))
    for name in model.coordinate:
        expected = (welded - bare)[f"moment/{name}"] / problem.body.numbers[f"unit/{name}"]
        np.testing.assert_allclose(added[f"balance/{name}"], expected, atol=1e-9)
    assert added["balance/pelvis_ty"].mean() == pytest.approx(20 / model.mass_kg, rel=0.01)


def test_a_joints_damping_resists_its_speed(posed):
    (problem, x), free = (posed(Scenario(), body={"joint_damping_nms_per_rad": d}) for d in (3, 0))
    added = (rows(problem, x) - rows(*free))["balance/knee_angle_r"]
    speed = outputs(problem.body, problem.mesh, x)["velocity/knee_angle_r"][: len(added)]
    np.testing.assert_allclose(added * problem.body.numbers["unit/knee_angle_r"], 3 * speed)


def test_a_slope_tilts_gravity(posed, usual):
    uphill = rows(*posed(example("uphill")))
    added, angle = uphill - rows(*usual), np.arctan(0.1)
    np.testing.assert_allclose(added["balance/pelvis_tx"], np.sin(angle))
    np.testing.assert_allclose(added["balance/pelvis_ty"], np.cos(angle) - 1)
    assert uphill["impulse"][0] == pytest.approx(-np.sin(angle), abs=0.005)


def test_on_a_slope_the_prior_sees_the_body_against_the_vertical(posed, usual):
    """A level gait, turned back by the slope's angle, is as likely as it was on the level."""
    (level, variables), (uphill, _) = usual, posed(example("uphill"))
    index, cos, sin = level.mesh.index, np.cos(np.arctan(0.1)), np.sin(np.arctan(0.1))
    variables = variables.copy()
    variables[[*index["position/pelvis_rotation"], *index["position/pelvis_obliquity"]]] = 0
    turned = variables - level.mesh.pack({"position/pelvis_tilt": np.arctan(0.1)})
    for side in "rl":
        x, y = index[f"force/grf_x_{side}"], index[f"force/grf_y_{side}"]
        turned[x] = cos * variables[x] + sin * variables[y]
        turned[y] = cos * variables[y] - sin * variables[x]
    likely = level.costs(variables)["prior"]
    assert uphill.costs(turned)["prior"] == pytest.approx(likely)
    assert uphill.costs(variables)["prior"] > likely + 0.01


def test_a_shoe_scales_the_contact_of_its_own_foot(posed):
    def forces_bw(**contact):
        problem, variables = posed(Scenario(), contact=contact, solver={"full_cycle": True})
        gaps = rows(problem, variables)
        return [
            gaps[f"contact/grf_y_{s}"] + variables[problem.mesh.index[f"force/grf_y_{s}"]]
            for s in "rl"
        ]

    shoes = example("soft_shoes").contact.shoes.model_dump() | {"left": {"stiffness": 2}}
    right, left = forces_bw(shoes=shoes)
    damped_right, damped_left = forces_bw(damping_s_per_m=2 * Scenario().contact.damping_s_per_m)
    np.testing.assert_allclose(right, 0.33 * damped_right, atol=1e-9)
    np.testing.assert_allclose(left, 0.66 * damped_left, atol=1e-9)


def test_springs_add_up_and_pull_towards_their_neutral_angle(posed, usual):
    more = {"Ankle_Angle": {"stiffness_nm_per_rad": 50, "neutral_deg": 10}}
    problem, variables = posed(example("orthosis"), body={"springs": more})
    angle = variables[problem.mesh.index["position/ankle_angle_l"]]
    added = (rows(problem, variables) - rows(*usual))["balance/ankle_angle_l"]
    needed_nm = added * problem.body.numbers["unit/ankle_angle_l"]
    np.testing.assert_allclose(needed_nm, 200 * angle + 50 * (angle - np.radians(10)))


def test_motors_on_one_joint_add_up(shipped_walk):
    more = {"exoskeletons": {"ankle_angle_l": {"min_nm": -10, "max_nm": 5}}}
    found = example("exoskeleton").replace(body=more).edited(shipped_walk.model).devices.motors
    assert {k: [v.min_nm, v.max_nm] for k, v in found.items()} == {
        "ankle_angle_r": [-50, 0],
        "ankle_angle_l": [-60, 5],
    }


def test_a_full_cycle_holds_the_equations_of_both_halves(posed, usual):
    problem, variables = usual
    halves = pd.concat([rows(problem, part) for part in problem.mesh.parts(variables)])
    full, _ = posed(Scenario(), solver={"full_cycle": True})
    whole = rows(full, full.variables(problem.mesh.table(variables)))
    np.testing.assert_allclose(whole, halves, atol=1e-6)


def test_the_derivatives_of_a_full_cycle_with_every_edit(everything, assert_derivative):
    problem, x = everything
    assembly = problem.assembly
    assert_derivative(assembly.values, assembly.jacobian(x), x)
    multipliers = np.random.default_rng(2).normal(size=len(problem.rows))
    upper = assembly.hessian(x, multipliers)
    assert_derivative(lambda y: multipliers @ assembly.jacobian(y), upper + sp.triu(upper, 1).T, x)


def test_other_values_compile_nothing(problem_of, functions_of):
    edited = Scenario().replace(**COARSE).replace(**EVERYTHING)
    other = edited.replace(
        slope_percent=-3,
        contact={"shoes": None},
        body={
            "loads": {"torso": {"mass_kg": 1, "forward_m": 0.2, "up_m": 0}},
            "springs": {"ankle_angle_r": {"neutral_deg": 0}},
        },
    )
    own = functions_of(lambda: problem_of(edited))
    assert functions_of(lambda: problem_of(other)) == own
    assert {*functions_of(lambda: problem_of(Scenario().replace(**COARSE)))} < {*own}


def test_another_height_and_mass_compile_nothing(problem_of, functions_of, shipped_walk):
    scenario = Scenario().replace(**COARSE).replace(**EVERYTHING)
    child = scaled(shipped_walk.model, length=0.71, mass=0.37)
    assert functions_of(lambda: problem_of(scenario, child)) == functions_of(
        lambda: problem_of(scenario)
    )


def test_an_unknown_acts_as_the_constant_that_it_stands_for(
    posed, shipped_prior, assert_derivative
):
    scenario = example("orthosis").replace(**COARSE)
    edits = {
        "muscles": {"soleus": {"strength": 0.6, "mass": 1}},
        "springs": {"ankle_angle": {"neutral_deg": np.degrees(0.1)}},
    }
    fixed, variables = posed(
        scenario, body=edits, contact={"damping_s_per_m": 2 * scenario.contact.damping_s_per_m}
    )
    body = scenario.edited(fixed.model).with_unknowns(
        calf=Unknown(("soleus_r/max_force_n", "soleus_l/max_force_n")),
        neutral=Unknown(("spring/0/neutral_rad", "spring/1/neutral_rad"), unit=0.5),
        damping=Unknown(("ground_r/damping_s_per_m", "ground_l/damping_s_per_m")),
    )
    free = gait_problem(scenario, body, shipped_prior)
    x = np.append(variables, [-0.4, 0.2, 1])
    np.testing.assert_allclose(free.assembly.values(x), fixed.assembly.values(variables), atol=1e-9)
    assert_derivative(free.assembly.values, free.assembly.jacobian(x), x)


def test_every_parameter_can_be_an_unknown(everything):
    problem, _ = everything
    body = problem.body.with_unknowns(all=Unknown(tuple(problem.body.parameters), unit=1))
    asked = set()

    class Listening(Node):
        def parameter(self, names):
            asked.update([names] if isinstance(names, str) else names)
            return super().parameter(names)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(muscles, "Node", Listening)
        mesh = gait_mesh(Scenario().replace(**COARSE).replace(**EVERYTHING), body)
        patch.setattr(dynamics, "Node", Listening)
        formulas = [*dynamics.skeleton_formulas(body), *muscles.muscle_formulas(body)]
        traces = [formula.on(body, mesh) for formula in formulas]
    assert asked == {name for name in body.parameters if "/location_m/" not in name}
    signal = mesh.signal("unknown/all", Tap.VALUE)[0]
    assert sum(signal not in trace.signals for trace in traces) == 1  # the exoskeleton has none
    with pytest.raises(InputError, match="did you mean 'soleus_r/max_force_n'"):
        body.with_unknowns(typo=Unknown(("soleus_r/max_force",)))


@pytest.mark.parametrize(
    ("key", "name", "message"),
    [
        ("loads", "tibea", "unknown segment 'tibea'; did you mean 'tibia'"),
        ("springs", "pelvis_tilt", "unknown joint angle 'pelvis_tilt'"),
        ("exoskeletons", "ankle_r", "unknown joint angle 'ankle_r'; did you mean 'ankle_angle_r'"),
    ],
)
def test_an_unknown_part_is_refused(posed, key, name, message):
    with pytest.raises(InputError, match=f"body.{key}: {message}"):
        posed(Scenario(), body={key: {name: {}}})
