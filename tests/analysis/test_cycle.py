from dataclasses import replace

import numpy as np
import pytest

from gaitprior.analysis.cycle import gait_cycle, ground_loads, measured_cycle, of_kind, sampled
from gaitprior.base.channels import FORCES
from gaitprior.data.cycles import STRIKE_BW


def test_a_cycle_has_100_rows_from_right_foot_strike(shipped_gait):
    cycle = gait_cycle(shipped_gait)
    assert cycle.index.tolist() == list(range(100))
    assert {*cycle} == {*shipped_gait.model.coordinate, *FORCES}
    vertical_bw = cycle["grf_y_r"]
    assert vertical_bw[0] == pytest.approx(STRIKE_BW, abs=1e-3)
    assert vertical_bw[99] < vertical_bw[0] < vertical_bw[1]
    assert (vertical_bw + cycle["grf_y_l"]).mean() == pytest.approx(1, abs=0.01)


def test_the_left_side_repeats_the_right_half_a_cycle_later(shipped_gait):
    cycle = gait_cycle(shipped_gait)
    later = cycle.apply(np.roll, shift=50)
    np.testing.assert_allclose(later["knee_angle_l"], cycle["knee_angle_r"], atol=1e-6)
    np.testing.assert_allclose(later["grf_z_l"], -cycle["grf_z_r"], atol=1e-6)


def test_angles_are_in_degrees_and_the_body_travels_in_metres(shipped_gait):
    cycle, knee_rad = gait_cycle(shipped_gait), shipped_gait.nodes["position/knee_angle_r"]
    assert cycle["knee_angle_r"].mean() == pytest.approx(np.degrees(knee_rad.mean()), abs=0.01)
    assert cycle["knee_angle_r"].min() == pytest.approx(np.degrees(knee_rad.min()), abs=1)
    step_m = shipped_gait.speed_mps * shipped_gait.stride_s / 2
    np.testing.assert_allclose(cycle["pelvis_tx"].diff(50)[50:], step_m)


def test_the_measured_convention_has_knee_flexion_positive(shipped_gait):
    knee_deg = gait_cycle(shipped_gait)["knee_angle_r"]
    assert measured_cycle(shipped_gait)["knee_flexion_r"].max() == knee_deg.abs().max()


def test_the_cycle_does_not_depend_on_which_node_comes_first(shipped_gait):
    for shift in range(1, len(shipped_gait.nodes), 13):
        nodes = shipped_gait.nodes.apply(np.roll, shift=shift)
        shifted = gait_cycle(replace(shipped_gait, nodes=nodes))
        np.testing.assert_allclose(shifted, gait_cycle(shipped_gait), atol=1e-8)


def test_the_sampled_motion_has_the_accelerations_that_were_solved_for(shipped_walk):
    def acceleration(values):
        bend = np.roll(values, 1) - 2 * values + np.roll(values, -1)
        return bend * (len(values) / shipped_walk.stride_s) ** 2

    # Ten nodes that zigzag, which is where a spline through the nodes is furthest out.
    nodes = shipped_walk.nodes.iloc[:10].copy()
    nodes["position/pelvis_ty"] = 0.01 * (-1) ** np.arange(10)
    nodes["force/grf_y_r"] = 0.0  # with no strike, the samples start at the first node
    nodes["solved"] = acceleration(nodes["position/pelvis_ty"])
    samples = sampled(replace(shipped_walk, nodes=nodes))
    between = np.arange(100) % 10 > 0
    found = acceleration(samples["position/pelvis_ty"])
    np.testing.assert_allclose(found[between], samples["solved"][between], atol=1e-9)


def test_force_centre_and_free_moment_add_up_to_the_grounds_wrench(shipped_gait):
    samples = sampled(shipped_gait)
    loads = ground_loads(shipped_gait, samples)
    for side in "rl":
        force, centre, free = (
            loads.filter(like=name).to_numpy(copy=True)
            for name in (f"force_{side}_v", f"force_{side}_p", f"torque_{side}")
        )
        assert not centre[:, 1].any()
        centre[:, 0] -= shipped_gait.speed_mps * samples.index
        moment = of_kind(samples, "ground_moment").filter(like=f"_{side}")
        np.testing.assert_allclose(np.cross(centre, force) + free, moment, atol=1e-8)


def test_the_centre_of_pressure_stays_under_the_standing_foot(shipped_gait):
    loads = ground_loads(shipped_gait, sampled(shipped_gait))
    stance = loads[loads["ground_force_r_vy"] > 0.2 * shipped_gait.model.weight_n]
    assert np.ptp(stance["ground_force_r_px"]) < 0.4
    assert np.ptp(stance["ground_force_r_pz"]) < 0.15
