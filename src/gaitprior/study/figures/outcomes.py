"""An experiment's solves in the groups that a figure tells apart, and their dots and curves."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gaitprior.analysis.catalogue import PLYOMETRIC_BW
from gaitprior.data.cycles import STRIKE_BW, cycle_start_s
from gaitprior.nlp.solver import Status
from gaitprior.ocp.solution import Solution
from gaitprior.plots import curves
from gaitprior.study.figures.style import LABELS, Style, style_of, style_of_case

MEAN, AT_BOUND = "mean", "speed or duration at a bound"
PLYOMETRIC, REFINED = f"plyometric: above {PLYOMETRIC_BW:g} body weights", "on a finer mesh"
# Equal seeds would hide one another, so they are spread to either side of their row.
_SPREAD = 0.42
# A force begins to rise before the threshold that starts the cycle.
_MARGIN_PERCENT = 4
_PERCENT = np.linspace(-_MARGIN_PERCENT, 100 - _MARGIN_PERCENT, 401)


class Group(NamedTuple):
    """Solves that differ only in their seed, their mesh and the key along the figure's axis."""

    name: str
    style: Style
    rows: pd.DataFrame

    @property
    def converged(self) -> pd.DataFrame:
        return self.rows[self.rows["status"] == Status.CONVERGED]

    @property
    def starts(self) -> pd.DataFrame:
        """What a mean is taken over. A finer mesh repeats a start, which must not count twice."""
        return self.converged[~self.converged["refined"]]

    def averaged(self, measure: str) -> pd.DataFrame:
        """The starts that count for this measure. A speed at its bound was not chosen."""
        return self.starts[self.starts["emergent"]] if measure == "speed_mps" else self.starts


class Outcomes(NamedTuple):
    """An experiment's table, and the keys that it varies. Curves need a column `solution`."""

    table: pd.DataFrame
    varied: Sequence[str]

    @classmethod
    def of(cls, table: pd.DataFrame, varied: Sequence[str]) -> Self:
        flags = {name: table[name].eq(True) for name in ("refined", "emergent", "plyometric")}
        return cls(table.assign(**flags), [key for key in varied if key in table and key != "seed"])

    def axis(self, name: str) -> str | None:
        """The first varied key that ends in `name`, if it takes several values, all numbers."""
        keys = (key for key in self.varied if key.rpartition(".")[2] == name)
        numeric = (key for key in keys if pd.api.types.is_numeric_dtype(self.table[key]))
        return next((key for key in numeric if self.table[key].nunique() > 1), None)

    def groups(self, along: str | None = None) -> list[Group]:
        names = self._names(without=along)
        methods = set(self.table["method"])
        return [
            Group(str(name), style_of(str(name)) if name in methods else style_of_case(n), rows)
            for n, (name, rows) in enumerate(self.table.groupby(names, sort=False))
        ]

    @property
    def convergence(self) -> str:
        """A sentence that counts the failed solves, and says where they are."""
        failed = self.table["status"] != Status.CONVERGED
        count = f"{failed.sum()} of {len(failed)} solves failed"
        if failed.all() or not failed.any():
            return f"{count}."
        names = self._names() + self.table["refined"].map({True: ", finer mesh", False: ""})
        places = "; ".join(f"{name} ({n})" for name, n in Counter(names[failed]).items())
        return f"{count}: {places}."

    def _names(self, without: str | None = None) -> pd.Series:
        """For each row, what sets it apart from others, or else its method."""
        keys = [key for key in ("method", "case", *self.varied) if key != without]
        differing = [k for k in keys if k in self.table and self.table[k].nunique(dropna=False) > 1]
        rows = self.table[differing or ["method"]].to_dict("records")
        names = [", ".join(_describe(str(k), value) for k, value in row.items()) for row in rows]
        return pd.Series(names, self.table.index)


def _describe(key: str, value: object) -> str:
    if key in ("method", "case"):
        return str(value)
    text = "default" if pd.isna(value) else f"{value:g}" if isinstance(value, float) else value
    return f"{'.'.join(key.split('.')[-2:])} {text}"


def draw_against(
    axes: Axes, groups: Sequence[Group], key: str, measure: str, scale: float = 1
) -> None:
    """A line for each group, through its means at the values of `key`, times `scale`."""
    for group in groups:
        style, rows = group.style, group.converged.dropna(subset=measure)
        _draw_dots(axes, rows, scale * rows[key], rows[measure], style.color, size=3.2)
        for _, own in group.averaged(measure).groupby("gait"):  # no line leads from a walk to a run
            means = own.groupby(key)[measure].mean()
            values = scale * means.index
            axes.plot(values, means, marker="_", ms=9, mew=1.7, label=group.name, **style.line)
    _say_if_empty(axes, groups, measure)


def draw_by_group(panels: Sequence[Axes], groups: Sequence[Group], measures: Iterable[str]) -> None:
    """A measure in each panel, and in it a row for each group, named at the left."""
    for axes, measure in zip(panels, measures, strict=False):
        for place, group in enumerate(groups):
            rows = group.converged.dropna(subset=measure)
            places = place + np.linspace(-_SPREAD, _SPREAD, len(rows) + 2)[1:-1]
            _draw_dots(axes, rows, rows[measure], places, group.style.color, size=6)
            mean = group.averaged(measure)[measure].mean()
            axes.plot(mean, place, "k|", markersize=18, markeredgewidth=1.2, label=MEAN, zorder=1.9)
        axes.set(xlabel=LABELS[measure], ylim=(len(groups) - 0.5, -0.5))
        axes.set_yticks(range(len(groups)), [_counted(group) for group in groups])
        axes.tick_params(labelleft=axes is panels[0])
        axes.margins(x=0.08)
        axes.locator_params(axis="x", nbins=5)
        axes.ticklabel_format(axis="x", useOffset=False)
        axes.grid(axis="y", color="0.92")
        _say_if_empty(axes, groups, measure)


def _draw_dots(axes: Axes, rows: pd.DataFrame, x: Any, y: Any, color: str, size: float) -> None:
    look: dict[str, Any] = {"color": color, "markersize": size, "markeredgewidth": 0.9, "zorder": 3}
    points = rows.assign(x=x, y=y)
    for (plyometric, emergent), own in points.groupby(["plyometric", "emergent"]):
        marker, fill = "^" if plyometric else "o", color if emergent else "white"
        axes.plot(own["x"], own["y"], marker, markerfacecolor=fill, **look)
    if not (own := points[points["refined"]]).empty:
        frame: dict[str, Any] = {"markersize": size + 5, "markerfacecolor": "none"}
        axes.plot(own["x"], own["y"], "ks", label=REFINED, **frame)
    key: dict[str, Any] = {"color": "black", "markersize": 6, "markeredgewidth": 0.9}
    if rows["plyometric"].any():
        axes.plot([], [], "^", label=PLYOMETRIC, **key)
    if not rows["emergent"].all():
        axes.plot([], [], "o", label=AT_BOUND, markerfacecolor="white", **key)


def _counted(group: Group) -> str:
    converged, tried = len(group.converged), len(group.rows)
    return group.name + (f"\n{converged} of {tried} converged" if converged < tried else "")


def _say_if_empty(axes: Axes, groups: Sequence[Group], measure: str) -> None:
    if not any(group.converged[measure].count() for group in groups):
        axes.text(0.5, 0.5, "no value", ha="center", transform=axes.transAxes)


def force_at_nodes(solution: Solution, channel: str) -> pd.Series:
    """By percent of the cycle from right foot strike. Resampling would blunt an impact."""
    nodes = solution.nodes.set_axis(np.linspace(0, 100, len(solution.nodes), endpoint=False))
    since_strike = nodes.index - cycle_start_s(nodes["force/grf_y_r"], 100)
    percent = (since_strike + _MARGIN_PERCENT) % 100 - _MARGIN_PERCENT
    return nodes[f"force/{channel}"].set_axis(percent).sort_index()


def draw_forces(axes: Axes, group: Group, channel: str, label: str | None = None) -> None:
    """A thin line for each start, and their mean, which bears the label."""
    color, starts = group.style.color, []
    for _, row in group.converged.iterrows():
        force_bw = force_at_nodes(row["solution"], channel)
        if row["refined"]:
            axes.plot(force_bw, "k--", linewidth=0.9, label=f"force {REFINED}", zorder=3)
        else:
            axes.plot(force_bw, color=color, linewidth=0.6, alpha=0.6)
            starts.append(np.interp(_PERCENT, force_bw.index, force_bw, period=100))
        if row["plyometric"] and channel == "grf_y_r":
            axes.plot(force_bw.nlargest(1), "k^", markersize=5, label=PLYOMETRIC)
    if starts:
        axes.plot(_PERCENT, np.mean(starts, axis=0), label=label, **group.style.line)


def frame_stance(axes: Axes, groups: Sequence[Group], channel: str) -> None:
    """Label the axes, and end them soon after the last of the groups' feet has left the ground."""
    solutions = [solution for group in groups for solution in group.converged["solution"]]
    vertical_bw = [force_at_nodes(solution, "grf_y_r") for solution in solutions]
    end = max((t for force in vertical_bw for t in force.index[force > STRIKE_BW]), default=60)
    axes.set(xlim=(-_MARGIN_PERCENT, end + 2 * _MARGIN_PERCENT), xlabel="Gait cycle (%)")
    axes.set_ylabel(curves.LABELS[channel])
