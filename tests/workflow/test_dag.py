"""Snakemake on a copy of the project. Where it can, a stand-in takes the place of a result."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
import yaml
from filelock import FileLock

from gaitprior.analysis.measures import SCORED_SPEEDS_MPS, at_scored_speed
from gaitprior.data.sources import load_sources
from gaitprior.study.config import load_study
from gaitprior.study.solves import Solves

ROOT = Path(__file__).parents[2]
QUICK = ("--configfile", "config/quick.yaml")
FAILING = "  run: {question: contact, scenario: {speed: 3.5}, vary: {gait: [run]}}\n"
ROUGH = "{solver: {nodes: 10, tolerance: 1, constraint_tolerance: 0.01, barrier: 0.001}}"


class Project:
    def __init__(self, folder, source=ROOT):
        self.folder = folder
        parts = ("workflow", "profiles", "config", "src")
        for part in parts if source == ROOT else (*parts, "results", ".snakemake"):
            shutil.copytree(source / part, folder / part)
        shutil.copy2(source / "Snakefile", folder)

    def snakemake(self, *arguments, mirror="", status=0, **variables):
        own = {
            "GAITPRIOR_OFFLINE": "1",
            "GAITPRIOR_DATA_MIRROR": str(mirror),
            "PYTHONPATH": str(self.folder / "src"),
        }
        done = subprocess.run(
            [sys.executable, "-m", "snakemake", "--cores", "2", *arguments],
            cwd=self.folder,
            env=os.environ | own | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def pending(self, *arguments, mirror=""):
        """How many jobs of each rule would run."""
        plan = self.snakemake("--dry-run", *arguments, mirror=mirror)
        return Counter(re.findall(r"^(?:local)?rule (\w+):", plan, re.MULTILINE))

    def append(self, path, text):
        with (self.folder / path).open("a", encoding="utf-8") as file:
            file.write(text)

    def replace(self, path, old, new):
        text = (self.folder / path).read_text(encoding="utf-8")
        assert old in text
        (self.folder / path).write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(scope="module")
def empty_mirror(tmp_path_factory):
    """Planning asks only whether each file is there."""
    folder = tmp_path_factory.mktemp("mirror")
    for file in load_sources(ROOT / "config").files:
        (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
        (folder / file.path).touch()
    return folder


@pytest.fixture(scope="module")
def finished(tmp_path_factory, empty_mirror):
    """A project that Snakemake takes to have run the quick config with the public data."""
    project = Project(tmp_path_factory.mktemp("finished"))
    plan = project.snakemake("--dry-run", *QUICK, mirror=empty_mirror)
    for outputs in re.findall(r"^ +output: (.+)$", plan, re.MULTILINE):
        for path in (project.folder / output for output in outputs.split(", ")):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.mkdir() if "gaits" in path.parts else path.write_text("stand-in")
    project.snakemake("--touch", "--forceall", *QUICK, mirror=empty_mirror)
    return project


@pytest.fixture
def project(finished, tmp_path):
    return Project(tmp_path, finished.folder)


def test_a_checkout_or_a_comment_reruns_nothing(project, empty_mirror):
    project.append("src/gaitprior/body/muscle.py", "\n# a comment\n")
    for part in ("Snakefile", "workflow/**/*", "config/*", "src/**/*"):
        for path in project.folder.glob(part):
            os.utime(path)
    assert project.pending(*QUICK, mirror=empty_mirror) == {}


def test_editing_a_figure_reruns_only_figures(project, empty_mirror):
    project.append("src/gaitprior/plots/style.py", "\nDPI = 72\n")
    expected = {"export": 2, "plot_headline": 1, "plot_losses": 1, "report_page": 1, "all": 1}
    assert project.pending(*QUICK, mirror=empty_mirror) == expected


def test_editing_the_muscle_model_reruns_every_solve_and_no_training(project, empty_mirror):
    project.append("src/gaitprior/body/muscle.py", "\nCHANGED = True\n")
    pending = project.pending(*QUICK, mirror=empty_mirror)
    assert (pending["solve"], pending["train"], pending["fetch"]) == (2, 0, 0)


def test_another_speed_adds_one_solve_which_waits_for_its_parent(project, empty_mirror):
    project.replace("config/quick.yaml", "speeds_mps: [1.2],", "speeds_mps: [1.0, 1.2],")
    plan = project.snakemake("--dry-run", "--printshellcmds", *QUICK, mirror=empty_mirror)
    [command] = re.findall(r"gaitprior\.study solve .+", plan)
    names = re.findall(r"solutions/improved/(\S+)\.safetensors", command)
    assert names == ["speed=1.0+gait=walk+from=1.2", "speed=1.2+gait=walk"]
    assert "rule speeds:" in plan
    assert not re.search("rule (export|plot_headline|train):", plan)


def test_the_default_config_publishes_and_never_ships_bovi2011(project, empty_mirror):
    plan = project.snakemake("--dry-run", "publish", "all", "extras", "assets", mirror=empty_mirror)
    tables = ("speeds.csv", "realism.csv", "weakness.csv", "claims.csv", "prior_weight.csv")
    tables += ("reconstruction.csv", "residuals.csv")
    for name in (*tables, "headline.png", "headline.pdf", "weakness.png", "report.html"):
        assert f"output: results/published/{name}" in plan
    assert plan.count("rule export:") == 2
    priors = {"improved", "faithful", "improved_no_pelvis", "faithful_pelvis"}
    assert {*re.findall(r"full/priors/(\w+)", plan)} == priors
    packed = re.search(r"rule pack_assets:\n +input: (.+)", plan)[1]
    assert re.findall(r"references/(\w+)", packed) == ["walkers", "fukuchi2017"]


def test_without_the_marker_trials_the_rest_is_rebuilt(project, empty_mirror, tmp_path):
    shutil.copytree(empty_mirror, tmp_path / "mirror", ignore=shutil.ignore_patterns("nitschke*"))
    plan = project.snakemake("--dry-run", "results/full/claims.csv", mirror=tmp_path / "mirror")
    assert re.search("Claims 13 and 14: .* not run.*nitschke2023.*GAITPRIOR_DATA_MIRROR", plan)
    assert "rule train:" in plan
    assert "rule reconstruct:" not in plan


def test_a_folder_of_b3d_files_takes_the_place_of_the_sheets_corpus(project, empty_mirror):
    project.append("config/quick.yaml", "corpus: {b3d_folder: profiles}\n")
    plan = project.snakemake("--dry-run", "--printshellcmds", *QUICK, mirror=empty_mirror)
    assert re.search(r"rule preprocess:\n.+\n +output: .*corpus\.frames", plan)
    assert re.search(r"gaitprior\.study train .+ --stored", plan)


def test_a_bad_config_stops_snakemake_with_one_line(project):
    project.append("config/quick.yaml", "pubish: true\n")
    output = project.snakemake(*QUICK, status=2)
    assert output.endswith(": unknown key 'pubish'; did you mean 'publish'?\n")
    assert "quick.yaml: line " in output
    assert "Traceback" not in output


def test_a_second_run_in_one_folder_is_refused(project):
    with FileLock(project.folder / ".snakemake/run.lock"):
        assert "another run is at work" in project.snakemake(*QUICK, status=2)
    assert (project.folder / "results/quick/realism.csv").read_text() == "stand-in"


def test_the_papers_config_is_the_default_one_on_the_papers_grid():
    full, paper = (load_study([ROOT / f"config/{name}.yaml"]) for name in ("config", "paper"))
    for name, method in paper.methods.items():
        assert method.prior == full.methods[name].prior
        assert method.scenario == full.methods[name].scenario.replace(solver={"nodes": 50})
    assert [*paper.experiments] == [name for name, e in full.experiments.items() if not e.extra]
    for name, experiment in paper.experiments.items():
        assert experiment == full.experiments[name].model_copy(update={"vary": experiment.vary})
        assert experiment.varied_keys == full.experiments[name].varied_keys

    grid_mps = [cm / 100 for cm in (*range(73, 353, 10), *range(353, 554, 20))]
    solves = Solves(paper)
    assert {solves.scenarios[name].speed for name in solves.of_sweep} == {*grid_mps, "free"}
    assert paper.experiments["objectives"].vary["speed"] == grid_mps
    scored_mps = [speed for speeds in SCORED_SPEEDS_MPS.values() for speed in speeds]
    assert [*filter(None, map(at_scored_speed, grid_mps))] == scored_mps


def test_the_papers_grid_is_planned_with_the_resources_of_the_slurm_profile(tmp_path, empty_mirror):
    cluster = "--profile", "profiles/slurm", "--executor", "local"  # the plugin is an extra
    paper = "--configfile", "config/paper.yaml"
    plan = Project(tmp_path).snakemake("--dry-run", *cluster, *paper, mirror=empty_mirror)

    sweep = 4 * (39 + 7 + 1)  # methods × (speeds + those solved as both gaits + the free one)
    objectives, energy_models, weakness, contact, refined = 2 * 7, 5, 9, 5, 5
    expected = 10 * (sweep + objectives + energy_models + weakness + contact) + refined
    solves = re.findall(r"^rule solve:\n(?: .+\n)+", plan, re.MULTILINE)
    assert len(solves) == expected == 2215
    assert all("mem_mb=1500" in job and "runtime=60" in job for job in solves)
    assert plan.count("rule plot_experiment:") == 4
    assert "results/published" not in plan


def test_the_slurm_profile_names_only_rules_that_exist():
    profile = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text(encoding="utf-8"))
    text = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("workflow/rules/*.smk"))
    assert {*profile["set-resources"]} <= {*re.findall(r"^rule (\w+):", text, re.MULTILINE)}


def test_a_clusters_job_gets_its_whole_name_and_the_rebuilt_prior_without_the_data(project):
    solve = "improved/speed=3.5+gait=run"
    job = "--mode", "remote", "--force", "--target-jobs", f"solve:solve={solve}"
    plan = project.snakemake("--dry-run", *job, *QUICK, GAITPRIOR_INPUTS="rebuilt")
    assert "input: results/quick/data/model.json, results/quick/priors/improved" in plan
    assert f"output: results/quick/solutions/{solve}.safetensors" in plan


@pytest.fixture(scope="module")
def offline(tmp_path_factory, walk, failed_run):
    """A real run of the quick config, whose run has failed, with the examples of the docs added.

    Only those are solved, and roughly.
    """
    project = Project(tmp_path_factory.mktemp("offline"))
    page = (ROOT / "docs/add-an-experiment.md").read_text(encoding="utf-8")
    block, rule, include = re.findall(r"^```\w+\n(.+?)^```", page, re.MULTILINE | re.DOTALL)
    project.append("config/quick.yaml", block + FAILING + "publish: true\n")
    project.replace("config/quick.yaml", "improved: {}", f"improved:\n    scenario: {ROUGH}")
    project.append(re.search('"(.+)"', include)[1], rule)
    project.replace("Snakefile", 'experiments.smk"\n', f'experiments.smk"\n{include}')
    solutions = project.folder / "results/quick/solutions/improved"
    walk.save(solutions / "speed=1.2+gait=walk.safetensors")
    failed_run.save(solutions / "speed=3.5+gait=run.safetensors")
    assert "uses the shipped model, prior and bands" in project.snakemake(*QUICK)
    return project


def test_without_data_nothing_is_published_and_all_is_rebuilt_later(offline, empty_mirror):
    assert not (offline.folder / "results/published").exists()
    for name in "realism", "speeds":
        assert {*pd.read_csv(offline.folder / f"results/quick/{name}.csv")["inputs"]} == {"shipped"}
    once_data_arrive = offline.pending(*QUICK, mirror=empty_mirror)
    assert [once_data_arrive[rule] for rule in ("train", "solve", "speeds")] == [1, 4, 1]


def test_a_failed_solve_keeps_its_rows_and_blocks_no_figure(offline, failed_run):
    results, status = offline.folder / "results/quick", failed_run.record.status
    assert pd.read_csv(results / "run.csv")["status"].tolist() == [status]
    table = pd.read_csv(results / "speeds.csv")
    assert table["status"].tolist() == ["converged", status]
    assert table.loc[0, ["method", "reference"]].tolist() == ["improved", "held-out walkers"]
    assert table.loc[0, "r_knee_flexion_r"] > 0.9
    assert table["r_min"].isna().tolist() == [False, True]
    for name in "headline.png", "run.png", "gaits/improved/speed=3.5+gait=run/report.png":
        assert (results / name).read_bytes().startswith(b"\x89PNG")
    assert status in (results / "report.html").read_text(encoding="utf-8")


def test_the_examples_of_the_docs_give_their_tables(offline):
    results = offline.folder / "results/quick"
    calves, work = (pd.read_csv(results / f"{name}.csv") for name in ("calves", "joint_work"))
    assert calves["body.muscles.triceps_surae.strength"].tolist() == [1, 0.4]
    assert calves["status"].tolist() == work["status"].tolist() == ["converged"] * 2
    healthy, weak = calves["triceps_surae_peak"]
    assert weak > healthy
    assert work["ankle_angle_r_j"].between(5, 40).all()


def test_a_seed_gives_the_same_table_in_another_run_and_folder(offline, tmp_path):
    again, table = Project(tmp_path, offline.folder), "results/quick/calves.csv"
    solve = pd.read_csv(tmp_path / table).loc[0, "solve"]
    for path in table, f"results/quick/solutions/{solve}.safetensors":
        (tmp_path / path).unlink()
    assert "rule solve:" in again.snakemake(table, *QUICK)
    assert (tmp_path / table).read_bytes() == (offline.folder / table).read_bytes()
