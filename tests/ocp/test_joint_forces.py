"""Joint forces at a fixed motion. tests/api/test_export.py sets them against OpenSim's."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

from gaitprior import InputError, Scenario, simulate, summarise
from gaitprior.analysis.cycle import of_kind
from gaitprior.body.devices import FEET
from gaitprior.body.points import points_m
from gaitprior.nlp.assembly import Assembly
from gaitprior.nlp.mesh import Layout, Quantity
from gaitprior.ocp.joint_forces import joint_force_bw, joint_forces_bw
from gaitprior.ocp.node import HALF_CYCLE, SPEED, Node
from gaitprior.ocp.terms.joints import JOINT_TERMS


def vectors_bw(gait, joint):
    forces_bw = joint_forces_bw(gait)
    return forces_bw[[f"joint_force/{joint}_{axis}_r" for axis in "xyz"]].to_numpy()


def edited(gait, **body):
    return replace(gait, scenario=gait.scenario.replace(body=body))


@pytest.fixture(scope="module")
def standing(shipped_walk):
    """Upright and still on the right foot, with slack muscles."""
    nodes = (0 * shipped_walk.nodes).assign(**{HALF_CYCLE: 0.5, SPEED: 0, "force/grf_y_r": 1})
    return replace(shipped_walk, nodes=nodes)


def test_a_standing_joint_bears_all_but_what_lies_beyond_it(standing):
    model = standing.model
    for joint, beyond in model.leg_joints.items():
        share = sum(s.mass_kg for s in model.segments if s.name in beyond) / model.mass_kg
        expected_bw = share - 1 if joint.endswith("_r") else share  # the left leg hangs
        found_bw = joint_forces_bw(standing)[f"joint_force/{joint[:-2]}_y{joint[-2:]}"]
        np.testing.assert_allclose(found_bw, expected_bw, atol=1e-9)


def test_a_muscle_presses_only_on_the_joints_that_it_crosses(standing):
    weight_n = standing.model.weight_n
    tense = replace(standing, nodes=standing.nodes.assign(**{"muscle_force/med_gas_r": weight_n}))
    for joint, expected_bw in ("hip", 0), ("knee", 1), ("ankle", 1):
        change_bw = vectors_bw(tense, joint) - vectors_bw(standing, joint)
        np.testing.assert_allclose(np.linalg.norm(change_bw, axis=1), expected_bw, atol=0.02)
        np.testing.assert_allclose(change_bw[:, 1], -expected_bw, atol=0.05)


def test_a_load_and_a_band_reach_the_joints_above_them(standing):
    band = {"stiffness_n_per_m": 1000, "slack_length_m": 0.05}
    worn = edited(standing, loads={"tibia": {"mass_kg": 3}}, spring_between_feet=band)
    model, positions = standing.model, of_kind(standing.nodes, "position")
    centres = [(s.name, s.mass_centre_m) for s in model.segments if s.name in FEET]
    apart_m = np.linalg.norm(np.diff(points_m(model, positions, centres)[0], axis=0))
    outwards_bw = 1000 * (apart_m - 0.05) / model.weight_n
    for joint, load_kg in ("hip", 3), ("knee", 3), ("ankle", 0):
        change_bw = vectors_bw(worn, joint) - vectors_bw(standing, joint)
        assert change_bw[0] == pytest.approx([0, load_kg / model.mass_kg, outwards_bw], abs=1e-3)


def test_a_motion_that_does_not_repeat_has_the_same_forces_to_its_ends(shipped_run):
    piece = shipped_run.nodes.assign(time_s=shipped_run.elapsed_s)[5:25].reset_index(drop=True)
    found = joint_forces_bw(replace(shipped_run, nodes=piece))
    np.testing.assert_allclose(found, joint_forces_bw(shipped_run)[5:25], atol=1e-6)


def test_a_skeleton_has_none(shipped_walk):
    skeleton = replace(shipped_walk, model=shipped_walk.model.with_parts(muscles=()))
    assert joint_forces_bw(skeleton).empty
    assert summarise(skeleton)["sides"]["right"]["knee_joint_force_bw"] is None


def test_an_unknown_joint_is_refused(shipped_walk):
    with pytest.raises(InputError, match="unknown joint 'knee'; did you mean 'knee_"):
        joint_force_bw(Node(shipped_walk.body), "knee")


def test_the_term_has_true_derivatives(problem, point, assert_derivative):
    kernels = list(JOINT_TERMS["knee_joint_force"](Node(problem.body, problem.mesh)))
    rows = Layout([Quantity("cost/knee_joint_force", per_node=False)], problem.mesh.nodes)
    term, one = Assembly(problem.mesh, rows, kernels), np.ones(1)
    assert_derivative(term.values, term.jacobian(point), point)
    upper = term.hessian(point, one)
    assert_derivative(lambda x: one @ term.jacobian(x), upper + sp.triu(upper, 1).T, point)


def test_a_weight_on_the_knee_unloads_it(shipped_walk):
    scenario = Scenario().replace(speed=1.2, solver={"nodes": 15})
    spared = simulate(scenario, weights={"knee_joint_force": 0.1})
    assert spared.converged and not spared.scenario.full_cycle
    size_bw, usual_bw = (joint_forces_bw(g)["joint_force/knee_r"] for g in (spared, shipped_walk))
    assert size_bw.max() < 0.85 * usual_bw.max()
    assert spared.record.costs["knee_joint_force"] == pytest.approx((size_bw**2).mean())
