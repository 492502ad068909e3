"""Panels with a dot for each solve of an experiment, and the mean over its seeds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gaitprior.analysis.catalogue import PLYOMETRIC_BW
from gaitprior.plots.outcomes import Group

MEAN, AT_BOUND = "mean", "speed or duration at a bound"
PLYOMETRIC, REFINED = f"plyometric: above {PLYOMETRIC_BW:g} body weights", "on a finer mesh"
# Equal seeds would hide one another, so they are spread to either side of their row.
_SPREAD = 0.42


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


def draw_by_group(
    panels: Sequence[Axes], groups: Sequence[Group], labels: Mapping[str, str]
) -> None:
    """A panel for each measure of `labels`, and in it a row for each group, named at the left."""
    for axes, (measure, label) in zip(panels, labels.items(), strict=True):
        for place, group in enumerate(groups):
            rows = group.converged.dropna(subset=measure)
            places = place + np.linspace(-_SPREAD, _SPREAD, len(rows) + 2)[1:-1]
            _draw_dots(axes, rows, rows[measure], places, group.style.color, size=6)
            mean = group.averaged(measure)[measure].mean()
            axes.plot(mean, place, "k|", markersize=18, markeredgewidth=1.2, label=MEAN, zorder=1.9)
        axes.set(xlabel=label, ylim=(len(groups) - 0.5, -0.5))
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
