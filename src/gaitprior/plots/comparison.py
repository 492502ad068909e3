"""Gaits and their differences; and each effect across the variants that were solved again."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gaitprior.analysis.catalogue import MEASURES
from gaitprior.analysis.cycle import measured_cycle, of_kind, powers_w, sampled
from gaitprior.analysis.sides import from_own_strike
from gaitprior.body.anatomy import measured_angles
from gaitprior.ocp.joint_forces import with_joint_forces
from gaitprior.ocp.solution import Solution
from gaitprior.plots.curves import draw_cycle
from gaitprior.plots.style import MEASURED, PALETTE, PREDICTED, add_legend, add_notes, theme

_WIDTH_IN, _ROW_HEIGHT_IN, _COLUMNS = 13.0, 2.7, 5
_CHANGE = "Δ "
# Each panel's label and curve, row by row. One that starts with `_CHANGE` is less the first gait's.
_PANELS = {
    "Hip flexion (°)": "hip_flexion",
    "Knee flexion (°)": "knee_flexion",
    "Dorsiflexion (°)": "ankle_angle",
    "Vertical force (BW)": "grf_y",
    "Δ Hip flexion (°)": "hip_flexion",
    "Δ Knee flexion (°)": "knee_flexion",
    "Δ Dorsiflexion (°)": "ankle_angle",
    "Δ Vertical force (BW)": "grf_y",
    "Hip flexion moment (N·m/kg)": "moment/hip_flexion",
    "Knee flexion moment (N·m/kg)": "moment/knee_flexion",
    "Dorsiflexion moment (N·m/kg)": "moment/ankle_angle",
    "Fore–aft force (BW)": "grf_x",
    "Hip power (W/kg)": "power/hip_flexion",
    "Knee power (W/kg)": "power/knee_angle",
    "Ankle power (W/kg)": "power/ankle_angle",
    "Δ Fore–aft force (BW)": "grf_x",
    "Hip joint force (BW)": "joint_force/hip",
    "Knee joint force (BW)": "joint_force/knee",
    "Ankle joint force (BW)": "joint_force/ankle",
    "Hip adduction moment (N·m/kg)": "moment/hip_adduction",
}
_DASHES = {"r": "-", "l": (0, (4, 1.5))}
_NAMES_IN_A_LINE = 120  # characters
_SIDE_STYLES = {
    "both": (PREDICTED, "-", "o"),
    "right": (PREDICTED, "-", "o"),
    "left": (PALETTE[3], "--", "s"),
}
# Left to right: the prior's weight rising, and then the variants that keep it.
_BY_PRIOR = {"prior_x0": "0", "prior_x0.5": "½", "effect": "1", "prior_x2": "2"}
_OTHERS = {"start_1": "S1", "start_2": "S2", "finer_mesh": "M"}
_KEY = (
    "Each point is {b_name} − {a_name}. Joined points: the prior's weight at 0, ½, 1 and 2 times "
    "the given one. S1, S2: from other starts. M: on a finer mesh. "
    "A missing point is a solve that failed."
)


def plot_comparison(gaits: Mapping[str, Solution]) -> Figure:
    """A colour for each gait. One that is a full cycle has its left side too, dashed."""
    curves = {name: _curves(gait) for name, gait in gaits.items()}
    first, *others = gaits
    colors = {first: MEASURED} | {name: PALETTE[i % len(PALETTE)] for i, name in enumerate(others)}
    with theme(), rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(_WIDTH_IN, 13.5), layout="constrained")
        grid = figure.subplots(len(_PANELS) // 4, 4, sharex=True)
        for axes, (label, channel) in zip(grid.flat, _PANELS.items(), strict=True):
            is_change = label.startswith(_CHANGE)
            for name in others if is_change else gaits:
                shown = [name, first] if is_change else [name]
                for side in "rl" if any(gaits[n].scenario.full_cycle for n in shown) else "r":
                    curve = curves[name][f"{channel}_{side}"]
                    curve = curve - curves[first][curve.name] if is_change else curve
                    style = {"color": colors[name], "linestyle": _DASHES[side], "linewidth": 1.6}
                    draw_cycle(axes, curve, label=f"{name}, {side}", **style)
            if is_change:
                axes.axhline(0, color="0.75", linewidth=0.8, zorder=0)
            axes.set(xlim=(0, 100), xticks=[0, 50, 100], ylabel=label)
            axes.locator_params("y", nbins=5)
        for axes in grid[-1]:
            axes.set_xlabel("Gait cycle (%)")
        lines = [Line2D([], [], color=color, linewidth=2) for color in colors.values()]
        columns = max(1, _NAMES_IN_A_LINE // (8 + max(map(len, gaits))))
        figure.legend(lines, list(gaits), loc="outside upper center", ncols=columns)
    notes = [f"Δ is the change from {first}. Each leg's curves start at its own foot strike."]
    if any(gait.scenario.full_cycle for gait in gaits.values()):
        notes.append("Solid: right. Dashed: left.")
    notes += [f"{name} DID NOT CONVERGE." for name, gait in gaits.items() if not gait.converged]
    notes += [f"{n} has no whole stride to draw." for n, g in gaits.items() if not g.first_stride_s]
    add_notes(figure, notes)
    return figure


def _curves(gait: Solution) -> pd.DataFrame:
    """Those that the panels draw. One that the gait lacks is empty."""
    model, samples = gait.model, sampled(with_joint_forces(gait)).reset_index(drop=True)
    moments_nm = pd.DataFrame(measured_angles(model, of_kind(samples, "moment")))
    parts = [
        measured_cycle(gait),
        moments_nm.add_prefix("moment/") / model.mass_kg,
        powers_w(samples).add_prefix("power/") / model.mass_kg,
        samples.filter(like="joint_force/"),
    ]
    names = sorted({f"{channel}_{side}" for channel in _PANELS.values() for side in "rl"})
    cycle = from_own_strike(gait, pd.concat(parts, axis=1).reindex(columns=names))
    return cycle if gait.first_stride_s else cycle * math.nan


def plot_robustness(table: pd.DataFrame) -> Figure:
    """A panel for each measure of a robust comparison of two gaits."""
    panels = table.groupby("measure", sort=False)
    rows = math.ceil(len(panels) / _COLUMNS)
    with theme():
        figure = Figure(figsize=(_WIDTH_IN, _ROW_HEIGHT_IN * rows), layout="constrained")
        for number, (name, sides) in enumerate(panels, 1):
            axes = figure.add_subplot(rows, _COLUMNS, number)
            _draw_variants(axes, sides, least=10.0 ** -MEASURES[str(name)].decimals)
            axes.set_ylabel(f"Δ {MEASURES[str(name)].heading}")
        add_legend(figure)
    add_notes(figure, [_KEY.format_map(table.iloc[0].to_dict())])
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
