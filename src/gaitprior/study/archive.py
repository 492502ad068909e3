"""Every solve of a study in one small file: the variables of half a cycle, and what gave them."""

import hashlib
import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, validate
from gaitprior.base.storage import atomic_path, load_arrays, save_arrays
from gaitprior.body.model import Model
from gaitprior.ocp.problem import variables_of
from gaitprior.ocp.solution import Record, Solution, as_solved
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario, StoredScenario
from gaitprior.study.packing import from_planes, packed, planes, rounded, unpacked

FORMAT_VERSION = 4
FILE_NAME = "solutions.safetensors"
_PRIOR_OF_VERSION_1 = assets.PRIOR_OF_0_1_0  # which that version leaves out
# An archive before version 4 holds no defaults. Its config left these unstated.
_DEFAULTS_BEFORE_VERSION_4 = {
    "objective": "energy",
    "energy_model": "bhargava",
    "body": {
        "strength": 2,
        "muscle_mass": 2,
        "tendon_strain": 0.15,
        "subtalar_stiffness_nm_per_rad": 25,
        "toe_stiffness_nm_per_rad": 20,
    },
    "contact": {
        "stiffness_n_per_m15": 150_000,
        "damping_s_per_m": 1.5,
        "slip_transition_mps": 0.5,
        "toe_reach": 0.85,
        "heel_drop_m": 0.008,
    },
}


class Solve(Settings):
    """Its scenario names no file."""

    scenario: StoredScenario
    record: Record
    parent: str | None  # the solve that it started from; None is the generic guess
    prior_sha256: str
    baseline: str | None = None  # the solve or baseline at which its prior was anchored


class _Index(Settings):
    study: dict[str, Any]
    model: Model
    columns: tuple[str, ...]
    solves: dict[str, Solve]
    baselines: dict[str, Solve] = Field({})
    defaults: Annotated[StoredScenario, Field(_DEFAULTS_BEFORE_VERSION_4, validate_default=True)]


@dataclass(frozen=True, eq=False)
class Archive:
    study: dict[str, Any]  # the config, as JSON data
    model: Model = field(repr=False)
    solves: dict[str, Solve] = field(repr=False)
    variables: dict[str, pd.DataFrame] = field(repr=False)  # a row for each node of half a cycle
    priors: dict[str, bytes] = field(repr=False)  # the files, by their SHA-256
    baselines: dict[str, Solve] = field(default_factory=dict, repr=False)  # that are no solves
    defaults: Scenario = field(default_factory=Scenario, repr=False)  # what its config changed

    @classmethod
    def of(cls, study: dict[str, Any], paths: Mapping[str, Path]) -> Self:
        """Gather solution files by name. They share one model, and name their priors' files."""
        names = {path.resolve(): name for name, path in paths.items()}
        model = Solution.load(next(iter(paths.values()))).model
        solves, variables, priors, unedited = {}, {}, {}, {}
        for name, path in paths.items():
            solution = Solution.load(path)
            scenario, start = solution.scenario, solution.scenario.start
            parent = names.get(start.resolve()) if isinstance(start, Path) else None
            if solution.model != model:
                raise InputError(f"{path}: a gait of another model than {next(iter(paths))}")
            if parent is None and start != "generic":
                raise InputError(f"{path}: started from {start}, which is no solve of the study")
            prior = (scenario.prior or assets.PRIOR).read_bytes()
            priors[_sha256(prior)] = prior
            solves[name], variables[name] = _parts(solution, _sha256(prior), parent)
            if solution.baseline:
                unedited[name] = _parts(solution.baseline, _sha256(prior))
        known = {_sha256(planes(table)): name for name, table in variables.items()}
        baselines = {}
        for name, (baseline, table) in unedited.items():
            if (digest := _sha256(planes(table))) not in known:
                known[digest] = key = f"baseline-{digest[:12]}"
                baselines[key], variables[key] = baseline, table
            solves[name] = solves[name].model_copy(update={"baseline": known[digest]})
        return cls(study, model, solves, variables, priors, baselines)

    def __getitem__(self, name: str) -> Solve:
        """A solve or a baseline."""
        return self.solves.get(name) or self.baselines[name]

    def only(self, names: Sequence[str]) -> Self:
        """These solves, with their baselines."""
        solves = {name: self.solves[name] for name in names}
        needed = (solve.baseline for solve in solves.values())
        baselines = {name: self[name] for name in needed if name and name not in solves}
        variables = {name: self.variables[name] for name in solves | baselines}
        return replace(self, solves=solves, variables=variables, baselines=baselines)

    def prior(self, name: str) -> Prior:
        with tempfile.TemporaryDirectory() as folder:
            return Prior.load(self.save_prior(name, Path(folder)))

    def save_prior(self, name: str, folder: Path) -> Path:
        path = folder / assets.PRIOR.name
        with atomic_path(path) as scratch:
            scratch.write_bytes(self.priors[self[name].prior_sha256])
        return path

    def save(self, path: Path) -> None:
        columns = _columns(Scenario(), self.model)
        own = {name: getattr(self, name) for name in _Index.model_fields if name != "columns"}
        index = _Index(**own, columns=columns)
        parts = {"index": index.model_dump_json().encode()}
        parts |= {f"variables/{name}": planes(table) for name, table in self.variables.items()}
        parts |= {f"priors/{sha}": prior for sha, prior in self.priors.items()}
        arrays = {key: packed(part) for key, part in parts.items()}
        save_arrays(path, arrays, {}, kind="archive", version=FORMAT_VERSION)

    @classmethod
    def load(cls, path: Path) -> Self:
        migrations = {1: _add_prior_of_version_1}
        arrays, _ = load_arrays(path, kind="archive", version=FORMAT_VERSION, migrations=migrations)
        index = validate(_Index, unpacked(path, arrays, "index", json.loads), source=path)
        stored = [unpacked(path, arrays, key, bytes) for key in arrays if key.startswith("priors/")]
        priors = {_sha256(prior): prior for prior in stored}
        solves, baselines = _as_solved(index.solves), _as_solved(index.baselines)
        gaits, variables = solves | baselines, {}
        for name, solve in gaits.items():
            if solve.baseline and (solve.baseline not in gaits or gaits[solve.baseline].baseline):
                raise InputError(f"{path}: {name}: its baseline is not in the archive")
            if solve.prior_sha256 not in priors:
                raise InputError(f"{path}: {name}: its prior is not in the archive")
            edited = solve.scenario.body.wears_devices  # only they add variables
            columns = _columns(solve.scenario, index.model) if edited else index.columns
            parse = partial(from_planes, nodes=_rows(solve.scenario), columns=columns)
            variables[name] = unpacked(path, arrays, f"variables/{name}", parse)
        if index.columns != _columns(Scenario(), index.model):
            raise InputError(f"{path}: columns: not the variables that this gaitprior solves for")
        return cls(index.study, index.model, solves, variables, priors, baselines, index.defaults)


def _parts(
    solution: Solution, prior_sha256: str, parent: str | None = None
) -> tuple[Solve, pd.DataFrame]:
    scenario = solution.scenario.replace(model=None, prior=None, start="generic")
    solved = solution.nodes[list(_columns(scenario, solution.model))].head(_rows(scenario))
    own = Solve(scenario=scenario, record=solution.record, parent=parent, prior_sha256=prior_sha256)
    return own, rounded(solved)


def _as_solved(solves: Mapping[str, Solve]) -> dict[str, Solve]:
    return {
        name: solve.model_copy(update={"scenario": as_solved(solve.scenario, solve.record)})
        for name, solve in solves.items()
    }


def _columns(scenario: Scenario, model: Model) -> tuple[str, ...]:
    return tuple(
        quantity.name for quantity in variables_of(scenario.edited(model), scenario.speed_range_mps)
    )


def _rows(scenario: Scenario) -> int:
    return scenario.nodes * (2 if scenario.full_cycle else 1)


def _add_prior_of_version_1(arrays: dict[str, np.ndarray], _: Any) -> None:
    prior = _PRIOR_OF_VERSION_1.read_bytes()
    arrays[f"priors/{_sha256(prior)}"] = packed(prior, preset=0)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
