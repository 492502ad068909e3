import errno
import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest

from gaitprior import Solution, assets, export
from gaitprior.scenario import FREE_SPEED_RANGE_MPS

TABLES = ["cycle", "joint_moments", "joint_powers", "joint_forces", "activations", "muscle_forces"]
OUTPUTS = {"summary.json", "solution.safetensors", "motion.mot", "grf.mot", "report.png"}
OUTPUTS |= {".gaitprior-gait.json"}
OUTPUTS |= {f"{name}.csv" for name in TABLES}
MOTION = "m\nversion=1\ninDegrees=yes\nendheader\ntime\tknee_angle_r\t{}\n0\t-90\t1\n1\t0\tNaN\n"


def in_new_process(*arguments, cwd, python=(), **environment):
    command = [sys.executable, *python, "-m", "gaitprior", *arguments]
    options = {"cwd": cwd, "env": os.environ | environment, "capture_output": True}
    return subprocess.run(command, encoding="utf-8", **options)


@pytest.fixture
def refusal(command, tmp_path):
    """The one line with which the command refuses its input, leaving nothing behind."""

    def run(*arguments):
        before = {*tmp_path.rglob("*")}
        status, output, errors = command(*arguments)
        assert (status, output) == (2, "")
        assert {*tmp_path.rglob("*")} == before
        (line,) = errors.splitlines()
        return line

    return run


@pytest.fixture(scope="module")
def free_walk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("free")
    arguments = "simulate", "--speed", "free", "--out", "new/walk"
    process = in_new_process(*arguments, cwd=folder, python=["-X", "importtime"])
    assert process.returncode == 0, process.stdout + process.stderr[-2000:]
    return process, folder / "new" / "walk"


def test_a_converged_solve_writes_every_output(free_walk):
    process, folder = free_walk
    assert process.stdout.startswith("Converged")
    assert {path.name for path in folder.iterdir()} == OUTPUTS


def test_simulate_summarises_once(command, monkeypatch, shipped_walk):
    summarised = []
    monkeypatch.setattr("gaitprior.simulate", lambda _: shipped_walk)
    monkeypatch.setattr("gaitprior.analysis.summary._devices", lambda s: summarised.append(s) or {})
    status, output, _ = command("simulate", "--out", "walk")
    assert (status, len(summarised)) == (0, 1)
    assert "A walk at 1.20 m/s" in output


def test_a_free_speed_is_chosen_by_the_solver(free_walk):
    summary = json.loads((free_walk[1] / "summary.json").read_text())
    slowest, fastest = FREE_SPEED_RANGE_MPS
    assert (summary["scenario"]["speed"], summary["gait"]) == ("free", "walk")
    assert slowest + 0.1 < summary["speed_mps"] < fastest - 0.1
    starts_mps = [Solution.load(path).speed_mps for path in assets.GAITS.iterdir()]
    assert min(abs(summary["speed_mps"] - start) for start in starts_mps) > 1e-6


def test_simulating_imports_no_heavy_package(free_walk):
    lines = free_walk[0].stderr.splitlines()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "casadi" in imported
    assert not imported & {"torch", "lightning", "snakemake", "opensim"}


def test_a_failed_solve_exits_1_writes_every_output_and_says_what_is_wrong(
    command, shipped_run, edited_model
):
    def stiffen_knees(model):
        for coordinate in model["coordinates"]:
            if coordinate["name"].startswith("knee_angle"):
                coordinate["range"] = [-0.8, 5]

    # The run that it starts from lies far beyond both the knees' range and the cap on activation.
    shipped_run.save("run")
    Path("weak.yaml").write_text(
        "speed: 1\nstart: run\nbody: {max_activation: 0.1}\nsolver: {nodes: 10, max_iterations: 1}"
    )
    speed_mps = shipped_run.speed_mps
    options = "--speed", speed_mps, "--model", edited_model(stiffen_knees), "--out", "weak"
    status, output, _ = command("simulate", "weak.yaml", *options)
    assert status == 1
    assert {path.name for path in Path("weak").iterdir()} == OUTPUTS
    assert all(pd.read_csv(f"weak/{name}.csv").notna().all(axis=None) for name in TABLES)

    summary = json.loads(Path("weak/summary.json").read_text())
    assert summary["speed_mps"] == speed_mps
    assert summary["status"] != "converged"
    assert summary["max_constraint_violation"] > 1e-2
    assert -0.8 in summary["active_bounds"].values()
    assert summary["status"] in output
    for key in "worst_constraints", "active_bounds", "saturated_muscles":
        (line,) = (s for s in output.splitlines() if s.lower().startswith(key.replace("_", " ")))
        assert next(iter(summary[key])) in line


def test_a_new_process_refuses_bad_input_without_a_traceback(tmp_path):
    process = in_new_process("simulate", "--speed", "-1", "--out", "out", cwd=tmp_path)
    assert (process.returncode, process.stdout) == (2, "")
    (line,) = process.stderr.splitlines()
    assert line.startswith("error: speed: ")


@pytest.mark.parametrize("speed", ["-1", "abc", "40", "0", "nan", "", "1\n2"])
def test_a_bad_speed_is_refused(refusal, speed):
    line = refusal("simulate", "--speed", speed, "--out", "new/out")
    assert line.startswith("error: speed: expected ")
    assert line.endswith(f"not {speed!r}")


@pytest.mark.parametrize("option", ["model", "prior"])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: bytes(len(content)), "damaged"),
        (lambda content: b"", "the file is empty"),
    ],
    ids=["cut", "zeroed", "empty"],
)
def test_a_damaged_model_or_prior_is_refused(refusal, option, damage, cause):
    Path("é $x").write_bytes(damage(getattr(assets, option.upper()).read_bytes()))
    line = refusal("simulate", f"--{option}", "é $x", "--out", "new/out")
    assert line.startswith(f"error: é $x: {cause}")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["simulate"], "--out"),
        (["simulate", "--sped", "1", "--out", "out"], "--speed"),
        (["simulate", "absent.yaml", "--out", "out"], "absent.yaml: no such file"),
        (["simulate", "--model", "x.osim", "--out", "out"], "convert it with"),
        (["simulate", "--out", "x.osim/out"], "x.osim is not a folder"),
        (["import-model", "absent.osim", "--out", "new/model.json"], "absent.osim: no such file"),
        (["import-model", "x.osim", "--out", "x.osim"], "must name the new model file"),
        (["inspect", "x.osim"], "expected .mot"),
        (["simulat"], "No such command"),
    ],
)
def test_a_slip_is_named(refusal, arguments, cause):
    Path("x.osim").write_text("<OpenSimDocument/>")
    assert cause in refusal(*arguments)


def test_ctrl_c_exits_130_and_leaves_nothing(command, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("gaitprior.api.predicting.solve", interrupted)
    assert command("simulate", "--out", "out")[0] == 130
    assert not Path("out").exists()


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_its_status_whatever_a_library_makes_of_it(command, monkeypatch, sent):
    def solve(*_):
        try:
            signal.raise_signal(sent)
        except BaseException:
            raise RuntimeError("as CasADi does") from None

    monkeypatch.setattr("gaitprior.api.predicting.solve", solve)
    assert command("simulate", "--out", "out") == (128 + sent, "", "")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        OSError(errno.ENOMEM, "Cannot allocate memory"),
        RuntimeError("Error in Function::call for 'gait':\nstd::bad_alloc"),
        RuntimeError("[enforce fail] DefaultCPUAllocator: can't allocate memory: you tried to"),
    ],
)
def test_running_out_of_memory_is_one_line_and_status_3(command, monkeypatch, error):
    def solve(*_):
        raise error

    monkeypatch.setattr("gaitprior.api.predicting.solve", solve)
    status, output, errors = command("simulate", "--out", "out")
    (line,) = errors.splitlines()
    assert (status, output) == (3, "")
    assert line.startswith("error: out of memory")


@pytest.fixture
def no_solve(monkeypatch):
    for name in "predicting.solve", "reconstruct.prepare", "compare.solve", "train.store_corpus":
        monkeypatch.setattr(f"gaitprior.api.{name}", None)


@pytest.mark.usefixtures("no_solve")
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("motion.mot", ["simulate", "--out", "."]),
        ("summary.json", ["simulate", "--out", "."]),
        ("grf.mot", ["reconstruct", "a.trc", "--model", "m", "--out", "."]),
        ("tracking_error.csv", ["reconstruct", "a.trc", "--model", "m", "--out", "."]),
        ("scores.csv", ["train", "trials.csv", "--out", "."]),
        ("prior.safetensors", ["train", "trials.csv", "--out", "."]),
        ("comparison.csv", ["compare", "walk", "walk", "--robust", "--out", "."]),
        ("variants", ["compare", "walk", "walk", "--robust", "--out", "."]),
        ("index.html", ["view", "walk", "--out", "index.html"]),
        ("weak.yaml", ["import-model", "--mass", "60", "--out", "weak.yaml"]),
    ],
)
def test_a_user_s_file_is_refused_before_the_work(refusal, shipped_walk, name, arguments):
    shipped_walk.save("walk")
    Path(name).write_text("mine")
    assert refusal(*arguments).startswith(f"error: {name}: not gaitprior's own output")
    assert Path(name).read_text() == "mine"


@pytest.mark.usefixtures("no_solve")
def test_an_own_output_that_is_an_input_is_refused(command, refusal, shipped_walk):
    export(shipped_walk, "walk")
    Path("link").symlink_to("walk")
    Path("forces.mot").hardlink_to("walk/grf.mot")
    Path("again.yaml").write_text("start: link")
    assert command("import-model", "--mass", "60", "--out", "m.json")[0] == 0
    for arguments in (
        ["simulate", "again.yaml", "--out", "walk/../walk"],
        ["reconstruct", "a.trc", "--model", "m.json", "--forces", "forces.mot", "--out", "link"],
        ["import-model", "m.json", "--mass", "70", "--out", Path("m.json").absolute()],
    ):
        assert "an input, which would be lost" in refusal(*arguments)


def test_a_model_and_a_page_are_replaced_until_they_are_edited(command, refusal, shipped_walk):
    shipped_walk.save("a")
    shipped_walk.save("b")
    for name, first, second in (
        ("m.json", ["import-model", "--mass", "60"], ["import-model", "--mass", "70"]),
        ("p.html", ["view", "a"], ["view", "b"]),
    ):
        assert command(*first, "--out", name)[0] == 0
        before = Path(name).read_bytes()
        assert command(*second, "--out", name)[0] == 0
        assert Path(name).read_bytes() != before
        Path(name).write_bytes(before.replace(b"0.3", b"0.4", 1))
        assert "changed since" in refusal(*second, "--out", name)


def test_inspect_prints_json_in_si_units(command):
    Path("a.mot").write_text(MOTION.format("pelvis_tx"))
    status, output, _ = command("inspect", "a.mot", "--json")
    found = json.loads(output)
    assert (status, found["rows"], found["warnings"]) == (0, 2, [])
    assert found["columns"]["knee_angle_r"]["min"] == pytest.approx(-1.5707963)
    assert found["columns"]["pelvis_tx"] == {"unit": "m", "min": 1, "max": 1, "missing": 1}


def test_inspect_prints_a_table_and_its_warnings(command):
    Path("a.mot").write_text(MOTION.format("{odd}"))
    status, output, _ = command("inspect", "a.mot")
    lines = output.splitlines()
    assert status == 0
    assert lines[2].split() == ["knee_angle_r", "rad", "-1.5708", "0", "0"]
    assert lines[4] == "2 rows, 3 columns"
    assert lines[5].startswith("warning: a.mot: line 5: ")


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    (tmp_path / "a.mot").write_text(MOTION.format("膝"), encoding="utf-8")
    process = in_new_process("inspect", "a.mot", cwd=tmp_path, PYTHONIOENCODING="cp1252")
    assert process.returncode == 0
    assert r"\u819d" in process.stdout


def test_version_and_help(command):
    assert command("--version") == (0, version("gaitprior") + "\n", "")
    status, output, _ = command()
    assert status == 0
    assert all(name in output for name in ("simulate", "inspect", "import-model"))
