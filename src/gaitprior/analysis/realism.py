"""The table of realism: a row for each method or baseline and scored speed."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.measures import (
    SCORED_SPEEDS_MPS,
    at_scored_speed,
    ensemble,
    score,
    score_angles,
    w2,
)
from gaitprior.analysis.modes import chosen, is_emergent
from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import score_solution, summarise
from gaitprior.analysis.trends import comparable_cost, measured_at
from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.data.references import Gait, Reference, reference_at
from gaitprior.ocp.solution import Solution
from gaitprior.prior.density import require_disjoint

_MAIN = ("r_min", "shape_error_deg", "force_error_bw")
# Fixed, so that the table has the same columns even if every solve fails.
COLUMNS = (
    *("method", "speed_mps", *_MAIN, "angle_error_deg"),
    *(f"r_{channel}" for channel in SCORED_CHANNELS),
    *(f"{name}_sd" for name in _MAIN),
    *("w2_angle_deg", "w2_angle_floor_deg", "w2_force_bw", "w2_force_floor_bw"),
    *("cadence_spm", "measured_cadence_spm", "cadence_error_percent"),
    *("duty_factor", "measured_duty_factor", "duty_factor_error"),
    *("cost_of_transport", "measured_cost_of_transport", "cost_error_percent"),
    *("gait", "seeds", "seeds_emergent", "solves_tried", "solves_converged"),
    *("reference", "reference_gait", "reference_speed_mps", "leg_length_m"),
)


def realism_table(
    sweep: Mapping[str, Sequence[Solution]],
    baselines: Sequence[Reference],
    references: Sequence[Reference],
    trends: pd.DataFrame,
) -> pd.DataFrame:
    """It covers the gaits that `references` hold. A speed whose solves all failed keeps its row."""
    gaits = {reference.gait for reference in references}
    rows = [
        {"method": method} | _method_row(tried, gait, speed_mps, references, trends)
        for method, solutions in sweep.items()
        for gait, speeds_mps in SCORED_SPEEDS_MPS.items()
        for speed_mps in speeds_mps
        if gait in gaits
        and (tried := [s for s in solutions if at_scored_speed(s.scenario.speed) == speed_mps])
    ]
    rows += [_baseline_row(own, references) for own in baselines if own.gait in gaits]
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return table.assign(
        cadence_error_percent=_excess_percent(table, "cadence_spm"),
        duty_factor_error=table["duty_factor"] - table["measured_duty_factor"],
        cost_error_percent=_excess_percent(table, "cost_of_transport"),
    )


def _method_row(
    tried: Sequence[Solution],
    gait: Gait,
    speed_mps: float,
    references: Sequence[Reference],
    trends: pd.DataFrame,
) -> dict[str, Any]:
    """`gait` is what people do at this speed, whichever came out."""
    kept, reference = chosen(tried), reference_for(tried[0], references, gait=gait)
    row = _measured(reference) | {
        "speed_mps": speed_mps,
        "reference_gait": gait,
        "measured_cost_of_transport": measured_at(trends, "cost_of_transport", gait, speed_mps),
        "seeds": len(kept),
        "seeds_emergent": sum(map(is_emergent, kept)),
        "solves_tried": len(tried),
        "solves_converged": sum(solution.converged for solution in tried),
    }
    if kept:
        summaries = pd.DataFrame(map(summarise, kept))
        row |= {name: summaries[name].mean() for name in ("cadence_spm", "duty_factor")}
        gross_cost = summaries["cost_of_transport"].mean()
        row["cost_of_transport"] = comparable_cost(gross_cost, speed_mps, gait)
        row["gait"] = " and ".join(sorted({*summaries["gait"]}, reverse=True))
    if kept and reference:
        scores = pd.DataFrame(score_solution(solution, reference) for solution in kept)
        row |= dict(scores.mean()) | {f"{name}_sd": scores[name].std() for name in _MAIN}
        row |= w2(*ensemble([measured_cycle(solution) for solution in kept]), reference)
    return row


def _baseline_row(baseline: Reference, references: Sequence[Reference]) -> dict[str, Any]:
    reference = reference_at(
        references, baseline.speed_mps, gait=baseline.gait, leg_length_m=baseline.leg_length_m
    )
    row = _measured(reference) | {
        "method": baseline.name,
        "speed_mps": baseline.speed_mps,
        "gait": baseline.gait,
        "reference_gait": baseline.gait,
        "cadence_spm": baseline.cadence_spm,
        "duty_factor": baseline.duty_factor,
    }
    if reference:
        require_disjoint(baseline.people, reference.people)
        row |= (score if "grf_y_r" in baseline.mean else score_angles)(baseline.mean, reference)
        row |= w2(baseline.mean, baseline.sd, reference)
    return row


def _measured(reference: Reference | None) -> dict[str, Any]:
    if reference is None:
        return {}
    return {
        "reference": reference.name,
        "reference_speed_mps": reference.speed_mps,
        "leg_length_m": reference.leg_length_m,
        "measured_cadence_spm": reference.cadence_spm,
        "measured_duty_factor": reference.duty_factor,
    }


def _excess_percent(table: pd.DataFrame, name: str) -> pd.Series:
    return 100 * (table[name] / table[f"measured_{name}"] - 1)
