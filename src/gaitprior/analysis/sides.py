"""One leg of a gait, as its measures see it; and each leg's curves from its own foot strike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gaitprior.analysis.cycle import measured_cycle, of_kind
from gaitprior.body.anatomy import muscles_named
from gaitprior.body.model import Sphere
from gaitprior.data.cycles import STRIKE_BW, cycle_start_s
from gaitprior.ocp.joint_forces import joint_forces_bw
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
        return self.from_strike(f"{name}_{self.side}")

    def from_strike(self, column: str) -> pd.Series:
        """The same, by the column's whole name."""
        curve = self._cycle[column]
        return pd.Series(np.roll(curve, -round(self.lag * len(curve))))

    def in_stance(self, curve: pd.Series) -> pd.Series:
        """The samples of such a curve at the strike, and while the foot is loaded."""
        loaded = self.curve("grf_y") > STRIKE_BW
        return curve[loaded | ((curve.index == 0) & loaded.any())]

    def moment_nm_per_kg(self, coordinate: str) -> np.ndarray:
        return self.at_nodes(f"moment/{coordinate}") / self.gait.model.mass_kg

    def power_w_per_kg(self, coordinate: str) -> np.ndarray:
        return self.moment_nm_per_kg(coordinate) * self.at_nodes(f"velocity/{coordinate}")

    def work_j_per_kg(self, coordinate: str) -> np.ndarray:
        """The net moment's work at each node. The sum is that of a stride."""
        return self.power_w_per_kg(coordinate) * self.gait.stride_s / len(self._nodes)

    def peak_joint_force_bw(self, joint: str) -> float | None:
        """At the `hip`, `knee` or `ankle`. None if no muscle crosses it."""
        size_bw = joint_forces_bw(self.gait).get(f"joint_force/{joint}_{self.side}")
        return None if size_bw is None else size_bw[self._nodes.index].max()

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
    def force_from_strike_bw(self) -> np.ndarray:
        """The vertical force, from the first node after the strike."""
        first = int(np.ceil(self.strike_s / self.gait.stride_s * len(self._nodes)))
        return np.roll(self.vertical_bw, -first)

    @property
    def outward(self) -> int:
        """The factor that turns "to the right" into "to this leg's side"."""
        return 1 if self.side == "r" else -1

    @property
    def spheres(self) -> list[Sphere]:
        """Those of its foot as shod, from the heel forwards, segment by segment."""
        order = [segment.name for segment in self.gait.model.segments]
        own = (sphere for sphere in self.gait.body.spheres if sphere.side == self.side)
        return sorted(own, key=lambda sphere: (order.index(sphere.segment), sphere.centre_m[0]))

    @cached_property
    def positions(self) -> pd.DataFrame:
        return of_kind(self._nodes, "position")

    @property
    def stance(self) -> np.ndarray:
        return self.vertical_bw > STRIKE_BW

    @property
    def mid_swing(self) -> np.ndarray:
        """The middle half of the swing that ends in the foot's strike. Scuffs count as swing."""
        since_s = (self._time_s - self.strike_s) % self.gait.stride_s
        order = np.argsort(since_s)
        # The first unloaded node that follows the peak of the force ends the stance.
        after_peak = order[self.vertical_bw[order].argmax() :]
        off_s = since_s[after_peak][~self.stance[after_peak]].min(initial=self.gait.stride_s)
        quarter_s = (self.gait.stride_s - off_s) / 4
        return (off_s + quarter_s <= since_s) & (since_s <= off_s + 3 * quarter_s)

    def at_strike(self, values: np.ndarray) -> float:
        """Between the nodes on either side of it."""
        return float(np.interp(self.strike_s, self._time_s, values, period=self.gait.stride_s))

    @cached_property
    def strike_s(self) -> float:
        return cycle_start_s(pd.Series(self.vertical_bw, self._time_s), self.gait.stride_s)

    @cached_property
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
