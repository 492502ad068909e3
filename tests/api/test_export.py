import io
import json
import lzma
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gaitprior import InputError, Solution, assets, export, inspect, summarise
from gaitprior.api import export as results
from gaitprior.body.model import Model, stem
from gaitprior.data.references import load_references
from gaitprior.formats.mot import mot_text
from gaitprior.plots.report import plot_report
from gaitprior.plots.style import save_figure

MANUAL = Path(__file__).parents[2] / "docs" / "outputs.md"


@pytest.fixture(scope="module")
def folder(shipped_gait, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results") / "née $HOME" / "步态"
    export(shipped_gait, str(folder))
    return folder


@pytest.fixture(scope="module")
def opensim(folder, mirror, tmp_path_factory):
    """The table that a script leaves in a child: OpenSim cannot share a process with CasADi."""
    scratch = tmp_path_factory.mktemp("opensim")
    osim = lzma.decompress((mirror / "models" / "runmad.osim.xz").read_bytes())
    (scratch / "runmad.osim").write_bytes(osim)
    for name in "motion.mot", "grf.mot":
        (scratch / name).write_bytes((folder / name).read_bytes())
    forces_n = pd.read_csv(folder / "muscle_forces.csv")
    (scratch / "forces.sto").write_text(mot_text(forces_n, name="forces", in_degrees=False))

    def run(script, table):
        command = [sys.executable, Path(__file__).with_name(script), "runmad.osim"]
        child = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        assert child.returncode == 0, child.stdout + child.stderr
        _, _, rows = (scratch / table).read_text().partition("endheader\n")
        return pd.read_csv(io.StringIO(rows), sep="\t")

    return run


@pytest.fixture(scope="module")
def inverse_dynamics(opensim):
    return opensim("opensim_inverse_dynamics.py", "inverse_dynamics.sto")


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def test_opensim_finds_small_residual_forces_at_the_pelvis(shipped_gait, inverse_dynamics):
    forces_n = inverse_dynamics[[f"pelvis_t{axis}_force" for axis in "xyz"]]
    assert len(forces_n) == 100
    assert rms(np.linalg.norm(forces_n, axis=1)) < 0.05 * shipped_gait.model.weight_n


def test_opensim_finds_our_joint_moments(folder, inverse_dynamics):
    ours = pd.read_csv(folder / "joint_moments.csv")
    np.testing.assert_allclose(ours.pop("time"), inverse_dynamics["time"], atol=1e-5)
    # grf.mot has one load a foot, which OpenSim applies to the heel's segment and not the toes.
    for name in (name for name in ours if stem(name) != "mtp_angle"):
        error_nm = rms(ours[name] - inverse_dynamics[f"{name}_moment"])
        assert error_nm < 0.07 * ours[name].abs().max() + 0.1, name


def test_opensims_joint_reaction_analysis_finds_our_joint_forces(shipped_gait, folder, opensim):
    theirs = opensim("opensim_joint_reaction.py", "gait_joints_ReactionLoads.sto")
    ours = pd.read_csv(folder / "joint_forces.csv")
    for joint, (segment, *_) in shipped_gait.model.leg_joints.items():
        expected_bw = theirs.filter(regex=f"_on_{segment}_in_{segment}_f[xyz]$").to_numpy()
        expected_bw = expected_bw / shipped_gait.model.weight_n
        found_bw = ours[[f"{joint[:-2]}_{axis}{joint[-2:]}" for axis in "xyz"]]
        peak_bw = np.linalg.norm(expected_bw, axis=1).max()
        assert rms(np.linalg.norm(found_bw - expected_bw, axis=1)) < 0.01 * peak_bw, joint
        assert ours[joint].max() == pytest.approx(peak_bw, rel=0.02), joint


def test_joint_power_is_moment_times_angular_velocity(shipped_gait, folder):
    angle_deg, moment_nm, power_w = (
        pd.read_csv(folder / f"{name}.csv")["knee_angle_r"].to_numpy()
        for name in ("cycle", "joint_moments", "joint_powers")
    )
    turn_rad = np.radians(np.roll(angle_deg, -1) - np.roll(angle_deg, 1))
    expected_w = moment_nm * turn_rad / (2 * shipped_gait.stride_s / 100)
    assert rms(power_w - expected_w) < 0.1 * rms(expected_w)


def test_muscle_tables_have_a_column_for_each_muscle(shipped_gait, folder):
    activations, forces_n = (
        pd.read_csv(folder / f"{name}.csv", index_col="time")
        for name in ("activations", "muscle_forces")
    )
    assert {*activations} == {*forces_n} == {muscle.name for muscle in shipped_gait.model.muscles}
    assert activations.stack().between(-1e-6, shipped_gait.scenario.body.max_activation).all()
    assert 1 < forces_n["soleus_r"].max() / shipped_gait.model.weight_n < 15


def test_our_own_reader_takes_the_motion_files_without_a_doubt(shipped_gait, folder):
    motion, loads = inspect(folder / "motion.mot"), inspect(folder / "grf.mot")
    assert motion["warnings"] == loads["warnings"] == []
    flexed_rad = shipped_gait.nodes["position/knee_angle_r"].min()
    assert motion["columns"]["knee_angle_r"]["min"] == pytest.approx(flexed_rad, abs=0.02)


def test_the_summary_is_that_of_the_saved_solution(folder):
    assert json.loads((folder / "summary.json").read_text()) == summarise(Solution.load(folder))


def test_the_manual_names_every_file_key_and_kind_of_column(shipped_gait, folder):
    documented = {*re.findall(r"`([\w.-]+)[`/]", MANUAL.read_text(encoding="utf-8"))}
    files = {path.name for path in folder.iterdir()}
    kinds = {name.partition("/")[0] for name in shipped_gait.nodes}
    assert {*files, *summarise(shipped_gait), *kinds} - documented == set()


def test_the_report_draws_no_band_of_people_who_shaped_the_prior(
    shipped_walk, tmp_path, monkeypatch
):
    drawn = []
    monkeypatch.setattr(results, "plot_report", lambda _, reference, __: drawn.append(reference))
    monkeypatch.setattr(results, "save_figure", lambda *_: None)
    unseen = load_references(assets.REFERENCES)
    seen = [replace(r, people=shipped_walk.record.prior_people[:1]) for r in unseen]
    for references in unseen, seen:
        export(shipped_walk, tmp_path, references=references)
    assert drawn[0].gait == "walk"
    assert drawn[1] is None


def test_the_report_shows_a_name_as_it_is_written(shipped_walk, tmp_path):
    odd = r"$\oops{$ é "
    model = shipped_walk.model.model_dump()
    names = {muscle["name"] for muscle in model["muscles"]}
    for muscle in model["muscles"]:
        muscle["name"] = odd + muscle["name"]
    nodes = shipped_walk.nodes.rename(
        columns=lambda c: c.replace("/", f"/{odd}") if c.partition("/")[2] in names else c
    )
    figure = plot_report(replace(shipped_walk, model=Model(**model), nodes=nodes), None)
    save_figure(figure, tmp_path / "report.png")
    assert any(axes.get_ylabel().startswith(odd) for axes in figure.axes)


def test_a_file_in_place_of_the_folder_is_refused(shipped_walk, tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match="taken is not a folder"):
        export(shipped_walk, tmp_path / "taken")
