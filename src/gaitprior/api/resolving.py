"""What solving a gait again needs and its file lacks: the prior, and the code of own cost terms.

Both are checked against the solution, so that it is the same problem that is solved again.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.ocp.solution import Solution
from gaitprior.prediction.problem import gait_problem
from gaitprior.prior.density import Prior
from gaitprior.scenario import OwnCost, Scenario

_ROUNDING = 1e-5  # IPOPT relaxes bounds a little, and an archive rounds its variables


def solvable(solution: Solution, supplied: Sequence[Scenario]) -> tuple[Solution, Prior]:
    """The solution with a scenario that can be solved, and the prior that it was solved with.

    Args:
        solution: A gait, stored or not.
        supplied: The user's scenarios, of which only `prior` and the code of `costs` are taken.
    """
    scenarios, record = [solution.scenario, *supplied], solution.record
    # A term without weight changes no gait, so its code is not asked for.
    idle = [name for name in solution.scenario.costs if not record.weights.get(name)]
    offers = {n: _offers(n, scenarios) for n in solution.scenario.costs if n not in idle}
    source, prior = _prior(solution, [*scenarios, Scenario(prior=assets.PRIOR_OF_0_1_0)])
    costs = {name: _cost(name, own, solution, prior) for name, own in offers.items()}
    scenario = solution.scenario.model_copy(update={"costs": costs, "prior": source.prior})
    weights = {name: weight for name, weight in record.weights.items() if name not in idle}
    record = record.model_copy(update={"weights": weights})
    return replace(solution, scenario=scenario, record=record), prior


def _offers(name: str, scenarios: Sequence[Scenario]) -> list[OwnCost]:
    named = [scenario.costs[name] for scenario in scenarios if name in scenario.costs]
    if offers := [cost for cost in named if cost.function or cost.file]:
        return offers
    raise InputError(
        f"costs.{name}: a stored gait holds no code; give the scenario that defines this term "
        "as --scenario, or in Python as scenario="
    )


def _cost(name: str, offers: Sequence[OwnCost], solution: Solution, prior: Prior) -> OwnCost:
    for cost in offers:
        if _gives_recorded(name, solution, prior, {name: cost}):
            return cost.model_copy(update={"weight": solution.record.weights[name]})
    raise InputError(
        f"costs.{name}: {offers[-1].file or 'the function'} does not give the value that was "
        "solved for; it has changed since, or is another gait's"
    )


def _prior(solution: Solution, scenarios: Sequence[Scenario]) -> tuple[Scenario, Prior]:
    faults = []
    for scenario in scenarios:
        try:
            prior = Prior.load(path := scenario.prior or assets.PRIOR)
        except InputError as error:
            faults.append(str(error))
            continue
        digest = solution.record.prior_digest
        if prior.digest == digest if digest else _gives_recorded("prior", solution, prior, {}):
            return scenario, prior
        faults.append(f"{path}: the prior has changed since the solve")
    raise InputError(
        f"{faults[0]}; simulate again, or give a --scenario whose prior is the one that it had"
    )


def _gives_recorded(term: str, solution: Solution, prior: Prior, own: dict[str, OwnCost]) -> bool:
    scenario = solution.scenario.replace(solver={"nodes": solution.record.stages[-1].nodes})
    scenario = scenario.model_copy(update={"costs": own})
    problem = gait_problem(scenario, solution.body, prior, solution.baseline)
    value = problem.costs(problem.variables(solution.nodes))[term]
    recorded = solution.record.costs.get(term, math.nan)
    return math.isclose(value, recorded, rel_tol=_ROUNDING, abs_tol=_ROUNDING**2)
