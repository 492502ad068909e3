"""One page on a fit: the measured cycle under the fitted one, and the body's parameters."""

from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from gaitprior.analysis.fit import fit_summary
from gaitprior.body.anatomy import KNEE
from gaitprior.body.model import stem
from gaitprior.data.cycles import SAMPLES, cycle_start_s, resample_cycle
from gaitprior.fitting.problem import columns_of, modelled
from gaitprior.ocp.fitted import MEASURED as MEAN
from gaitprior.ocp.fitted import SPREAD
from gaitprior.ocp.solution import Solution
from gaitprior.plots.style import MEASURED, PALETTE, PREDICTED, theme

_COLUMNS, _ROW_IN, _PARAMETERS_IN, _HEADING_IN = 6, 1.9, 4.2, 0.8
_FIRST = ("hip_flexion", KNEE, "ankle_angle", "grf_x", "grf_y", "grf_z", "hip_add", "hip_rot")
_COLORS = {"gait": PREDICTED, "exam": PALETTE[1], "undetermined": PALETTE[7]}
_KINDS: dict[str, tuple[str | tuple[str, ...], int]] = {
    "Strength, as a factor": ("strength", 1),
    "Fibre length, as a factor": ("fibre_length", 1),
    "Soles (m)": ("_m", 0),
    "Contact, as a factor": (("stiffness", "damping"), 1),
}


def plot_fit(fit: Solution) -> Figure:
    summary, tables = fit_summary(fit), _tables(fit)
    names = sorted((n for n in tables[0].columns if not _is_of_an_arm(n)), key=_place)
    rows = ceil(len(names) / _COLUMNS)
    heights_in = [_HEADING_IN, rows * _ROW_IN, _PARAMETERS_IN]
    with theme():
        figure = Figure(figsize=(14, sum(heights_in)))
        strips = figure.add_gridspec(3, height_ratios=heights_in)
        top, curves, parameters = (figure.add_subfigure(strips[n]) for n in range(3))
        top.suptitle(
            f"{'Fit' if fit.converged else 'NOT CONVERGED: fit'} to the mean of "
            f"{summary['strides']:.1f} strides at {fit.speed_mps:.2f} m/s, from right foot strike",
            y=0.85,
        )
        key = [Patch(color=MEASURED, alpha=0.3, label="measured mean ± SD")]
        top.legend(
            handles=[*key, Line2D([], [], color=PREDICTED, label="fitted")],
            loc="lower center",
            ncols=2,
        )
        margin = 0.3 / heights_in[1]
        grid = curves.add_gridspec(
            rows,
            _COLUMNS,
            left=0.04,
            right=0.985,
            top=1 - margin,
            bottom=margin,
            hspace=0.6,
            wspace=0.3,
        )
        for place, name in enumerate(names):
            axes = curves.add_subplot(grid[place])
            _draw_curve(axes, *(table[name] for table in tables))
            axes.set_title(_title(name, summary), fontsize="small", parse_math=False)
        _draw_parameters(parameters, summary["parameters"])
    return figure


def _tables(fit: Solution) -> list[pd.DataFrame]:
    """Fitted, mean and SD over the cycle, in degrees with the knee's flexion positive."""
    assert fit.person
    time_s, mean = pd.Index(fit.elapsed_s), columns_of(fit.nodes, MEAN)
    own = modelled(fit.nodes, fit.person, mean.columns)
    start_s = cycle_start_s(fit.nodes["force/grf_y_r"].set_axis(time_s), fit.stride_s)
    factors = pd.Series(
        np.where(own.columns.str.startswith("position/"), np.degrees(1), 1), own.columns
    )
    for name in (name for name in fit.model.coordinate if stem(name) == KNEE):
        factors[f"position/{name}"] *= fit.model.coordinate[name].flexion_sign
    return [
        factors * resample_cycle(table.set_axis(time_s), start_s, fit.stride_s, periodic=True)
        for table in (own, mean, columns_of(fit.nodes, SPREAD))
    ]


def _is_of_an_arm(column: str) -> bool:
    return column.startswith(("position/arm_", "position/elbow_", "position/pro_sup"))


def _place(column: str) -> tuple[int, str, bool]:
    kind, _, name = column.partition("/")
    rank = next((i for i, first in enumerate(_FIRST) if name.startswith(first)), len(_FIRST))
    return (
        len(_FIRST) + 1 if kind == "emg" else rank,
        stem(name.lower()),
        name.lower().endswith("l"),
    )


def _title(column: str, summary: Mapping[str, Any]) -> str:
    kind, _, name = column.partition("/")
    if kind == "position":
        label = name.replace(KNEE, "knee_flexion")
        return f"{label} (°)\nRMS {summary['angle_errors_deg'].get(name, np.nan):.1f}"
    if kind == "force":
        return f"{name} (body weights)\nRMS {summary['force_errors_bw'].get(name, np.nan):.3f}"
    return f"{name:.22} (EMG)\nr = {summary['emg_r'].get(name, np.nan):.2f}"


def _draw_curve(axes: Axes, fitted: pd.Series, mean: pd.Series, sd: pd.Series) -> None:
    axes.fill_between(range(SAMPLES), mean - sd, mean + sd, color=MEASURED, alpha=0.2, linewidth=0)
    axes.plot(mean, color=MEASURED, linestyle="--")
    axes.plot(fitted, color=PREDICTED, linewidth=1.8)
    axes.set(xlim=(0, 100), xticks=[0, 50, 100], xticklabels=["0", "50", "100 %"])
    axes.locator_params("y", nbins=3)


def _draw_parameters(strip: SubFigure, parameters: Mapping[str, Mapping[str, Any]]) -> None:
    grid = strip.add_gridspec(
        1, len(_KINDS), left=0.11, right=0.985, top=0.8, bottom=0.08, wspace=1
    )
    for place, (title, (ending, unedited)) in enumerate(_KINDS.items()):
        axes = strip.add_subplot(grid[place])
        own = {name: each for name, each in parameters.items() if name.endswith(ending)}
        axes.axvline(unedited, color=".8")
        for row, each in enumerate(own.values()):
            axes.plot([each["low"], each["high"]], [row, row], color=_COLORS[each["basis"]])
            axes.plot(each["value"], row, "o", color=_COLORS[each["basis"]])
        labels = (
            [name.partition(".")[0] for name in own]
            if ending in ("strength", "fibre_length")
            else own
        )
        axes.set_yticks(range(len(own)), [*labels], fontsize="small")
        axes.set(title=title, ylim=(len(own) - 0.5, -0.5))
        axes.locator_params("x", nbins=4)
    meanings = {
        "gait": "determined by the gait",
        "exam": "held near the exam",
        "undetermined": "undetermined",
    }
    key = [
        Line2D([], [], color=_COLORS[basis], marker="o", label=text)
        for basis, text in meanings.items()
    ]
    strip.legend(handles=key, loc="upper center", ncols=3)
