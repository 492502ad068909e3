import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from gaitprior.body.points import Replay, default_pose
from gaitprior.ocp.mesh import Quantity, Tap
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.study.markers.virtual import noisy_sensors
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.mesh import OpenMesh, padded
from gaitprior.tracking.problem import TIME_UNIT_S, Problem
from gaitprior.tracking.residuals import HEADING, sensor_readings

TIMES_S = np.linspace(0.1, 0.18, 5)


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
    targets = Measurements(truth.markers_m, truth.forces_bw, sensors).at(TIMES_S)
    targets.markers_m.iloc[2, :3] = np.nan
    problem = Problem(model, targets, drive, prior=prior, posture={"pelvis_tx": 0.1})
    random, assembly = np.random.default_rng(0), problem.assembly
    x = problem.mesh.variables(table_of(truth)) + random.uniform(0.001, 0.005, len(problem.mesh))
    assert_derivative(assembly.values, assembly.jacobian(x), x)
    multipliers = random.normal(size=len(problem.rows))
    upper = assembly.hessian(x, multipliers)
    assert_derivative(lambda x: multipliers @ assembly.jacobian(x), upper + sp.triu(upper, 1).T, x)


def test_the_marker_term_is_the_mean_square_in_millimetres_of_what_was_seen(model, truth):
    shifted_m = truth.markers_m[10:15] + 0.003
    shifted_m.iloc[0] = np.nan
    problem = Problem(model, Measurements(shifted_m))
    costs = problem.costs(problem.mesh.variables(table_of(truth)))
    assert costs["markers"] == pytest.approx(9 * 4 / 5)


def test_the_prior_is_blind_to_the_direction_of_travel(model, prior, truth):
    problem = Problem(model, Measurements(truth.markers_m[10:15]), prior=prior)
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
    read = replay.evaluate(sensor_readings(pelvis, replay.skeleton.frames[pelvis.name])).iloc[4]
    x, _, z = pelvis.mass_centre_m
    np.testing.assert_allclose(read, [-9 * x, model.gravity_mps2, -9 * z, 0, 3, 0], atol=1e-6)


def test_a_force_at_a_node_keeps_the_impulse_of_a_spike_between_nodes():
    time_s = np.arange(1001) / 1000
    spike = pd.DataFrame({"grf_y_r": np.exp(-(((time_s - 0.51) / 0.004) ** 2))}, time_s)
    at_nodes = Measurements(forces_bw=spike).at(np.linspace(0.1, 0.9, 41)).forces_bw
    assert 0.02 * at_nodes.sum().item() == pytest.approx(0.001 * spike.sum().item(), rel=0.01)
