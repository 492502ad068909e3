"""Whole processes, by the wall clock, as a user meets them."""

import shutil
from collections.abc import Iterator
from statistics import median

import pandas as pd
from common import Result
from versions import RELEASE, ROOT, Version

REPEATS = 5
_WALK = "-m", "gaitprior", "simulate", "--speed", "1.3", "--out"
_EDIT = "-m", "gaitprior", "simulate", ROOT / "examples" / "backpack.yaml", "--out", "backpack"


def run(release: Version, today: Version) -> Iterator[Result]:
    """It must come first, while neither version has anything cached."""
    for version in release, today:
        version.run("-m", "compileall", "-q", version.source)  # as an install does

    def compared(case: str, command: tuple, repeats: int, at_least: float) -> Result:
        turns = [(today.seconds(*command), release.seconds(*command)) for _ in range(repeats)]
        ours_s, theirs_s = map(median, zip(*turns, strict=True))
        return Result(case, ours_s, "s", RELEASE, theirs_s, at_least)

    yield from compared("the first call after an install", (*_WALK, "first"), 1, 4).and_at_most(15)
    usual = compared("gaitprior simulate --speed 1.3", (*_WALK, "walk"), REPEATS, 3)
    yield from usual.and_at_most(5)
    yield from compared("the first call with a new edit", _EDIT, 1, 4).and_at_most(15)

    _, plain_s = (today.seconds(*_WALK, "plain", CC="no-compiler") for _ in range(2))
    cycles = [pd.read_csv(today.folder / out / "cycle.csv") for out in ("walk", "plain")]
    note = f"largest difference in cycle.csv: {(cycles[0] - cycles[1]).abs().max().max():.1g}"
    yield Result(usual.case, usual.ours, "s", "no C compiler", plain_s, note=note)
    yield _quick(today)


def _quick(today: Version) -> Result:
    """From nothing: no results, no fetched files and nothing cached."""
    project = Version(today.name, today.source, today.folder / "project")
    for part in "config", "profiles", "workflow":
        shutil.copytree(ROOT / part, project.folder / part)
    shutil.copy(ROOT / "Snakefile", project.folder)
    seconds = project.seconds(
        "-m", "snakemake", "--cores", "2", "--configfile", "config/quick.yaml"
    )
    [inputs] = pd.read_csv(project.folder / "results/quick/realism.csv")["inputs"].unique()
    return Result("make quick", seconds, "s", at_most=300, note=f"2 cores; inputs {inputs}")
