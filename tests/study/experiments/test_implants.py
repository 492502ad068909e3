from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.constants import pound_force
from scipy.io import savemat

from gaitprior.analysis.cycle import sampled
from gaitprior.ocp.joint_forces import with_joint_forces
from gaitprior.study.datasets import implants
from gaitprior.study.experiments.implants import hip_table, knee_scores, knee_table, plot_knee

WEIGHT_N = 600


@pytest.fixture(scope="module")
def raw(shipped_walk, tmp_path_factory):
    """The host's files, for a knee that bears four fifths of the shipped walk's force."""
    raw, cycle = tmp_path_factory.mktemp("raw"), sampled(with_joint_forces(shipped_walk))
    strides = pd.concat([cycle[50:], *[cycle] * 3, cycle[:50]])
    time_s = np.arange(len(strides)) / 100
    right_n, left_n = (WEIGHT_N * strides[f"force/grf_y_{side}"] for side in "rl")
    cell_lb = -0.8 * strides["joint_force/knee_y_r"] * WEIGHT_N / pound_force / 4
    tables = {
        "GRF": {"time": time_s, "grforce1_fy": left_n, "grforce2_fy": right_n},
        "KCF": {"Time(sec)": time_s} | dict.fromkeys(["PM", "AM", "AL", "PL", "GON"], cell_lb),
    }
    for path in (raw / name for name in implants.FILES):
        path.parent.mkdir(exist_ok=True)
        if path.suffix == ".xml":
            parts = "".join(f"<HJF_pBW>{percent}</HJF_pBW>" for percent in (0, 150, -200))
            path.write_text(f"<struct><Weight_N>700</Weight_N>{parts}</struct>")
        elif columns := tables.get(path.name.partition("_")[0]):
            content = {"data": np.column_stack([*columns.values()])}
            savemat(path, {"all": content | {"colheaders": np.array([*columns], object)}})
    return raw


@pytest.fixture(scope="module")
def gaits(shipped_walk):
    stalled = shipped_walk.record.model_copy(update={"status": "stalled"})
    failed = replace(shipped_walk, record=stalled)
    return {"treadmill": {"fitted": shipped_walk, "predicted": failed}}


def test_a_knee_that_bears_a_quarter_too_much(gaits, raw):
    fitted, failed = knee_table(gaits, raw).to_dict("records")
    assert fitted["strides"] == 3
    assert fitted["r"] > 0.999
    for peak in "first", "second":
        assert fitted[f"{peak}_peak_error_percent"] == pytest.approx(25, abs=1)
    assert 0.2 < fitted["rms_bw"] < 0.4
    assert not fitted["met"] and not failed["met"]
    assert failed["status"] == "stalled" and np.isnan(failed["rms_bw"])
    figure = plot_knee(gaits, raw)
    assert len(figure.axes[0].lines) == 2
    assert figure.get_supxlabel() == "Did not converge: treadmill, predicted."


@pytest.mark.parametrize(
    ("factor", "swing_bw", "met"), [(1.15, 0, True), (0.75, 0, False), (1, 1, False)]
)
def test_both_targets_must_be_met(factor, swing_bw, met):
    measured_bw = pd.Series([2.0] * 65 + [0.2] * 35)
    own_bw = factor * measured_bw + swing_bw * (measured_bw < 1)
    assert knee_scores(own_bw, measured_bw)["met"] == met


def test_the_hips_peaks_stand_beside_the_implants(gaits, raw):
    fitted, failed = hip_table(gaits, raw).to_dict("records")
    assert fitted["measured_mean_bw"] == pytest.approx(2.5)
    assert 2 < fitted["mean_peak_bw"] < 4.5
    assert fitted["error_percent"] == pytest.approx(40 * fitted["mean_peak_bw"] - 100)
    assert np.isnan(failed["mean_peak_bw"])
