"""Reconstruction from three marker sets: poses, the error of the joints, and the trunk's lean."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from gaitprior.analysis.tracking import accuracy, measured, tracking_summary
from gaitprior.ocp.solution import TIME, Solution
from gaitprior.plots.body import outlines, project
from gaitprior.study.datasets import nitschke2023
from gaitprior.study.datasets.nitschke2023 import MARKER_SETS
from gaitprior.study.figures.style import page, style_of
from gaitprior.study.marker_cases import Case, MarkerStudy, Tracked
from gaitprior.tracking.measurements import interpolated

_SHARES = (0.2, 0.5, 0.8)  # of the trial, at which a pose is drawn
_SPACING_M = 1.05
_REFERENCE_COLOR = "#C8C8C8"
_MEASURES = {"mpjpe_mm": "MPJPE (mm)", "forward_lean_error_deg": "Error of forward\ntrunk lean (°)"}


def accuracy_table(raw: Path, markers: MarkerStudy, results: dict[str, Solution]) -> pd.DataFrame:
    rows = []
    for name, (method, trial, case) in markers.solves.items():
        result = results[name]
        summary, weights = tracking_summary(result), result.record.weights
        rows.append(
            {"method": method, "trial": trial, "markers": case.markers, "prior": case.prior}
            | accuracy(result.model, result.positions, reference_of(raw, trial, result))
            | {key: summary[key] for key in ("marker_error_mm", "force_error_bw")}
            | solve_columns(result)
            | {"prior_weight": weights["prior"], "effort_weight": weights["effort"]}
        )
    return pd.DataFrame(rows)


def reference_of(raw: Path, trial: str, result: Solution) -> pd.DataFrame:
    """The authors' inverse kinematics, at the result's nodes."""
    return interpolated(nitschke2023.load_coordinates(raw, trial), result.nodes[TIME].to_numpy())


def solve_columns(result: Solution) -> dict[str, Any]:
    return {
        "status": result.record.status,
        "iterations": sum(stage.iterations for stage in result.record.stages),
        "cpu_seconds": result.notes.cpu_seconds,
        "prior_surprise": result.record.prior_surprise,
    }


def plot_accuracy(
    raw: Path, markers: MarkerStudy, results: dict[str, Solution], table: pd.DataFrame
) -> Figure:
    """The last trial's poses by one method, and every solve's errors."""
    method, trial = markers.extras_method, markers.trials[-1]
    key = (
        f"Poses: the {trial} trial by {method}, over the full set's inverse kinematics in grey; "
        "black dots are the tracked markers. Below: a bar is the mean of the trials, which are its "
        "dots. A cross is a solve that did not converge."
    )
    with page(8.8, key, legend_columns=6) as figure:
        grid = figure.subplots(4, len(MARKER_SETS), squeeze=False, sharey="row")
        for column, seen in zip(grid.T, MARKER_SETS, strict=True):
            column[0].set_title(f"{seen} set", fontweight="bold")
            for axes, prior in zip(column[:2], (False, True), strict=True):
                result = results[Tracked(method, trial, Case(markers=seen, prior=prior)).name]
                name = method if prior else f"{method}_no_prior"
                _draw_poses(axes, result, reference_of(raw, trial, result), name)
            for axes, measure in zip(column[2:], _MEASURES, strict=True):
                _draw_errors(axes, table, seen, measure)
        labels = "without the prior", "with the prior", *_MEASURES.values()
        for axes, label in zip(grid[:, 0], labels, strict=True):
            axes.set_ylabel(label)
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
