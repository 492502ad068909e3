import numpy as np
import pandas as pd
import pytest

from gaitprior import InputError, Scenario
from gaitprior.analysis.tracking import accuracy, doubts, forces_bw, tracking_summary
from gaitprior.body.edits import Contact
from gaitprior.body.points import default_pose, marker_errors_mm, markers_m
from gaitprior.ocp.tracked import Tracking, Weights
from gaitprior.study.datasets import nitschke2023
from gaitprior.study.experiments.markers.residuals import residuals
from gaitprior.study.experiments.markers.tracks import (
    noisy_markers_m,
    noisy_sensors,
    reconstruct_trial,
)
from gaitprior.study.marker_cases import Case
from gaitprior.tracking import ground
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.measurements import Measurements, interpolated
from gaitprior.tracking.registration import registered
from gaitprior.tracking.solver import track

LEGS = ("RASI", "LASI", "SACR", "RKNE", "LKNE", "RANK", "LANK")


def scores(result, truth):
    positions = result.positions
    return accuracy(result.model, positions, interpolated(truth.positions, positions.index))


@pytest.fixture(scope="module")
def usual(skeleton_solve):
    return skeleton_solve()


@pytest.fixture(scope="module")
def standing(model):
    pose = default_pose(model)
    lowest_m = ground.sole_heights_m(model, pose, Scenario().contact).min()
    return pose.assign(pelvis_ty=pose.pelvis_ty - lowest_m + 0.02)


def test_inverse_kinematics_finds_the_angles_behind_the_markers(model, truth):
    found = inverse_kinematics(model, Measurements(truth.markers_m[::4]))
    legs = found.filter(regex="pelvis|hip|knee|ankle").columns
    assert np.degrees((found - truth.positions[::4])[legs].abs().max().max()) < 1.5


@pytest.mark.parametrize("frames", [slice(None), *(slice(i, i + 20) for i in range(0, 80, 20))])
def test_a_belt_is_told_from_the_ground(model, truth, frames):
    assert ground.belt_mps(model, truth.positions.iloc[frames]) == 0
    on_belt = truth.on_treadmill.iloc[frames]
    assert ground.belt_mps(model, on_belt) == pytest.approx(truth.speed_mps, rel=0.2)


def test_a_belt_is_found_though_the_swinging_foot_seems_the_lower(model, truth):
    in_left_swing = truth.on_treadmill.loc[0.2:0.45].assign(ankle_angle_l=-0.8)
    assert ground.belt_mps(model, in_left_swing) == pytest.approx(truth.speed_mps, rel=0.2)


@pytest.mark.parametrize("shoe", [1, 0.3])
def test_calibrated_soles_bear_the_body(model, standing, shoe):
    contact = Contact(smoothing_m=1e-5, shoes={"both": {"stiffness": shoe}})
    shod = ground.calibrated(model, Measurements(markers_m(model, standing)), contact)
    depths_m = -ground.sole_heights_m(shod, standing, contact).clip(max=0)
    borne_n = shoe * contact.stiffness_n_per_m15 * (depths_m**1.5).sum()
    assert borne_n == pytest.approx(model.weight_n, rel=0.15)


def test_standing_above_the_floor_is_refused(model, standing):
    aloft = Measurements(markers_m(model, standing.assign(pelvis_ty=standing.pelvis_ty + 0.3)))
    with pytest.raises(InputError, match=r"the soles are at 0\.32 m"):
        ground.calibrated(model, aloft, Scenario().contact)


def test_a_misplaced_marker_is_put_back(model, truth):
    targets = Measurements(truth.markers_m[::10])
    assert registered(model, targets).model is model
    wrong = [
        m.model_copy(update={"location_m": (0.2, 0, 0)}) if m.name == "RTHI" else m
        for m in model.markers
    ]
    placed, positions, moved = registered(model.model_copy(update={"markers": wrong}), targets)
    assert moved == ["RTHI"]
    assert marker_errors_mm(placed, positions, targets.markers_m).max().max() < 10
    for own, true in zip(placed.markers, model.markers, strict=True):
        np.testing.assert_allclose(own.location_m, true.location_m, atol=0.01)


def test_the_prior_finds_the_trunk_and_arms_that_no_marker_shows(skeleton_solve, truth):
    sparse = Measurements(truth.markers_m, truth.forces_bw).with_markers(LEGS)
    helped, alone = (skeleton_solve(sparse, weights={"prior": w}) for w in (0.3, 0))
    assert helped.converged and alone.converged
    assert scores(helped, truth)["mpjpe_mm"] < min(15, scores(alone, truth)["mpjpe_mm"] / 2)


def test_the_floor_is_found_and_the_forces_are_estimated(skeleton_solve, truth):
    raised_m = truth.markers_m + np.resize([0, 0.25, 0], truth.markers_m.shape[1])
    result = skeleton_solve(Measurements(raised_m))
    assert tracking_summary(result)["floor_m"] == pytest.approx(0.25, abs=0.005)
    own_bw = forces_bw(result)
    assert (own_bw - interpolated(truth.forces_bw, own_bw.index)).abs().mean().max() < 0.06


@pytest.mark.parametrize(
    "change",
    [
        {"weights": {n: 3 * w}}
        for n, w in Weights()
        if n in ("markers", "forces", "prior", "effort", "roughness")
    ]
    + [{"floor_is_known": True}, {"belt_mps": 0.5}, {"rate_hz": 30}],
    ids=str,
)
def test_every_setting_changes_the_result(skeleton_solve, usual, change):
    changed = skeleton_solve(**change)
    assert abs(changed.positions.mean() - usual.positions.mean()).max() > 1e-4


@pytest.mark.parametrize("term", ["inertial", "angles"])
def test_a_heavier_measurement_is_followed_more_closely(model, skeleton_solve, truth, term):
    sensors, knees = noisy_sensors(model, truth.positions, 0), truth.positions.filter(like="knee")
    measured = Measurements(inertial=sensors, angles_rad=1.2 * knees)
    light, heavy = (skeleton_solve(measured, weights={term: w}, belt_mps=1.2) for w in (0.01, 0.1))
    assert heavy.record.costs[term] < 0.9 * light.record.costs[term]


@pytest.mark.parametrize(("term", "weight"), [("recruitment", 80), ("energy", 0.3)])
def test_a_term_of_the_muscles_lowers_their_use(model, prior, truth, term, weight):
    measured, scenario = Measurements(truth.markers_m), Scenario(solver={"max_iterations": 10})
    without, usual = (
        track(model, measured, (0.2, 0.4), Tracking(rate_hz=20, weights=own), scenario, prior)
        for own in ({"recruitment": 0, "energy": 0}, {"recruitment": 0, "energy": 0, term: weight})
    )
    assert usual.record.costs[term] < 0.8 * without.record.costs[term]


def test_a_squat_is_unlike_gait_and_a_walk_is_not(model, skeleton_solve, usual):
    pose = default_pose(model).iloc[[0, 0]].set_axis([0.0, 1.0]).assign(pelvis_tilt=-0.4)
    for side in "rl":
        pose[[f"{j}_{side}" for j in ("hip_flexion", "knee_angle", "ankle_angle")]] = 1.3, -1.4, 0.5
    squat = skeleton_solve(Measurements(markers_m(model, pose)))
    assert any("unlike gait" in doubt for doubt in doubts(squat))
    assert doubts(usual) == []


def test_a_sparse_solve_never_sees_a_hidden_marker(model, prior, truth, standing, monkeypatch):
    def solve(corrupted):
        seen_m = truth.markers_m.copy()
        columns = [name for name in seen_m if name[:-2] in corrupted]
        seen_m[columns] += np.random.default_rng(0).normal(0, 0.02, seen_m[columns].shape)
        trials = {
            "standing": nitschke2023.Trial(markers_m(model, standing), None, None, None),
            "straight": nitschke2023.Trial(seen_m, truth.forces_bw, None, (0.2, 0.3)),
        }
        monkeypatch.setattr(nitschke2023, "load_trial", lambda _, name: trials[name])
        case = Case(markers="leg", prior=True)
        choice = pd.DataFrame([{"method": "m", "prior_weight": 0.3, "effort_weight": 1}])
        choice["chosen"] = True
        result = reconstruct_trial(None, "straight", case, model, choice, "m", Scenario(), prior)
        return result.nodes

    monkeypatch.setitem(nitschke2023.MARKER_SETS, "leg", LEGS)
    monkeypatch.delattr(nitschke2023, "load_coordinates")
    clean = solve(corrupted=())
    pd.testing.assert_frame_equal(
        solve({m.name for m in model.markers} - {*LEGS}), clean, check_exact=True
    )
    assert not solve({"SACR"}).filter(like="position/").equals(clean.filter(like="position/"))


def test_residuals_are_what_the_plates_leave_of_the_weight(model):
    time_s = np.arange(5) / 100
    still = default_pose(model).iloc[[0] * 5].set_axis(time_s)
    names = [
        f"{kind}_{axis}_{side}" for kind in ("grf", "moment_grf") for side in "rl" for axis in "xyz"
    ]
    unloaded = pd.DataFrame(0.0, time_s, names)
    loaded = unloaded.assign(grf_y_r=300.0, moment_grf_z_r=300 * 0.1)  # 0.1 m ahead of the pelvis
    before, after = (residuals(model, still, loads).iloc[2] for loads in (unloaded, loaded))
    assert after["pelvis_ty"] == pytest.approx(model.weight_n - 300)
    assert after["pelvis_tilt"] - before["pelvis_tilt"] == pytest.approx(-30)


def test_the_measures_of_accuracy(model, truth):
    true = truth.positions
    assert accuracy(model, true.assign(pelvis_tz=true.pelvis_tz + 0.01), true)[
        "mpjpe_mm"
    ] == pytest.approx(10)
    leaning = accuracy(model, true.assign(lumbar_extension=true.lumbar_extension - 0.1), true)
    assert leaning["forward_lean_error_deg"] == pytest.approx(np.degrees(0.1), abs=0.1)
    assert leaning["trunk_error_deg"] == pytest.approx(np.degrees(0.1) / np.sqrt(3))
    assert leaning["leg_error_deg"] == 0


def test_virtual_markers_have_the_stated_noise(model, truth):
    noise_m = noisy_markers_m(model, truth.positions, seed=0) - truth.markers_m
    assert noise_m.to_numpy().std() == pytest.approx(np.hypot(0.005, 0.005), rel=0.15)
