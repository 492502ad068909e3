"""The problem of a predicted gait: half a cycle and its mirror image, or a whole one."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from gaitprior.body.edited import EditedBody
from gaitprior.body.model import opposite
from gaitprior.nlp.mesh import FullMesh, HalfMesh, Mesh
from gaitprior.ocp.conditions import Condition, step_width
from gaitprior.ocp.node import Node
from gaitprior.ocp.problem import HALF_CYCLE_RANGE_S, Problem, variables_of
from gaitprior.ocp.solution import ANCHORED, Solution
from gaitprior.ocp.terms import Term
from gaitprior.ocp.terms.anchor import anchored_prior, rhythm
from gaitprior.ocp.terms.effort import arm_torque, effort, energy, fatigue, haste, recruitment
from gaitprior.ocp.terms.joints import JOINT_TERMS
from gaitprior.ocp.terms.own import own_term
from gaitprior.ocp.terms.prior import likelihood
from gaitprior.ocp.terms.smoothness import roughness
from gaitprior.ocp.terms.tripping import tripping
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario

TERMS: dict[str, Term] = {
    term.__name__: term
    for term in (energy, effort, recruitment, fatigue, haste, tripping, arm_torque, roughness)
}
_UNEVEN = 1e-4


def gait_problem(
    scenario: Scenario, body: EditedBody, prior: Prior, baseline: Solution | None = None
) -> Problem:
    """With a `baseline`, the prior is anchored at that gait."""
    terms = task_terms(scenario, prior, baseline)
    if baseline:
        terms["anchored_rhythm"] = partial(rhythm, baseline=baseline)
    idle = ("prior",) if baseline or not scenario.cost_weights["prior"] else ()  # it is dense
    conditions = partial(task_conditions, scenario)
    return Problem(body, gait_mesh(scenario, body), terms, idle=idle, conditions=conditions)


def task_terms(scenario: Scenario, prior: Prior, baseline: Solution | None) -> dict[str, Term]:
    """The cost terms that a scenario asks for, and the anchored prior if it has a baseline."""
    terms: dict[str, Term] = {"prior": partial(likelihood, prior=prior), **TERMS}
    # Each of these ties all the muscles of a joint together, so only a weight brings it in.
    terms |= {name: term for name, term in JOINT_TERMS.items() if scenario.cost_weights[name]}
    terms |= {name: partial(own_term, name=name, cost=c) for name, c in scenario.costs.items()}
    if baseline:
        share = scenario.curvature
        terms[ANCHORED] = partial(anchored_prior, prior=prior, baseline=baseline, curvature=share)
    return terms


def task_conditions(scenario: Scenario, node: Node) -> Iterable[Condition]:
    return () if scenario.step_width_m is None else step_width(node, scenario.step_width_m)


def anchored_weights(scenario: Scenario, weights: Mapping[str, float]) -> dict[str, float]:
    """For a problem with a baseline. The plain prior is still evaluated, but has no weight."""
    rhythm_weight = scenario.anchor.rhythm * weights["prior"]
    return {**weights, "prior": 0.0, ANCHORED: weights["prior"], "anchored_rhythm": rhythm_weight}


def gait_mesh(scenario: Scenario, body: EditedBody) -> Mesh:
    """The gait's place on the ground is pinned, but not its phase.

    Foot strike settles between two nodes, and an anchor in time would bend the gait to fit both.
    """
    step_s = scenario.cadence_spm and 60 / scenario.cadence_spm
    steps_s = (step_s, step_s) if step_s else HALF_CYCLE_RANGE_S
    quantities = variables_of(body, scenario.speed_range_mps, steps_s)
    forward, _, sideways = (f"position/{name}" for name in body.model.root_translations)
    if scenario.full_cycle:
        is_centred = scenario.step_width_m is not None  # by the rows of that width
        return FullMesh(
            quantities, scenario.nodes, [forward] if is_centred else [forward, sideways]
        )
    return HalfMesh(quantities, scenario.nodes, [forward])  # its mirror image centres it


def asymmetry(problem: Problem, variables: np.ndarray) -> str | None:
    """On half a cycle, a row or a bound that would differ in the other half, if any does."""
    rows, quantities = problem.rows, problem.mesh.quantities
    now, later = (np.abs(problem.assembly.values(v)) for v in problem.mesh.parts(variables))
    twins = rows.pack({n: now[rows.index.get(opposite(n), i)] for n, i in rows.index.items()})
    uneven = {*rows.names[~np.isclose(later, twins, rtol=_UNEVEN, atol=_UNEVEN)]}
    uneven.discard(f"cost/{ANCHORED}")  # it would set the other half against this half's baseline
    uneven |= _one_sided_costs(problem, variables) | _one_sided_devices(problem.body)
    for name, lower, upper, _, mirror, _ in quantities.values():
        if mirror and (twin := quantities[mirror[0]]).name != name:
            mirrored = sorted(mirror[1] * bound for bound in (twin.lower, twin.upper))
            if not np.allclose((lower, upper), mirrored, atol=_UNEVEN):
                uneven.add(name)
    return max(uneven, default=None)


def _one_sided_devices(body: EditedBody) -> set[str]:
    """The angles that change sign in a mirror, as a sideways bend does, and favour one sign."""
    devices = body.devices
    uneven = {name for name, (low, high) in devices.ranges_rad.items() if low != -high}
    uneven |= {
        n for n, m in devices.motors.items() if m.min_nm != -m.max_nm or m.mean_nm is not None
    }
    free = {name for names in devices.free.values() for name in names}
    for i, spring in enumerate(devices.springs):
        if spring.direction or spring.neutral_rad or f"spring/{i}/neutral_rad" in free:
            uneven.add(spring.coordinate)
    angles = body.model.coordinate
    return {name for name in uneven if angles[name].mirror_sign(angles[opposite(name)]) < 0}


def _one_sided_costs(problem: Problem, variables: np.ndarray) -> set[str]:
    """A user's terms are judged at a stirred point, as a start may hold their variables still."""
    stirred = variables + np.random.default_rng(0).uniform(0, 0.05, len(variables))
    now, later = map(problem.assembly.values, problem.mesh.parts(stirred))
    uneven = problem.rows.names[~np.isclose(now, later, rtol=1e-7, atol=1e-12)]
    own = {n for n, term in problem.terms.items() if getattr(term, "func", None) is own_term}
    return {f"cost/{name}" for name in own} & {*uneven}
