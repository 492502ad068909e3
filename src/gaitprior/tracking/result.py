"""A reconstructed motion, and the file that stores it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from gaitprior.body.model import Model
from gaitprior.data.cycles import foot_strikes
from gaitprior.errors import InputError
from gaitprior.ocp.solution import Record, Solution, solution_file
from gaitprior.scenario import StoredScenario
from gaitprior.settings import Settings, validate
from gaitprior.storage import is_of_kind, load_arrays, require_no_input, save_arrays
from gaitprior.tracking.residuals import FLOOR
from gaitprior.tracking.settings import Tracking

FORMAT_VERSION = 1
TIME = "time_s"
_KIND = "reconstruction"
_SHORTEST_STRIDE_S = 0.4  # a strike that comes sooner is a bounce


class Notes(Settings):
    """What was made of the recording."""

    axes: tuple[str, str, str] = ("+x", "+y", "+z")  # the file's, that serve as x, y and z
    unmatched_markers: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    cpu_seconds: float = 0.0


class _Header(Settings):
    scenario: StoredScenario
    model: Model
    record: Record
    tracking: Tracking
    notes: Notes
    columns: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Reconstruction(Solution):
    """`nodes` has a row for each node of the motion, which need not hold a whole cycle.

    Beside a prediction's columns it has `time_s`, and what was tracked, as `measured/NAME`.
    """

    tracking: Tracking
    notes: Notes

    @property
    def elapsed_s(self) -> np.ndarray:
        return self.nodes[TIME].to_numpy() - self.nodes[TIME].iloc[0]

    @cached_property
    def first_stride_s(self) -> tuple[float, float] | None:
        """The elapsed times of two right foot strikes in a row, if there are two."""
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
        forward_m = (self.speed_mps - (self.tracking.belt_mps or 0)) * self.elapsed_s
        return np.column_stack([forward_m, self.nodes[FLOOR], 0 * forward_m])

    @property
    def positions(self) -> pd.DataFrame:
        """The coordinates in the laboratory, by time, in radians and metres."""
        names = list(self.model.coordinate)
        table = self.nodes.set_index(TIME)[[f"position/{name}" for name in names]]
        table = table.set_axis(names, axis=1)
        table[self.model.root_translations] += self.laboratory_offset_m
        return table

    def save(self, path: str | Path) -> None:
        require_no_input(Path(path), self.inputs)
        parts = {name: getattr(self, name) for name in _Header.model_fields if name != "columns"}
        meta = _Header(**parts, columns=tuple(self.nodes)).model_dump(mode="json")
        arrays = {"nodes": self.nodes.to_numpy(float)}
        save_arrays(Path(path), arrays, meta, kind=_KIND, version=FORMAT_VERSION)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a reconstruction's file, or the one in a folder of results."""
        path = solution_file(path)
        arrays, meta = load_arrays(path, kind=_KIND, version=FORMAT_VERSION)
        parts = dict(validate(_Header, meta, source=path))
        columns = list(parts.pop("columns"))
        shape = parts["record"].stages[-1].nodes, len(columns)
        if "nodes" not in arrays or arrays["nodes"].shape != shape:
            raise InputError(f"{path}: nodes: expected an array of shape {shape}")
        return cls(**parts, nodes=pd.DataFrame(arrays["nodes"], columns=columns))


def load_either(path: Path) -> Solution:
    """A prediction or a reconstruction."""
    return (Reconstruction if is_of_kind(solution_file(path), _KIND) else Solution).load(path)
