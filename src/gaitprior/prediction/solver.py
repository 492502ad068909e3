"""A prediction: the plan's steps, from another solution or from the generic guess."""

import logging
from collections.abc import Callable
from functools import lru_cache

from gaitprior.body.anatomy import one_sided_drives
from gaitprior.body.model import Model
from gaitprior.nlp.solver import Limits
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.problem import Problem
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.stages import Step, limits_of, run_steps
from gaitprior.prediction.guess import first_cycle
from gaitprior.prediction.plan import Planned, plan
from gaitprior.prediction.problem import asymmetry, gait_problem
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario

log = logging.getLogger(__name__)

_OBJECTIVE_SCALES = {"energy": 4.0, "effort": 4 / 3}  # for each node, against the barrier
# Recruitment is convex where energy is not, and smooth forces lead to a long, soft stance.
_ELASTIC_WEIGHTS = {"prior": 3.0, "recruitment": 20.0, "arm_torque": 3.0, "roughness": 30.0}


def solve(
    scenario: Scenario, model: Model, prior: Prior, start: Solution | None = None
) -> Solution:
    """Predict a gait from another solution, or from the generic guess. A failure is a result."""

    @lru_cache(maxsize=1)
    def build(scenario: Scenario) -> Problem:
        return gait_problem(scenario, scenario.edited(model), prior)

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
    outcome = run_steps(steps, cycle)
    origin = f"a gait at {start.speed_mps:.3g} m/s" if start else "the generic guess"
    record = outcome.record(origin, scenario.cost_weights, prior)
    return Solution(scenario, model, record, outcome.nodes())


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
