"""Two gaits and their difference; and each effect across the variants that were solved again."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaitprior.analysis.catalogue import MEASURES
from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.effects import Pair
from gaitprior.analysis.sides import SIDE_NAMES, from_own_strike
from gaitprior.body.model import stem
from gaitprior.ocp.solution import Solution
from gaitprior.plots.curves import LABELS, draw_cycle
from gaitprior.plots.style import MEASURED, PALETTE, PREDICTED, add_legend, add_notes, theme

_WIDTH_IN, _ROW_HEIGHT_IN, _COLUMNS = 13.0, 2.7, 5
_SIDE_STYLES = {
    "both": (PREDICTED, "-", "o"),
    "right": (PREDICTED, "-", "o"),
    "left": (PALETTE[3], "--", "s"),
}
# Left to right: the prior's weight rising, and then the variants that keep it.
_BY_PRIOR = {"prior_x0": "0", "prior_x0.5": "½", "effect": "1", "prior_x2": "2"}
_OTHERS = {"start_1": "S1", "start_2": "S2", "finer_mesh": "M"}
_KEY = (
    "Each point is B − A. Joined points: the prior's weight at 0, ½, 1 and 2 times the given one. "
    "S1, S2: from other starts. M: on a finer mesh. A missing point is a solve that failed."
)


def plot_comparison(pair: Pair) -> Figure:
    """A row for each side, from its own foot strike, and one for the differences."""
    a, b = map(_curves, pair)
    with theme():
        rows = len(pair.sides) + 1
        figure = Figure(figsize=(_WIDTH_IN, _ROW_HEIGHT_IN * rows + 0.4), layout="constrained")
        grid = figure.subplots(rows, len(LABELS), sharex=True)
        for (*panels, difference), (channel, label) in zip(grid.T, LABELS.items(), strict=True):
            for axes, side in zip(panels, pair.sides, strict=True):
                axes.sharey(panels[0])
                name = SIDE_NAMES[side] if len(panels) > 1 else "both"
                color, dashes, _ = _SIDE_STYLES[name]
                own = {"color": color, "linestyle": dashes, "linewidth": 2}
                column, which = f"{stem(channel)}_{side}", "B" if name == "both" else f"B, {name}"
                draw_cycle(axes, a[column], color=MEASURED, linewidth=1.2, label="A")
                draw_cycle(axes, b[column], label=which, **own)
                draw_cycle(difference, b[column] - a[column], **own)
                axes.set_ylabel(label)
            difference.axhline(0, color="0.75", linewidth=0.8, zorder=0)
            difference.set(xlim=(0, 100), xlabel="Gait cycle (%)", ylabel="B − A")
        add_legend(figure)
    named = list(zip("AB", pair, strict=True))
    failed = [f"{letter} DID NOT CONVERGE." for letter, gait in named if not gait.converged]
    short = [
        f"{letter} has no whole stride to draw." for letter, g in named if not g.first_stride_s
    ]
    add_notes(figure, failed + short)
    return figure


def _curves(gait: Solution) -> pd.DataFrame:
    cycle = from_own_strike(gait, measured_cycle(gait))
    return cycle if gait.first_stride_s else cycle * math.nan


def plot_robustness(table: pd.DataFrame) -> Figure:
    """A panel for each measure of a robust comparison's table."""
    panels = table.groupby("measure", sort=False)
    rows = math.ceil(len(panels) / _COLUMNS)
    with theme():
        figure = Figure(figsize=(_WIDTH_IN, _ROW_HEIGHT_IN * rows), layout="constrained")
        for number, (name, sides) in enumerate(panels, 1):
            axes = figure.add_subplot(rows, _COLUMNS, number)
            _draw_variants(axes, sides, least=10.0 ** -MEASURES[str(name)].decimals)
            axes.set_ylabel(f"Δ {MEASURES[str(name)].heading}")
        add_legend(figure)
    add_notes(figure, [_KEY])
    return figure


def _draw_variants(axes: Axes, sides: pd.DataFrame, least: float) -> None:
    places = range(len(_BY_PRIOR) + len(_OTHERS))
    for _, row in sides.iterrows():
        color, dashes, marker = _SIDE_STYLES[row["side"]]
        own: dict[str, Any] = {"color": color, "marker": marker}
        label = None if row["side"] == "both" else row["side"]
        axes.plot(row[list(_BY_PRIOR)].to_numpy(float), linestyle=dashes, label=label, **own)
        axes.plot(places[len(_BY_PRIOR) :], row[list(_OTHERS)], linestyle="", **own)
    axes.axhline(0, color="0.75", linewidth=0.8, zorder=0)
    low, high = axes.get_ylim()
    axes.set(xlim=(-0.5, len(places) - 0.5), ylim=(min(low, -least), max(high, least)))
    axes.set_xticks(places, [*_BY_PRIOR.values(), *_OTHERS.values()])
    flagged = sides.loc[sides["flag"] != "", ["side", "flag"]].to_numpy()
    notes = [flag if side == "both" else f"{side[0].upper()}: {flag}" for side, flag in flagged]
    axes.set_title("\n".join(notes), loc="left", fontsize="x-small")
