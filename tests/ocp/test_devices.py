"""Devices, locks and reflexes at a fixed motion: against analytic answers and differences."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from gaitprior import InputError, Scenario
from gaitprior.analysis.cycle import of_kind
from gaitprior.body.devices import FEET
from gaitprior.body.muscle import activation_after, reflex_excitation
from gaitprior.body.points import markers_m, points_m
from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.node import HALF_CYCLE, Node
from gaitprior.ocp.outputs import outputs
from gaitprior.prediction.plan import plan
from gaitprior.prediction.problem import asymmetry

COARSE = Scenario().replace(speed=1.2, solver={"nodes": 10})
MOTOR = {
    "min_nm": -40,
    "max_power_w": 80,
    "max_rate_nm_per_s": 200,
    "net_power_w": 5,
    "mean_nm": -8,
}
CUFF = {"stiffness_nm_per_rad": 400, "damping_nms_per_rad": 8}
EVERYTHING = {
    "muscles": {"soleus": {"reflex_gain_s": 0.5}, "tib_ant": {"strength": 0}},
    "joints": {"knee_angle": {"min_deg": -40}, "mtp_angle": {"locked_deg": 0}},
    "springs": {
        "ankle_angle": {
            "stiffness_nm_per_rad": "free",
            "neutral_deg": "free",
            "damping_nms_per_rad": 2,
            "acts": "above",
            "clutch": "stance",
        }
    },
    "spring_between_feet": {
        "stiffness_n_per_m": 100,
        "slack_length_m": "free",
        "damping_ns_per_m": 3,
    },
    "exoskeletons": {"hip_flexion": MOTOR},
    "cuffs": {"ankle_angle": CUFF, "hip_flexion": CUFF},
}


@pytest.fixture(scope="module")
def posed(shipped_walk, problem_of):
    """A problem, and the shipped walk as its variables, with any further columns."""

    def pose(body, columns=(), **changes):
        problem = problem_of(COARSE.replace(body=body, **changes))
        return problem, problem.variables(shipped_walk.nodes.assign(**dict(columns)))

    return pose


def cycle(problem, x):
    return problem.mesh.motion(x).join(outputs(problem.body, problem.mesh, x))


def row(problem, x, name):
    return problem.assembly.values(x)[problem.rows.index[name]]


@pytest.mark.parametrize(("acts", "sign"), [("above", 1), ("below", -1)])
def test_a_one_way_spring_is_linear_when_taut_and_else_slack(posed, acts, sign):
    spring = {"stiffness_nm_per_rad": 100, "neutral_deg": -30, "damping_nms_per_rad": 2}
    nodes = cycle(*posed({"springs": {"knee_angle": spring | {"acts": acts}}}))
    deflection = nodes["position/knee_angle_r"] + np.radians(30)
    expected = (-100 * deflection - 2 * nodes["velocity/knee_angle_r"]) * (sign * deflection > 0)
    clear = deflection.abs() > 0.1
    assert {*np.sign(deflection[clear])} == {-1, 1}
    np.testing.assert_allclose(
        nodes["device_moment/knee_angle_r"][clear], expected[clear], atol=0.02
    )


@pytest.mark.parametrize("clutch", ["stance", "swing"])
def test_a_clutch_follows_its_own_foot_and_reports_its_net_power(posed, clutch):
    spring = {"stiffness_nm_per_rad": 100, "clutch": clutch}
    problem, x = posed({"springs": {"knee_angle": spring}})
    nodes = cycle(problem, x)
    load, moment = nodes["force/grf_y_l"], nodes["device_moment/knee_angle_l"]
    expected = -100 * nodes["position/knee_angle_l"] * ((load > 0.15) == (clutch == "stance"))
    clear = (load > 0.4) | (load.abs() < 0.01)
    assert clear.mean() > 0.5
    np.testing.assert_allclose(moment[clear], expected[clear], atol=0.5)
    power_w = (moment * nodes["velocity/knee_angle_l"]).mean()
    found = row(problem, x, "clutch_power/knee_angle")
    np.testing.assert_allclose(found * problem.model.mass_kg, power_w)


def test_a_band_does_the_virtual_work_of_its_tension(posed):
    band = {"stiffness_n_per_m": 200, "slack_length_m": 0.4, "damping_ns_per_m": 5}
    problem, x = posed({"spring_between_feet": band})
    nodes, model = cycle(problem, x), problem.model
    pose = of_kind(nodes, "position")
    ends = [(s.name, s.mass_centre_m) for s in model.segments if s.name in FEET]

    def length_m(pose):
        return np.linalg.norm(np.diff(points_m(model, pose, ends), axis=1)[:, 0], axis=1)

    def slope_m(change):
        return (length_m(pose + 1e-6 * change) - length_m(pose - 1e-6 * change)) / 2e-6

    stretch_m = length_m(pose) - 0.4
    tension_n = (200 * stretch_m + 5 * slope_m(of_kind(nodes, "velocity"))) * (stretch_m > 0)
    clear = abs(stretch_m) > 0.06
    assert {*np.sign(stretch_m[clear])} == {-1, 1}
    for name in "hip_flexion_r", "knee_angle_l", "hip_adduction_l":
        expected = -tension_n * slope_m(pose.columns == name)
        np.testing.assert_allclose(
            nodes[f"device_moment/{name}"][clear], expected[clear], atol=0.05
        )
        added = row(problem, x, f"balance/{name}") - row(*posed({}), f"balance/{name}")
        needed_nm = added * problem.body.numbers[f"unit/{name}"]
        np.testing.assert_allclose(needed_nm, -nodes[f"device_moment/{name}"][:10], atol=1e-9)


@pytest.mark.parametrize("full_cycle", [False, True])
def test_a_motors_rows_are_its_power_its_rate_and_their_means(posed, shipped_walk, full_cycle):
    wave = np.sin(np.linspace(0, 2 * np.pi, len(shipped_walk.nodes), endpoint=False))
    torques = {"exoskeleton/hip_flexion_r": wave - 2, "exoskeleton/hip_flexion_l": -wave - 2}
    body = {"exoskeletons": {"hip_flexion": MOTOR}}
    problem, x = posed(body, torques, solver={"full_cycle": full_cycle})
    nodes, own = cycle(problem, x), slice(problem.mesh.nodes)
    torque_nm = nodes["device_moment/hip_flexion_r"].to_numpy()
    power_w = torque_nm * nodes["velocity/hip_flexion_r"].to_numpy()
    rate = (torque_nm - np.roll(torque_nm, 1)) / (nodes[HALF_CYCLE][0] / 10)
    np.testing.assert_allclose(row(problem, x, "motor_power/hip_flexion_r"), power_w[own] / 80)
    np.testing.assert_allclose(row(problem, x, "motor_rate/hip_flexion_r"), rate[own] / 200)
    name, mass_kg = "hip_flexion_r" if full_cycle else "hip_flexion", problem.model.mass_kg
    net_w = row(problem, x, f"motor_net_power/{name}") * mass_kg + 5
    np.testing.assert_allclose(net_w, power_w.mean())
    np.testing.assert_allclose(row(problem, x, f"motor_mean/{name}") * mass_kg - 8, -20)


def test_a_cuff_in_series_softens_a_spring_but_no_stop(posed, shipped_walk):
    others = {"springs": {"knee_angle": {"stiffness_nm_per_rad": 200}}}
    others["joints"] = {"knee_angle": {"min_deg": -40}}
    gives = {
        f"cuff/knee_angle_{s}": -shipped_walk.nodes[f"position/knee_angle_{s}"] / 3 for s in "rl"
    }
    problem, x = posed(others | {"cuffs": {"knee_angle": {"stiffness_nm_per_rad": 400}}}, gives)
    np.testing.assert_allclose(row(problem, x, "cuff/knee_angle_l"), 0, atol=1e-9)
    softer = posed(others | {"springs": {"knee_angle": {"stiffness_nm_per_rad": 400 / 3}}})
    for name in "balance/knee_angle_r", "balance/knee_angle_l":
        np.testing.assert_allclose(row(problem, x, name), row(*softer, name), atol=1e-9)


def test_a_motor_pays_for_what_its_cuff_dissipates(posed, shipped_walk):
    phase = np.linspace(0, 2 * np.pi, len(shipped_walk.nodes), endpoint=False)
    spin = np.sin(np.pi / 10) * 20 / shipped_walk.stride_s  # of a sinusoid, by central differences
    torque_nm = 0.05 * (400 * np.sin(phase) + 8 * spin * np.cos(phase))
    waves = {
        "cuff/hip_flexion_r": 0.05 * np.sin(phase),
        "exoskeleton/hip_flexion_r": torque_nm / 10,
    }
    body = {"exoskeletons": {"hip_flexion_r": MOTOR | {"max_nm": 40}}}
    problem, x = posed(body | {"cuffs": {"hip_flexion": CUFF}}, waves)
    assert [*problem.body.devices.cuffs] == ["hip_flexion_r"]
    np.testing.assert_allclose(row(problem, x, "cuff/hip_flexion_r"), 0, atol=1e-9)
    soft, rigid = (
        row(*own, "motor_net_power/hip_flexion_r") for own in [(problem, x), posed(body, waves)]
    )
    np.testing.assert_allclose((soft - rigid) * problem.model.mass_kg, 8 * (0.05 * spin) ** 2 / 2)


def test_a_cuff_needs_a_device_and_a_stiffness(posed):
    with pytest.raises(InputError, match=r"body\.cuffs\.knee_angle: no spring or exoskeleton"):
        posed({"cuffs": {"knee_angle": CUFF}, "joints": {"knee_angle": {"min_deg": -40}}})
    with pytest.raises(InputError, match="a soft cuff needs stiffness_nm_per_rad too"):
        posed({"cuffs": {"knee_angle": {"damping_nms_per_rad": 1}}})


def test_a_reflex_is_linear_beyond_its_threshold_and_levels_off_at_the_cap():
    def excitation(velocity_per_s):
        return float(reflex_excitation(velocity_per_s, 0.02, 1.0, 0.5))

    assert excitation(0) == pytest.approx(0, abs=1e-6)
    assert excitation(3) == pytest.approx(0.02 * 2, rel=0.01)
    assert 0.49 < excitation(1000) < 0.5


def test_a_strong_reflex_asks_for_full_excitation_only_while_the_fibre_lengthens(posed):
    problem, x = posed({"muscles": {"vas_int": {"reflex_gain_s": 10}}})
    nodes = cycle(problem, x)
    now, length_m = nodes["activation/vas_int_r"], nodes["fibre_length/vas_int_r"]
    least = now[:10] - row(problem, x, "reflex/vas_int_r")
    growth_m = (np.roll(length_m, -1) - np.roll(length_m, 1))[:10]
    for node, excitation in (growth_m.argmin(), 0), (growth_m.argmax(), 1):
        expected = activation_after(np.roll(now, 1)[node], excitation, nodes[HALF_CYCLE][0] / 10)
        assert least[node] == pytest.approx(float(expected), abs=0.03)


def test_muscle_edits_reach_only_their_muscles(posed):
    edits = {"soleus": {"tendon_slack_length": 0.95}, "tib_ant": {"strength": 0}}
    problem, x = posed({"muscles": edits | {"glut_med1": {"max_activation": 0.3}}})
    usual, same = posed({})
    nodes, before = cycle(problem, x), cycle(usual, same)
    assert (nodes["fibre_length/soleus_r"] > before["fibre_length/soleus_r"] + 0.008).all()
    assert not nodes["muscle_force/tib_ant_r"].any()
    assert nodes["metabolic_rate/tib_ant_r"].abs().max() < 1e-4
    caps = {n: q.upper for n, q in problem.mesh.quantities.items() if q != usual.mesh.quantities[n]}
    assert caps == {"activation/glut_med1_r": 0.3, "activation/glut_med1_l": 0.3}


@pytest.mark.parametrize("model", ["calibrated", "bhargava", "umberger", "houdijk", "lichtwark"])
def test_a_muscle_without_strength_has_finite_derivatives(posed, model):
    problem, x = posed({"muscles": {"soleus": {"strength": 0}}}, energy_model=model)
    assert np.isfinite(problem.assembly.hessian(x, np.ones(len(problem.rows))).data).all()


def test_only_a_device_gives_a_held_joint_a_moment(posed):
    joints = {"knee_angle": {"min_deg": -40, "held_by": "person"}, "elbow_flex": {"locked_deg": 90}}
    problem, x = posed({"joints": joints, "arms": "held"}, {"brace/elbow_flex_r": 0.3})
    nodes = cycle(problem, x)
    assert [*of_kind(nodes, "device_moment")] == ["elbow_flex_r", "elbow_flex_l"]
    np.testing.assert_allclose(nodes["device_moment/elbow_flex_r"][:10], 3)
    np.testing.assert_allclose(nodes["position/elbow_flex_l"], np.pi / 2)
    assert nodes["position/knee_angle_r"].min() == pytest.approx(np.radians(-40))
    assert not nodes["position/arm_flex_r"].any()


def test_a_free_number_acts_as_the_value_that_is_reported(posed):
    key = "body.springs.ankle_angle."
    free = {"stiffness_nm_per_rad": "free", "neutral_deg": "Free"}
    moved = {f"unknown/{key}{name}": 0.4 for name in free}
    problem, x = posed({"springs": {"ankle_angle": free}}, moved)
    chosen = {name: cycle(problem, x)[f"chosen/{key}{name}"][0] for name in free}
    fixed, same = posed({"springs": {"ankle_angle": chosen}})
    assert all(chosen.values())
    np.testing.assert_allclose(problem.assembly.values(x), fixed.assembly.values(same), atol=1e-9)


def test_the_derivatives_and_the_symmetry_of_every_device(posed, assert_derivative):
    problem, x = posed(EVERYTHING, step_width_m=0.2)
    assert asymmetry(problem, x) is None
    x = x + np.random.default_rng(0).uniform(0, 0.005, len(x))
    assembly = problem.assembly
    assert_derivative(assembly.values, assembly.jacobian(x), x)
    multipliers = np.random.default_rng(2).normal(size=len(problem.rows))
    upper = assembly.hessian(x, multipliers)
    assert_derivative(lambda y: multipliers @ assembly.jacobian(y), upper + sp.triu(upper, 1).T, x)


@pytest.mark.parametrize(
    "body",
    [
        {"joints": {"lumbar_bending": {"locked_deg": 5}}},
        {"joints": {"lumbar_bending": {"max_deg": 15}}},
        {"exoskeletons": {"lumbar_bending": {"max_nm": 5}}},
    ],
)
def test_a_device_that_favours_one_way_of_bending_needs_the_full_cycle(posed, body):
    assert asymmetry(*posed(body))


def test_a_node_gives_the_place_of_any_point(posed):
    problem, x = posed({})
    model, node = problem.model, Node(problem.body, problem.mesh)
    pose, marker = of_kind(cycle(problem, x), "position")[:10], model.markers[0].name

    def at_nodes(point):
        kernel = Kernel(node.trace({axis: point[i] for i, axis in enumerate("xyz")}))
        return kernel.value((problem.mesh.stencil @ x)[kernel.signals])

    tip = "toes_l", (0.05, 0, 0.01)
    np.testing.assert_allclose(at_nodes(node.point_m(*tip)), points_m(model, pose, [tip])[:, 0])
    np.testing.assert_allclose(at_nodes(node.point_m(marker)), markers_m(model, pose).iloc[:, :3])
    centres = points_m(model, pose, [(s.name, s.mass_centre_m) for s in model.segments])
    centre = np.average(centres, axis=1, weights=[s.mass_kg for s in model.segments])
    np.testing.assert_allclose(at_nodes(node.centre_of_mass_m()), centre)
    with pytest.raises(InputError, match="did you mean 'toes_r'"):
        node.point_m("toe_r")


def test_an_unedited_body_has_no_row_or_variable_of_a_device(posed):
    problem, _ = posed({})
    names = pd.Series([*problem.rows.index, *problem.mesh.index])
    kinds = {*names[names.str.contains("/")].str.partition("/")[0]}
    rows = {"balance", "contact", "tendon", "excitation", "cost"}
    assert kinds == rows | {"position", "torque", "activation", "stretch", "force"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"joints": {"knee": {"min_deg": 0}}}, "body.joints: unknown joint angle 'knee'"),
        ({"joints": {"knee_angle": {"locked_deg": 30}}}, "no angle; .* from -135 to 10°"),
        ({"joints": {"knee_angle": {"min_deg": 5, "max_deg": 0}}}, "must be below max_deg"),
        ({"joints": {"knee_angle": {"min_deg": -5, "locked_deg": 0}}}, "a locked joint has no"),
        ({"springs": {"lumbar_bending": {"clutch": "swing"}}}, "has no foot of its own"),
        ({"springs": {"knee_angle": {"neutral_deg": 200}}}, "neutral_deg: .* 180, not 200$"),
        ({"springs": {"knee_angle": {"neutral_deg": "fre"}}}, "neutral_deg: .*number.*'fre'$"),
        ({"exoskeletons": {"knee_angle": {"min_nm": -5, "mean_nm": 2}}}, "between min_nm and"),
        ({"exoskeletons": {"knee_angle": {"net_power_w": 2}}}, "the motor has no torque"),
        ({"exoskeletons": {"knee_angle": MOTOR, "knee_angle_r": {"max_nm": 1}}}, "two motors"),
    ],
)
def test_an_edit_that_cannot_be_met_is_refused(shipped_walk, body, message):
    with pytest.raises(InputError, match=message):
        COARSE.replace(body=body).edited(shipped_walk.model)


@pytest.mark.parametrize(("name", "is_scored"), [("knee_angle", False), ("knee_angle_r", True)])
def test_the_prior_does_not_score_an_angle_that_is_locked_on_both_sides(posed, name, is_scored):
    straight, bent = (
        row(*posed({"joints": {name: {"locked_deg": angle}}}), "cost/prior")[0]
        for angle in (0, -60)
    )
    assert (straight != bent) == is_scored


def test_a_new_lock_is_reached_through_elastic_stages(shipped_walk):
    assert len(plan(COARSE.replace(cadence_spm=120), shipped_walk)) == 1
    assert plan(COARSE.replace(body={"arms": "held"}), shipped_walk)[0].elastic
