"""The speed benchmark. It writes results/published/speed*.csv. See docs/validation.md."""

import argparse
import math
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import accuracy
import baselines
import commands
import growth
import pandas as pd
import suite
from common import Result
from versions import ROOT, Version

from gaitprior.base.errors import InputError
from gaitprior.base.storage import copy_file, write_json, write_table
from gaitprior.data.download import fetch
from gaitprior.data.sources import load_sources
from gaitprior.study.experiments.markers.outside import RUNNER_FORCES, RUNNER_MARKERS, RUNNER_MODEL
from gaitprior.study.provenance import benchmarked_code, stamp

PUBLISHED = ROOT / "results" / "published"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2, help="measurements at a time, a core each")
    parser.add_argument("--recipe-minutes", type=float, default=5, help="for the paper's recipe")
    parser.add_argument("--moco-minutes", type=float, help="run Moco to its end again, first")
    parser.add_argument("--out", type=Path, default=PUBLISHED, help="the folder for the tables")
    given = parser.parse_args()
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")

    sources = load_sources(ROOT / "config")
    osim, runner, markers, forces = (
        fetch(sources.file(name), ROOT / "results" / "raw")
        for name in ("models/runmad.osim", RUNNER_MODEL, RUNNER_MARKERS, RUNNER_FORCES)
    )
    moco_run = (given.out if given.moco_minutes else PUBLISHED) / "speed_moco.json"
    if given.moco_minutes:
        scratch = ROOT / "results" / "moco" / "moco.json"
        baselines.run_moco(osim, scratch, "--minutes", str(given.moco_minutes))
        copy_file(scratch, moco_run)

    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(given.jobs, max_tasks_per_child=1) as pool,
    ):
        release, today = Version.both(Path(folder))
        print("Timing whole commands, one at a time", flush=True)
        results = [*commands.run(release, today)]

        print("Building what the solves need once", flush=True)
        os.environ["GAITPRIOR_CACHE"] = str(today.folder / "cache")
        model = Path(folder, "runner.json")
        release.run("-m", "gaitprior", "import-model", runner, "--out", model)
        processes = list(suite.processes(markers, forces, model))
        calls = [call for process in processes for call in process]
        list(pool.map(suite.warm_up, (release, today), (calls, calls)))

        names: dict[Future[Any], str] = {}

        def submit(function: Callable[..., Any], *arguments: Any, name: str = "") -> Future[Any]:
            future = pool.submit(function, *arguments)
            names[future] = name or f"{function.__module__}.{function.__name__}"
            return future

        solves = [
            submit(suite.run, version, process, name=f"{version.name}: {process[0].name}")
            for process in processes
            for version in (release, today)
        ]
        compared = [
            submit(baselines.against_the_papers_recipe, given.recipe_minutes),
            submit(baselines.against_moco, osim, moco_run),
            *(submit(accuracy.run, speed_mps) for speed_mps in accuracy.SPEEDS_MPS),
            submit(baselines.against_finite_differences),
        ]
        meshes = [submit(growth.run, nodes) for nodes in growth.NODES]
        for count, future in enumerate(as_completed(names), 1):
            print(f"{count}/{len(names)} {names[future]}", future.exception() or "", flush=True)

    failed = [future for future in names if future.exception()]
    results += [Result(names[f], math.nan, "", at_most=0, note=repr(f.exception())) for f in failed]
    compared, meshes, solves = (
        [future for future in group if future not in failed] for group in (compared, meshes, solves)
    )
    growth_table = pd.DataFrame(future.result() for future in meshes)
    suite_table = pd.DataFrame(row for future in solves for row in future.result())
    write_table(given.out / "speed_growth.csv", growth_table)
    write_table(given.out / "speed_suite.csv", suite_table)
    results = [
        *suite.results(suite_table),
        *results,
        *(result for future in compared for result in future.result()),
        *growth.results(growth_table),
    ]
    table = pd.DataFrame(map(_row, results))
    write_table(given.out / "speed.csv", table)
    for name in "speed", "speed_growth", "speed_suite":
        stamp(given.out / f"{name}.csv", benchmarked_code())
    write_json(given.out / "speed_machine.json", _machine(given.jobs))
    print(table.drop(columns="note").to_string(index=False, float_format="%.3g", na_rep=""))


def _row(result: Result) -> dict[str, Any]:
    first = {"case": result.case, "baseline": result.baseline, "ratio": result.ratio}
    row = first | asdict(result) | {"met": result.met}
    return row | {"note": row.pop("note")}


def _machine(jobs: int) -> dict[str, Any]:
    info = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    return {
        "processor": names[0] if names else platform.processor(),
        "cores": os.cpu_count(),
        "jobs": jobs,
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        **{name: version(name) for name in ("gaitprior", "casadi", "numpy", "scipy", "opensim")},
    }


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(f"error: {error}")
