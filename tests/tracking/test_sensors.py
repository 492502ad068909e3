"""Sensors that sit any way round on the shipped walk, whose truth is known."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

import gaitprior
from gaitprior import Scenario, assets
from gaitprior.analysis.cycle import of_kind
from gaitprior.analysis.tracking import judged, tracking_summary
from gaitprior.base.channels import FORCES
from gaitprior.body.points import default_pose, markers_m
from gaitprior.formats.mot import write_mot
from gaitprior.ocp.tracked import Seat, Tracking
from gaitprior.tracking.angles import read_joint_angles
from gaitprior.tracking.likeness import likeness
from gaitprior.tracking.measurements import Measurements, interpolated
from gaitprior.tracking.preparation import Others, prepare
from gaitprior.tracking.seats import ideal_readings
from gaitprior.tracking.solver import track
from gaitprior.tracking.start import guess_of

SEGMENTS = "pelvis", "tibia_r", "tibia_l"
SEATS = dict(zip(SEGMENTS, Rotation.random(3, 0), strict=True))
SPAN_S = 0.2, 0.8


def worn(model, positions):
    ideal = ideal_readings(model, positions, SEGMENTS).filter(regex="acceleration|spin")
    for segment, seat in SEATS.items():
        own = ideal.filter(like=segment)
        ideal[own.columns] = (own.to_numpy().reshape(-1, 3) @ seat.as_matrix()).reshape(own.shape)
    return ideal


def degrees_off(seat, segment):
    return np.degrees((seat.rotation * SEATS[segment].inv()).magnitude())


@pytest.fixture(scope="module")
def readings(model, truth):
    return worn(model, truth.positions)


@pytest.fixture(scope="module")
def files(model, truth, readings, tmp_path_factory):
    """A laboratory whose z is up and y forward, and whose model has knee flexion positive."""
    folder = tmp_path_factory.mktemp("sensors")
    readings.to_csv(folder / "walk.csv", index_label="time")
    still = default_pose(model).iloc[[0] * 60].set_axis(np.arange(60) / 100)
    worn(model, still).to_csv(folder / "standing.csv", index_label="time")
    knees = -truth.positions.filter(like="knee").assign(ankle_angle_r=0.0)
    write_mot(folder / "ik.mot", knees.reset_index(), name="Coordinates", in_degrees=False)
    plates = {
        f"ground_force_{plate}_v{axis}": model.weight_n * truth.forces_bw[f"grf_{own}_{side}"]
        for plate, side in enumerate("lr", 1)
        for axis, own in zip("xyz", "zxy", strict=True)
    }
    write_mot(folder / "grf.mot", pd.DataFrame(plates).reset_index(), name="grf", in_degrees=False)
    (1 + np.sin(9 * truth.positions.index.to_frame(name="soleus_r"))).to_csv(folder / "emg.csv")
    return folder


def test_the_likeness_finds_the_cadence_and_phase_of_a_faster_gait(model, truth):
    faster = truth.positions.set_axis(truth.positions.index / 1.15)
    targets = Measurements(inertial=worn(model, faster)).at(np.linspace(0.1, 0.8, 36))
    like = likeness(model, targets)
    errors_rad = (like.positions - interpolated(faster, like.positions.index)).filter(like="knee")
    assert np.degrees(errors_rad.abs().mean()).max() < 4


def test_a_solve_corrects_a_seat_and_finds_a_bias(model, truth, readings, skeleton_solve):
    centre_m = next(s.mass_centre_m for s in model.segments if s.name == "tibia_r")
    wrong = Rotation.from_rotvec([0, 0, 0.15]) * SEATS["tibia_r"]
    seats = {"tibia_r": Seat(place_m=centre_m).turned(wrong)}
    bias_radps = SEATS["tibia_r"].inv().apply([0, 0, 0.2])
    own = readings.filter(like="tibia_r") + np.r_[0, 0, 0, bias_radps]
    measured = Measurements(truth.markers_m, inertial=own, seats=seats)
    found = skeleton_solve(measured, weights={"markers": 3}).notes.seats["tibia_r"]
    assert degrees_off(found, "tibia_r") < 0.5 * degrees_off(seats["tibia_r"], "tibia_r")
    assert found.spin_bias_radps == pytest.approx(bias_radps, abs=0.06)


def test_three_sensors_give_the_knees_and_the_speed(model, prior, truth, readings):
    measured, tracking = Measurements(inertial=readings), Tracking(rate_hz=30)
    result = track(model, measured, SPAN_S, tracking, Scenario(), prior, muscles=False)
    assert judged(result).converged
    assert max(degrees_off(seat, name) for name, seat in result.notes.seats.items()) < 8
    errors_rad = result.positions - interpolated(truth.positions, result.positions.index)
    assert np.degrees(errors_rad.filter(like="knee").abs().mean()).max() < 4
    assert result.speed_mps == pytest.approx(truth.speed_mps, abs=0.1)
    assert np.ptp(result.positions["pelvis_tx"]) == pytest.approx(0.6 * truth.speed_mps, abs=0.06)
    assert tracking_summary(result)["spin_error_radps"] < 0.4

    swapped = result.nodes.copy()
    swapped[list(swapped.filter(like="measured/tibia_r/spin"))] *= -1
    assert "misses the sensor on tibia_r" in judged(replace(result, nodes=swapped)).record.status


def test_standing_levels_the_seats_and_plates_get_their_axes_and_feet(model, truth, files):
    given = {"standing": files / "standing.csv", "forces": files / "grf.mot"}
    others = Others([files / "walk.csv"])
    found = prepare(None, model, Tracking(), Scenario().contact, others, **given)
    for segment, seat in found.measured.seats.items():
        up = seat.rotation.apply(SEATS[segment].inv().apply([0, 1, 0]))
        assert seat.is_levelled
        assert up == pytest.approx([0, 1, 0], abs=1e-6)
    assert found.notes.axes == ("+y", "+z", "+x")
    errors_bw = found.measured.forces_bw - truth.forces_bw[list(FORCES)].to_numpy()
    assert errors_bw.abs().max().max() < 0.1
    assert errors_bw.notna().mean().min() > 0.9


def test_markers_seat_the_sensors_of_a_motion_that_is_no_gait(model):
    time_s = np.linspace(0, 0.6, 31)
    positions = default_pose(model).iloc[[0] * 31].set_axis(time_s)
    for side in "rl":
        positions[f"knee_angle_{side}"] = -0.8 - 0.6 * np.sin(8 * time_s)
    targets = Measurements(markers_m(model, positions))
    seats = guess_of(model, replace(targets, inertial=worn(model, positions)).at(time_s)).seats
    assert degrees_off(seats["tibia_r"], "tibia_r") < 3


def test_angles_get_the_models_sign_and_a_locked_one_is_left_out(model, truth, files):
    angles_rad, _ = read_joint_angles(files / "ik.mot", model)
    np.testing.assert_allclose(angles_rad, truth.positions.filter(like="knee"))


def test_the_command_follows_all_kinds_at_once(command, files, tmp_path):
    (tmp_path / "short.yaml").write_text("solver: {max_iterations: 1}")
    names = {"sensors": "walk.csv", "angles": "ik.mot", "forces": "grf.mot", "emg": "emg.csv"}
    given = [word for option, name in names.items() for word in (f"--{option}", files / name)]
    options = "--height 1.8 --mass 75 --start 0.2 --end 0.4 --scenario short.yaml --out out"
    command("reconstruct", *given, *options.split())
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["marker_error_mm"] is None
    assert summary["angle_error_deg"] < 2
    assert summary["force_error_bw"] < 0.1
    assert summary["emg_error"] < 0.2
    assert {*summary["sensors"]} == {*SEGMENTS}
    result = gaitprior.Solution.load("out")
    assert result.model.mass_kg == pytest.approx(75)
    assert isinstance(result.notes.seats["pelvis"], Seat)
    assert of_kind(result.nodes, "sensed").shape[1] == 18
    assert command("view", "out", "--no-open")[0] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give markers, sensors or angles"),
        ("--sensors standing.csv", "the sensors hardly turn"),
        ("--sensors walk.csv --standing walk.csv", "never still"),
        ("--sensors walk.csv --only RASI", "only: it is of no use without markers"),
        ("--sensors walk.csv --angles grf.mot", "no column that changes is a joint"),
        ("--angles ik.mot --sensors standing.csv --start 0.9", "outside its 0 to 0.59 s"),
    ],
)
def test_bad_input_gets_one_message(command, files, options, message):
    words = [files / word if word.endswith((".csv", ".mot")) else word for word in options.split()]
    status, _, errors = command("reconstruct", "--model", assets.MODEL, "--out", "out", *words)
    assert (status, message in errors) == (2, True), errors
