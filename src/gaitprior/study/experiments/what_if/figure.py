"""Predicted effects against measured ones."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaitprior.plots.style import MEASURED
from gaitprior.study.experiments.what_if.tables import ANGLE, CADENCE, OTHER, POWER, SEALED
from gaitprior.study.figures.style import page, style_of

_PANELS = {
    POWER: "Metabolic power or cost (%)",
    ANGLE: "Angles (°)",
    CADENCE: "Cadence (%)",
    OTHER: "Forces and speed (%)",
}


def plot_effects(effects: pd.DataFrame) -> Figure:
    """A panel for each quantity. The first is the largest, as most effects are on cost."""
    tried = effects[effects["status"] != SEALED]
    shown = tried.dropna(subset=["predicted", "to_common_unit"])
    failed = tried["predicted"].isna().sum()
    notes = (
        "On the dashed line, a prediction equals the measurement.",
        "A bar is ± one standard error, where the source gives a spread.",
        "Hollow marks are of the sealed kinds." if tried["sealed"].any() else "",
        f"Not drawn, of {len(effects)} predictions: {len(effects) - len(tried)} that are sealed,",
        f"{failed} that failed, and {len(tried) - len(shown) - failed} with no measured baseline.",
    )
    with page(7.5, *notes) as figure:
        grid = figure.add_gridspec(3, 2, width_ratios=[2.2, 1])
        places = grid[:, 0], grid[0, 1], grid[1, 1], grid[2, 1]
        for place, (quantity, title) in zip(places, _PANELS.items(), strict=True):
            axes = figure.add_subplot(place)
            _draw(axes, shown[shown["quantity"] == quantity])
            axes.set_title(title, loc="left")
    return figure


def _draw(axes: Axes, table: pd.DataFrame) -> None:
    names = "measured", "predicted", "standard_error"
    table = table.assign(**{name: table[name] * table["to_common_unit"] for name in names})
    for place, (method, own) in enumerate(table.groupby("method", sort=False)):
        color, _, marker = style_of(str(method))
        errors, top = own["standard_error"], 3 + 1 / (1 + place)  # the first method hides the rest
        axes.errorbar(own["measured"], own["predicted"], xerr=errors, fmt="none", color=color)
        for sealed, part in own.groupby("sealed"):
            look = {"markerfacecolor": "white"} if sealed else {"label": method}
            axes.plot(part["measured"], part["predicted"], marker, color=color, zorder=top, **look)
    limits = [*axes.get_xlim(), *axes.get_ylim()]
    margin = 0.03 * (max(limits) - min(limits))
    ends = min(limits) - margin, max(limits) + margin
    axes.plot(ends, ends, "--", color=MEASURED, linewidth=0.8, zorder=0)
    for zero in axes.axhline, axes.axvline:
        zero(0, color="0.85", linewidth=0.8, zorder=0)
    axes.set(xlim=ends, ylim=ends, xlabel="Measured change", ylabel="Predicted change")
