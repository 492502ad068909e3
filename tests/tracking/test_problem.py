from functools import partial

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from gaitprior import Scenario
from gaitprior.analysis.cycle import of_kind
from gaitprior.body.points import Replay, default_pose, markers_m
from gaitprior.body.scaling import scaled
from gaitprior.nlp.mesh import FullMesh, OpenMesh, Quantity, Tap, padded
from gaitprior.nlp.solver import Limits
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.problem import Problem, variables_of
from gaitprior.ocp.stages import Step, run_steps
from gaitprior.ocp.terms.effort import skeleton_exertion
from gaitprior.ocp.terms.inertial import sensor_readings
from gaitprior.ocp.terms.prior import HEADING
from gaitprior.ocp.terms.smoothness import roughness
from gaitprior.ocp.tracked import Seat
from gaitprior.study.experiments.markers.tracks import SENSORS, noisy_sensors
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.problem import TIME_UNIT_S, tracking_problem, tracking_terms

TIMES_S = np.linspace(0.1, 0.18, 5)
SEATS = dict.fromkeys(SENSORS, Seat(turn=(0.5, 0.5, 0.5, 0.5), place_m=(0.1, 0.05, 0)))


def table_of(truth):
    rows = pd.concat(
        [truth.positions.add_prefix("position/"), truth.forces_bw.add_prefix("force/")], axis=1
    )
    return padded(rows[10:15]).assign(**{HALF_CYCLE: TIME_UNIT_S, SPEED: 1.2})


def test_the_differences_are_exact_for_a_parabola_up_to_both_ends():
    mesh = OpenMesh([Quantity("x"), Quantity("y", per_node=False)], nodes=4, steps=10)
    time = np.arange(-1, 5) / 10
    signals = mesh.stencil @ mesh.variables(pd.DataFrame({"x": time**2, "y": 7}))
    np.testing.assert_allclose(signals[mesh.signal("x", Tap.SLOPE)], 2 * time[1:-1], atol=1e-12)
    np.testing.assert_allclose(signals[mesh.signal("x", Tap.CURVATURE)], 2)
    np.testing.assert_allclose(signals[mesh.signal("y", Tap.PREVIOUS)], 7)


@pytest.mark.parametrize("drive", ["torques", "muscles"])
def test_the_derivatives_are_exact(model, prior, truth, assert_derivative, drive):
    sensors = noisy_sensors(model, truth.positions, seed=0)
    targets = Measurements(truth.markers_m, truth.forces_bw, sensors, seats=SEATS).at(TIMES_S)
    targets.markers_m.iloc[2, :3] = np.nan
    problem = tracking_problem(
        Scenario().edited(model), targets, drive, prior=prior, pose={"pelvis_tx": 0.1}
    )
    random, assembly = np.random.default_rng(0), problem.assembly
    x = problem.mesh.variables(table_of(truth)) + random.uniform(0.001, 0.005, len(problem.mesh))
    assert_derivative(assembly.values, assembly.jacobian(x), x)
    multipliers = random.normal(size=len(problem.rows))
    upper = assembly.hessian(x, multipliers)
    assert_derivative(lambda x: multipliers @ assembly.jacobian(x), upper + sp.triu(upper, 1).T, x)


def test_the_marker_term_is_the_mean_square_in_millimetres_of_what_was_seen(model, truth):
    shifted_m = truth.markers_m[10:15] + 0.003
    shifted_m.iloc[0] = np.nan
    problem = tracking_problem(Scenario().edited(model), Measurements(shifted_m))
    costs = problem.costs(problem.mesh.variables(table_of(truth)))
    assert costs["markers"] == pytest.approx(9 * 4 / 5)


def test_the_prior_is_blind_to_the_direction_of_travel(model, prior, truth):
    problem = tracking_problem(
        Scenario().edited(model), Measurements(truth.markers_m[10:15]), prior=prior
    )
    ahead, left = table_of(truth), table_of(truth)
    left["position/pelvis_rotation"] += np.pi / 2
    for side in "rl":
        x, z = (f"force/grf_{axis}_{side}" for axis in "xz")
        left[x], left[z] = ahead[z], -ahead[x]
    usual, unaware, aware = (
        problem.costs(problem.mesh.variables(table))["prior"]
        for table in (ahead, left, left.assign(**{HEADING: np.pi / 2}))
    )
    assert aware == pytest.approx(usual)
    assert unaware > usual + 1


def test_a_sensor_on_a_turntable_reads_gravity_spin_and_the_centripetal_pull(model):
    time_s, pelvis = np.arange(9) / 1000, model.segments[0]
    positions = (
        default_pose(model).iloc[[0] * 9].set_axis(time_s).assign(pelvis_rotation=3 * time_s)
    )
    replay = Replay(model, positions)
    read = replay.evaluate(
        sensor_readings(pelvis.name, replay.skeleton.frames[pelvis.name], pelvis.mass_centre_m)
    ).iloc[4]
    x, _, z = pelvis.mass_centre_m
    np.testing.assert_allclose(
        read, [-9 * x, model.gravity_mps2, -9 * z, 0, 3, 0, 0, 1, 0], atol=1e-6
    )


def test_a_force_at_a_node_keeps_the_impulse_of_a_spike_between_nodes():
    time_s = np.arange(1001) / 1000
    spike = pd.DataFrame({"grf_y_r": np.exp(-(((time_s - 0.51) / 0.004) ** 2))}, time_s)
    at_nodes = Measurements(forces_bw=spike).at(np.linspace(0.1, 0.9, 41)).forces_bw
    assert 0.02 * at_nodes.sum().item() == pytest.approx(0.001 * spike.sum().item(), rel=0.01)


def test_another_size_compiles_nothing(model, prior, truth, functions_of):
    sensors = noisy_sensors(model, truth.positions, seed=0)
    targets = Measurements(truth.markers_m, truth.forces_bw, sensors, seats=SEATS).at(TIMES_S)
    adult, child = (
        functions_of(
            partial(tracking_problem, Scenario().edited(own), targets, "torques", prior=prior)
        )
        for own in (model, scaled(model, length=0.71, mass=0.37))
    )
    assert adult == child


def test_the_same_terms_track_a_cycle_that_repeats(model, shipped_walk):
    body, walk = Scenario().edited(model).without_muscles(), shipped_walk.nodes
    true = of_kind(walk, "position")
    targets = Measurements(markers_m(model, true), of_kind(walk, "force"))
    terms = tracking_terms(targets) | {"roughness": roughness}
    terms["effort"] = partial(skeleton_exertion, muscled=model)
    problem = Problem(body, FullMesh(variables_of(body, (1.2, 1.2)), len(walk) // 2), terms)
    weights = {"markers": 0.3, "forces": 0.03, "roughness": 3, "effort": 30}
    limits = Limits(30, tolerance=0.1, last_barrier=1e-4)
    steps = [Step("", problem, weights, limits, penalty, [HALF_CYCLE]) for penalty in (300, None)]
    straighter = walk.assign(**{"position/knee_angle_r": 0.8 * walk["position/knee_angle_r"]})
    outcome = run_steps(steps, straighter)
    assert outcome.status == "converged"
    errors_deg = np.degrees(of_kind(outcome.nodes(), "position") - true)
    assert errors_deg["knee_angle_r"].abs().max() < 1
