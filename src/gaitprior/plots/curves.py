"""Predicted angles and ground forces over the measured band, a row for each gait."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from gaitprior.analysis.measures import align, score, scored_channels
from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.base.errors import InputError
from gaitprior.data.cycles import SAMPLES
from gaitprior.data.references import Reference
from gaitprior.plots.style import MEASURED, PREDICTED, theme

LABELS = {
    "hip_flexion_r": "Hip flexion (°)",
    "knee_flexion_r": "Knee flexion (°)",
    "ankle_angle_r": "Ankle dorsiflexion (°)",
    "grf_x_r": "Fore–aft force (body weights)",
    "grf_y_r": "Vertical force (body weights)",
}
_WIDTH_IN, _ROW_HEIGHT_IN = 13.0, 3.2
_PERCENT = np.linspace(0, 100, SAMPLES + 1)


class Row(NamedTuple):
    """A predicted cycle, as `score` takes it, under a title such as "Walking at 1.2 m/s"."""

    title: str
    cycle: pd.DataFrame
    reference: Reference | None = None


def plot_curves(rows: Sequence[Row]) -> Figure:
    """Draw each prediction as it is scored, and state every shift and offset."""
    if not rows:
        raise InputError("there is no gait to plot")
    with theme():
        layout = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.06)
        figure = Figure(figsize=(_WIDTH_IN, _ROW_HEIGHT_IN * len(rows)), layout=layout)
        strips = figure.subfigures(len(rows), 1, squeeze=False)[:, 0]
        for strip, row in zip(strips, rows, strict=True):
            draw_row(strip, row)
    return figure


def draw_row(strip: SubFigure, row: Row) -> None:
    strip.suptitle(row.title, x=0.004, ha="left", fontweight="bold")
    panels = dict(zip(SCORED_CHANNELS, strip.subplots(1, len(SCORED_CHANNELS)), strict=True))
    cycle, label = scored_channels(row.cycle), "predicted (no measured reference)"
    if row.reference:
        cycle, shift = align(cycle, row.reference)
        label = f"predicted, shifted by {_signed(shift)} % of the cycle" if shift else "predicted"
        _draw_reference(panels, cycle, row.reference)
    for channel, axes in panels.items():
        draw_cycle(axes, cycle[channel], color=PREDICTED, linewidth=2, label=label)
        axes.set(xlim=(0, 100), xlabel="Gait cycle (%)", ylabel=LABELS[channel])
    lines, labels = axes.get_legend_handles_labels()
    strip.legend(lines[::-1], labels[::-1], loc="upper right", ncols=2, borderaxespad=0.3)


def _draw_reference(panels: dict[str, Axes], cycle: pd.DataFrame, reference: Reference) -> None:
    scores = score(cycle, reference)
    for channel, axes in panels.items():
        label = f"measured mean ± SD: {describe(reference)}"
        draw_band(axes, reference.mean[channel], reference.sd[channel], label)
        axes.set_title(f"r = {scores[f'r_{channel}']:.3f}".replace("-", "−"), loc="left")
        note_offset(axes, reference.offsets_deg.get(channel, 0.0))


def describe(reference: Reference) -> str:
    return f"{reference.name}, {reference.n_people} people, {reference.speed_mps:.3g} m/s"


def draw_cycle(axes: Axes, curve: pd.Series, **style: Any) -> None:
    axes.plot(_PERCENT, _closed(curve), **style)


def draw_band(axes: Axes, mean: pd.Series, sd: pd.Series, label: str) -> None:
    low, high = _closed(mean - sd), _closed(mean + sd)
    axes.fill_between(_PERCENT, low, high, color=MEASURED, alpha=0.2, linewidth=0)
    draw_cycle(axes, mean, color=MEASURED, linestyle="--", linewidth=1.2, label=label)


def note_offset(axes: Axes, offset_deg: float) -> None:
    if offset_deg:
        note = f"band {_signed(offset_deg)}°"
        axes.set_title(note, loc="right", color=MEASURED, fontsize="small")


def _closed(curve: pd.Series) -> np.ndarray:
    return np.append(curve, curve.iloc[0])


def _signed(value: float) -> str:
    return f"{round(value, 1):+g}".replace("-", "−")
