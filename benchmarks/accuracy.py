"""Whether the default mesh and tolerances give the gait that much finer ones do."""

import numpy as np
from common import Result, timed_solve

from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.summary import gait_of, summarise
from gaitprior.base.channels import FORCES
from gaitprior.scenario import Scenario

SPEEDS_MPS = (1.3, 3.5)


def run(speed_mps: float) -> list[Result]:
    scenario = Scenario().replace(speed=speed_mps, start="generic")
    usual, _ = timed_solve(scenario)
    solver = scenario.solver
    finer = {
        "nodes": 4 * scenario.nodes,
        "constraint_tolerance": 1e-6,
        "tolerance": solver.tolerance / 10,
        "barrier": solver.barrier / 4,
        "max_iterations": 4 * solver.max_iterations,
    }
    fine, _ = timed_solve(scenario.replace(solver=finer), usual)
    if not (usual.converged and fine.converged):
        note = f"{usual.record.status}; on the fine mesh: {fine.record.status}"
        return [Result(f"mesh error at {speed_mps} m/s", np.nan, "", at_most=0, note=note)]

    squares = ((measured_cycle(usual) - measured_cycle(fine)) ** 2).mean()
    lengths = [usual.model.root_translation(axis) for axis in range(3)]
    angles = squares.index.difference([*lengths, *FORCES])
    case = f"mesh error of a {gait_of(usual)} at {speed_mps} m/s"
    results = []
    for name, columns, unit, limit in ("angles", angles, "°", 1), ("forces", FORCES, "BW", 0.03):
        errors = squares[list(columns)] ** 0.5
        note = f"RMS of the worst channel, {errors.idxmax()}"
        results.append(Result(f"{case}: {name}", errors.max(), unit, at_most=limit, note=note))
    cost, fine_cost = (summarise(solution)["cost_of_transport"] for solution in (usual, fine))
    return [*results, Result(f"{case}: cost", 100 * abs(cost / fine_cost - 1), "%", at_most=3)]
