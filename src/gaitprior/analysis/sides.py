"""One leg of a gait, as its measures see it; and each leg's curves from its own foot strike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gaitprior.analysis.cycle import measured_cycle, powers_w
from gaitprior.body.anatomy import muscles_named
from gaitprior.data.cycles import cycle_start_s
from gaitprior.ocp.solution import Solution

SIDE_NAMES = {"r": "right", "l": "left"}
_LEAST_LOAD_N = 1e-9  # in a solve that failed, a foot may bear none


@dataclass(frozen=True, eq=False)
class Leg:
    """Names are given without their side. Arrays have a value for each node of the cycle."""

    gait: Solution
    side: str

    @property
    def other(self) -> "Leg":
        return Leg(self.gait, "l" if self.side == "r" else "r")

    def at_nodes(self, name: str) -> np.ndarray:
        return self._nodes[f"{name}_{self.side}"].to_numpy()

    def curve(self, name: str) -> pd.Series:
        """A column of `measured_cycle`, from the sample nearest to this foot's strike."""
        curve = self._cycle[f"{name}_{self.side}"]
        return pd.Series(np.roll(curve, -round(self.lag * len(curve))))

    def work_j_per_kg(self, coordinate: str) -> np.ndarray:
        """The net moment's work at each node. The sum is that of a stride."""
        power_w = powers_w(self._nodes)[f"{coordinate}_{self.side}"].to_numpy()
        return power_w * self.gait.stride_s / len(power_w) / self.gait.model.mass_kg

    def activation(self, group: str) -> np.ndarray | None:
        """That of a group of muscles, weighted by their maximal forces. None if it has none."""
        muscles = [m for m in muscles_named(self.gait.model, group) if m.name[-1] == self.side]
        weights = {f"activation/{muscle.name}": muscle.max_force_n for muscle in muscles}
        found = self._nodes.filter(list(weights))
        return None if found.empty else np.average(found, axis=1, weights=list(weights.values()))

    @property
    def vertical_bw(self) -> np.ndarray:
        return self.at_nodes("force/grf_y")

    @property
    def strike_s(self) -> float:
        return cycle_start_s(pd.Series(self.vertical_bw, self._time_s), self.gait.stride_s)

    @property
    def lag(self) -> float:
        """The share of the cycle by which this foot strikes after the right."""
        return (self.strike_s - Leg(self.gait, "r").strike_s) / self.gait.stride_s

    @property
    def footprint(self) -> tuple[float, float]:
        """Where on the treadmill, and when, the foot bears its load on average."""
        load_n = self.at_nodes("ground_force/y").clip(_LEAST_LOAD_N)
        # The clock wraps in swing, where there is no load.
        wrap_s = self.strike_s - 0.1 * self.gait.stride_s
        time_s = wrap_s + (self._time_s - wrap_s) % self.gait.stride_s
        place_m = self.at_nodes("ground_moment/z").sum() / load_n.sum()
        return float(place_m), float(np.average(time_s, weights=load_n))

    @property
    def _time_s(self) -> np.ndarray:
        return np.linspace(0, self.gait.stride_s, len(self._nodes), endpoint=False)

    @cached_property
    def _nodes(self) -> pd.DataFrame:
        return self.gait.cycle_nodes

    @cached_property
    def _cycle(self) -> pd.DataFrame:
        return measured_cycle(self.gait)


def solved_legs(solution: Solution, side: str | None = None) -> list[Leg]:
    """Both, or that of `side`. In half a cycle, the right stands for either."""
    if not solution.scenario.full_cycle:
        return [Leg(solution, "r")]
    return [Leg(solution, own) for own in SIDE_NAMES if side in (None, own)]


def from_own_strike(solution: Solution, cycle: pd.DataFrame) -> pd.DataFrame:
    """A cycle from right foot strike, with its left side's columns moved to start at the left."""
    phase, lag = np.arange(len(cycle)) / len(cycle), Leg(solution, "l").lag
    left = [name for name in cycle.columns if name.endswith("_l")]
    return cycle.assign(**{n: np.interp(phase + lag, phase, cycle[n], period=1) for n in left})
