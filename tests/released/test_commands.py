"""The commands and targets that the manual of 0.1.0 shows. See test_python.py."""

import csv
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OWN_RULE = """
rule own_step:
    input:
        "config/mine.yaml",
    output:
        f"{OUT}/own_step.txt",
    params:
        code=code_of("own_step"),
    log:
        f"{OUT}/logs/own_step.log",
    shell:
        step("{input} {output}")


rule own_results:
    input:
        solutions([*solves.of_experiment["calves"], *solves.of_sweep]),
    output:
        multiext(f"{OUT}/own", ".csv", ".png"),
    shell:
        "touch {output}"


if "calves" in study.experiments:
    TABLES += [f"{OUT}/own.csv"]
    FIGURES += [f"{OUT}/own.png"]
    EXTRAS += rules.own_step.output
"""
OWN_STEP = """
from pathlib import Path

def run(source: Path, target: Path) -> None:
    target.write_text(source.name)
"""


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **{"cwd": ROOT} | options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def options_in(text):
    return {*re.findall(r"--[a-z-]+", text)}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("simulate", "--out --speed --model --prior"),
        ("view", "--out --no-open"),
        ("inspect", "--json"),
        ("compare", "--out --robust"),
        ("import-model", "--out --height --mass"),
        ("train", "--out --start --hold-out --files --settings"),
        ("reconstruct", "--out --model --forces --no-forces --standing --start --end --only"),
        ("reconstruct", "--belt --prior-weight --scenario"),
    ],
)
def test_a_command_has_its_options(command, name, options):
    status, text, _ = command(name, "--help")
    assert status == 0
    assert {*options.split()} <= options_in(text)


def test_exit_statuses(command):
    gait = ROOT / "tests/stored/solution-1.safetensors"  # cut off before it converged
    assert command("view", gait, "--out", "page.html", "--no-open")[0] == 0
    assert command("compare", gait, gait, "--out", "compared")[0] == 1
    assert command("simulate", "--speed", "fast", "--out", "walk")[0] == 2


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("verification verify", "--seed --solve --download --published --out --cores"),
        ("verification list", "--help"),
        ("verification unpack", "--out"),
        ("study plot_animation", "--help"),
    ],
)
def test_a_module_runs_as_a_command(words, options, monkeypatch, capsys):
    module, name = words.split()
    monkeypatch.setattr(sys, "argv", [module, name, "--help"])
    with pytest.raises(SystemExit) as stopped:
        runpy.run_module(f"gaitprior.{module}", run_name="__main__")
    assert not stopped.value.code
    assert {*options.split()} <= options_in(capsys.readouterr().out)


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize(
    ("target", "runs"),
    [
        ("quick", "--cores 7 --configfile config/quick.yaml"),
        ("full", "my_env/bin/snakemake --cores 7"),
        ("test", "pytest"),
        ("verify", "gaitprior.verification verify --seed 7"),
        ("fuzz", "benchmarks/fuzz.py --seed 7"),
        ("bench", "benchmarks/run.py"),
        ("install", "my_python -m venv my_env"),
        ("pins", "constraints.txt"),
    ],
)
def test_a_make_target_takes_its_variables(target, runs):
    variables = "PYTHON=my_python", "VENV=my_env", "CORES=7", "ARGS=--seed 7"
    assert runs in output_of("make", "--dry-run", target, *variables)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy with a user's config, rule and step. Its mirror has empty files, which do to plan."""
    folder = tmp_path_factory.mktemp("project")
    for part in "workflow", "profiles", "config", "src":
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(Path(__file__).with_name("config.yaml"), folder / "config/mine.yaml")
    (folder / "workflow/rules/own.smk").write_text(OWN_RULE)
    (folder / "src/gaitprior/study/steps/own_step.py").write_text(OWN_STEP)
    line = 'include: "workflow/rules/{}.smk"\n'.format
    snakefile = (ROOT / "Snakefile").read_text()
    added = snakefile.replace(line("experiments"), line("experiments") + line("own"))
    (folder / "Snakefile").write_text(added)
    for row in csv.DictReader((ROOT / "config/files.csv").read_text().splitlines()):
        (folder / "mirror" / row["path"]).parent.mkdir(parents=True, exist_ok=True)
        (folder / "mirror" / row["path"]).touch()
    return folder


def snakemake(project, *arguments):
    own = {
        "GAITPRIOR_OFFLINE": "1",
        "GAITPRIOR_DATA_MIRROR": str(project / "mirror"),
        "PYTHONPATH": str(project / "src"),
    }
    command = sys.executable, "-m", "snakemake", "--cores", "1", *arguments
    return output_of(
        *command, "--configfile", "config/mine.yaml", cwd=project, env=os.environ | own
    )


def test_a_user_s_config_and_rule_plan_the_documented_files(project):
    gait = "results/mine/gaits/improved/speed=1.4+gait=walk+seed=2+from=1.2"
    plan = snakemake(project, "--dry-run", "all", "extras", "sealed", "assets", "publish", gait)
    planned = {*", ".join(re.findall(r"^ +output: (.+)$", plan, re.MULTILINE)).split(", ")}
    names = """
        data/model.json data/corpus.safetensors corpus.csv priors/improved.safetensors
        losses_improved.png speeds.csv transition.csv calves.csv objectives.csv objectives.png
        objectives.pdf claims.csv realism.csv realism_sealed.csv targets.csv kinetics.csv
        headline.png headline.pdf poses.png animation.gif report.html prior_sizes.csv withheld.csv
        data_amount.csv cohort.csv cohort_w2.csv children.csv reconstruction.csv slopes.csv
        slope_cost.png own.csv own.png own_step.txt
        solutions/improved/speed=1.2+gait=walk+seed=2.safetensors
    """
    published = "own.csv", "own.png", "speeds.csv", "report.html", "solutions.safetensors"
    expected = {f"results/mine/{name}" for name in names.split()}
    expected |= {gait, *(f"results/published/{name}" for name in published)}
    assert expected - planned == set()
    assert "rule solve:" in plan  # for --forcerun


def test_a_user_s_step_runs(project):
    snakemake(project, "results/mine/own_step.txt")
    assert (project / "results/mine/own_step.txt").read_text() == "mine.yaml"
