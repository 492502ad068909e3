import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from gaitprior import assets
from gaitprior.analysis.summary import gait_of
from gaitprior.base.errors import InputError
from gaitprior.base.storage import copy_file
from gaitprior.data.references import load_references, save_references
from gaitprior.ocp.solution import Solution

MAX_BYTES = 5_000_000


def run(
    folder: Path,
    model: Path,
    prior: Path,
    solutions: list[Path],
    references: Annotated[list[Path], Option()],
) -> None:
    """Gather in `folder` what the package ships."""
    shutil.rmtree(folder / assets.GAITS.name, ignore_errors=True)
    copy_file(model, folder / assets.MODEL.name)
    copy_file(prior, folder / assets.PRIOR.name)
    bands = [band for path in references for band in load_references(path)]
    save_references(folder / assets.REFERENCES.name, bands)

    lacking = {"walk", "run"}
    for path in solutions:
        solution = Solution.load(path)
        if not solution.converged:
            print(f"{path}: left out: {solution.record.status}")
            continue
        gait = gait_of(solution)
        lacking.discard(gait)
        # Once shipped, this model and this prior are the defaults, which need no path.
        portable = replace(solution, scenario=solution.scenario.replace(model=None, prior=None))
        portable.save(folder / assets.GAITS.name / assets.gait_name(gait, solution.speed_mps))
    if lacking:
        raise InputError(f"{folder}: assets.speeds_mps gave no converged {min(lacking)}")

    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    if size > MAX_BYTES:
        raise InputError(
            f"{folder}: {size / 1e6:.2f} MB is over the limit of {MAX_BYTES / 1e6:g} MB"
        )
    print(f"{size / 1e6:.2f} MB")
