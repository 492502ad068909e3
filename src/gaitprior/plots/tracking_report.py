"""One page on one reconstruction: angles, moments, forces and the error of what was tracked."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaitprior.analysis.cycle import of_kind
from gaitprior.analysis.tracking import forces_bw, measured, tracking_errors
from gaitprior.base.channels import SIDES
from gaitprior.body.anatomy import measured_angles
from gaitprior.body.pulls import LEG_JOINTS
from gaitprior.ocp.joint_forces import joint_forces_bw
from gaitprior.ocp.solution import TIME, Solution
from gaitprior.plots.style import MEASURED, PALETTE, add_legend, add_notes, theme

_JOINTS = {
    "hip_flexion": "Hip flexion",
    "knee_flexion": "Knee flexion",
    "ankle_angle": "Dorsiflexion",
}
_FORCES = {"grf_x": "Fore–aft force", "grf_y": "Vertical force", "grf_z": "Lateral force"}
_LOADED = {joint: f"{joint.capitalize()} joint force" for joint in LEG_JOINTS}
_SIDES = {"r": ("right", PALETTE[0], "-"), "l": ("left", PALETTE[1], "--")}
_WORST = 12
# By the ending of their columns, the errors that are drawn: the first of these that there are.
_ERRORS = {
    "_mm": ("marker", "mm"),
    "/spin_radps": ("gyroscope", "rad/s"),
    "/acceleration_mps2": ("accelerometer", "m/s²"),
    "_deg": ("angle", "°"),
}


def plot_tracking_report(result: Solution) -> Figure:
    model, seen = result.model, measured(result)
    angles, moments = (
        pd.DataFrame(measured_angles(model, of_kind(result.nodes.set_index(TIME), kind)))
        for kind in ("position", "moment")
    )
    with theme():
        figure = Figure(figsize=(13, 13.5), layout="constrained")
        axes = figure.subplot_mosaic("abc;def;ghi;lmn;jjk")
        rows = [[axes[name] for name in row] for row in ("abc", "def", "ghi", "lmn")]
        draw_sides(rows[0], angles * np.degrees(1), _JOINTS, "°")
        draw_sides(rows[1], moments / model.mass_kg, _JOINTS, "N·m/kg")
        draw_forces(rows[2], forces_bw(result), seen)
        draw_sides(rows[3], _joint_forces_bw(result), _LOADED, "body weights")
        _draw_errors(axes["j"], axes["k"], tracking_errors(result))
        add_legend(figure)
    failure = "" if result.converged else f"NOT CONVERGED: {result.record.status}."
    add_notes(figure, [failure, *(f"Warning: {warning}." for warning in result.notes.warnings)])
    return figure


def _draw_errors(by_time: Axes, by_name: Axes, errors: pd.DataFrame) -> None:
    ending = next(ending for ending in _ERRORS if errors.columns.str.endswith(ending).any())
    sizes = errors.filter(regex=f"{ending}$").abs().rename(columns=lambda n: n.removesuffix(ending))
    what, unit = _ERRORS[ending]
    by_time.plot(sizes, color=MEASURED, alpha=0.25, linewidth=0.7)
    by_time.plot(sizes.mean(axis=1), color="black", label=f"mean of the {what}s")
    by_time.set(xlabel="Time (s)", ylabel=f"Error of each {what} ({unit})", ylim=(0, None))
    worst = sizes.mean().nlargest(_WORST)[::-1]
    by_name.barh(range(len(worst)), worst, color=MEASURED)
    by_name.set_yticks(range(len(worst)), worst.index, parse_math=False)
    by_name.set(xlabel=f"Mean error of the worst {what}s ({unit})")


def _joint_forces_bw(result: Solution) -> pd.DataFrame:
    """A joint that no muscle crosses gets an empty panel."""
    forces_bw = of_kind(joint_forces_bw(result).set_index(result.nodes[TIME]), "joint_force")
    return forces_bw.reindex(columns=[f"{joint}_{side}" for joint in LEG_JOINTS for side in SIDES])


def draw_forces(row: list[Axes], own_bw: pd.DataFrame, measured_bw: pd.DataFrame) -> None:
    for axes, name in zip(row, _FORCES, strict=True):
        for _, curve in measured_bw.filter([f"{name}_{side}" for side in SIDES]).items():
            axes.plot(curve, color=MEASURED, alpha=0.35, linewidth=4, label="measured")
    draw_sides(row, own_bw, _FORCES, "body weights")


def draw_sides(row: list[Axes], curves: pd.DataFrame, titles: dict[str, str], unit: str) -> None:
    for axes, (name, title) in zip(row, titles.items(), strict=True):
        for side, (label, color, dashes) in _SIDES.items():
            axes.plot(curves[f"{name}_{side}"], dashes, color=color, label=label)
        axes.set(xlabel="Time (s)", ylabel=f"{title} ({unit})")
