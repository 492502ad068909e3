"""A small study of the shipped gaits and one failed solve, published by the workflow's steps."""

import shutil
from contextlib import chdir
from dataclasses import replace

import pytest

from gaitprior import Solution, assets, simulate
from gaitprior.study.archive import FILE_NAME, Archive
from gaitprior.study.config import Study
from gaitprior.study.solves import Solves
from gaitprior.study.workflow import plan_study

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
    solves, folder = Solves(Study(**CONFIG)), tmp_path_factory.mktemp("run") / "solutions"
    paths = {name: folder / f"{name}.safetensors" for name in solves}
    for name, (_, _, scenario, *_) in solves.items():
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
def pristine(originals, pytestconfig):
    """The held-out walkers stand in for bovi2011, as a reference that a verification lacks."""
    out = next(iter(originals.values())).parents[2]
    with chdir(pytestconfig.rootpath):
        plan = plan_study(Study(**CONFIG), out, lambda *_: False)
    for name in "data/measured", "speeds", "transition", "realism", "cut", "targets", "claims":
        job = plan.maker(out / f"{name}.csv")
        own = dict.fromkeys(job.arguments.keys() & {"inputs"}, "rebuilt")
        replace(job, arguments=job.arguments | own).run()
    Archive.of(CONFIG, originals).save(out / FILE_NAME)
    return out


@pytest.fixture
def published(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "published")
