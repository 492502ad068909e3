"""The cost of walking on slopes against a measured one, and where the work is done."""

import numpy as np
import pandas as pd

from gaitprior.analysis.cycle import measured_cycle, of_kind
from gaitprior.analysis.summary import summarise
from gaitprior.body.anatomy import KNEE
from gaitprior.data.cycles import STRIKE_BW
from gaitprior.ocp.solution import Solution

_JOINTS = {"hip": "hip_flexion_r", "knee": f"{KNEE}_r", "ankle": "ankle_angle_r"}
_MEASURES = (
    *("cost_of_transport", "cadence_spm", "prior_surprise", "hip_flexion_deg"),
    *("stance_knee_flexion_deg", *(f"{joint}_work_j_per_kg" for joint in _JOINTS)),
)


def slope_table(solutions: list[Solution], measured: pd.DataFrame) -> pd.DataFrame:
    """`measured` has a cost's `mean` and `sd` by `slope_percent`. A failed solve keeps its row."""
    rows = [
        {
            "prior_weight": solution.record.weights["prior"],
            "slope_percent": solution.scenario.slope_percent,
            "status": solution.record.status,
            **(_measures(solution) if solution.converged else dict.fromkeys(_MEASURES, np.nan)),
        }
        for solution in solutions
    ]
    named = measured.rename(columns={"mean": "measured_cost", "sd": "measured_sd"})
    table = pd.DataFrame(rows).merge(named, how="left", on="slope_percent")
    return table.assign(
        error_percent=100 * (table["cost_of_transport"] / table["measured_cost"] - 1)
    )


def _measures(solution: Solution) -> dict[str, float]:
    cycle, nodes = measured_cycle(solution), solution.nodes
    powers_w = of_kind(nodes, "moment") * of_kind(nodes, "velocity")
    work_j_per_kg = powers_w.mean() * solution.stride_s / solution.model.mass_kg
    stance = cycle[cycle["grf_y_r"] > STRIKE_BW]
    values = summarise(solution) | {
        "hip_flexion_deg": cycle["hip_flexion_r"].max(),
        "stance_knee_flexion_deg": stance["knee_flexion_r"].head(len(stance) // 2).max(),
        **{f"{joint}_work_j_per_kg": work_j_per_kg[name] for joint, name in _JOINTS.items()},
    }
    return {name: values[name] for name in _MEASURES}
