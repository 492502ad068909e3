"""The gait of a scenario that has no person: find its files, check that they fit, and solve."""

from dataclasses import replace
from pathlib import Path

from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.body.anatomy import gait_obstacles
from gaitprior.body.model import Model
from gaitprior.body.scaling import proportions
from gaitprior.ocp.solution import Solution
from gaitprior.prediction.guess import (
    as_cycle,
    leg_ratio,
    resized,
    starting_gait,
    starting_speed_mps,
)
from gaitprior.prediction.solver import solve
from gaitprior.prior.density import Prior
from gaitprior.scenario import AN_OBJECT, Scenario


def predict_gait(scenario: Scenario) -> Solution:
    if scenario.person is not None:
        raise InputError("person: only 'simulate' and 'sweep' take this key")
    source = scenario.model or assets.MODEL
    model = source if isinstance(source, Model) else Model.load(source)
    prior = Prior.load(scenario.prior or assets.PRIOR)
    if obstacles := gait_obstacles(model):
        name = model.name if source is model else source
        raise InputError(f"{name}: cannot predict this model's gait: {'; '.join(obstacles)}")
    start = _start(scenario, model)
    if isinstance(scenario.start, Solution):  # or a sweep's last gait would keep all the others
        scenario = scenario.replace(start=AN_OBJECT)
    return solve(scenario, model, prior, start)


def _start(scenario: Scenario, model: Model) -> Solution | None:
    """The solution to start from, as a gait of `model` if it fits. None is the generic guess."""
    if scenario.start == "generic":
        return None
    if isinstance(given := scenario.start, Path | Solution):
        start = as_cycle(given if isinstance(given, Solution) else Solution.load(given))
        if _parts(start.model) != _parts(model):
            name = given if isinstance(given, Path) else "start"
            raise InputError(f"{name}: a gait of a model with other joints or muscles")
        return _lent(start, model, proportions(model, start.model) or (1, 1))
    shipped = Model.load(assets.MODEL)
    similar_mps = starting_speed_mps(scenario) / leg_ratio(model, shipped) ** 0.5
    start = Solution.load(assets.nearest_gait(starting_gait(scenario, model), similar_mps))
    if _parts(shipped) == _parts(model) and (factors := proportions(model, shipped)):
        return _lent(start, model, factors)
    return start


def _lent(start: Solution, model: Model, factors: tuple[float, float]) -> Solution:
    """As a gait of `model`. If it was not solved for that, it must not pass for a baseline."""
    if start.model == model:
        return start
    record = start.record.model_copy(update={"prior_digest": None})
    return replace(resized(start, *factors), model=model, record=record, baseline=None)


def _parts(model: Model) -> set[str]:
    return {*model.coordinate, *(muscle.name for muscle in model.muscles)}
