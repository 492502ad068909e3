"""One page on one gait: the scored curves, the other angles, joint moments and muscles."""

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from gaitprior.analysis.cycle import gait_cycle, measured_cycle, of_kind, sampled
from gaitprior.analysis.measures import align
from gaitprior.analysis.sides import from_own_strike
from gaitprior.analysis.summary import summarise
from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.body.anatomy import measured_angles
from gaitprior.body.model import opposite, stem
from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution
from gaitprior.plots.curves import Row, draw_cycle, draw_row
from gaitprior.plots.style import PALETTE, PREDICTED, theme

_PANELS, _ROW_HEIGHT_IN, _MARGIN_IN = 5, 3, 0.3
# Fixed, because a layout engine would take longer than the solve.
_PLACES = {"left": 0.058, "right": 0.985, "bottom": 0.18, "top": 0.81, "wspace": 0.45}
_OTHER_ANGLES = ("pelvis_tilt", "lumbar_bending", "hip_adduction_r", "mtp_angle_r", "arm_flex_r")
_MOMENTS = ("hip_flexion_r", "knee_flexion_r", "ankle_angle_r", "hip_adduction_r", "hip_rotation_r")
_LEFT_COLOR, _LEFT_DASHES = PALETTE[3], (4, 1.5)


def plot_report(solution: Solution, reference: Reference | None) -> Figure:
    """A full cycle shows its left side too, from the left foot's strike."""
    summary, both = summarise(solution), solution.scenario.full_cycle
    title = "{gait} at {speed_mps:.2f} m/s".format_map(summary).capitalize()
    if slope_percent := solution.scenario.slope_percent:
        title += f" on a slope of {slope_percent:g} %"
    heading = (
        "{cadence_spm:.0f} steps/min, duty factor {duty_factor:.2f}, "
        "cost of transport {cost_of_transport:.2f} J/kg/m: {status}"
    ).format_map(summary)
    rows, cycle = _rows(solution), measured_cycle(solution)
    with theme(), rc_context({"axes.titley": 1.0}):
        heights_in = [_MARGIN_IN, *[_ROW_HEIGHT_IN] * (1 + len(rows)), _MARGIN_IN * both]
        figure = Figure(figsize=(13, sum(heights_in)))
        heading = heading if solution.converged else f"NOT CONVERGED. {heading}"
        figure.suptitle(heading, y=1 - 0.06 / sum(heights_in))
        grid = figure.add_gridspec(len(heights_in), height_ratios=heights_in)
        top, *strips = (figure.add_subfigure(grid[row]) for row in range(1, 2 + len(rows)))
        draw_row(top, Row(title, cycle, reference))
        for strip, ((name, unit), (table, shown)) in zip(strips, rows.items(), strict=True):
            _draw_curves(strip, name, unit, from_own_strike(solution, table), shown, both)
        if both:
            shift = align(cycle, reference)[1] if reference else 0
            _add_left(figure, top, from_own_strike(solution, cycle), shift)
    figure.subplots_adjust(**_PLACES)
    for axes in figure.axes:  # ticks take most of the drawing's time
        axes.set_xticks([0, 50, 100])
        axes.locator_params("y", nbins=4)
    return figure


def _rows(solution: Solution) -> dict[tuple[str, str], tuple[pd.DataFrame, list[str]]]:
    """By title and unit, a table of both sides and which of its right side's columns to draw."""
    model, samples = solution.model, sampled(solution)
    angles, devices_nm = gait_cycle(solution), of_kind(samples, "device_moment")
    moments = pd.DataFrame(measured_angles(model, of_kind(samples, "moment"))) / model.mass_kg
    rates_w = of_kind(samples, "metabolic_rate").mean().groupby(_on_the_right).sum()
    rows = {
        ("Other angles", "°"): (angles, list(angles.filter(_OTHER_ANGLES))),
        ("Net joint moments", "N·m/kg"): (moments, list(moments.filter(_MOMENTS))),
        ("Muscles that use the most energy", "activation"): (
            of_kind(samples, "activation"),
            list(rates_w.nlargest(_PANELS).index),
        ),
    }
    if worn := list(dict.fromkeys(map(_on_the_right, devices_nm))):
        bare = {opposite(n): 0.0 for n in devices_nm.columns if opposite(n) not in devices_nm}
        rows["Springs and exoskeletons", "N·m"] = devices_nm.assign(**bare), worn
    return rows


def _on_the_right(name: object) -> str:
    return opposite(str(name)) if str(name).endswith("_l") else str(name)


def _draw_curves(
    strip: SubFigure, title: str, unit: str, table: pd.DataFrame, shown: list[str], both: bool
) -> None:
    strip.suptitle(title, x=0.004, ha="left", fontweight="bold")
    places = strip.add_gridspec(1, max(_PANELS, len(shown)))
    for number, name in enumerate(shown):
        axes = strip.add_subplot(places[number])
        if name in table:  # one side may lack a muscle
            axes.plot(table[name].to_numpy(), color=PREDICTED, linewidth=2)
        if both and opposite(name) != name and opposite(name) in table:
            left = table[opposite(name)].to_numpy()
            axes.plot(left, color=_LEFT_COLOR, dashes=_LEFT_DASHES, linewidth=2)
        axes.set(xlim=(0, 100), xlabel="Gait cycle (%)")
        axes.set_ylabel(f"{stem(name)} ({unit})", parse_math=False)


def _add_left(figure: Figure, top: SubFigure, cycle: pd.DataFrame, shift: int) -> None:
    for axes, channel in zip(top.axes, SCORED_CHANNELS, strict=True):
        curve = pd.Series(np.roll(cycle[opposite(channel)], shift))
        draw_cycle(axes, curve, color=_LEFT_COLOR, dashes=_LEFT_DASHES, linewidth=2)
    right = Line2D([], [], color=PREDICTED, label="right, which r scores")
    left = Line2D([], [], color=_LEFT_COLOR, dashes=_LEFT_DASHES, label="left, from its own strike")
    figure.legend(handles=[right, left], loc="lower center", ncols=2)
