"""A solve: IPOPT on each step of the plan in turn, and the record of how it went."""

import logging
import time
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from gaitprior.body.anatomy import one_sided_drives
from gaitprior.body.model import Model
from gaitprior.ocp import ipopt
from gaitprior.ocp.compiler import compiler
from gaitprior.ocp.diagnosis import diagnose
from gaitprior.ocp.guess import borrowed_guess, generic_guess, retimed
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.outputs import outputs
from gaitprior.ocp.plan import Step, plan
from gaitprior.ocp.problem import Problem
from gaitprior.ocp.program import Elastic, Exact, Program
from gaitprior.ocp.solution import Record, Solution, Stage, versions
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario, Solver

log = logging.getLogger(__name__)

_OBJECTIVE_SCALES = {"energy": 4.0, "effort": 4 / 3}  # for each node, against the barrier
# Recruitment is convex where energy is not, and smooth forces lead to a long, soft stance.
_ELASTIC_WEIGHTS = {"prior": 3.0, "recruitment": 20.0, "arm_torque": 3.0, "roughness": 30.0}


def solve(
    scenario: Scenario, model: Model, prior: Prior, start: Solution | None = None
) -> Solution:
    """Predict a gait from another solution, or from the generic guess. A failure is a result."""
    with threadpool_limits(1):
        started = time.perf_counter()
        cycle = _first_cycle(scenario, model, start)
        own = start if start and start.model == model else None  # only this one can be near
        build = lru_cache(maxsize=1)(partial(Problem, model=model, prior=prior))
        if not scenario.full_cycle and (lone := one_sided_drives(model)):
            log.info("Only one side has %s: solving the full cycle.", ", ".join(lone))
            scenario = scenario.replace(solver={"full_cycle": True})
        if not scenario.full_cycle:
            first = build(plan(scenario, own)[0].scenario)
            if uneven := first.asymmetry(first.variables(cycle)):
                log.info("%s differs from its mirror image: solving the full cycle.", uneven)
                scenario = scenario.replace(solver={"full_cycle": True})
        stages = []
        for step in plan(scenario, own):
            problem = build(step.scenario)
            name, program, options = _program(problem, problem.variables(cycle), step)
            log.info("Solving with %s equations on %d nodes", name, problem.mesh.nodes)
            run = ipopt.minimise(program, options)
            cycle = problem.cycle(run.x[: len(problem.mesh)])
            effort = {k: getattr(run, k) for k in ("iterations", "seconds", "evaluation_seconds")}
            stages.append(Stage(name=name, nodes=step.scenario.nodes, **effort))
        origin = f"a gait at {start.speed_mps:.3g} m/s" if start else "the generic guess"
        return _solution(problem, run, tuple(stages), origin, started)


def exact_program(problem: Problem, start: np.ndarray) -> Exact:
    scenario = problem.scenario
    scale = _OBJECTIVE_SCALES[scenario.objective]
    return Exact(problem, start, {name: scale * w for name, w in scenario.cost_weights.items()})


def ipopt_options(solver: Solver) -> dict[str, Any]:
    return {
        "tol": solver.tolerance,
        "constr_viol_tol": solver.constraint_tolerance,
        "mu_target": solver.barrier,
        "compl_inf_tol": solver.barrier / 2,
        "max_iter": solver.max_iterations,
    }


def _first_cycle(scenario: Scenario, model: Model, start: Solution | None) -> pd.DataFrame:
    if start is None:
        return generic_guess(scenario, model)
    if start.model != model:
        return borrowed_guess(scenario, model, start)
    return retimed(start, scenario)


def _program(
    problem: Problem, start: np.ndarray, step: Step
) -> tuple[str, Program, dict[str, Any]]:
    if step.elastic is None:
        return "exact", exact_program(problem, start), ipopt_options(step.scenario.solver)
    weights = dict(_ELASTIC_WEIGHTS)
    weights["prior"] *= step.elastic.prior_share if step.scenario.cost_weights["prior"] else 0
    # A free duration would run to the longest stride that it may.
    exact = Exact(problem, start, weights, held=(HALF_CYCLE, SPEED))
    return "elastic", Elastic(exact, step.elastic.penalty), {"max_iter": step.elastic.iterations}


def _solution(
    problem: Problem, run: ipopt.Run, stages: tuple[Stage, ...], origin: str, started: float
) -> Solution:
    variables, prior = problem.with_true_rate(run.x), problem.prior
    costs = problem.costs(variables)
    nodes = problem.cycle(variables).join(outputs(problem, variables))
    record = Record(
        status=run.status,
        started_from=origin,
        seconds=time.perf_counter() - started,
        stages=stages,
        costs=costs,
        weights=problem.scenario.cost_weights,
        diagnosis=diagnose(problem, variables, nodes),
        prior_surprise=prior.surprise(costs["prior"]),
        prior_people=(*prior.trained_on, *prior.validated_on),
        prior_digest=prior.digest,
        compiled=bool(compiler()),
        versions=versions(),
    )
    return Solution(problem.scenario, problem.model, record, nodes)
