"""The cost of walking on slopes against a measured one, and where the work is done."""

import numpy as np
import pandas as pd

from gaitprior.analysis.catalogue import measure
from gaitprior.ocp.solution import Solution

_MEASURES = (
    *("cost_of_transport", "cadence_spm", "prior_surprise", "hip_flexion_deg"),
    *("stance_knee_flexion_deg", *(f"{j}_net_work_j_per_kg" for j in ("hip", "knee", "ankle"))),
)


def slope_table(solutions: list[Solution], measured: pd.DataFrame) -> pd.DataFrame:
    """`measured` has a cost's `mean` and `sd` by `slope_percent`. A failed solve keeps its row."""
    rows = [
        {
            "prior_weight": solution.record.weights["prior"],
            "slope_percent": solution.scenario.slope_percent,
            "status": solution.record.status,
            **dict.fromkeys(_MEASURES, np.nan),
            **measure(solution, _MEASURES if solution.converged else ()),
        }
        for solution in solutions
    ]
    named = measured.rename(columns={"mean": "measured_cost", "sd": "measured_sd"})
    table = pd.DataFrame(rows).merge(named, how="left", on="slope_percent")
    return table.assign(
        error_percent=100 * (table["cost_of_transport"] / table["measured_cost"] - 1)
    )
