"""The figures that describe a solution, and its scores against measured gait."""

from typing import Any

import numpy as np

from gaitprior.analysis.catalogue import cadence_spm, duty_factor, measure, shown_in
from gaitprior.analysis.coverage import outside_benchmark
from gaitprior.analysis.cycle import measured_cycle, of_kind, powers_w, sampled
from gaitprior.analysis.fit import fit_summary
from gaitprior.analysis.measures import score
from gaitprior.analysis.sides import from_own_strike, solved_legs
from gaitprior.analysis.tracking import tracking_summary
from gaitprior.body.scaling import leg_length_m
from gaitprior.data.references import Gait, Reference
from gaitprior.ocp.solution import Solution
from gaitprior.prior.density import require_disjoint


def gait_of(solution: Solution) -> Gait:
    """A walk has a foot on the ground for at least half of the cycle, on average."""
    return "walk" if np.mean([duty_factor(leg) for leg in solved_legs(solution)]) >= 0.5 else "run"


def summarise(solution: Solution) -> dict[str, Any]:
    """Describe a solution as plain JSON data: its measures, cost terms, convergence and settings.

    Args:
        solution: A prediction, or a reconstruction or a fit, whose tracking errors are added.

    A measure that cannot be had is None, such as the cadence of less than a stride.
    """
    record, scenario = solution.record, solution.scenario
    right = measure(solution, shown_in("sides"), "r")
    left = measure(solution, shown_in("sides"), "l") if scenario.full_cycle else dict(right)
    weights = record.weights
    if not (solution.tracking or solution.person or scenario.person):
        scenario = scenario.with_weights(scenario.cost_weights)
        scenario = scenario.replace(solver={"nodes": record.stages[-1].nodes})
    gait = gait_of(solution) if solution.first_stride_s else None
    outside = None
    if gait and not solution.tracking:
        outside = outside_benchmark(scenario, solution.model, gait)
    summary = {
        "status": record.status,
        "gait": gait,
        "outside_benchmark": outside,
        **measure(solution, shown_in("summary")),
        "full_cycle": scenario.full_cycle,
        "sides": {"right": right, "left": left} if solution.first_stride_s else None,
        "joint_forces_approximate": solution.model.borrows_pulls,
        "devices": _devices(solution),
        "chosen": solution.chosen,
        "iterations": sum(stage.iterations for stage in record.stages),
        "solve_seconds": record.seconds,
        "objective": sum(weights[name] * value for name, value in record.costs.items()),
        "cost_terms": {n: {"value": v, "weight": weights[n]} for n, v in record.costs.items()},
        **record.diagnosis.model_dump(),
        "started_from": record.started_from,
        "stages": [stage.model_dump() for stage in record.stages],
        "compiled": record.compiled,
        "scenario": scenario.without_code().model_dump(mode="json"),
        "versions": record.versions,
    }
    if solution.person:
        summary |= fit_summary(solution)
    return summary | tracking_summary(solution) if solution.tracking else summary


def _devices(solution: Solution) -> dict[str, dict[str, float]]:
    """What the springs and exoskeletons do together, by coordinate."""
    if (at_nodes_nm := of_kind(solution.nodes, "device_moment")).empty:
        return {}
    means_w = powers_w(solution.nodes, "device_moment").mean()
    in_cycle_nm = from_own_strike(solution, of_kind(sampled(solution), "device_moment"))
    return {
        name: {
            "peak_moment_nm": float(max(at_nodes_nm[name], key=abs)),
            "peak_at_percent": _middle_of_peak(in_cycle_nm[name].abs().to_numpy()),
            "net_power_w": float(means_w[name]),
        }
        for name in at_nodes_nm.columns
    }


def _middle_of_peak(cycle: np.ndarray) -> int:
    """A motor stays at its limit for a while, so this is the middle of the top twentieth."""
    turns = np.exp(2j * np.pi * np.flatnonzero(cycle >= 0.95 * cycle.max()) / len(cycle))
    return round(100 * np.angle(turns.sum()) / (2 * np.pi)) % 100


def score_solution(solution: Solution, reference: Reference) -> dict[str, float]:
    """The measures of `score`. Refuses a reference of people who shaped the solution's prior."""
    require_disjoint(solution.record.prior_people, reference.people)
    return score(measured_cycle(solution), reference)


def cadence_error_percent(solution: Solution, reference: Reference) -> float:
    """Positive if the solution steps faster than the reference's people would at its size."""
    measured_spm = reference.resized(leg_length_m(solution.model)).cadence_spm
    return 100 * (cadence_spm(solution) / measured_spm - 1)
