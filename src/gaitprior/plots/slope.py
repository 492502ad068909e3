"""Cost, posture and joint work against slope, for each weight of the prior."""

import pandas as pd
from matplotlib.figure import Figure

from gaitprior.analysis.catalogue import MEASURES
from gaitprior.data.lankford2020 import NAME
from gaitprior.plots.style import MEASURED, WIDTH_IN, add_legend, add_notes, style_of_case, theme

_PANELS = (
    *("cost_of_transport", "hip_flexion_deg", "stance_knee_flexion_deg"),
    *("hip_net_work_j_per_kg", "knee_net_work_j_per_kg", "ankle_net_work_j_per_kg"),
)


def plot_slopes(table: pd.DataFrame) -> Figure:
    """From the table of `slope_table`."""
    table = table.sort_values("slope_percent", kind="stable")
    measured = table.dropna(subset="measured_cost").drop_duplicates("slope_percent")
    slopes, mean, sd = (measured[n] for n in ("slope_percent", "measured_cost", "measured_sd"))
    with theme():
        figure = Figure(figsize=(WIDTH_IN, 6.4), layout="constrained")
        panels = figure.subplots(2, 3, sharex=True).ravel()
        for axes in panels[3:]:
            axes.set_xlabel("Slope (%)")
            axes.sharey(panels[3])
        panels[0].fill_between(slopes, mean - sd, mean + sd, color=MEASURED, alpha=0.2, linewidth=0)
        panels[0].plot(slopes, mean, "--", color=MEASURED, label=f"measured mean ± SD: {NAME}")
        for number, (weight, own) in enumerate(table.groupby("prior_weight", sort=False)):
            style, label = style_of_case(number), f"prior's weight {weight:g}"
            for axes, name in zip(panels, _PANELS, strict=True):
                axes.plot(
                    own["slope_percent"], own[name], marker=style.marker, label=label, **style.line
                )
        for axes, name in zip(panels, _PANELS, strict=True):
            axes.set_ylabel(MEASURES[name].heading)
        add_legend(figure)
    converged = table["cost_of_transport"].notna().sum()
    add_notes(figure, [f"{converged} of {len(table)} solves converged. Only cost was measured."])
    return figure
