"""A humanoid with a gait cycle to follow."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import mujoco
import numpy as np
import pandas as pd

from gaitprior.analysis.cycle import of_kind, sampled
from gaitprior.base.errors import InputError
from gaitprior.body.devices import choice_of
from gaitprior.body.edited import EditedBody
from gaitprior.control.humanoid import Humanoid
from gaitprior.ocp.solution import Solution

CYCLE_COLUMNS = "^(position|moment|force)/"


@dataclass(frozen=True, eq=False)
class Gait:
    """Its arrays have a row for each percent of the cycle, from right foot strike.

    Attributes:
        humanoid: The body.
        cycle: The `CYCLE_COLUMNS` of a solution, on a treadmill.
        speed_mps: The mean forward speed.
        stride_s: The duration of the cycle.
    """

    humanoid: Humanoid
    cycle: pd.DataFrame
    speed_mps: float
    stride_s: float

    @classmethod
    def of(cls, solution: Solution) -> Self:
        """Raises `InputError` unless the solution is a cycle that a body can walk."""
        if not solution.is_periodic:
            raise InputError("a reconstruction does not repeat; give a predicted gait")
        if not solution.converged:
            raise InputError(
                f"its solve ended as {solution.record.status!r}; give a converged gait"
            )
        chosen = {
            parameter: value * choice_of(key).per_given
            for key, value in solution.chosen.items()
            for parameter in solution.body.devices.free[key]
        }
        cycle = sampled(solution).filter(regex=CYCLE_COLUMNS)
        return cls.on(solution.body, cycle, solution.speed_mps, solution.stride_s, **chosen)

    @classmethod
    def on(
        cls,
        body: EditedBody,
        cycle: pd.DataFrame,
        speed_mps: float,
        stride_s: float,
        **chosen: float,
    ) -> Self:
        """The angles that get no motor are welded at their means over the cycle."""
        means = {str(name): mean for name, mean in of_kind(cycle, "position").mean().items()}
        return cls(Humanoid(body, means, chosen), cycle, speed_mps, stride_s)

    @cached_property
    def time_s(self) -> np.ndarray:
        return np.linspace(0, self.stride_s, len(self.cycle), endpoint=False)

    @cached_property
    def travel(self) -> np.ndarray:
        """The velocity of the coordinates that turns the treadmill into ground."""
        forward = self.humanoid.body.model.root_translation(0)
        return self.speed_mps * (np.array(self.humanoid.coordinates) == forward)

    @cached_property
    def positions(self) -> np.ndarray:
        """MuJoCo's `qpos`, on the treadmill."""
        return of_kind(self.cycle, "position")[self.humanoid.coordinates].to_numpy()

    @cached_property
    def velocities(self) -> np.ndarray:
        """MuJoCo's `qvel`, over ground."""
        return self.rate_of(self.positions) + self.travel

    @cached_property
    def torques_nm(self) -> np.ndarray:
        """MuJoCo's `ctrl`: the gait's joint moments, less what the humanoid's springs give."""
        model, passive_nm = self.humanoid.compiled, []
        data = mujoco.MjData(model)
        for data.qpos, data.qvel in zip(self.positions, self.velocities, strict=True):
            mujoco.mj_step1(model, data)
            passive_nm.append(data.qfrc_passive[-model.nu :].copy())
        return of_kind(self.cycle, "moment")[self.humanoid.joints].to_numpy() - passive_nm

    def rate_of(self, values: np.ndarray) -> np.ndarray:
        """The time derivative of anything that repeats with the cycle."""
        return (np.roll(values, -1, axis=0) - np.roll(values, 1, axis=0)) / (2 * self.time_s[1])

    def table(self) -> pd.DataFrame:
        """The cycle over ground, with the columns `time`, `qpos/…`, `qvel/…` and `ctrl/…`."""
        names, joints = self.humanoid.coordinates, self.humanoid.joints
        parts = (
            pd.DataFrame({"time": self.time_s}),
            pd.DataFrame(
                self.positions + np.outer(self.time_s, self.travel), columns=names
            ).add_prefix("qpos/"),
            pd.DataFrame(self.velocities, columns=names).add_prefix("qvel/"),
            pd.DataFrame(self.torques_nm, columns=joints).add_prefix("ctrl/"),
        )
        return pd.concat(parts, axis=1)
