"""The gap between measurement and simulation."""

import pandas as pd
from matplotlib.figure import Figure

from gaitprior.plots.style import PREDICTED, WIDTH_IN, add_legend, add_notes, theme
from gaitprior.plots.tracking_report import draw_forces

_MEASURES = {
    "residual_force_bw": "Residual force\n(body weights)",
    "residual_moment_nm_per_kg": "Residual moment\n(N·m/kg)",
    "marker_error_mm": "Marker error\n(mm)",
    "force_error_bw": "Force error\n(body weights)",
}


def plot_gap(table: pd.DataFrame) -> Figure:
    approaches = list(table["approach"].unique())
    places, failed = (
        table["approach"].map(approaches.index),
        table["status"].fillna("converged") != "converged",
    )
    with theme():
        figure = Figure(figsize=(WIDTH_IN, 3.4), layout="constrained")
        row = figure.subplots(1, len(_MEASURES), sharey=True, squeeze=False)[0]
        for axes, (measure, label) in zip(row, _MEASURES.items(), strict=True):
            means = table[measure].groupby(places).mean()
            axes.barh(means.index, means, color=PREDICTED, alpha=0.7)
            for chosen, mark in (~failed, "k."), (failed, "kx"):
                axes.plot(table[measure][chosen], places[chosen], mark, clip_on=False)
            axes.set(xlabel=label, xlim=(0, None))
        row[0].set_yticks(range(len(approaches)), approaches)
        row[0].invert_yaxis()
    key = (
        "RMS values, against all markers and both plates, tracked or not. A bar is the mean of the "
        "trials, which are its dots; a cross did not converge. The sensors' signals are "
        "synthesised from the measured motion, with noise."
    )
    add_notes(figure, [key])
    return figure


def plot_estimated_forces(estimated_bw: pd.DataFrame, measured_bw: pd.DataFrame) -> Figure:
    with theme():
        figure = Figure(figsize=(WIDTH_IN, 3.2), layout="constrained")
        draw_forces(list(figure.subplots(1, 3, squeeze=False)[0]), estimated_bw, measured_bw)
        add_legend(figure)
    add_notes(figure, ["Estimated from markers alone, with the prior; the plates were not used."])
    return figure
