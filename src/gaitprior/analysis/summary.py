"""The figures that describe a solution, and its scores against measured gait."""

from typing import Any

import numpy as np

from gaitprior.analysis.cycle import measured_cycle, of_kind, sampled
from gaitprior.analysis.measures import score
from gaitprior.analysis.sides import SIDE_NAMES, from_own_strike, side_figures, solved_sides
from gaitprior.analysis.tracking import tracking_summary
from gaitprior.body.energy import cost_of_transport
from gaitprior.data.cycles import duty_factor
from gaitprior.data.references import Gait, Reference
from gaitprior.ocp.solution import Solution
from gaitprior.prior.density import require_disjoint


def gait_of(solution: Solution) -> Gait:
    """A walk has a foot on the ground for at least half of the cycle, on average."""
    return "walk" if _duty_factor(solution) >= 0.5 else "run"


def summarise(solution: Solution) -> dict[str, Any]:
    """Plain JSON data; docs/outputs.md explains each key."""
    record, scenario = solution.record, solution.scenario
    figures = {side: side_figures(solution, side) for side in solved_sides(solution)}
    sides = {name: figures.get(side, figures["r"]) for side, name in SIDE_NAMES.items()}
    rate_w = of_kind(solution.nodes, "metabolic_rate").sum(axis=1).mean()
    weights = record.weights
    if not solution.tracking:
        scenario = scenario.with_weights(weights).replace(solver={"nodes": record.stages[-1].nodes})
    summary = {
        "status": record.status,
        "gait": gait_of(solution),
        "speed_mps": solution.speed_mps,
        "cadence_spm": 120 / solution.stride_s,
        "duty_factor": _duty_factor(solution),
        "contacts_per_cycle": max(side["contacts_per_cycle"] for side in sides.values()),
        "peak_force_bw": max(side["peak_force_bw"] for side in sides.values()),
        "cost_of_transport": float(
            cost_of_transport(rate_w / solution.model.mass_kg, solution.speed_mps)
        ),
        "full_cycle": scenario.full_cycle,
        "sides": sides,
        "devices": _devices(solution),
        "iterations": sum(stage.iterations for stage in record.stages),
        "solve_seconds": record.seconds,
        "objective": sum(weights[name] * value for name, value in record.costs.items()),
        "cost_terms": {n: {"value": v, "weight": weights[n]} for n, v in record.costs.items()},
        **record.diagnosis.model_dump(),
        "prior_surprise": record.prior_surprise,
        "started_from": record.started_from,
        "stages": [stage.model_dump() for stage in record.stages],
        "compiled": record.compiled,
        "scenario": scenario.without_code().model_dump(mode="json"),
        "versions": record.versions,
    }
    return summary | tracking_summary(solution) if solution.tracking else summary


def _duty_factor(solution: Solution) -> float:
    forces_bw = (solution.cycle_nodes[f"force/grf_y_{side}"] for side in solved_sides(solution))
    return float(np.mean([duty_factor(force_bw) for force_bw in forces_bw]))


def _devices(solution: Solution) -> dict[str, dict[str, float]]:
    """What the springs and exoskeletons do together, by coordinate."""
    if (at_nodes_nm := of_kind(solution.nodes, "device_moment")).empty:
        return {}
    powers_w = at_nodes_nm * of_kind(solution.nodes, "velocity")[at_nodes_nm.columns]
    in_cycle_nm = from_own_strike(solution, of_kind(sampled(solution), "device_moment"))
    return {
        name: {
            "peak_moment_nm": float(max(at_nodes_nm[name], key=abs)),
            "peak_at_percent": _middle_of_peak(in_cycle_nm[name].abs().to_numpy()),
            "net_power_w": float(powers_w[name].mean()),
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
