"""The solves that both versions are timed on, and what their table says against the targets."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml
from common import Result
from versions import RELEASE, TODAY, Version

from gaitprior.scenario import Scenario

HERE = Path(__file__).parent
SPEEDS_MPS = (0.6, 1.2, 1.8, 2.5, 3.5, 4.5, 5.5)
SEEDS = (0, 1, 2)
OBJECTIVES = {"default": {}, "effort": {"objective": "effort"}}  # each version has its own default
NEIGHBOUR_STEP_MPS = 0.2
REPEATS = 3
ITERATED = {
    "walk": {},
    "run": {"speed": 3.7, "solver": {"nodes": 40}},
    "full cycle": {"solver": {"full_cycle": True}},
}


class Call(NamedTuple):
    group: str
    name: str
    keywords: dict[str, Any]


def processes(markers: Path, forces: Path, model: Path) -> Iterator[list[Call]]:
    """The calls of each process, the longest first. The files are of a recorded run."""
    one_second = {"markers": str(markers), "model": str(model), "start_s": 1, "end_s": 2}
    yield [Call("reconstruction", "with plates", one_second | {"forces": str(forces)})]
    yield [Call("reconstruction", "without plates", one_second)]
    what_ifs = yaml.safe_load((HERE / "what_ifs.yaml").read_text(encoding="utf-8"))
    for name, keywords in reversed(what_ifs.items()):
        group = "one-sided" if Scenario(**keywords).full_cycle else "symmetric"
        yield [Call(group, name, keywords)]
    for speed, objective, seed in product(SPEEDS_MPS[::-1], OBJECTIVES, SEEDS):
        yield list(_cold_and_neighbour(speed, objective, seed))
    for _, (name, keywords) in product(range(REPEATS), ITERATED.items()):
        yield [Call("iterated", name, keywords)]


def _cold_and_neighbour(speed_mps: float, objective: str, seed: int) -> Iterator[Call]:
    """Seed 0 then steps down in speed and seed 1 up, within the suite's range."""
    name = f"{{speed}} m/s, {objective}, seed {seed}".format_map
    shared = OBJECTIVES[objective] | {"seed": seed}
    cold = shared | {"speed": speed_mps, "start": "generic"}
    yield Call("generic", name(cold), cold)
    step_mps = {0: -NEIGHBOUR_STEP_MPS, 1: NEIGHBOUR_STEP_MPS}.get(seed)
    if step_mps and SPEEDS_MPS[0] <= speed_mps + step_mps <= SPEEDS_MPS[-1]:
        warm = shared | {"speed": round(speed_mps + step_mps, 2), "start": "previous"}
        yield Call("neighbour", name(warm), warm)


def warm_up(version: Version, calls: list[Call]) -> None:
    """Pay for what is built once: `commands` times that. One iteration builds all of it."""
    brief = {"max_iterations": 1}
    distinct = {}
    for group, name, keywords in calls:
        if group == "reconstruction":
            distinct[name] = keywords | {"end_s": 1.3}  # a new length still pays for its own plan
        elif group != "neighbour":
            kind = (keywords["speed"] > 2, "objective" in keywords) if group == "generic" else name
            distinct[kind] = keywords | {"solver": keywords.get("solver", {}) | brief}
    version.run(HERE / "timed_calls.py", json.dumps(list(distinct.values())))


def run(version: Version, calls: list[Call]) -> list[dict[str, Any]]:
    printed = version.run(HERE / "timed_calls.py", json.dumps([call.keywords for call in calls]))
    return [
        {"version": version.name, "group": call.group, "name": call.name, **row}
        for call, row in zip(calls, json.loads(printed), strict=True)
    ]


def results(table: pd.DataFrame) -> Iterator[Result]:
    """Medians count every solve, whether or not it converged."""

    def of(*groups: str) -> pd.DataFrame:
        return table[table["group"].isin(groups)]

    for name, rows in of("iterated").groupby("name", sort=False):
        yield _compared(f"time per iteration, {name}", rows, "iteration_s", at_least=3)
        yield _compared(f"peak memory, {name}", rows, "peak_memory_mb", "MB", at_least=1 / 1.25)
    what_ifs = of("symmetric", "one-sided")
    yield _compared("a what-if", what_ifs, at_least=4)
    yield from _compared("a symmetric what-if", of("symmetric")).and_at_most(5)
    yield from _compared("a one-sided what-if", of("one-sided")).and_at_most(20)
    yield _compared("gait from the generic guess", of("generic"), at_least=3)
    yield _compared("gait from a neighbour", of("neighbour"))
    tracked = _compared("a second of reconstruction", of("reconstruction"), at_least=3)
    yield from tracked.and_at_most(20)

    # A what-if may rightly change how the foot meets the ground. An unedited gait may not.
    solves = of("symmetric", "one-sided", "generic", "neighbour")
    steady = (solves["contacts_per_cycle"] == 1) | solves.index.isin(what_ifs.index)
    failed = solves[~((solves["status"] == "converged") & steady)]
    count = (solves["version"] == TODAY).sum()
    ours, theirs = (100 - 100 * (failed["version"] == v).sum() / count for v in (TODAY, RELEASE))
    names = "; ".join(failed.loc[failed["version"] == TODAY, "name"]) or "none"
    case, note = "converged, over both suites", f"of {count} solves; not converged: {names}"
    yield Result(case, ours, "%", RELEASE, theirs, at_most=1, note=note)
    yield Result(case, ours, "%", at_least=98)


def _compared(
    case: str,
    rows: pd.DataFrame,
    column: str = "seconds",
    unit: str = "s",
    at_least: float | None = None,
) -> Result:
    medians = rows.groupby("version")[[column, "iterations"]].median()
    ours, theirs, own = medians.loc[TODAY], medians.loc[RELEASE], rows[rows["version"] == TODAY]
    note = (
        f"median of {len(own)}, with {ours['iterations']:.0f} iterations against "
        f"{theirs['iterations']:.0f}; our largest is {own[column].max():.3g} {unit}"
    )
    return Result(case, ours[column], unit, RELEASE, theirs[column], at_least, note=note)
