"""The figures that set the sweep's gaits at one speed, method by method, over measured bands."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import gait_of
from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution
from gaitprior.plots.curves import Row, describe, draw_band, draw_cycle, note_offset, plot_curves
from gaitprior.plots.style import MEASURED, add_notes
from gaitprior.prior.density import require_disjoint
from gaitprior.study.datasets.bovi2011 import EMG
from gaitprior.study.experiments.sweep.kinetics import SILENT, measured_kinetics, predicted_kinetics
from gaitprior.study.figures.style import page, style_of
from gaitprior.study.rows import AtSpeed

POSTURE_LABELS = {
    "pelvis_tilt": "Pelvis tilt, backward (°)",
    "pelvis_list": "Pelvis list, right down (°)",
    "pelvis_rotation": "Pelvis rotation, left (°)",
    "hip_adduction_r": "Hip adduction (°)",
    "lumbar_extension": "Lumbar extension (°)",
    "lumbar_bending": "Lumbar bending, right (°)",
    "lumbar_rotation": "Lumbar rotation, left (°)",
    "hip_rotation_r": "Hip rotation, inward (°)",
}
JOINT_LABELS = {
    "hip_moment": "Hip extensor moment (N·m/kg)",
    "knee_moment": "Knee extensor moment (N·m/kg)",
    "ankle_moment": "Plantarflexor moment (N·m/kg)",
    "hip_power": "Hip power (W/kg)",
    "knee_power": "Knee power (W/kg)",
    "ankle_power": "Ankle power (W/kg)",
}
MUSCLE_LABELS = {channel: f"{name} (share of peak)" for channel, name in EMG.items()}
_MAX_COLUMNS, _ROW_HEIGHT_IN, _TITLE_HEIGHT_IN = 5, 1.9, 0.6
_LABEL_WIDTH = 21  # the characters that fit beside a panel


class Strip(NamedTuple):
    """`labels` names each channel's axis, and `cycles` holds each method's channels.

    A channel's band is that of the first of `references` that has it.
    """

    title: str
    labels: Mapping[str, str]
    cycles: Mapping[str, pd.DataFrame]
    references: Sequence[Reference]

    @property
    def rows(self) -> int:
        return math.ceil(len(self.labels) / _MAX_COLUMNS)


def plot_headline(
    solutions: Sequence[Solution], references: Sequence[Reference], notes: Sequence[str] = ()
) -> Figure:
    """A row of curves for each gait, over the measured bands."""
    rows = []
    for solution in solutions:
        gait = gait_of(solution)
        if reference := reference_for(solution, references, gait=gait):
            require_disjoint(solution.record.prior_people, reference.people)
        title = f"{'Walking' if gait == 'walk' else 'Running'} at {solution.speed_mps:.3g} m/s"
        title += "" if solution.converged else ": NOT CONVERGED"
        rows.append(Row(title, measured_cycle(solution), reference))
    figure = plot_curves(rows)
    add_notes(figure, notes)
    return figure


def plot_cycles(
    speeds: Sequence[AtSpeed],
    labels: Mapping[str, str],
    references: Sequence[Reference],
    notes: Sequence[str] = (),
) -> Figure:
    """A strip for each speed, and in it a panel for each channel of `labels`."""
    strips, gaps = [], []
    for at in speeds:
        bands = at.bands(references)
        strips.append(Strip(f"{at.speed_mps:g} m/s", labels, at.means(measured_cycle), bands))
        gaps += at.notes(bands)
    return plot_bands(strips, [*gaps, *notes])


def plot_kinetics(at: AtSpeed, references: Sequence[Reference]) -> Figure:
    """Moments and powers, and activations beside EMG, of which only the timing compares."""
    bands = []
    if at.solutions and (band := measured_kinetics(at.solutions[0], references)):
        mean, sd = (_over_peaks(curves, band.mean) for curves in (band.mean, band.sd))
        bands.append(replace(band, mean=mean, sd=sd))
    cycles = {m: _over_peaks(cycle, cycle) for m, cycle in at.means(predicted_kinetics).items()}
    strips = [
        Strip(f"Joints at {at.speed_mps:g} m/s", JOINT_LABELS, cycles, bands),
        Strip("Muscle activation", MUSCLE_LABELS, cycles, bands),
    ]
    key = (
        "Measured moments and powers are scaled to the model's size, and EMG has passed through "
        f"its activation dynamics. An activation that never reaches {SILENT:g} is drawn as 0."
    )
    return plot_bands(strips, [key, *at.notes(bands)])


def _over_peaks(curves: pd.DataFrame, mean: pd.DataFrame) -> pd.DataFrame:
    return curves.assign(**{name: curves[name] / (mean[name].max() or 1) for name in EMG})


def plot_bands(strips: Sequence[Strip], notes: Sequence[str] = ()) -> Figure:
    heights_in = [_TITLE_HEIGHT_IN + _ROW_HEIGHT_IN * strip.rows for strip in strips]
    with page(sum(heights_in) + 0.3) as figure:
        places = figure.subfigures(len(strips), 1, squeeze=False, height_ratios=heights_in)[:, 0]
        for place, strip in zip(places, strips, strict=True):
            _draw_strip(place, strip)
    key = "Each line is the mean over seeds, from right foot strike and unshifted."
    if any(axes.get_title("right") for axes in figure.axes):
        key += " A band was moved by the angle above its panel, to the model's zero."
    add_notes(figure, [key, *notes])
    return figure


def _draw_strip(place: SubFigure, strip: Strip) -> None:
    columns = math.ceil(len(strip.labels) / strip.rows)
    grid = place.subplots(strip.rows, columns, squeeze=False, sharex=True)
    sources: list[Reference] = []
    for axes, (channel, label) in zip(grid.flat, strip.labels.items(), strict=False):
        if reference := next((r for r in strip.references if channel in r.mean), None):
            if reference not in sources:
                sources.append(reference)
            draw_band(axes, reference.mean[channel], reference.sd[channel], "measured mean ± SD")
            note_offset(axes, reference.offsets_deg.get(channel, 0.0))
            if reference is not sources[0]:
                _note(axes, describe(reference))
        elif any(name in r.mean for r in strip.references for name in strip.labels):
            _note(axes, "no measured band")
        for method, cycle in strip.cycles.items():
            draw_cycle(axes, cycle[channel], label=method, **style_of(method).line)
        axes.set(xlim=(0, 100), ylabel=_wrapped(label))
    for axes in grid[-1]:
        axes.set_xlabel("Gait cycle (%)")
    source = f"band: {describe(sources[0])}" if sources else "no measured band"
    place.suptitle(f"{strip.title} ({source})", x=0.004, ha="left", fontweight="bold")


def _wrapped(label: str) -> str:
    """If it is long, with its unit on a second line. A lone degree sign takes a word along."""
    if len(label) <= _LABEL_WIDTH:
        return label
    return label.replace(", ", ",\n") if ", " in label else re.sub(r" (\S+ \(°|\()", r"\n\1", label)


def _note(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="left", color=MEASURED, fontsize="x-small")
