"""What counts as a success. The known walk stands in for a solve's result."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gaitprior import Scenario, assets, scale_model
from gaitprior.analysis.tracking import judged, zigzag
from gaitprior.body.points import markers_m
from gaitprior.data.download import fetch
from gaitprior.data.sources import load_sources
from gaitprior.ocp.tracked import Tracking
from gaitprior.study.experiments.markers.tracks import read_positions
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.solver import track


def spoilt(result, columns, change):
    nodes = result.nodes.copy()
    for name in nodes.filter(regex=columns):
        nodes[name] += np.resize(change, len(nodes))
    return replace(result, nodes=nodes)


@pytest.mark.parametrize("rate_hz", [20, 50, 200])
def test_a_walk_and_a_run_pass_on_any_mesh(perfect, shipped_gait, rate_hz):
    assert judged(perfect(shipped_gait, rate_hz=rate_hz)).converged


@pytest.mark.parametrize(
    ("columns", "change", "status"),
    [
        ("measured/[A-Z].*_x", 0.02, "converged"),
        ("measured/[A-Z].*_x", 0.05, "misses the markers by 50 mm"),
        ("measured/RKNE_y", 0.12, "misses RKNE by 120 mm"),
        ("measured/grf", 0.08, "converged"),
        ("measured/grf", 0.31, "misses the forces by 0.31 body weights"),
        ("position/ankle_angle_l", np.radians([1, -1]), "converged"),
        ("position/ankle_angle_l", np.radians([15, -15]), "shakes: ankle_angle_l zigzags by 30."),
        ("grf_y_r", [0.3, -0.3], "shakes: grf_y_r zigzags by 0.6 body weights"),
    ],
)
def test_the_status_says_what_is_wrong(perfect, shipped_walk, columns, change, status):
    result = judged(spoilt(perfect(shipped_walk), columns, change))
    assert result.record.status.startswith(status)
    assert result.converged == (status == "converged")


def test_forces_without_a_weight_cannot_be_missed(perfect, shipped_walk):
    result = spoilt(perfect(shipped_walk), "measured/grf", 0.31)
    ignoring = result.record.model_copy(update={"weights": {"forces": 0.0}})
    assert judged(replace(result, record=ignoring)).converged


def test_a_zigzag_is_its_height_whatever_the_curve_beneath():
    nodes = np.arange(9)
    table = pd.DataFrame({"smooth": nodes**3, "shaking": nodes**3 + 7 * (nodes % 2)})
    assert zigzag(table).to_dict() == {"smooth": 0, "shaking": 7}


def test_the_command_fails_if_the_result_is_far_off(
    command, perfect, shipped_walk, truth, write_trc, tmp_path, monkeypatch
):
    far_off = spoilt(perfect(shipped_walk), "measured/grf", 0.31)
    monkeypatch.setattr("gaitprior.api.reconstruct.track", lambda *_, **__: far_off)
    monkeypatch.setattr("gaitprior.export", lambda *_: None)
    path = write_trc(tmp_path / "a.trc", truth.markers_m.iloc[:25])
    status, printed, _ = command("reconstruct", path, "--model", assets.MODEL, "--out", "out")
    assert status == 1
    assert "misses the forces by 0.31" in printed


def test_a_childs_foot_that_the_markers_put_under_the_floor_does_not_shake(
    mirror, prior, tmp_path, request
):
    trial = load_sources(request.config.rootpath / "config").file("liu2008/GIL11_free1.mot")
    child = scale_model(height_m=1.58, mass_kg=61)
    measured = Measurements(markers_m(child, read_positions(fetch(trial, tmp_path), -1, child)))
    measured = measured.with_markers(name for name in measured.markers if "CP_" not in name)

    def solved(**weights):
        tracking = Tracking(weights=weights)
        return track(child, measured, (0.44, 0.84), tracking, Scenario(), prior, muscles=False)

    assert judged(solved(effort=1, roughness=0.1)).record.status.startswith("shakes")
    calm = judged(solved())
    assert calm.converged
    assert zigzag(np.degrees(calm.positions)).max() < 6
