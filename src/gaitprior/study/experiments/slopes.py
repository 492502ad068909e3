"""The cost of walking on slopes against a measured one. See docs/validation.md."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gaitprior.analysis.catalogue import measure
from gaitprior.ocp.solution import Solution
from gaitprior.plots.style import MEASURED
from gaitprior.study.datasets.trends import LANKFORD, lankford2020_cost_by_slope
from gaitprior.study.experiment import Experiment
from gaitprior.study.figures.style import LABELS, page, style_of, style_of_case
from gaitprior.study.solves import method_of

_ANGLES = "hip_flexion_deg", "stance_knee_flexion_deg"
_WORKS = "hip_net_work_j_per_kg", "knee_net_work_j_per_kg", "ankle_net_work_j_per_kg"
_MEASURES = "cost_of_transport", "cadence_spm", "prior_surprise", *_ANGLES, *_WORKS
_PANELS = "cost_of_transport", *_ANGLES, *_WORKS


def plan(experiment: Experiment) -> None:
    """The measured cost is for one speed, so walks at several get only the block's own table."""
    walks, study = experiment.solutions(), experiment.plan
    names = study.solves.of_experiment[experiment.name]
    speed, *others = {study.solves[name].scenario.speed for name in names}
    if speed != "free" and not others:
        given = {"solutions": walks, "methods": [*map(method_of, names)], "speed_mps": speed}
        table = experiment.table("slope_cost", slope_table, raw=study.raw("trends"), **given)
        experiment.figure("slope_cost", plot_slopes, table=table)


def slope_table(
    solutions: list[Solution], methods: list[str], raw: Path, speed_mps: float
) -> pd.DataFrame:
    """Each walk's cost, posture and joint work, and the measured cost. A failure keeps its row."""
    measured = lankford2020_cost_by_slope(raw, speed_mps)
    rows = [
        {
            "method": method,
            "prior_weight": solution.record.prior_weight,
            "slope_percent": solution.scenario.slope_percent,
            "status": solution.record.status,
            **dict.fromkeys(_MEASURES, np.nan),
            **measure(solution, _MEASURES if solution.converged else ()),
        }
        for solution, method in zip(solutions, methods, strict=True)
    ]
    named = measured.rename(columns={"mean": "measured_cost", "sd": "measured_sd"})
    table = pd.DataFrame(rows).merge(named, how="left", on="slope_percent")
    return table.assign(
        error_percent=100 * (table["cost_of_transport"] / table["measured_cost"] - 1)
    )


def plot_slopes(table: pd.DataFrame) -> Figure:
    """Cost, posture and joint work against slope, for each method and weight of the prior."""
    table = table.sort_values("slope_percent", kind="stable")
    by_weight = table.groupby("method")["prior_weight"].nunique().max() > 1
    measured = table.dropna(subset="measured_cost").drop_duplicates("slope_percent")
    slopes, mean, sd = (measured[n] for n in ("slope_percent", "measured_cost", "measured_sd"))
    converged = table["cost_of_transport"].notna().sum()
    note = f"{converged} of {len(table)} solves converged. Only cost was measured."
    with page(6.4, note) as figure:
        panels = figure.subplots(2, 3, sharex=True).ravel()
        for axes in panels[3:]:
            axes.set_xlabel("Slope (%)")
            axes.sharey(panels[3])
        panels[0].fill_between(slopes, mean - sd, mean + sd, color=MEASURED, alpha=0.2, linewidth=0)
        panels[0].plot(slopes, mean, "--", color=MEASURED, label=f"measured mean ± SD: {LANKFORD}")
        groups = table.groupby(["method", "prior_weight"], sort=False)
        for number, ((method, weight), own) in enumerate(groups):
            style = style_of_case(number) if by_weight else style_of(str(method))
            label = f"{method}, prior's weight {weight:g}" if by_weight else method
            for axes, name in zip(panels, _PANELS, strict=True):
                axes.plot(
                    own["slope_percent"], own[name], marker=style.marker, label=label, **style.line
                )
        for axes, name in zip(panels, _PANELS, strict=True):
            axes.set_ylabel(LABELS[name])
    return figure
