from pathlib import Path
from unittest import mock

import casadi as ca
import numpy as np
import pytest

from gaitprior.base.errors import InputError
from gaitprior.body.model import Marker
from gaitprior.body.osim import MODEL_FILE, REPORT_FILE, Report, import_model
from gaitprior.body.polynomial import design_matrices

CAP_SLOPE, CAP_OFFSET_RAD = 0.5, 0.1  # the toy's coupler


@pytest.fixture(scope="module")
def folder(run_opensim, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toys")
    run_opensim("opensim_toys.py", folder)
    return folder


@pytest.fixture(scope="module")
def imported(folder):
    """The toy, and the warnings of its import."""
    with mock.patch("gaitprior.body.osim.log") as log:
        model = import_model(folder / "toy.osim")
    return model, [call.args[1] for call in log.warning.call_args_list]


@pytest.fixture(scope="module")
def toy(imported):
    return imported[0]


@pytest.fixture(scope="module")
def states(toy, random_states):
    states = random_states(toy, 50)
    for part, offset in zip(states, (CAP_OFFSET_RAD, 0, 0), strict=True):
        for side in "rl":
            part[f"cap_angle_{side}"] = CAP_SLOPE * part[f"knee_angle_{side}"] + offset
    return states


@pytest.fixture(scope="module")
def oracle(ask_opensim, folder, toy, states):
    return ask_opensim(folder / "toy.osim", toy, states, states[0])


def test_locked_and_coupled_coordinates_are_not_free(toy):
    assert len(toy.coordinates) == 6 + 3 + 2 + 2 * 3 + 1
    assert not {"bite", "cap_angle_r", "cap_angle_l"} & toy.coordinate.keys()
    assert set(toy.root_coordinates) == {"roll", "yaw", "pitch", "tx", "ty", "tz"}
    assert set(toy.torque_driven) == {"a", "b", "c", "lid", "mtp_angle_r", "mtp_angle_l"}


def test_known_coordinates_get_the_range_of_gait_within_their_own(toy):
    assert toy.coordinate["hip_flexion_r"].range[1] == 1
    assert -1 < toy.coordinate["hip_flexion_r"].range[0] < 0
    assert toy.coordinate["hip_flexion_r"].passive_limits is not None
    assert toy.coordinate["nod"].range == (-1, 1)
    assert toy.coordinate["nod"].passive_limits is None


def test_an_endless_range_is_cut_to_half_a_turn(toy):
    assert toy.coordinate["turn"].range == (-1, np.pi)


def test_a_saved_pose_is_not_taken_for_rest(toy):
    assert toy.coordinate["hip_flexion_r"].default == 0


def test_what_is_left_out_is_said(imported):
    toy, notes = imported
    assert {m.name for m in toy.muscles} == {"bifemlh_r", "bifemlh_l", "neck_r", "kit_pack_idle"}
    assert notes == [
        "Locked in the file, and so fixed: bite.",
        "Named by their paths, as they have namesakes: kit_pack_head, kit_pack_idle.",
        "Muscles left out, as the file disables them: off.",
        "Muscles left out, as they move no joint: idle.",
        "Other forces left out: 1 CoordinateActuator (motor), 1 PointToPointSpring (strap).",
        "Other parts left out: 1 ContactSphere (bumper).",
    ]


def test_parts_outside_the_sets_and_behind_reversed_joints_are_imported(toy):
    parents = {segment.name: segment.parent for segment in toy.segments}
    assert (parents["belt"], parents["kit"], parents["kit_pack_head"]) == ("torso", "torso", "kit")
    assert toy.mass_kg == 16 * 2 + 1
    assert toy.markers == (Marker(name="tag", segment="kit_pack_head", location_m=(0.1, 0.2, 0.3)),)


def test_a_reversed_knee_turns_its_shank_the_other_way(toy):
    assert toy.coordinate["knee_angle_r"].flexion_sign == -1
    assert toy.coordinate["knee_angle_l"].flexion_sign == 1


def test_a_model_that_lost_a_part_is_refused(toy, folder, monkeypatch):
    def child(_, cwd, **__):
        toy.save(Path(cwd, MODEL_FILE))
        report = Report(mass_kg=53, muscles=8, muscles_left_out=2, notes=())
        Path(cwd, REPORT_FILE).write_text(report.model_dump_json())
        return mock.Mock(returncode=0)

    monkeypatch.setattr("subprocess.run", child)
    message = refusal(folder / "toy.osim")
    assert "33 kg, and 53 kg in OpenSim" in message and "6 of OpenSim's 8 muscles" in message


def test_body_poses(toy, states, measure, oracle):
    ours = measure(
        toy, states, lambda s: {n: ca.veccat(f.origin_m, f.rotation) for n, f in s.frames.items()}
    )
    assert len(oracle["pose"]) == len(toy.segments) == 17
    for name, theirs in oracle["pose"].items():
        np.testing.assert_allclose(ours[name].T, theirs, rtol=0, atol=1e-6, err_msg=name)


def test_inverse_dynamics(toy, states, measure, oracle):
    theirs = {name: np.array(force) for name, force in oracle["generalised_force"].items()}
    for side in "rl":  # by virtual work
        theirs[f"knee_angle_{side}"] += CAP_SLOPE * theirs.pop(f"cap_angle_{side}")
    ours = measure(toy, states, lambda skeleton: skeleton.rnea(toy.segments))
    assert ours.keys() == theirs.keys()
    for name in ours:
        np.testing.assert_allclose(ours[name][0], theirs[name], rtol=0, atol=1e-6, err_msg=name)


def test_curved_joints_are_fitted(oracle):
    assert len(oracle["curve_error"]) == 2
    assert max(oracle["curve_error"].values()) < 1e-4


def test_muscle(toy, states, oracle):
    muscle = toy.muscles[0]
    assert (muscle.name, muscle.max_force_n, muscle.pennation_rad) == ("bifemlh_r", 900, 0.2)
    assert (muscle.optimal_length_m, muscle.tendon_slack_length_m) == (0.11, 0.33)
    assert muscle.path.coordinates == ("hip_flexion_r", "knee_angle_r")
    points = np.column_stack([states[0][name] for name in muscle.path.coordinates])
    length, slope = (
        t @ muscle.path.coefficients_m for t in design_matrices(points, muscle.path.order)
    )
    assert np.sqrt(np.mean((length - oracle["length_m"][muscle.name]) ** 2)) < 1e-3
    assert np.sqrt(np.mean((slope + oracle["moment_arm_m"][muscle.name]) ** 2)) < 3e-3


def refusal(path):
    with pytest.raises(InputError) as error:
        import_model(path)
    message = str(error.value)
    assert message.startswith(f"{path}: ")
    assert "Traceback" not in message and "Thrown at" not in message
    return message


def test_everything_unsupported_is_named_at_once(folder):
    message = refusal(folder / "unsupported.osim")
    assert "joint to_pelvis is a BallJoint" in message
    assert "coordinate wag follows a prescribed motion" in message
    assert "muscle long spans 9 coordinates" in message
    assert "no body named calcn_r" in message
    assert "does not point along -y" in message
    assert "constraint tie is not a one-to-one coupler" in message


def test_what_is_not_one_tree_is_refused(folder):
    message = refusal(folder / "tangled.osim")
    assert "closes a loop" in message
    assert "joined to the ground, not pelvis and floor" in message
    assert "2 coordinates are named q" in message


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "time\tknee\n0\t1\n",
        lambda text: text.replace("/bodyset/femur_r<", "/bodyset/nobody<"),
    ],
    ids=["cut", "not XML", "broken reference"],
)
def test_damaged_file(folder, tmp_path, damage):
    path = tmp_path / "damaged.osim"
    path.write_text(damage((folder / "toy.osim").read_text()))
    assert "OpenSim cannot read it" in refusal(path)


def test_missing_file(tmp_path):
    assert "no such file" in refusal(tmp_path / "absent.osim")
