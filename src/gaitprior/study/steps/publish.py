"""What leaves a run's folder: the published results, and the files that the package ships."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from gaitprior import assets
from gaitprior.analysis.summary import gait_of
from gaitprior.base.errors import InputError
from gaitprior.base.storage import copy_file
from gaitprior.data.references import Reference, save_references
from gaitprior.ocp.solution import Solution
from gaitprior.study import reconstructions
from gaitprior.study.archive import FILE_NAME, Archive
from gaitprior.study.jobs import Needs
from gaitprior.study.plan import Plan

MAX_PUBLISHED_BYTES, MAX_ASSET_BYTES = 30_000_000, 8_000_000
# bovi2011 restates a publication's curves, which may not be redistributed.
SHIPPED_SOURCES = "walkers", "fukuchi2017"


def add_packing(plan: Plan) -> list[Path]:
    """Add the jobs for the archives and the assets. Returns the archives that can be made."""
    names, gaits = plan.solves.of_default_target, plan.solves.of_assets
    paths = dict(zip(names, plan.solutions(names), strict=True))
    needed = Needs(paths, [*paths.values(), *map(plan.prior_of, names)])
    whole = {"config": plan.config, "solutions": needed}
    archives = [plan.add("pack_solutions", pack_solutions, [FILE_NAME], **whole)] if names else []
    if (markers := plan.study.reconstruction) and "markers" not in plan.lacking:
        results = {name: plan.reconstruction(name) for name in markers.solves}
        file = [reconstructions.FILE_NAME]
        archives.append(plan.add("pack_reconstructions", pack_tracked, file, results=results))
    if gaits:
        given = {"model": plan.model, "prior": plan.prior_of(gaits[0])}
        bands, own = [*map(plan.bands, SHIPPED_SOURCES)], plan.solutions(gaits)
        plan.add("pack_assets", pack_assets, ["assets"], **given, solutions=own, references=bands)
    return archives


def pack_solutions(config: dict[str, Any], solutions: dict[str, Path]) -> Archive:
    return Archive.of(config, solutions)


def pack_tracked(results: dict[str, Solution]) -> reconstructions.Reconstructions:
    return reconstructions.Reconstructions.of(results)


def pack_assets(
    out: Path, model: Path, prior: Path, solutions: list[Solution], references: list[Reference]
) -> None:
    """Gather in a folder what the package ships. A solve that failed is left out."""
    shutil.rmtree(out / assets.GAITS.name, ignore_errors=True)
    copy_file(model, out / assets.MODEL.name)
    copy_file(prior, out / assets.PRIOR.name)
    save_references(out / assets.REFERENCES.name, references)
    lacking = {"walk", "run"}
    for solution in solutions:
        if not solution.converged:
            print(f"{solution.scenario.speed} m/s: left out: {solution.record.status}")
            continue
        gait = gait_of(solution)
        lacking.discard(gait)
        # Once shipped, this model and this prior are the defaults, which need no path.
        portable = replace(solution, scenario=solution.scenario.replace(model=None, prior=None))
        portable.save(out / assets.GAITS.name / assets.gait_name(gait, solution.speed_mps))
    if lacking:
        raise InputError(f"{out}: assets.speeds_mps gave no converged {min(lacking)}")
    require_size(out, MAX_ASSET_BYTES)


def install_assets(packed: Path, target: Path = Path("src/gaitprior/assets")) -> None:
    """Replace the shipped files in `target`, and remove starting gaits that are no longer made."""
    made = [path.relative_to(packed) for path in packed.rglob("[!.]*") if path.is_file()]
    for name in made:
        copy_file(packed / name, target / name)
    for path in (target / assets.GAITS.name).glob("*.safetensors"):
        if path.relative_to(target) not in made:
            path.unlink()


def require_size(folder: Path, max_bytes: int = MAX_PUBLISHED_BYTES) -> None:
    """Refuse a folder that is too large to commit."""
    sizes = {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()}
    if (total := sum(sizes.values())) > max_bytes:
        largest = sorted(sizes, key=lambda path: -sizes[path])[:3]
        raise InputError(
            f"{folder}: {total / 1e6:.2f} MB is over the limit of {max_bytes / 1e6:g} MB; "
            "the largest are " + ", ".join(f"{p.name} ({sizes[p] / 1e6:.1f} MB)" for p in largest)
        )
    print(f"{folder}: {len(sizes)} files, {total / 1e6:.2f} MB")
