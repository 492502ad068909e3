"""A lab's marker and force files, before any solve."""

import numpy as np
import pandas as pd
import pytest

from gaitprior import InputError, assets, reconstruct
from gaitprior.data.download import fetch_all
from gaitprior.data.sources import load_sources
from gaitprior.formats.mot import write_mot
from gaitprior.study.datasets import nitschke2023
from gaitprior.tracking.capture import read_capture
from gaitprior.tracking.kinematics import inverse_kinematics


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


def test_inverse_kinematics_runs_once(model, truth, write_trc, tmp_path, monkeypatch):
    def counted(*arguments):
        calls.append(arguments)
        return inverse_kinematics(*arguments)

    def stop(*_, **__):
        raise StopIteration

    calls, path = [], write_trc(tmp_path / "a.trc", truth.markers_m)
    write_mot(tmp_path / "grf.mot", truth.loads.reset_index(), name="grf", in_degrees=False)
    for module in "registration", "start", "ground":
        monkeypatch.setattr(f"gaitprior.tracking.{module}.inverse_kinematics", counted)
    monkeypatch.setattr("gaitprior.tracking.solver.run_steps", stop)
    with pytest.raises(StopIteration):
        reconstruct(path, model=assets.MODEL, forces=tmp_path / "grf.mot", end_s=0.2)
    assert len(calls) == 1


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
