"""The problem of a predicted gait: half a cycle and its mirror image, or a whole one."""

from functools import partial

import numpy as np

from gaitprior.body.edited import EditedBody
from gaitprior.body.model import opposite
from gaitprior.nlp.mesh import FullMesh, HalfMesh, Mesh
from gaitprior.ocp.problem import Problem, variables_of
from gaitprior.ocp.terms import Term
from gaitprior.ocp.terms.effort import arm_torque, effort, energy, recruitment
from gaitprior.ocp.terms.own import own_term
from gaitprior.ocp.terms.prior import likelihood
from gaitprior.ocp.terms.smoothness import roughness
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario

TERMS: dict[str, Term] = {
    term.__name__: term for term in (energy, effort, recruitment, arm_torque, roughness)
}
_UNEVEN = 1e-4


def gait_problem(scenario: Scenario, body: EditedBody, prior: Prior) -> Problem:
    own = {name: partial(own_term, name=name, cost=cost) for name, cost in scenario.costs.items()}
    terms: dict[str, Term] = {"prior": partial(likelihood, prior=prior), **TERMS, **own}
    idle = () if scenario.cost_weights["prior"] else ("prior",)  # its Hessian is dense
    return Problem(body, gait_mesh(scenario, body), terms, idle=idle)


def gait_mesh(scenario: Scenario, body: EditedBody) -> Mesh:
    """The gait's place on the ground is pinned, but not its phase.

    Foot strike settles between two nodes, and an anchor in time would bend the gait to fit both.
    """
    quantities = variables_of(body, scenario.speed_range_mps)
    forward, _, sideways = (f"position/{name}" for name in body.model.root_translations)
    if scenario.full_cycle:
        return FullMesh(quantities, scenario.nodes, [forward, sideways])
    return HalfMesh(quantities, scenario.nodes, [forward])  # its mirror image centres it


def asymmetry(problem: Problem, variables: np.ndarray) -> str | None:
    """On half a cycle, a row or a bound that would differ in the other half, if any does."""
    rows, quantities = problem.rows, problem.mesh.quantities
    now, later = (np.abs(problem.assembly.values(v)) for v in problem.mesh.parts(variables))
    twins = rows.pack({n: now[rows.index.get(opposite(n), i)] for n, i in rows.index.items()})
    uneven = {*rows.names[~np.isclose(later, twins, rtol=_UNEVEN, atol=_UNEVEN)]}
    uneven |= _one_sided_costs(problem, variables)
    for name, lower, upper, _, mirror, _ in quantities.values():
        if mirror and (twin := quantities[mirror[0]]).name != name:
            mirrored = sorted(mirror[1] * bound for bound in (twin.lower, twin.upper))
            if not np.allclose((lower, upper), mirrored, atol=_UNEVEN):
                uneven.add(name)
    return max(uneven, default=None)


def _one_sided_costs(problem: Problem, variables: np.ndarray) -> set[str]:
    """A user's terms are judged at a stirred point, as a start may hold their variables still."""
    stirred = variables + np.random.default_rng(0).uniform(0, 0.05, len(variables))
    now, later = map(problem.assembly.values, problem.mesh.parts(stirred))
    uneven = problem.rows.names[~np.isclose(now, later, rtol=1e-7, atol=1e-12)]
    built_in = {f"cost/{name}" for name in ("prior", *TERMS)}
    return {name for name in uneven if name.startswith("cost/")} - built_in
