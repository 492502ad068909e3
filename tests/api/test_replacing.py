"""What the public calls replace, and what they leave."""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

from gaitprior import InputError, Scenario, compare, export, scale_model, simulate
from gaitprior.api import unlisted
from gaitprior.api.export import gait_folder
from gaitprior.base.storage import blank_seal, sealed
from gaitprior.body.model import Model
from gaitprior.formats.mot import write_mot
from gaitprior.plots.style import save_figure


@pytest.fixture(scope="module")
def written(tmp_path_factory, shipped_walk):
    """A result with a device, its page and a comparison."""
    folder = tmp_path_factory.mktemp("written")
    nodes = shipped_walk.nodes.assign(**{"device_moment/ankle_angle_r": 1.5})
    export(replace(shipped_walk, nodes=nodes), folder)
    compare(shipped_walk, folder, out=folder / "comparison")
    (folder / "view.html").write_bytes(sealed(blank_seal("page").encode(), "page"))
    return folder


@pytest.fixture(params=["with manifests", "as version 0.1.0 wrote it"])
def folder(request, written, tmp_path):
    left_out = [] if request.param == "with manifests" else [".*"]
    folder = shutil.copytree(written, tmp_path / "walk", ignore=shutil.ignore_patterns(*left_out))
    if left_out:  # its comparison had no names either
        table = "comparison/comparison.csv"
        cells = pd.read_csv(folder / table, dtype=str).drop(columns=["a_name", "b_name"])
        cells.to_csv(folder / table, index=False, lineterminator="\n")
        shutil.copystat(written / table, folder / table)
    return folder


def test_stale_files_go_with_the_result_and_the_user_s_stay(folder, shipped_run):
    stale = [folder / name for name in ("device_moments.csv", "view.html", "comparison")]
    assert all(path.exists() for path in stale)
    (folder / "tracking_error.csv").write_text("mine")
    export(shipped_run, folder)
    assert not any(path.exists() for path in stale)
    assert (folder / "tracking_error.csv").read_text() == "mine"
    assert json.loads((folder / "summary.json").read_text())["gait"] == "run"


def test_no_edited_file_is_taken_for_gaitprior_s(folder, shipped_walk):
    def change(name, old, new):
        (folder / name).write_text((folder / name).read_text().replace(old, new, 1))

    change("summary.json", '"cadence_spm": ', '"cadence_spm": 1')
    change("cycle.csv", "\n0,", "\n1,")
    change("motion.mot", "\n0.0\t", "\n1.0\t")
    change("grf.mot", "grf\n", "measured\n")
    change("activations.csv", "time", "t")
    Image.open(folder / "report.png").convert("RGB").save(folder / "report.png")
    (folder / "muscle_forces.csv").write_bytes(b"\xff\x00")
    result = gait_folder(folder, shipped_walk.scenario, ())
    own = {"solution.safetensors", "joint_moments.csv", "joint_powers.csv", "device_moments.csv"}
    own.add("joint_forces.csv")
    assert {*result.earlier()} - {".gaitprior-gait.json"} == own
    with pytest.raises(InputError, match=r"summary\.json: not gaitprior's own output"):
        export(shipped_walk, folder)


@pytest.mark.parametrize("name", ["solution-1", "reconstruction-1"])
def test_the_files_that_version_0_1_0_exported_are_still_recognised(tmp_path, name):
    """If a value changes, `unlisted` must allow for it, or users cannot rerun into such folders."""
    stored = Path(__file__).parents[1] / "stored"
    folder = shutil.copytree(stored / f"{name}-exported", tmp_path / "out")
    shutil.copy(stored / f"{name}.safetensors", folder / "solution.safetensors")
    own = gait_folder(folder, Scenario(), ()).earlier()
    assert {*own} == {path.name for path in folder.iterdir()}


def test_a_page_without_a_seal_is_told_by_all_but_its_gaits(tmp_path, monkeypatch):
    frame = hashlib.sha256(b"\n\n<table></table>").hexdigest()
    monkeypatch.setattr(unlisted, "PAGE_FRAME_SHA256", frame)
    page = '<title>a</title>\n<script type="application/json">{}</script>\n<table>%s</table>'
    for rows, is_own in ("<tr>a</tr>\n<tr>b</tr>", True), ("<tr>a</tr><p>My note", False):
        (tmp_path / "view.html").write_bytes((page % rows).encode())
        assert unlisted.is_page(tmp_path / "view.html") == is_own


def test_a_gait_does_not_replace_its_start(folder, shipped_run, monkeypatch):
    monkeypatch.setattr("gaitprior.api.predicting.solve", lambda *_: shipped_run)
    monkeypatch.chdir(folder)
    solved = simulate(start=".")
    monkeypatch.chdir(folder.parent)
    with pytest.raises(InputError, match="an input"):
        export(solved, folder)
    with pytest.raises(InputError, match="an input"):
        solved.save(folder / "solution.safetensors")


def draw(path, number):
    figure = Figure((1, 1))
    figure.text(0, 0, str(number))
    save_figure(figure, path)


WRITERS = {
    "a.png": draw,
    "a.pdf": draw,
    "a.svg": draw,
    "a.mot": lambda path, n: write_mot(
        path, pd.DataFrame({"time": [n]}), name="a", in_degrees=True
    ),
    "a.json": lambda path, n: scale_model(mass_kg=60 + n).save(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_single_file_is_replaced_until_it_is_edited(tmp_path, name):
    path, write = tmp_path / name, WRITERS[name]
    write(path, 1)
    first = path.read_bytes()
    write(path, 2)
    assert path.read_bytes() != first
    for other in first + b"\n", b"mine":
        path.write_bytes(other)
        with pytest.raises(InputError, match="not gaitprior's own output"):
            write(path, 3)
        assert path.read_bytes() == other


def test_a_model_without_a_seal_is_replaced_only_by_itself(tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "model-2.json"
    path, model = Path(shutil.copy(stored, tmp_path)), Model.load(stored)
    with pytest.raises(InputError, match="not gaitprior's own output"):
        scale_model(mass_kg=60).save(path)
    model.save(path)
    assert Model.load(path) == model


@pytest.mark.parametrize("read", [str, Model.load, lambda path: scale_model(path, height_m=1.6)])
def test_a_scaled_model_does_not_replace_its_source(tmp_path, monkeypatch, read):
    monkeypatch.chdir(tmp_path)
    (source := scale_model(mass_kg=60)).save("a.json")
    heavier = scale_model(read("a.json"), mass_kg=70)
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(InputError, match=r"a\.json: an input"):
        heavier.save(tmp_path / "a.json")
    heavier.save(tmp_path / "b.json")
    assert [Model.load(tmp_path / name) for name in ("a.json", "b.json")] == [source, heavier]
