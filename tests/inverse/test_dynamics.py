"""The shipped network, through the public function and the command."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from gaitprior import InputError, assets, dynamics, scale_model
from gaitprior.analysis.size import stature_m
from gaitprior.base.channels import ARM_ANGLES, LUMBAR_ANGLES
from gaitprior.body.model import opposite, stem
from gaitprior.formats.read import read_table
from gaitprior.inverse.body import TRANSLATIONS
from gaitprior.inverse.network import Network
from gaitprior.inverse.scores import errors, normalised, pooled, truth_of, with_noise
from gaitprior.study.experiments.inverse_dynamics.people import role_of


@pytest.fixture(scope="module")
def usual(walk, model):
    return dynamics(walk.positions, model=model)


def rms(values):
    return float(np.sqrt(np.mean(np.square(np.asarray(values)))))


@pytest.mark.parametrize(("gait", "force_bw", "moment"), [("walk", 0.08, 0.25), ("run", 0.2, 0.5)])
def test_a_solved_gait_gets_its_own_forces_and_moments(request, model, gait, force_bw, moment):
    example = request.getfixturevalue(gait)
    result = dynamics(example.positions, model=model)
    scores = pooled([errors(normalised(result, model.mass_kg)[0], truth_of(example))])
    assert scores["vertical_bw"] < force_bw and scores["fore_aft_bw"] < force_bw / 2
    assert scores.filter(like="nm_per_kg").max() < moment
    assert result.warnings == ()


def test_the_centre_of_pressure_is_the_solved_one(walk, usual):
    for side in "rl":
        loaded = walk.wrenches[f"force_{side}_y"] > 0.5 * usual.weight_n
        true = walk.wrenches[loaded].div(walk.wrenches[f"force_{side}_y"][loaded], axis=0)
        own = usual.ground_loads[loaded]
        assert rms(own[f"ground_force_{side}_px"] - true[f"moment_{side}_z"]) < 0.04
        assert rms(own[f"ground_force_{side}_pz"] + true[f"moment_{side}_x"]) < 0.02


@settings(max_examples=6)
@given(st.floats(-180, 180), st.sampled_from([1, -1]), st.floats(0, 2))
def test_heading_knee_sign_and_belt_change_nothing(
    walk, model, usual, as_opensim, heading_deg, sign, speed_mps
):
    travel_m = speed_mps * walk.positions.index.to_numpy()
    moved = walk.positions.assign(pelvis_tx=walk.positions["pelvis_tx"] + travel_m)
    size = {"height_m": stature_m(model), "mass_kg": model.mass_kg}
    result = dynamics(as_opensim(moved, heading_deg, sign), **size)
    back = Rotation.from_euler("y", -heading_deg, degrees=True)
    for kind, tolerance, shift in ("v", 3, 0), ("p", 0.002, np.outer(travel_m, [1, 0, 0])):
        names = [f"ground_force_l_{kind}{axis}" for axis in "xyz"]
        own = back.apply(np.array(result.ground_loads[names])) - shift
        assert rms(own - usual.ground_loads[names]) < tolerance
    signs = [-sign if "knee" in name else 1 for name in usual.moments_nm]
    assert rms(result.moments_nm * signs - usual.moments_nm) < 0.5


def test_a_mirror_image_gets_the_mirrored_loads(walk, model, usual):
    mirrored = pd.DataFrame(
        {
            name: own.mirror_sign(model.coordinate[opposite(name)]) * walk.positions[opposite(name)]
            for name, own in model.coordinate.items()
        }
    )
    result = dynamics(mirrored, model=model)
    assert rms(result.forces_bw["grf_z_r"] + usual.forces_bw["grf_z_l"]) < 1e-3
    assert (
        rms(result.ground_loads["ground_torque_r_y"] + usual.ground_loads["ground_torque_l_y"])
        < 0.01
    )
    assert rms(result.moments_nm["hip_adduction_r"] - usual.moments_nm["hip_adduction_l"]) < 0.1


def test_a_smaller_body_that_moves_alike_has_similar_loads(walk, model, usual):
    small = scale_model(model, height_m=0.64 * stature_m(model), mass_kg=model.mass_kg / 4)
    positions = walk.positions.set_axis(0.8 * walk.positions.index)
    positions[list(TRANSLATIONS)] *= 0.64
    result = dynamics(positions, model=small)
    assert rms(result.forces_bw.to_numpy() - usual.forces_bw) < 1e-3
    assert rms(result.moments_nm.to_numpy() - usual.moments_nm * 0.64 / 4) < 0.01


@pytest.mark.parametrize("change", ["30 Hz", "1000 Hz", "noise", "no arms", "legs only", "planar"])
def test_a_poorer_recording_gives_nearly_the_same(walk, model, usual, change):
    positions, known_s = walk.positions, walk.positions.index.to_numpy()
    lost = {"no arms": ARM_ANGLES, "legs only": (*ARM_ANGLES, *LUMBAR_ANGLES)}
    lost["planar"] = "pelvis_rotation", "pelvis_obliquity", "pelvis_tz", "hip_rotation"
    if change.endswith("Hz"):
        time_s = np.arange(0, known_s[-1], 1 / int(change[:-3]))
        positions = pd.DataFrame(CubicSpline(known_s, positions)(time_s), time_s, positions.columns)
    elif change == "noise":
        positions = with_noise(positions, walk.body, 2)
    positions = positions[[name for name in positions if stem(name) not in lost.get(change, ())]]
    result = dynamics(positions, model=model)
    own = result.forces_bw["grf_y_r"]
    assert own.index.tolist() == positions.index.tolist()
    assert 0 < rms(own - np.interp(own.index, known_s, usual.forces_bw["grf_y_r"])) < 0.07
    assert ["held at zero" in warning for warning in result.warnings] == [True] * (
        change == "planar"
    )


def test_squats_are_flagged_and_still_obey_newtons_law():
    time_s = np.arange(300) / 100
    bend = 0.7 * (1 - np.cos(2.5 * time_s))
    angles = {"hip_flexion": bend / 2, "knee_angle": bend, "ankle_angle": bend / 2}
    squats = pd.DataFrame({f"{n}_{side}": v for n, v in angles.items() for side in "rl"}, time_s)
    squats = squats.assign(pelvis_tilt=0, pelvis_tx=0, pelvis_ty=0.13 + 0.83 * np.cos(bend / 2))
    result = dynamics(squats, height_m=1.7, mass_kg=70)
    assert (result.unlikeness > 1).mean() > 0.9 and "unlike the gaits" in result.warnings[-1]
    rise_mps2 = np.gradient(np.gradient(squats["pelvis_ty"], time_s), time_s)
    for name in "grf_y_r", "grf_y_l":
        assert rms((result.forces_bw[name] - (1 + rise_mps2 / 9.81) / 2).iloc[30:-30]) < 0.02


def test_the_command_writes_what_the_function_returns(command, tmp_path, walk, usual, write_mot):
    write_mot(tmp_path / "ik.mot", walk.positions)
    for mass in [], ["--mass", 2 * walk.body.skeleton.mass_kg]:  # the second replaces the first
        status, out, err = command(
            "dynamics", "ik.mot", "--model", assets.MODEL, "--out", "a", *mass
        )
        assert (status, err) == (0, "") and "body weights" in out
    loads = read_table(tmp_path / "a/grf.mot").data.set_index("time")
    assert list(loads) == list(usual.ground_loads) and np.allclose(
        loads.index, walk.positions.index
    )
    for name, factor in ("ground_force_l_vy", 2), ("ground_force_l_px", 1):
        np.testing.assert_allclose(loads[name], factor * usual.ground_loads[name], atol=0.01)
    moments, widths = (
        pd.read_csv(f"a/{n}.csv", index_col="time") for n in ("joint_moments", "uncertainty")
    )
    np.testing.assert_allclose(moments, 2 * usual.moments_nm, atol=0.01)
    assert list(widths) == [*usual.uncertainty, "unlikeness"] and (widths >= 0).all(axis=None)


def test_a_measured_file_is_never_replaced(tmp_path, walk, model):
    (tmp_path / "grf.mot").write_text("measured")
    with pytest.raises(InputError, match=r"grf\.mot: not gaitprior's own"):
        dynamics(walk.positions, model=model, out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["measured"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda t: t.drop(columns="ankle_angle_l"), "unknown column 'ankle_angle_l'"),
        (lambda t: t.drop(t.index[50:70]), r"time jumps from 0\.\d+ to 0\.\d+ s"),
        (lambda t: t.iloc[:12], "the least is 0.2 s"),
        (lambda t: t.assign(hip_flexion_r=t["hip_flexion_r"].mask(t.index > 1)), "no value at 1"),
        (lambda t: t.assign(pelvis_ty=0.95), "pelvis_ty never changes"),
        (lambda t: t.assign(pelvis_ty=1e3 * t["pelvis_ty"]), "not in metres"),
        (
            lambda t: t.assign(knee_angle_l=-t["knee_angle_l"]),
            "knee_angle_l bends the knee backwards",
        ),
        (lambda t: t.assign(pelvis_obliquity=1.5), "y must point up"),
        (lambda t: t.assign(hip_flexion_r=np.degrees(t["hip_flexion_r"])), "not in radians"),
        (lambda t: t.rename(columns={"pelvis_obliquity": "pelvis_list"}), "'pelvis_obliquity'"),
    ],
)
def test_a_faulty_motion_is_refused(walk, model, spoil, cause):
    with pytest.raises(InputError, match=f"^motion: .*{cause}"):
        dynamics(spoil(walk.positions), model=model)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"height_m": 1.7}, "or else their height and their mass"),
        ({"height_m": 170, "mass_kg": 70}, "height_m"),
        ({"height_m": 1.7, "model": assets.MODEL}, "not both"),
        ({"model": assets.MODEL, "network": assets.PRIOR}, "not a gaitprior dynamics file"),
    ],
)
def test_a_faulty_body_or_network_is_refused(walk, given, cause):
    with pytest.raises(InputError, match=cause):
        dynamics(walk.positions, **given)


def test_the_shipped_network_has_seen_no_test_person():
    network = Network.load(assets.DYNAMICS)
    assert {*map(role_of, network.trained_on)} == {"training"}
    assert {*map(role_of, network.validated_on)} == {"validation"}
