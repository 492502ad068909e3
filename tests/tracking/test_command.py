"""`gaitprior reconstruct`, on a treadmill walk as a lab might save it."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gaitprior
from gaitprior import assets
from gaitprior.body.points import default_pose, markers_m
from gaitprior.formats.mot import read_mot, write_mot
from gaitprior.tracking.axes import turned
from gaitprior.tracking.measurements import interpolated
from gaitprior.viewer.page import page_html

Z_UP = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])  # and forward is y
CLOCK_S = 12.0


@pytest.fixture(scope="module")
def folder(model, truth, write_trc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    seen_m = turned(markers_m(model, truth.on_treadmill), Z_UP)
    seen_m = seen_m.rename(columns=lambda name: name.replace("NAVE", "=Wand"))
    seen_m.loc[0.25:0.4, ["RKNE_x", "RKNE_y", "RKNE_z"]] = np.nan
    write_trc(
        folder / "walk.trc", seen_m.set_axis(seen_m.index + CLOCK_S), unit="mm", prefix="Ann:"
    )
    standing_m = markers_m(model, default_pose(model).assign(pelvis_ty=0.97))
    write_trc(folder / "standing.trc", turned(standing_m, Z_UP))
    loads = truth.loads.copy()
    for side in "rl":
        loads[f"ground_force_{side}_px"] -= truth.speed_mps * loads.index
    loads = turned(loads, Z_UP).set_axis(loads.index + CLOCK_S)
    write_mot(folder / "grf.mot", loads.reset_index(), name="grf", in_degrees=False)
    return folder


@pytest.fixture(scope="module")
def result(folder):
    span = {"start_s": CLOCK_S + 0.1, "end_s": CLOCK_S + 0.7}
    files = {"model": assets.MODEL, "forces": folder / "grf.mot"}
    solved = gaitprior.reconstruct(folder / "walk.trc", **files, **span, rate_hz=25)
    gaitprior.export(solved, folder / "out")
    return solved


def test_the_summary_says_what_was_found(result, folder, truth):
    summary = json.loads((folder / "out/summary.json").read_text())
    assert summary["status"] == "converged"
    assert summary["axes"] == ["+y", "+z", "+x"]
    assert summary["unmatched_markers"] == ["Ann:=Wand"]
    assert summary["belt_mps"] == pytest.approx(truth.speed_mps, abs=0.03)
    assert summary["marker_error_mm"] < 5
    assert summary["force_error_bw"] < 0.05
    assert summary["cadence_spm"] is None  # less than a stride
    assert summary["warnings"] == []


def test_motion_loads_and_moments_are_the_true_ones_on_the_files_clock(result, folder, truth):
    def missed(table, true):
        table = table.set_index("time")
        return (table - interpolated(true, table.index - CLOCK_S).set_axis(table.index)).abs()[1:-1]

    motion, loads = (read_mot(folder / "out" / name).data for name in ("motion.mot", "grf.mot"))
    assert missed(motion, truth.on_treadmill).filter(regex="pelvis|hip|knee").max().max() < 0.06
    true_m = truth.loads["ground_force_r_px"] - truth.speed_mps * truth.loads.index
    assert (
        missed(loads, true_m.to_frame("ground_force_r_px"))["ground_force_r_px"][:9].mean() < 0.02
    )
    moments = pd.read_csv(folder / "out/joint_moments.csv")
    assert missed(moments, truth.moments_nm)["ankle_angle_r"].mean() < 8
    assert pd.read_csv(folder / "out/muscle_forces.csv")["soleus_r"].max() > 500
    assert pd.read_csv(folder / "out/tracking_error.csv")["RKNE_mm"].isna().sum() in (4, 5)


def test_one_that_found_an_absurd_belt_still_opens(result, tmp_path):
    absurd = result.tracking.model_copy(update={"belt_mps": 22.7})
    replace(result, tracking=absurd).save(tmp_path / "failed.safetensors")
    assert gaitprior.Solution.load(tmp_path / "failed.safetensors").tracking == absurd


def test_it_is_stored_whole(result, folder):
    loaded = gaitprior.Solution.load(folder / "out")
    pd.testing.assert_frame_equal(loaded.nodes, result.nodes)
    assert gaitprior.summarise(loaded) == gaitprior.summarise(result)


def test_the_player_shows_it_with_its_markers(result, shipped_walk, open_page, tmp_path):
    (tmp_path / "page.html").write_text(page_html({"mine": result, "walk": shipped_walk}), "utf-8")
    page, panes = (
        open_page(tmp_path / "page.html"),
        "document.querySelector('.gp-stage').parentElement.player.panes",
    )
    page.wait_for_function(f"{panes}.every((pane) => pane.body)")
    counts = page.evaluate(f"{panes}.map((pane) => pane.body.markers.length)")
    assert counts == [len(result.model.markers) - 1, 0]


def test_the_command_lists_what_it_could_not_match(command, model, folder, tmp_path):
    (tmp_path / "short.yaml").write_text("solver: {max_iterations: 1}")
    arguments = "reconstruct", folder / "walk.trc", "--model", assets.MODEL, "--out", "out"
    options = "--start 12.4 --end 12.6 --belt 1.2 --prior-weight 0 --only RASI,lasi,SACR,RANK,LANK"
    files = "--scenario", "short.yaml", "--standing", folder / "standing.trc"
    status, printed, _ = command(*arguments, *options.split(), *files)
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert (status, summary["status"]) == (1, "iteration limit reached")
    assert "Markers that the model lacks: Ann:=Wand" in printed
    assert len(summary["marker_errors_mm"]) == 5
    assert (summary["belt_mps"], summary["cost_terms"]["prior"]["weight"]) == (1.2, 0)
    assert summary["floor_m"] == 0
    assert gaitprior.Solution.load("out").model.spheres != model.spheres
    assert command("view", "out", "--no-open")[0] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--start 3", "walk.trc: start: 3 s is outside its 12 to"),
        ("--start 12.5 --end 12.55", "a reconstruction lasts from 0.2 to"),
        ("--only RASI,LASI", "only 2 of its markers"),
        ("--only RASIS", "did you mean 'rasi'"),
        ("--only RASI,LASI,SACR,NAVE", "the file lacks NAVE"),
        ("--belt -1", "belt_mps"),
        ("--forces missing.mot", "missing.mot: no such file"),
        ("--forces a.mot --no-forces", "not both"),
        ("--standing a.mot", "a.mot: expected markers"),
    ],
)
def test_bad_input_gets_one_message(command, folder, tmp_path, options, message):
    arguments = "reconstruct", folder / "walk.trc", "--model", assets.MODEL, "--out", "out"
    status, _, errors = command(*arguments, *options.split())
    assert status == 2
    assert message in errors
    assert not (tmp_path / "out").exists()
