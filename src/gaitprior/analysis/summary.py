"""The figures that describe a solution, and its scores against measured gait."""

from typing import Any

import numpy as np

from gaitprior.analysis.cycle import measured_cycle, of_kind
from gaitprior.analysis.measures import score
from gaitprior.analysis.tracking import tracking_summary
from gaitprior.body.energy import cost_of_transport
from gaitprior.data.cycles import duty_factor, foot_strikes
from gaitprior.data.references import Gait, Reference
from gaitprior.ocp.solution import Solution
from gaitprior.prior.density import require_disjoint
from gaitprior.tracking.result import Reconstruction


def gait_of(solution: Solution) -> Gait:
    """A walk has each foot on the ground for at least half of the cycle."""
    return "walk" if duty_factor(solution.cycle_nodes["force/grf_y_r"]) >= 0.5 else "run"


def summarise(solution: Solution) -> dict[str, Any]:
    """Plain JSON data; docs/outputs.md explains each key."""
    record, scenario = solution.record, solution.scenario
    vertical_bw = solution.cycle_nodes["force/grf_y_r"].to_numpy()
    strikes = foot_strikes(np.arange(len(vertical_bw) + 1), np.append(vertical_bw, vertical_bw[0]))
    rate_w = of_kind(solution.nodes, "metabolic_rate").sum(axis=1).mean()
    weights = record.weights
    if not isinstance(solution, Reconstruction):
        scenario = scenario.replace(weights=weights, solver={"nodes": record.stages[-1].nodes})
    summary = {
        "status": record.status,
        "gait": gait_of(solution),
        "speed_mps": solution.speed_mps,
        "cadence_spm": 120 / solution.stride_s,
        "duty_factor": duty_factor(vertical_bw),
        "contacts_per_cycle": len(strikes),
        "peak_force_bw": float(vertical_bw.max()),
        "cost_of_transport": float(
            cost_of_transport(rate_w / solution.model.mass_kg, solution.speed_mps)
        ),
        "iterations": sum(stage.iterations for stage in record.stages),
        "solve_seconds": record.seconds,
        "objective": sum(weights[name] * value for name, value in record.costs.items()),
        "cost_terms": {n: {"value": v, "weight": weights[n]} for n, v in record.costs.items()},
        **record.diagnosis.model_dump(),
        "prior_surprise": record.prior_surprise,
        "started_from": record.started_from,
        "stages": [stage.model_dump() for stage in record.stages],
        "compiled": record.compiled,
        "scenario": scenario.model_dump(mode="json"),
        "versions": record.versions,
    }
    return summary | tracking_summary(solution) if isinstance(solution, Reconstruction) else summary


def score_solution(solution: Solution, reference: Reference) -> dict[str, float]:
    """The measures of `score`. Refuses a reference of people who shaped the solution's prior."""
    require_disjoint(solution.record.prior_people, reference.people)
    return score(measured_cycle(solution), reference)
