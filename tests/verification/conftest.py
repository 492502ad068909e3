"""A small study of the shipped gaits and one failed solve, published by the workflow's steps."""

import json
import shutil
from dataclasses import replace

import pytest

from gaitprior import Solution, assets, simulate
from gaitprior.study.config import Study
from gaitprior.study.solves import Solves
from gaitprior.study.steps import (
    claims,
    measure,
    measured,
    pack_solutions,
    realism,
    speeds,
    targets,
    transition,
)

CONFIG = {
    "name": "small",
    "sweep": {
        "methods": ["improved"],
        "seeds": [0],
        "walk": {"speeds_mps": [1.2, 1.5], "cold_mps": 1.2},
        "run": {"speeds_mps": [3.5], "cold_mps": 3.5},
    },
    "experiments": {"cut": {"scenario": {"speed": 1.4, "solver": {"max_iterations": 1}}}},
}


@pytest.fixture(scope="session")
def originals(tmp_path_factory, reevaluated):
    """The solutions' files by name. They name their inputs by absolute paths."""
    solves, folder = Solves(Study(**CONFIG)), tmp_path_factory.mktemp("solutions")
    paths = {name: folder / f"{name}.safetensors" for name in solves.scenarios}
    for name, scenario in solves.scenarios.items():
        if name in solves.of_sweep:
            solution = Solution.load(assets.nearest_gait(scenario.gait, scenario.speed))
            solution = reevaluated(solution)
        else:
            solution = simulate(scenario, start="shipped")
        start = next((paths[parent] for parent in solves.ancestors(name)), "generic")
        inputs = {"model": assets.MODEL, "prior": assets.PRIOR, "start": start}
        replace(solution, scenario=scenario.replace(**inputs)).save(paths[name])
    return paths


@pytest.fixture(scope="session")
def pristine(tmp_path_factory, originals):
    """The held-out walkers stand in for bovi2011, as a reference that a verification lacks."""
    out, data = tmp_path_factory.mktemp("published"), tmp_path_factory.mktemp("data")
    *sweep, cut = originals.values()
    bands = [assets.REFERENCES]
    measured.run(data / "measured.csv", assets.MODEL, bands)
    speeds.run(out / "speeds.csv", sweep, bands, "rebuilt")
    transition.run(out / "speeds.csv", out / "transition.csv")
    realism.run(out / "realism.csv", data / "measured.csv", sweep, bands, "rebuilt")
    measure.run(out / "cut.csv", [cut], ["improved/"], bands, "rebuilt")
    scores = out / "realism.csv", out / "transition.csv"
    targets.run(out / "targets.csv", *scores, "improved")
    claims.run(out / "claims.csv", *scores, [f"improved={assets.PRIOR}"])
    pack_solutions.run(out / "solutions.safetensors", json.dumps(CONFIG), cut.parents[1])
    return out


@pytest.fixture
def published(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "published")
