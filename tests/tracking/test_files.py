"""A lab's marker and force files, before any solve."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gaitprior import InputError
from gaitprior.data.download import fetch_all
from gaitprior.data.sources import load_sources
from gaitprior.formats.mot import write_mot
from gaitprior.study.datasets import nitschke2023
from gaitprior.tracking.capture import read_capture, turned, upright
from gaitprior.tracking.plates import foot_forces, read_plates

TURNS = list(Rotation.create_group("O").as_matrix().round())


@given(turn=st.sampled_from(TURNS), step=st.sampled_from([1, 4]))
def test_any_laboratory_axes_are_undone(model, truth, turn, step):
    some_m = truth.markers_m.filter(regex="|".join(f"^{m.name}_" for m in model.markers[16::step]))
    np.testing.assert_array_equal(upright(model, turned(some_m, turn)) @ turn, np.eye(3))


@pytest.mark.parametrize("prefix", ["", "Ann Lee:", "S01_", "lab:S01:", "p-7."])
def test_names_match_whatever_the_prefix_case_and_punctuation(
    model, truth, write_trc, tmp_path, prefix
):
    renamed_m = truth.markers_m.rename(
        columns=lambda n: n.replace("RASI", "r.Asi").replace("NAVE", "Wand")
    )
    capture = read_capture(write_trc(tmp_path / "a.trc", renamed_m, prefix=prefix), model)
    assert capture.unmatched == (f"{prefix}Wand",)
    expected_m = truth.markers_m.drop(columns=["NAVE_x", "NAVE_y", "NAVE_z"])
    assert list(capture.markers_m) == list(expected_m)
    np.testing.assert_allclose(capture.markers_m, expected_m, atol=1e-6)


def test_two_people_in_one_file_are_refused(model, truth, write_trc, tmp_path):
    both_m = pd.concat([truth.markers_m.add_prefix(name) for name in ("Ann:", "Bob:")], axis=1)
    with pytest.raises(InputError, match=r"a\.trc: Ann:\w+ and Bob:\w+ are both"):
        read_capture(write_trc(tmp_path / "a.trc", both_m), model)


@pytest.fixture
def shared_out(model, truth, tmp_path):
    def share(*plates):
        table = pd.concat(plates, axis=1).reset_index()
        write_mot(tmp_path / "grf.mot", table, name="grf", in_degrees=False)
        found = read_plates(tmp_path / "grf.mot", np.eye(3), (0, 2))
        forces_bw, warnings = foot_forces(found, model, truth.positions, 0)
        return forces_bw.set_axis(truth.forces_bw.index), warnings

    return share


def plate(truth, side, kinds="vp"):
    names = [f"ground_force_{side}_{kind}{axis}" for kind in kinds for axis in "xyz"]
    return truth.loads[names].rename(columns=lambda name: name.replace(f"_{side}_", "_"))


@pytest.mark.parametrize("order", ["rl", "lr"])
def test_plates_of_one_name_go_to_their_feet_in_either_order(truth, shared_out, order):
    forces_bw, warnings = shared_out(*(plate(truth, side) for side in order))
    np.testing.assert_allclose(forces_bw, truth.forces_bw[forces_bw.columns], atol=0.035)
    assert warnings == []


def test_a_step_beside_the_plates_is_unknown_and_not_zero(truth, shared_out):
    forces_bw, warnings = shared_out(plate(truth, "r"))
    assert forces_bw["grf_y_l"][truth.forces_bw["grf_y_l"] > 0.5].isna().all()
    assert forces_bw["grf_y_r"].notna().all()
    assert "left foot is off the plates" in warnings[0]


def test_a_plate_under_both_feet_is_not_given_to_one(truth, shared_out):
    right, left = plate(truth, "r"), plate(truth, "l")
    both = right + left
    share = right["ground_force_vy"] / both["ground_force_vy"]
    both.iloc[:, 3:] = (right.mul(share, axis=0) + left.mul(1 - share, axis=0)).iloc[:, 3:]
    forces_bw, warnings = shared_out(both)
    assert forces_bw.isna().all(axis=None)
    assert "not under one foot alone" in warnings[0]


def test_forces_in_other_axes_than_the_markers_are_refused(truth, shared_out):
    with pytest.raises(InputError, match=r"grf\.mot: the force does not point up"):
        shared_out(turned(plate(truth, "r"), Rotation.from_euler("x", np.pi / 2).as_matrix()))


def test_the_papers_trial_is_one_stride_in_si_units(mirror, tmp_path, request):
    sources = load_sources(request.config.rootpath / "config")
    fetch_all([sources.file(f) for f in nitschke2023.FILES if "straight" in f], tmp_path)
    trial = nitschke2023.load_trial(tmp_path, "straight")
    assert trial.markers_m.shape[1] == 3 * 42
    assert np.diff(trial.span_s) * 175 == pytest.approx(247 - 108 + 10, abs=0.1)
    assert trial.forces_bw.filter(like="_y_").dropna().sum(axis=1).mean() == pytest.approx(
        1, abs=0.05
    )
    pelvis_m = nitschke2023.load_coordinates(tmp_path, "straight")["pelvis_ty"]
    assert abs(pelvis_m.mean() - trial.markers_m["Sacr_y"].mean()) < 0.15
