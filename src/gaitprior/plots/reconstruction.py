"""Reconstruction from three marker sets: poses, the error of the joints, and the trunk's lean."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from gaitprior.analysis.tracking import measured
from gaitprior.ocp.solution import Solution
from gaitprior.plots.body import outlines, project
from gaitprior.plots.style import WIDTH_IN, add_legend, add_notes, style_of, theme

_SHARES = (0.2, 0.5, 0.8)  # of the trial, at which a pose is drawn
_SPACING_M = 1.05
_REFERENCE_COLOR = "#C8C8C8"
_MEASURES = {"mpjpe_mm": "MPJPE (mm)", "forward_lean_error_deg": "Error of forward\ntrunk lean (°)"}


class Pair(NamedTuple):
    without_prior: Solution
    with_prior: Solution
    reference: pd.DataFrame  # coordinates, at their nodes


def plot_reconstruction(
    table: pd.DataFrame, poses: Mapping[str, Pair], *, method: str, trial: str
) -> Figure:
    """`poses` are of one method and trial, by marker set. Each set gets a column."""
    with theme():
        figure = Figure(figsize=(WIDTH_IN, 8.8), layout="constrained")
        grid = figure.subplots(4, len(poses), squeeze=False, sharey="row")
        for column, (markers, pair) in zip(grid.T, poses.items(), strict=True):
            column[0].set_title(f"{markers} set", fontweight="bold")
            _draw_poses(column[0], pair.without_prior, pair.reference, f"{method}_no_prior")
            _draw_poses(column[1], pair.with_prior, pair.reference, method)
            for axes, measure in zip(column[2:], _MEASURES, strict=True):
                _draw_errors(axes, table, markers, measure)
        labels = "without the prior", "with the prior", *_MEASURES.values()
        for axes, label in zip(grid[:, 0], labels, strict=True):
            axes.set_ylabel(label)
        add_legend(figure, columns=6)
    key = (
        f"Poses: the {trial} trial by {method}, over the full set's inverse kinematics in grey; "
        "black dots are the tracked markers. Below: a bar is the mean of the trials, which are its "
        "dots. A cross is a solve that did not converge."
    )
    add_notes(figure, [key])
    return figure


def _draw_poses(axes: Axes, result: Solution, reference: pd.DataFrame, name: str) -> None:
    model, rows = result.model, [round(share * (len(reference) - 1)) for share in _SHARES]
    pelvis_m = reference[model.root_translations].to_numpy()[rows]
    shifts_m = np.outer(range(len(rows)), [_SPACING_M, 0]) - project(pelvis_m * [1, 0, 1])
    for positions, look in (
        (reference, {"color": _REFERENCE_COLOR}),
        (result.positions, {"facecolor": (style_of(name).color, 0.4), "edgecolor": "none"}),
    ):
        for pose, shift_m in zip(outlines(model, positions.iloc[rows]), shifts_m, strict=True):
            axes.add_collection(PolyCollection([p.points_m + shift_m for p in pose], **look))
    markers_m = measured(result).filter(regex="_[xyz]$").to_numpy()[rows].reshape(len(rows), -1, 3)
    axes.plot(*(project(markers_m) + shifts_m[:, None]).reshape(-1, 2).T, "k.", markersize=3)
    axes.set(xticks=[], yticks=[], aspect=1, xlim=(-0.7, 2.8), ylim=(-0.15, 1.85))
    axes.spines[:].set_visible(False)


def _draw_errors(axes: Axes, table: pd.DataFrame, markers: str, measure: str) -> None:
    names = table["method"] + np.where(table["prior"], "", "_no_prior")
    for place, name in enumerate(sorted(set(names))):
        own = table[(names == name) & (table["markers"] == markers)]
        if own.empty:
            continue
        axes.bar(place, own[measure].mean(), color=style_of(name).color, label=name)
        for failed, solves in own.groupby(own["status"] != "converged"):
            axes.plot([place] * len(solves), solves[measure], "kx" if failed else "k.")
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set(xticks=[], xlim=(-0.6, names.nunique() - 0.4))
    axes.spines["bottom"].set_visible(False)
