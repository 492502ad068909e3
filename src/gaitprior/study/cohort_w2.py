"""Whether a cohort's spread brings W2 below the floor that no single body can pass."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.measures import ensemble, w2
from gaitprior.analysis.size import reference_for
from gaitprior.base.channels import SCORED_ANGLES, SCORED_FORCES
from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution
from gaitprior.prior.density import require_disjoint

# Fixed, so that the table has the same columns even if every solve fails.
_COLUMNS = (
    *("speed_mps", "bodies", "solves_tried", "solves_converged", "reference"),
    *("w2_angle_deg", "w2_angle_floor_deg", "spread_angle_deg", "angle_below_floor"),
    *("w2_force_bw", "w2_force_floor_bw", "spread_force_bw", "force_below_floor"),
)


def compare_w2(
    singles: Sequence[Solution], cohort: Sequence[Solution], bands: Sequence[Reference]
) -> pd.DataFrame:
    """A row for each of the single body's gaits, and one for the cohort at that speed.

    Both meet the single body's reference, so that they have the same floor.
    """
    rows = []
    for single in singles:
        reference = reference_for(single, bands)
        members = [each for each in cohort if each.scenario.speed == single.scenario.speed]
        for bodies, tried in ("single", [single]), ("cohort", members):
            solved = [solution for solution in tried if solution.converged]
            row = {"speed_mps": single.scenario.speed, "bodies": bodies}
            row |= {"solves_tried": len(tried), "solves_converged": len(solved)}
            rows.append(row | (_scores(solved, reference) if solved and reference else {}))
    return pd.DataFrame(rows, columns=list(_COLUMNS))


def _scores(solutions: Sequence[Solution], reference: Reference) -> dict[str, Any]:
    for solution in solutions:
        require_disjoint(solution.record.prior_people, reference.people)
    mean, sd = ensemble([measured_cycle(solution) for solution in solutions])
    scores: dict[str, Any] = {"reference": reference.name, **w2(mean, sd, reference)}
    for kind, unit, names in ("angle", "deg", SCORED_ANGLES), ("force", "bw", SCORED_FORCES):
        distance, floor = scores[f"w2_{kind}_{unit}"], scores[f"w2_{kind}_floor_{unit}"]
        scores[f"spread_{kind}_{unit}"] = (sd[list(names)].to_numpy() ** 2).mean() ** 0.5
        scores[f"{kind}_below_floor"] = distance < floor
    return scores
