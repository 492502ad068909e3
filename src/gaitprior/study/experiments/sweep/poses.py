"""Rows of poses through one step: a row for each speed, and a column for each method."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

from gaitprior.analysis.cycle import ground_loads, of_kind, sampled, travel_m
from gaitprior.analysis.summary import gait_of
from gaitprior.base.channels import SIDES
from gaitprior.data.cycles import STRIKE_BW
from gaitprior.ocp.solution import Solution
from gaitprior.plots.body import outlines, project
from gaitprior.plots.playback import ARROW_M_PER_BW
from gaitprior.plots.style import MEASURED
from gaitprior.study.figures.style import page, style_of
from gaitprior.study.rows import AtSpeed, chosen

# Half a cycle shows all of a symmetric gait.
PHASES_PERCENT = (0, 10, 20, 30, 40, 50)
_SPACING_M = 1.35
_GROUND_M = np.array([[-0.7, 0, -0.3], [0.55, 0, -0.3], [0.55, 0, 0.3], [-0.7, 0, 0.3]])
_LEFT_M, _RIGHT_M, _BOTTOM_M, _TOP_M = -0.9, 7.5, -0.2, 1.85
_PANEL_IN = (5.3, 1.38)


def plot_poses(speeds: Sequence[AtSpeed], notes: Sequence[str] = ()) -> Figure:
    """Each row shows the first seed that converged, in the gait that the objective chose."""
    methods = list(speeds[0].tried)
    width_in, height_in = _PANEL_IN[0] * len(methods) + 0.4, _PANEL_IN[1] * len(speeds) + 0.7
    key = (
        "The first seed that converged, with its right limbs dark. Arrows are ground forces at "
        f"their centres of pressure, {ARROW_M_PER_BW:g} m long for each body weight."
    )
    with page(height_in, key, *notes, width_in=width_in) as figure:
        grid = figure.subplots(len(speeds), len(methods), squeeze=False)
        for column, method in zip(grid.T, methods, strict=True):
            column[0].set_title(method, fontweight="bold")
            for axes, at in zip(column, speeds, strict=True):
                _draw_panel(axes, at.speed_mps, at.tried[method], style_of(method).color)
            places_m = [project(_place_m(n))[0] for n in range(len(PHASES_PERCENT))]
            column[-1].set_xticks(places_m, map(str, PHASES_PERCENT))
            column[-1].set_xlabel("Gait cycle (%)")
    return figure


def _draw_panel(axes: Axes, speed_mps: float, tried: list[Solution], color: str) -> None:
    solution = min(chosen(tried), key=lambda gait: gait.scenario.seed, default=None)
    axes.set(xlim=(_LEFT_M, _RIGHT_M), ylim=(_BOTTOM_M, _TOP_M), xticks=[], yticks=[], aspect=1)
    axes.spines[:].set_visible(False)
    axes.set_ylabel(f"{speed_mps:g} m/s" + (f", {gait_of(solution)}" if solution else ""))
    if solution is None:
        reason = "no converged solve" if tried else "not solved"
        axes.text(0.5, 0.5, reason, ha="center", transform=axes.transAxes)
    else:
        _draw_step(axes, solution, color)


def _draw_step(axes: Axes, solution: Solution, color: str) -> None:
    model, samples = solution.model, sampled(solution).iloc[list(PHASES_PERCENT)]
    positions, loads = of_kind(samples, "position"), ground_loads(solution, samples)
    shares = {"r": 1.0, "": 0.55, "l": 0.22}  # of the colour, mixed with white
    ink = 1 - np.array(to_rgb(color))
    fills = {side: to_hex(tuple(1 - share * ink)) for side, share in shares.items()}
    travels_m = travel_m(solution, samples)
    for number, pose in enumerate(outlines(model, positions)):
        pelvis_m = positions[model.root_translation(0)].iloc[number]
        shift_m = _place_m(number) - [pelvis_m, 0, 0]
        axes.fill(*project(_GROUND_M + _place_m(number)).T, color="#E4E4E4", zorder=0)
        body = PolyCollection(
            [part.points_m + project(shift_m) for part in pose],
            facecolors=[fills[part.side] for part in pose],
            edgecolors=MEASURED,
            linewidths=0.4,
        )
        axes.add_collection(body)
        for side in SIDES:
            force_n, centre_m = (
                loads.filter(like=f"force_{side}_{kind}").to_numpy()[number] for kind in "vp"
            )
            centre_m = centre_m + shift_m - [travels_m[number], 0, 0]
            _draw_force(axes, centre_m, force_n / model.weight_n)


def _draw_force(axes: Axes, centre_m: np.ndarray, force_bw: np.ndarray) -> None:
    if force_bw[1] > STRIKE_BW:
        (x, y), (dx, dy) = project(centre_m), project(ARROW_M_PER_BW * force_bw)
        head_m = min(0.12, dy)
        shape = {"width": 0.02, "head_width": 0.7 * head_m, "head_length": head_m}
        axes.arrow(x, y, dx, dy, length_includes_head=True, color="black", linewidth=0, **shape)


def _place_m(number: int) -> np.ndarray:
    """Where on the ground a pose stands, so that the row runs level across the page."""
    across = project(np.eye(3))[:, 0]  # horizontal, since the view does not roll
    return number * _SPACING_M * across
