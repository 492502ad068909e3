"""One page on one gait: its measures, the scored curves, other angles, loads and muscles."""

from collections.abc import Iterable
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from gaitprior.analysis.catalogue import measure
from gaitprior.analysis.cycle import gait_cycle, measured_cycle, of_kind, sampled
from gaitprior.analysis.edits import edited_joints, edited_muscles, edited_parts
from gaitprior.analysis.measures import align
from gaitprior.analysis.sides import from_own_strike
from gaitprior.analysis.summary import gait_of
from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.body.anatomy import measured_angles
from gaitprior.body.model import opposite, stem
from gaitprior.data.references import Reference
from gaitprior.ocp.joint_forces import with_joint_forces
from gaitprior.ocp.solution import Solution
from gaitprior.plots.curves import Row, draw_cycle, draw_row
from gaitprior.plots.measures import draw_measures, measures_height_in
from gaitprior.plots.style import PALETTE, PREDICTED, theme

_PANELS, _TOP_HEIGHT_IN, _ROW_HEIGHT_IN, _MARGIN_IN = 5, 3.1, 2.5, 0.3
# Fixed, because a layout engine would take longer than the solve.
_PLACES = {"left": 0.058, "right": 0.985, "bottom": 0.2, "top": 0.79, "wspace": 0.45}
_OTHER_ANGLES = ("pelvis_tilt", "lumbar_bending", "hip_adduction_r", "mtp_angle_r", "arm_flex_r")
_MOMENTS = ("hip_flexion_r", "knee_flexion_r", "ankle_angle_r", "hip_adduction_r", "hip_rotation_r")
_JOINTS = ("hip_r", "knee_r", "ankle_r")
_LEFT_COLOR, _LEFT_DASHES = PALETTE[3], (4, 1.5)
_UNITS = {"angle": "°", "moment": "N·m/kg", "activation": "activation"}
_UNITS |= {"force": "N", "device": "N·m", "joint": "BW"}
_BASELINE: dict[str, Any] = {"color": PALETTE[2], "linewidth": 1.2, "zorder": 1.9}
_HEADING = "cadence_spm", "duty_factor", "cost_of_transport"


def plot_report(
    solution: Solution, reference: Reference | None, baseline: Solution | None = None
) -> Figure:
    """Draw a gait. A full cycle shows its left side too, from the left foot's strike.

    Args:
        solution: A prediction.
        reference: The measured band, if there is one.
        baseline: The gait of the same body and task without the edits, which is drawn behind.
    """
    both = solution.scenario.full_cycle
    title = f"{gait_of(solution).capitalize()} at {solution.speed_mps:.2f} m/s"
    if slope_percent := solution.scenario.slope_percent:
        title += f" on a slope of {slope_percent:g} %"
    heading = (
        "{cadence_spm:.0f} steps/min, duty factor {duty_factor:.2f}, "
        "cost of transport {cost_of_transport:.2f} J/kg/m: {status}"
    ).format(**measure(solution, _HEADING), status=solution.record.status)
    tables, cycle = _tables(solution), measured_cycle(solution)
    rows, behind = _rows(solution, tables), _tables(baseline) if baseline else {}
    edits = edited_parts(solution.scenario)
    with theme(), rc_context({"axes.titley": 1.0}):
        heights_in = [
            _MARGIN_IN * (2 if edits else 1),
            _TOP_HEIGHT_IN,
            *[_ROW_HEIGHT_IN] * len(rows),
        ]
        heights_in += [measures_height_in(), _MARGIN_IN * (both or bool(baseline))]
        figure = Figure(figsize=(13, sum(heights_in)))
        heading = heading if solution.converged else f"NOT CONVERGED. {heading}"
        heading += f"\nEdited: {shorten(', '.join(edits), 120)}" if edits else ""
        figure.suptitle(heading, y=1 - 0.06 / sum(heights_in), parse_math=False)
        grid = figure.add_gridspec(len(heights_in), height_ratios=heights_in)
        top, *strips, last = (figure.add_subfigure(grid[n]) for n in range(1, 3 + len(rows)))
        draw_row(top, Row(title, cycle, reference))
        for strip, row in zip(strips, rows, strict=True):
            _draw_curves(strip, row, tables[row.kind], behind.get(row.kind), both)
        draw_measures(last, solution, baseline)
        if both or baseline:
            _add_others(top, solution, baseline, align(cycle, reference)[1] if reference else 0)
            figure.legend(handles=_key(both, baseline), loc="lower center", ncols=3)
    figure.subplots_adjust(**_PLACES)
    for axes in figure.axes:  # ticks take most of the drawing's time
        axes.set_xticks([0, 50, 100])
        axes.locator_params("y", nbins=4)
    return figure


class _Strip(NamedTuple):
    title: str
    kind: str  # of `_tables`
    shown: list[str]  # by the right side's names


def _tables(solution: Solution) -> dict[str, pd.DataFrame]:
    """By kind, the curves of both sides, each from its own foot's strike."""
    model, samples = solution.model, sampled(with_joint_forces(solution))
    devices_nm = of_kind(samples, "device_moment")
    bare = {opposite(n): 0.0 for n in devices_nm.columns if opposite(n) not in devices_nm}
    tables = {
        "angle": gait_cycle(solution),
        "moment": pd.DataFrame(measured_angles(model, of_kind(samples, "moment"))) / model.mass_kg,
        "activation": of_kind(samples, "activation"),
        "force": of_kind(samples, "muscle_force"),
        "joint": of_kind(samples, "joint_force"),
        "device": devices_nm.assign(**bare),
    }
    if not solution.scenario.full_cycle:  # only the right side is drawn
        return tables
    return {kind: from_own_strike(solution, table) for kind, table in tables.items()}


def _rows(solution: Solution, tables: dict[str, pd.DataFrame]) -> list[_Strip]:
    muscles, joints = _paired(edited_muscles(solution)), _paired(edited_joints(solution))
    rates_w = of_kind(solution.nodes, "metabolic_rate").mean().groupby(_on_the_right).sum()
    costliest = list(rates_w.drop(muscles).nlargest(_PANELS).index)
    others = "Unedited muscles" if muscles else "Muscles"
    caveat = ", approximate: import the model again" if solution.model.borrows_pulls else ""
    rows = [
        _first("Joints at the edits, with the model's signs", "angle", joints),
        _first("Edited muscles", "activation", muscles),
        _first("Forces of the edited muscles", "force", muscles),
        _first("Devices", "device", _paired(tables["device"])),
        _Strip("Other angles", "angle", list(tables["angle"].filter(_OTHER_ANGLES).columns)),
        _Strip("Net joint moments", "moment", list(tables["moment"].filter(_MOMENTS).columns)),
        _Strip(f"Joint forces{caveat}", "joint", list(tables["joint"].filter(_JOINTS).columns)),
        _Strip(f"{others} that use the most energy", "activation", costliest),
    ]
    return [row for row in rows if row.shown]


def _first(title: str, kind: str, names: list[str]) -> _Strip:
    cut = f": {_PANELS} of {len(names)}" if len(names) > _PANELS else ""
    return _Strip(title + cut, kind, names[:_PANELS])


def _paired(names: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(map(_on_the_right, names)))


def _on_the_right(name: object) -> str:
    return opposite(str(name)) if str(name).endswith("_l") else str(name)


def _draw_curves(
    strip: SubFigure, row: _Strip, table: pd.DataFrame, behind: pd.DataFrame | None, both: bool
) -> None:
    strip.suptitle(row.title, x=0.004, ha="left", fontweight="bold")
    places = strip.add_gridspec(1, max(_PANELS, len(row.shown)))
    for number, name in enumerate(row.shown):
        axes = strip.add_subplot(places[number])
        if name in table:  # one side may lack a muscle
            axes.plot(table[name].to_numpy(), color=PREDICTED, linewidth=2)
        if both and opposite(name) != name and opposite(name) in table:
            left = table[opposite(name)].to_numpy()
            axes.plot(left, color=_LEFT_COLOR, dashes=_LEFT_DASHES, linewidth=2)
        if behind is not None and name in behind:
            axes.plot(behind[name].to_numpy(), **_BASELINE)
        axes.set(xlim=(0, 100), xlabel="Gait cycle (%)")
        axes.set_ylabel(f"{stem(name)} ({_UNITS[row.kind]})", parse_math=False)


def _add_others(top: SubFigure, solution: Solution, baseline: Solution | None, shift: int) -> None:
    """The left side and the baseline, shifted as the right side is."""
    if solution.scenario.full_cycle:
        left = from_own_strike(solution, measured_cycle(solution))
        for axes, channel in zip(top.axes, SCORED_CHANNELS, strict=True):
            curve = pd.Series(np.roll(left[opposite(channel)], shift))
            draw_cycle(axes, curve, color=_LEFT_COLOR, dashes=_LEFT_DASHES, linewidth=2)
    if baseline:
        unedited = measured_cycle(baseline)
        for axes, channel in zip(top.axes, SCORED_CHANNELS, strict=True):
            draw_cycle(axes, pd.Series(np.roll(unedited[channel], shift)), **_BASELINE)


def _key(both: bool, baseline: Solution | None) -> list[Line2D]:
    lines = [Line2D([], [], color=PREDICTED, label="right, which r scores" if both else "edited")]
    if both:
        label = "left, from its own strike"
        lines.append(Line2D([], [], color=_LEFT_COLOR, dashes=_LEFT_DASHES, label=label))
    if baseline:
        label = f"unedited, at {baseline.speed_mps:.2f} m/s"
        label += ", right side" if baseline.scenario.full_cycle else ""
        label += "" if baseline.converged else ", NOT CONVERGED"
        lines.append(Line2D([], [], label=label, **_BASELINE))
    return lines
