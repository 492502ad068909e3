"""A solved motion, or the last iterate of a solve that failed, and the file that stores it."""

from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from gaitprior.base.errors import InputError
from gaitprior.base.folders import main_file
from gaitprior.base.settings import Settings, validate
from gaitprior.base.storage import is_of_kind, load_arrays, require_no_input, save_arrays
from gaitprior.body.edited import EditedBody
from gaitprior.body.model import Model
from gaitprior.data.cycles import foot_strikes
from gaitprior.nlp.solver import Status
from gaitprior.ocp.diagnosis import Diagnosis
from gaitprior.ocp.fitted import Person
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.terms.markers import FLOOR
from gaitprior.ocp.tracked import Notes, StoredTracking, Tracking
from gaitprior.scenario import AN_OBJECT, Scenario, StoredScenario

FORMAT_VERSION = 2
FILE_NAME = "solution.safetensors"
RESULT_KIND = "gait"
TIME = "time_s"
_OWN_PARTS = {"solution": set(), "reconstruction": {"tracking", "notes"}, "person": {"person"}}
NO_BASELINE = "its unedited gait did not converge"  # a status
ANCHORED = "anchored_prior"  # the term that takes the prior's weight in an edited gait
_SHORTEST_STRIDE_S = 0.4  # a strike that comes sooner is a bounce


class Stage(Settings):
    name: str
    nodes: int  # of half a cycle, if the motion repeats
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

    @property
    def prior_weight(self) -> float:
        """Anchored or not."""
        return self.weights.get("prior", 0.0) + self.weights.get(ANCHORED, 0.0)


def as_solved(scenario: Scenario, record: Record) -> Scenario:
    """A stored scenario, which now states each weight and mesh whose default has since changed."""
    unstated = [name for name, weight in scenario.weights if weight is None]
    recorded = record.weights | {"prior": record.prior_weight}
    used = {name: recorded.get(name, 0.0) for name in unstated}
    weights = {name: w for name, w in used.items() if w != scenario.cost_weights[name]}
    nodes = record.stages[-1].nodes
    mesh = {"nodes": nodes} if scenario.solver.nodes is None and nodes != scenario.nodes else {}
    return scenario.replace(weights=weights, solver=mesh) if weights or mesh else scenario


def solution_file(path: str | Path) -> Path:
    """A solution's file, given that or its folder of results."""
    return main_file(path, RESULT_KIND, FILE_NAME)


class _Baseline(Settings):
    scenario: StoredScenario
    record: Record
    columns: tuple[str, ...]


class _Header(Settings):
    scenario: StoredScenario
    model: Model
    record: Record
    tracking: StoredTracking | None = None
    notes: Notes = Notes()
    person: Person | None = None
    baseline: _Baseline | None = None
    columns: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Solution:
    """A predicted or reconstructed motion, or the last iterate of a solve that failed.

    Attributes:
        scenario: The settings that it was solved with.
        model: The body, before the scenario's edits.
        record: How the solve went: its status, stages and cost terms.
        nodes: A row for each node of a whole cycle; or, if it has the column `time_s`, of a motion
            that does not repeat. Columns are named as `position/knee_angle_r`,
            `moment/knee_angle_r` and `activation/soleus_r` are. Angles are in radians.
        tracking: For a reconstruction, the settings with which it followed the recording.
        notes: For a reconstruction, what was inferred about the recording, and any warnings.
        person: For a fit, how it followed the measurements, and the body's estimated parameters.
        baseline: For an edited prediction, the gait without the edits, which anchored its prior.
        inputs: The files that it was made from, which writing it must not replace. Not stored.
    """

    scenario: Scenario
    model: Model = field(repr=False)
    record: Record
    nodes: pd.DataFrame = field(repr=False)
    tracking: Tracking | None = None
    notes: Notes = field(default_factory=Notes)
    person: Person | None = field(default=None, repr=False, kw_only=True)
    baseline: "Solution | None" = field(default=None, repr=False, kw_only=True)
    inputs: tuple[Path, ...] = field(default=(), repr=False, kw_only=True)

    @property
    def converged(self) -> bool:
        return self.record.status == Status.CONVERGED

    @property
    def is_periodic(self) -> bool:
        return TIME not in self.nodes

    @cached_property
    def body(self) -> EditedBody:
        """The model with the scenario's edits."""
        return self.scenario.edited(self.model)

    @property
    def chosen(self) -> dict[str, float]:
        """The value that the solve chose for each of the devices' keys that is `free`."""
        values = self.nodes.filter(regex="^chosen/").iloc[0]
        return {str(name).removeprefix("chosen/"): float(value) for name, value in values.items()}

    @property
    def speed_mps(self) -> float:
        return float(self.nodes[SPEED].iloc[0])

    @property
    def elapsed_s(self) -> np.ndarray:
        """Each node's time since the first."""
        if self.is_periodic:
            return np.linspace(0, self.stride_s, len(self.nodes), endpoint=False)
        return self.nodes[TIME].to_numpy() - self.nodes[TIME].iloc[0]

    @cached_property
    def first_stride_s(self) -> tuple[float, float] | None:
        """The elapsed times of a whole stride. Without a cycle, those of two right foot strikes."""
        if self.is_periodic:
            return 0.0, 2 * float(self.nodes[HALF_CYCLE].iloc[0])
        strikes_s = foot_strikes(self.elapsed_s, self.nodes["force/grf_y_r"])
        later_s = strikes_s[strikes_s > strikes_s.min(initial=np.inf) + _SHORTEST_STRIDE_S]
        return (float(strikes_s[0]), float(later_s[0])) if later_s.size else None

    @property
    def cycle_span_s(self) -> tuple[float, float]:
        """What stands for the gait cycle: the first stride, or else the whole motion."""
        return self.first_stride_s or (0.0, float(self.elapsed_s[-1]))

    @property
    def stride_s(self) -> float:
        return self.cycle_span_s[1] - self.cycle_span_s[0]

    @property
    def cycle_nodes(self) -> pd.DataFrame:
        start_s, end_s = self.cycle_span_s
        return self.nodes[(start_s <= self.elapsed_s) & (self.elapsed_s <= end_s)]

    @property
    def laboratory_offset_m(self) -> np.ndarray:
        """What turns a place on the solver's treadmill into one in the laboratory, by node."""
        belt_mps = (self.tracking and self.tracking.belt_mps) or 0.0
        forward_m = (self.speed_mps - belt_mps) * self.elapsed_s
        return np.column_stack([forward_m, self.nodes.get(FLOOR, 0 * forward_m), 0 * forward_m])

    @property
    def positions(self) -> pd.DataFrame:
        """The coordinates in the laboratory, by time, in radians and metres."""
        names = list(self.model.coordinate)
        table = self.nodes[[f"position/{name}" for name in names]].set_axis(names, axis=1)
        table[self.model.root_translations] += self.laboratory_offset_m
        return table.set_axis(pd.Index(self.nodes.get(TIME, self.elapsed_s), name=TIME))

    def _repr_html_(self) -> str:
        """In a notebook, its player and report. What draws them lies above this layer."""
        return import_module("gaitprior.api.display").solution_html(self)

    def save(self, path: str | Path) -> None:
        """Write the solution, with its scenario and model.

        Args:
            path: A .safetensors file.
        """
        require_no_input(Path(path), self.inputs)
        parts = {name: getattr(self, name) for name in _Header.model_fields if name != "columns"}
        arrays = {"nodes": self.nodes.to_numpy(float)}
        if base := self.baseline:
            arrays["baseline"] = base.nodes.to_numpy(float)
            parts["baseline"] = _Baseline(
                scenario=base.scenario, record=base.record, columns=tuple(base.nodes)
            )
        kind = "person" if self.person else "reconstruction" if self.tracking else "solution"
        unused = {"tracking", "notes", "person"} - _OWN_PARTS[kind]
        meta = _Header(**parts, columns=tuple(self.nodes)).model_dump(mode="json", exclude=unused)
        save_arrays(Path(path), arrays, meta, kind=kind, version=FORMAT_VERSION)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a prediction or a reconstruction. A damaged file raises `InputError`.

        Args:
            path: A file that `save` wrote, or a folder of results.
        """
        path = solution_file(path)
        kind = next((kind for kind in _OWN_PARTS if is_of_kind(path, kind)), "solution")
        arrays, meta = load_arrays(path, kind=kind, version=FORMAT_VERSION)
        parts = dict(validate(_Header, meta, source=path))
        nodes = _table(path, arrays, "nodes", parts.pop("columns"), parts["record"])
        if base := parts["baseline"]:
            own = _table(path, arrays, "baseline", base.columns, base.record)
            scenario = as_solved(base.scenario, base.record)
            parts["baseline"] = cls(scenario, parts["model"], base.record, own)
        if parts["scenario"].model == AN_OBJECT:
            parts["scenario"] = parts["scenario"].replace(model=parts["model"])
        if kind != "reconstruction":
            parts["scenario"] = as_solved(parts["scenario"], parts["record"])
        return cls(**parts, nodes=nodes)


def _table(
    path: Path, arrays: dict[str, np.ndarray], name: str, columns: tuple[str, ...], record: Record
) -> pd.DataFrame:
    shape = record.stages[-1].nodes * (1 if TIME in columns else 2), len(columns)
    if name not in arrays or arrays[name].shape != shape:
        raise InputError(f"{path}: {name}: expected an array of shape {shape}")
    return pd.DataFrame(arrays[name], columns=list(columns))


Reconstruction = Solution  # what `reconstruct` returns: one that has `tracking`
