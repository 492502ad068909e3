"""A prediction: the plan's steps, from another solution or from the generic guess."""

import logging
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from gaitprior.body.anatomy import one_sided_drives
from gaitprior.body.model import Model
from gaitprior.nlp.solver import Limits
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.problem import Problem
from gaitprior.ocp.solution import NO_BASELINE, Solution
from gaitprior.ocp.stages import Step, limits_of, run_steps
from gaitprior.prediction.guess import first_cycle
from gaitprior.prediction.plan import Planned, plan
from gaitprior.prediction.problem import anchored_weights, asymmetry, gait_problem
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario

log = logging.getLogger(__name__)

# For each node, against the barrier.
_OBJECTIVE_SCALES = {"comfort": 4.0, "energy": 4.0, "effort": 4 / 3}
# Recruitment is convex where energy is not, and smooth forces lead to a long, soft stance.
_ELASTIC_WEIGHTS = {"prior": 3.0, "recruitment": 20.0, "arm_torque": 3.0, "roughness": 30.0}
_NOT_THE_TASK = {"model", "prior", "start", "seed", "gait", "anchor"}


def solve(
    scenario: Scenario, model: Model, prior: Prior, start: Solution | None = None
) -> Solution:
    """Predict a gait from another solution, or from the generic guess. A failure is a result.

    An edited scenario takes two solves: its baseline, and itself with the prior anchored there.
    """
    if not scenario.is_anchored:
        return solve_once(scenario, model, prior, start)
    unedited, known = scenario.unedited(), start and (start.baseline or start)
    if known and _is_solution(known, unedited, model, prior):
        baseline = known
    else:
        log.info("Solving the gait without the edits")
        baseline = solve_once(unedited, model, prior, known)
    # Only a gait that was anchored at the same baseline is in step with it.
    start = start if baseline is known else baseline
    return solve_once(scenario, model, prior, start, baseline)


def task_of(scenario: Scenario) -> dict[str, Any]:
    """What two scenarios share if a gait of one can be the baseline that the other asks for."""
    stated = scenario.with_weights(scenario.cost_weights)
    return stated.replace(solver={"nodes": scenario.nodes}).model_dump(exclude=_NOT_THE_TASK)


def _is_solution(gait: Solution, scenario: Scenario, model: Model, prior: Prior) -> bool:
    is_alike = gait.model == model and gait.record.prior_digest == prior.digest
    is_predicted = gait.converged and not gait.tracking and not gait.person
    return is_alike and is_predicted and task_of(gait.scenario) == task_of(scenario)


def solve_once(
    scenario: Scenario,
    model: Model,
    prior: Prior,
    start: Solution | None,
    baseline: Solution | None = None,
) -> Solution:
    """One solve, whose prior is anchored at `baseline` if there is one."""

    @lru_cache(maxsize=1)
    def build(scenario: Scenario) -> Problem:
        return gait_problem(scenario, scenario.edited(model), prior, baseline)

    def weigh(weights: Mapping[str, float]) -> Mapping[str, float]:
        return anchored_weights(scenario, weights) if baseline else weights

    cycle = first_cycle(scenario, model, start)
    own = start if start and start.model == model else None  # only this one can be near
    if not scenario.full_cycle and (lone := one_sided_drives(model)):
        log.info("Only one side has %s: solving the full cycle.", ", ".join(lone))
        scenario = scenario.replace(solver={"full_cycle": True})
    if not scenario.full_cycle:
        first = build(plan(scenario, own)[0].scenario)
        if uneven := asymmetry(first, first.variables(cycle)):
            log.info("%s differs from its mirror image: solving the full cycle.", uneven)
            scenario = scenario.replace(solver={"full_cycle": True})
    steps = (_step(planned, build) for planned in plan(scenario, own))
    outcome = run_steps((step._replace(weights=weigh(step.weights)) for step in steps), cycle)
    origin = f"a gait at {start.speed_mps:.3g} m/s" if start else "the generic guess"
    record = outcome.record(origin, weigh(scenario.cost_weights), prior)
    if baseline and not baseline.converged:
        record = record.model_copy(update={"status": NO_BASELINE})
    if baseline:  # a stored gait keeps it when the default changes
        scenario = scenario.replace(anchor={"curvature": scenario.curvature})
    return Solution(scenario, model, record, outcome.nodes(), baseline=baseline)


def exact_weights(scenario: Scenario) -> dict[str, float]:
    scale = _OBJECTIVE_SCALES[scenario.objective]
    return {name: scale * weight for name, weight in scenario.cost_weights.items()}


def _step(planned: Planned, build: Callable[[Scenario], Problem]) -> Step:
    scenario, elastic, held = planned
    if elastic is None:
        limits = limits_of(scenario.solver)
        return Step("exact", build(scenario), exact_weights(scenario), limits, held=held)
    weights = dict(_ELASTIC_WEIGHTS)
    weights["prior"] *= elastic.prior_share if scenario.cost_weights["prior"] else 0
    problem = build(scenario)
    # A free duration would run to the longest stride that it may, and a free device as far.
    held += HALF_CYCLE, SPEED, *(f"unknown/{name}" for name in problem.body.unknowns)
    limits = Limits(elastic.iterations)
    if elastic.barrier:
        limits = limits._replace(first_barrier=elastic.barrier, last_barrier=elastic.barrier)
    return Step("elastic", problem, weights, limits, elastic.penalty, held)
