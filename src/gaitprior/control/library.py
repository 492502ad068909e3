"""A library of gait cycles over speeds and distributions of mass: a few solved, most derived."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.interpolate import RegularGridInterpolator
from scipy.stats.qmc import Halton

from gaitprior.analysis.cycle import of_kind
from gaitprior.base.errors import InputError
from gaitprior.control.condition import Condition
from gaitprior.control.gait import Gait
from gaitprior.control.plan import fitted_centres
from gaitprior.ocp.solution import Solution

SIZE = 1000
_HARMONICS = 4  # of a random path


@dataclass(frozen=True, eq=False)
class Library:
    """The first `len(solved)` gaits are solved. The others are interpolated between them.

    Attributes:
        solved: Of one model, for every combination of some values of a `Condition`'s parts.
        size: How many gaits there are in all.
    """

    solved: Sequence[Solution]
    size: int = SIZE

    @cached_property
    def conditions(self) -> np.ndarray:
        """A row for each gait. Those that are derived fill the grid's box evenly."""
        grid = np.array([Condition.of(solution) for solution in self.solved])
        shares = Halton(grid.shape[1], scramble=False).random(self.size - len(grid) + 1)[1:]
        return np.vstack([grid, grid.min(axis=0) + shares * np.ptp(grid, axis=0)])

    def scaled(self, conditions: np.ndarray | Condition) -> np.ndarray:
        """From −1 to 1 across the library."""
        low, width = self.conditions.min(axis=0), np.ptp(self.conditions, axis=0)
        return 2 * (conditions - low) / np.where(width > 0, width, np.inf) - (width > 0)

    def nearest(self, condition: Condition) -> int:
        offsets = self.scaled(self.conditions) - self.scaled(condition)
        return int(np.linalg.norm(offsets, axis=1).argmin())

    def gait(self, number: int) -> Gait:
        condition, first = Condition(*self.conditions[number].tolist()), self.solved[0]
        unloaded = first.scenario.body.model_copy(update={"loads": {}})
        scenario = first.scenario.model_copy(update={"body": unloaded}).replace(**condition.changes)
        cycle, stride_s = self._cycle(number)
        return Gait.on(scenario.edited(first.model), cycle, condition.speed_mps, stride_s)

    @cached_property
    def centres(self) -> np.ndarray:
        """Of the fields that are fitted to each gait, by gait, phase, well and axis."""
        humanoid = self._gaits[0].humanoid  # loads move no joint
        positions = [of_kind(gait.cycle, "position")[humanoid.coordinates] for gait in self._gaits]
        cycles = np.tensordot(self._weights, positions, 1)
        return np.array([fitted_centres(humanoid, qpos) for qpos in cycles])

    def random_centres(self, random: np.random.Generator) -> np.ndarray:
        """Smooth paths that have the library's means and sizes, and none of its shapes."""
        mean, spread = self.centres.mean(axis=(0, 1)), self.centres.std(axis=1).mean(axis=0)
        phases = np.linspace(0, 2 * np.pi, self.centres.shape[1], endpoint=False)[:, None, None]
        paths = sum(
            random.normal(size=mean.shape)
            / n
            * np.cos(n * phases + 2 * np.pi * random.random(mean.shape))
            for n in range(1, _HARMONICS + 1)
        )
        return mean + spread * paths / np.std(paths, axis=0)

    def _cycle(self, number: int) -> tuple[pd.DataFrame, float]:
        weights, like = self._weights[number], self._gaits[0].cycle
        values = np.tensordot(weights, [gait.cycle[like.columns] for gait in self._gaits], 1)
        stride_s = float(weights @ [gait.stride_s for gait in self._gaits])
        return pd.DataFrame(values, columns=like.columns), stride_s

    @cached_property
    def _gaits(self) -> list[Gait]:
        return list(map(Gait.of, self.solved))

    @cached_property
    def _weights(self) -> np.ndarray:
        """Of each solved gait in each gait."""
        grid = self.conditions[: len(self.solved)]
        axes = [np.unique(column) for column in grid.T]
        places = tuple(map(np.searchsorted, axes, grid.T))
        corners = np.zeros((*map(len, axes), len(grid)))
        corners[places] = np.eye(len(grid))
        if not corners.any(axis=-1).all():
            raise InputError("a library needs a solved gait at every speed with every load")
        return RegularGridInterpolator(axes, corners)(self.conditions)
