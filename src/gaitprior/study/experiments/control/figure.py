"""control.png: where each method breaks, how it walks, and how fast it learns."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaitprior.control.policy import Policy
from gaitprior.study.experiments.control.design import METHODS, SHIPPED_POLICY
from gaitprior.study.experiments.control.table import learning_curve
from gaitprior.study.figures.style import Style, page, style_of_case

_STYLES = {name: style_of_case(number) for number, name in enumerate(METHODS)}
_STYLES[SHIPPED_POLICY] = Style("black", "-", "*")
_LABELS = {name: method.label for name, method in METHODS.items()}
_LABELS[SHIPPED_POLICY] = "shipped policy, trained for longer"
_BY_ROUGHNESS = {
    "speed_mps": "Speed (m/s)",
    "centre_error_mm": "Centre of mass, RMS error (mm)",
    "work_over_energy": "Work over energy",
}


def plot_control(
    table: pd.DataFrame, policies: Mapping[str, list[Policy]], reward: float
) -> Figure:
    table = table.assign(
        survival=100 * table["upright"] / table["trials"], roughness_cm=100 * table["roughness_m"]
    )
    unloaded, loaded = (table[table["payload_percent"].eq(0) == wanted] for wanted in (True, False))
    loaded = table[table["roughness_m"].isin(loaded["roughness_m"])]
    steps = table.loc[table["method"] == "full", "training_steps"].max()
    notes = (
        f"Each training has {steps:,} steps. Lines are means over seeds, and bands their range. "
        "Rough ground has hills too.",
        "The lower row is of the trials that end upright, without a payload.",
    )
    with page(6.6, *notes, legend_columns=4) as figure:
        (rough, heavy, learning), lower = figure.subplots(2, 3)
        _by_method(rough, unloaded, "roughness_cm", "survival", labelled=True)
        rough.set(xlabel="Roughness (cm)", ylabel="Trials that end upright (%)")
        _by_method(heavy, loaded, "payload_percent", "survival")
        heavy.set(xlabel="Payload, on rough ground (% of body weight)")
        heavy.sharey(rough)
        curves = [
            learning_curve(policy.progress)
            .rename("reward")
            .rename_axis("steps")
            .reset_index()
            .assign(method=method)
            for method, own in policies.items()
            for policy in own
        ]
        _by_method(
            learning, pd.concat(curves).eval("steps = steps / 1000"), "steps", "reward", marker=""
        )
        learning.axhline(reward, color="0.6", linewidth=0.8)
        learning.set(xlabel="Steps of training (thousands)", ylabel="Mean reward of a step")
        for axes, (column, label) in zip(lower, _BY_ROUGHNESS.items(), strict=True):
            _by_method(axes, unloaded, "roughness_cm", column)
            axes.set(xlabel="Roughness (cm)", ylabel=label)
    return figure


def _by_method(
    axes: Axes, table: Any, x: str, y: str, *, labelled: bool = False, marker: str | None = None
) -> None:
    for method, own in table.groupby("method", sort=False):
        style, values = _STYLES[method], own.groupby(x)[y].agg(["mean", "min", "max"])
        marks: dict[str, Any] = {
            "marker": style.marker if marker is None else marker,
            "markersize": 4,
        }
        axes.plot(
            values["mean"], label=_LABELS[method] if labelled else None, **marks, **style.line
        )
        band: dict[str, Any] = {"color": style.color, "alpha": 0.12, "linewidth": 0}
        axes.fill_between(values.index, values["min"], values["max"], **band)
