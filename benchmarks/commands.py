"""Whole processes, by the wall clock, as a user meets them."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import pandas as pd
from common import Result

from gaitprior.nlp import native

ROOT = Path(__file__).parents[1]
REPEATS = 3

# All that a solve job does before IPOPT starts.
_START_UP = """
import io, json, runpy, sys
from gaitprior import assets
from gaitprior.nlp import ipopt
ipopt.minimise = lambda *_: sys.exit()
files = {"body": str(assets.MODEL), "prior": str(assets.PRIOR), "ancestors": []}
call = {"outputs": ["unused"], "arguments": files | {"scenario": {"start": "generic"}}}
sys.argv[1:], sys.stdin = ["gaitprior.study.steps.solve:solve"], io.StringIO(json.dumps(call))
runpy.run_module("gaitprior.study")
"""


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cache = {"GAITPRIOR_CACHE": str(folder / "cache")}
        first_s = _seconds(["-c", _START_UP], cache)
        start_s = median(_seconds(["-c", _START_UP], cache) for _ in range(REPEATS))
        yield Result("first compile", first_s - start_s, "s", at_most=60)
        yield Result("start-up of a solve job", start_s, "s", at_most=2)
        yield from _simulate(folder, cache)
        yield _quick(folder)


def _simulate(folder: Path, cache: dict[str, str]) -> Iterator[Result]:
    def simulate(out: str, **variables: str) -> float:
        command = "-m", "gaitprior", "simulate", "--speed", "1.3", "--out", str(folder / out)
        return _seconds(command, cache | variables)

    compiled_s = median(simulate("compiled") for _ in range(REPEATS))
    yield Result("gaitprior simulate --speed 1.3", compiled_s, "s", at_most=12)
    _, interpreted_s = (simulate("interpreted", CC="no-compiler") for _ in range(2))
    cycles = [pd.read_csv(folder / out / "cycle.csv") for out in ("compiled", "interpreted")]
    note = f"largest difference in cycle.csv: {(cycles[0] - cycles[1]).abs().max().max():.1g}"
    note += "" if native.library() else "; there was no compiler for either"
    case = "gaitprior simulate --speed 1.3"
    yield Result(case, compiled_s, "s", "no C compiler", interpreted_s, note=note)


def _quick(folder: Path) -> Result:
    """From nothing: no results, no fetched files and no compiled kernels."""
    project = folder / "project"
    for part in "config", "profiles", "workflow":
        shutil.copytree(ROOT / part, project / part)
    shutil.copy(ROOT / "Snakefile", project)
    command = "-m", "snakemake", "--cores", "2", "--configfile", "config/quick.yaml"
    seconds = _seconds(command, {"GAITPRIOR_CACHE": str(folder / "empty")}, project)
    [inputs] = pd.read_csv(project / "results/quick/realism.csv")["inputs"].unique()
    return Result("make quick", seconds, "s", at_most=300, note=f"2 cores; inputs {inputs}")


def _seconds(
    arguments: Sequence[str], variables: dict[str, str], folder: Path | None = None
) -> float:
    started = time.perf_counter()
    command, environment = [sys.executable, *arguments], os.environ | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(arguments)} failed:\n{done.stderr}")
    return time.perf_counter() - started
