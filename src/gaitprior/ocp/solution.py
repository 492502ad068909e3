"""A solved gait, or the last iterate of a solve that failed, and the file that stores it."""

import platform
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import Field

from gaitprior.body.model import Model
from gaitprior.errors import InputError
from gaitprior.folders import main_file
from gaitprior.ocp.diagnosis import Diagnosis
from gaitprior.ocp.ipopt import CONVERGED
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.scenario import Scenario, StoredScenario
from gaitprior.settings import Settings, validate
from gaitprior.storage import load_arrays, require_no_input, save_arrays

FORMAT_VERSION = 1
FILE_NAME = "solution.safetensors"
RESULT_KIND = "gait"


class Stage(Settings):
    name: str
    nodes: int
    iterations: int
    seconds: float
    evaluation_seconds: float


class Record(Settings):
    """How a solve went."""

    status: str
    started_from: str
    seconds: float  # of the whole solve, with the set-up of its stages
    stages: tuple[Stage, ...] = Field(min_length=1)
    costs: dict[str, float]  # each term, before its weight
    weights: dict[str, float]
    diagnosis: Diagnosis
    prior_surprise: float
    prior_people: tuple[str, ...]  # who shaped the prior's weights
    prior_digest: str | None = None  # version 0.1.0 recorded none
    compiled: bool
    versions: dict[str, str]


def as_solved(scenario: Scenario, record: Record) -> Scenario:
    """A stored scenario, which now states each weight and mesh whose default has since changed."""
    unstated = [name for name, weight in scenario.weights if weight is None]
    used = {name: record.weights.get(name, 0.0) for name in unstated}
    weights = {name: w for name, w in used.items() if w != scenario.cost_weights[name]}
    nodes = record.stages[-1].nodes
    mesh = {"nodes": nodes} if scenario.solver.nodes is None and nodes != scenario.nodes else {}
    return scenario.replace(weights=weights, solver=mesh) if weights or mesh else scenario


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("gaitprior", "casadi", "numpy", "scipy")}
    return {"python": platform.python_version()} | packages


def solution_file(path: str | Path) -> Path:
    """A solution's file, given that or its folder of results."""
    return main_file(path, RESULT_KIND, FILE_NAME)


class _Header(Settings):
    scenario: StoredScenario
    model: Model
    record: Record
    columns: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Solution:
    """`nodes` has a row for each node of a whole cycle; docs/outputs.md lists its columns."""

    scenario: Scenario
    model: Model = field(repr=False)
    record: Record
    nodes: pd.DataFrame = field(repr=False)
    # The files that it was made from, which writing it must not replace. They are not stored.
    inputs: tuple[Path, ...] = field(default=(), repr=False, kw_only=True)

    @property
    def converged(self) -> bool:
        return self.record.status == CONVERGED

    @property
    def speed_mps(self) -> float:
        return float(self.nodes[SPEED].iloc[0])

    @property
    def stride_s(self) -> float:
        return 2 * float(self.nodes[HALF_CYCLE].iloc[0])

    @property
    def cycle_nodes(self) -> pd.DataFrame:
        return self.nodes

    def save(self, path: str | Path) -> None:
        require_no_input(Path(path), self.inputs)
        header = _Header(
            scenario=self.scenario, model=self.model, record=self.record, columns=tuple(self.nodes)
        )
        arrays, meta = {"nodes": self.nodes.to_numpy(float)}, header.model_dump(mode="json")
        save_arrays(Path(path), arrays, meta, kind="solution", version=FORMAT_VERSION)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a solution's file, or the one in a folder of results."""
        path = solution_file(path)
        arrays, meta = load_arrays(path, kind="solution", version=FORMAT_VERSION)
        header = validate(_Header, meta, source=path)
        shape = 2 * header.record.stages[-1].nodes, len(header.columns)
        if "nodes" not in arrays or arrays["nodes"].shape != shape:
            raise InputError(f"{path}: nodes: expected an array of shape {shape}")
        nodes = pd.DataFrame(arrays["nodes"], columns=list(header.columns))
        return cls(as_solved(header.scenario, header.record), header.model, header.record, nodes)
