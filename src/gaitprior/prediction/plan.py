"""The steps that lead from a start to the scenario's own problem. See docs/method.md."""

from functools import partial
from typing import NamedTuple

from gaitprior.base.channels import SIDES
from gaitprior.body.anatomy import SUBTALAR
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.stages import SOFT_CONTACT
from gaitprior.scenario import Scenario

NEIGHBOUR_MPS = 0.35
NEIGHBOUR_PERCENT = 5.0  # of slope
_USUAL_WIDTH_M, _NEIGHBOUR_WIDTH_M = 0.1, 0.06
_COARSE_NODES = 15
_WIDE_BARRIER = 0.02
_FOOT_ROLL = tuple(f"position/{SUBTALAR}_{side}" for side in SIDES)
_ROUGHLY = {"tolerance": 1.0, "constraint_tolerance": 1e-2, "barrier": 1e-3, "max_iterations": 40}


class Elasticity(NamedTuple):
    """A few iterations towards a gait that nearly obeys the equations."""

    penalty: float
    prior_share: float = 1.0
    iterations: int = 8
    barrier: float | None = None  # None starts small, and falls


_NEARLY_EXACT = Elasticity(penalty=1500, iterations=10)


class Planned(NamedTuple):
    scenario: Scenario
    elastic: Elasticity | None = None
    held: tuple[str, ...] = ()  # variables


def plan(scenario: Scenario, start: Solution | None) -> list[Planned]:
    if start and _is_neighbour(start, scenario):
        return [Planned(scenario)]
    nodes, usual_nodes = scenario.nodes, scenario.replace(solver={"nodes": None}).nodes
    coarse = scenario.replace(solver=_ROUGHLY | {"nodes": min(_COARSE_NODES, nodes)})
    soft = coarse.replace(contact=SOFT_CONTACT)
    # Under a small barrier, a run's saturated muscles would cut each step to a hundredth.
    elastic = partial(Elasticity, barrier=_WIDE_BARRIER if scenario.is_fast else None)
    steps = [Planned(soft, elastic(penalty=30, prior_share=0.3))]
    if scenario.is_fast:  # exact equations would stall on what remains of its hard landing
        steps.append(Planned(coarse, elastic(200, iterations=16)))
        steps.append(Planned(coarse, _NEARLY_EXACT._replace(barrier=_WIDE_BARRIER)))
    else:
        steps.append(Planned(coarse, elastic(200)))
    steps.append(Planned(coarse))
    if start is None:  # at full weight, the prior would buy a likely pose with residual forces
        steps.insert(0, Planned(soft, elastic(penalty=3, prior_share=0.1)))
    if nodes >= 2 * usual_nodes:
        steps.append(Planned(coarse.replace(solver={"nodes": usual_nodes})))
    if scenario.is_fast:  # between the coarse nodes, a swinging foot may pass through the ground
        steps.append(Planned(scenario, _NEARLY_EXACT))
        # A coarse mesh would roll the foot onto its inner edge, and a fine one back again.
        steps = [step._replace(held=_FOOT_ROLL) for step in steps]
    return [*steps, Planned(scenario)]


def _locks(scenario: Scenario) -> set[str]:
    """The joints that it holds still, or whose range the person limits."""
    body = scenario.body
    joints = body.joints.items()
    names = {n for n, j in joints if j.locked_deg is not None or j.held_by == "person"}
    return names if body.arms == "swinging" else names | {"arms"}


def _step_width_m(scenario: Scenario) -> float:
    return _USUAL_WIDTH_M if scenario.step_width_m is None else scenario.step_width_m


def _is_neighbour(start: Solution, scenario: Scenario) -> bool:
    """Whether a solver can go straight from `start`; from far off it stalls on tiny steps."""
    if start.tracking:
        return False
    if _locks(scenario) != _locks(start.scenario):  # holding a joint still breaks every balance
        return False
    if scenario.body.muscles != start.scenario.body.muscles:  # the gait may be of another kind
        return False
    if abs(_step_width_m(scenario) - _step_width_m(start.scenario)) > _NEIGHBOUR_WIDTH_M:
        return False
    slowest_mps, fastest_mps = scenario.speed_range_mps
    if abs(start.scenario.slope_percent - scenario.slope_percent) > NEIGHBOUR_PERCENT:
        return False
    return slowest_mps - NEIGHBOUR_MPS <= start.speed_mps <= fastest_mps + NEIGHBOUR_MPS
