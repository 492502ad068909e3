"""The Moco baseline's task and record. Running Moco itself takes minutes."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from gaitprior.body import contact, muscle, skeleton

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
LOG = """\
Total number of variables............................:    12478
iter    objective    inf_pr   inf_du lg(mu)  ||d||  lg(rg) alpha_du alpha_pr  ls
   0  7.1132608e-01 7.25e+02 1.09e-02   0.0 0.00e+00    -  0.00e+00 0.00e+00   0
   1r 3.7282139e+00 7.26e+02 2.34e+03 -10.4 3.53e+00    -  1.58e-01 1.66e-01R  1
   2  8.1677960e+00 5.16e-05 3.26e-04  -0.8 4.74e+00    -  2.51e-01 2.30e-01f  1
"""


@pytest.fixture
def moco(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module("moco")


def test_the_task_restates_the_bodys_constants(moco):
    ours = {
        name.lower(): value
        for module in (contact, muscle, skeleton)
        for name, value in vars(module).items()
    }
    restated = {name: value for name, value in vars(moco.Task()).items() if name in ours}
    assert len(restated) == 8
    assert restated == {name: ours[name] for name in restated}


def test_our_joints_are_damped_as_mocos(moco, shipped_walk):
    body = importlib.import_module("baselines").mocos_task().edited(shipped_walk.model)
    assert {*body.joint_damping_nms_per_rad.values()} == {moco.Task().joint_damping_nms_per_rad}


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("", "running"),
        ("EXIT: Optimal Solution Found.", "converged"),
        ("EXIT: Maximum CPU time exceeded.", "time limit"),
        ("EXIT: Restoration Failed!", "Restoration Failed!"),
    ],
)
def test_the_record_follows_the_log(moco, ending, status):
    record = moco.Record()
    for i, line in enumerate([*LOG.splitlines(), ending]):
        record.cpu_seconds = 10.0 * i
        record.read(line)
    summary = record.summary()
    assert (summary["status"], summary["converged"]) == (status, status == "converged")
    assert (summary["variables"], summary["iterations"], len(summary["history"])) == (12478, 2, 3)
    assert (summary["setup_cpu_seconds"], summary["cpu_seconds_per_iteration"]) == (20, 10)
    assert summary["constraint_violation"] == 5.16e-5


def test_a_damaged_osim_file_is_refused_in_one_line(tmp_path):
    osim = tmp_path / "damaged.osim"
    osim.write_text("<OpenSimDocument")
    command = [sys.executable, BENCHMARKS / "moco.py", osim, "--out", tmp_path / "moco.json"]
    child = subprocess.run(command, capture_output=True, text=True)
    assert child.returncode == 2
    assert child.stderr.startswith(f"{osim}: OpenSim cannot read it")
    assert child.stderr.count("\n") == 1
