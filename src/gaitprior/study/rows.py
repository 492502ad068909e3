"""What a table says of one solution."""

from typing import Any

from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import cadence_error_percent, gait_of, score_solution, summarise
from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution

# Fixed, so that a table has the same columns even if every solve fails.
_MEASURES = (
    *("gait", "r_min", "shape_error_deg", "force_error_bw", "angle_error_deg", "shift_percent"),
    *(f"r_{channel}" for channel in SCORED_CHANNELS),
    *("reference", "reference_speed_mps"),
    *("cadence_spm", "measured_cadence_spm", "cadence_error_percent"),
    *("duty_factor", "measured_duty_factor", "contacts_per_cycle", "peak_force_bw"),
    "measured_push_off_bw",
    *("cost_of_transport", "objective_value", "prior_surprise"),
)


def measure_row(solution: Solution, bands: list[Reference]) -> dict[str, Any]:
    """Its status, its measures, which are None if it failed, and how the solve went."""
    record = solution.record
    measures = _measures(solution, bands) if solution.converged else {}
    return {
        "status": record.status,
        **{name: measures.get(name) for name in _MEASURES},
        "iterations": sum(stage.iterations for stage in record.stages),
        "max_constraint_violation": record.diagnosis.max_constraint_violation,
    }


def _measures(solution: Solution, bands: list[Reference]) -> dict[str, Any]:
    measures = summarise(solution)
    measures["objective_value"] = measures.pop("objective")  # which is a key of the scenario too
    if reference := reference_for(solution, bands, gait=gait_of(solution)):
        measures |= score_solution(solution, reference) | {
            "reference": reference.name,
            "reference_speed_mps": reference.speed_mps,
            "measured_cadence_spm": reference.cadence_spm,
            "cadence_error_percent": cadence_error_percent(solution, reference),
            "measured_duty_factor": reference.duty_factor,
            "measured_push_off_bw": reference.mean["grf_x_r"].max(),
        }
    return measures
