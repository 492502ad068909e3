"""From a scenario to a solution: find its files, check that they fit together, and solve."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.body.anatomy import gait_obstacles
from gaitprior.body.model import Model
from gaitprior.body.scaling import proportions
from gaitprior.fitting.prediction import on_top, predict
from gaitprior.ocp.solution import Solution, solution_file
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


def simulate(scenario: Scenario | str | Path | None = None, /, **changes: Any) -> Solution:
    """Predict a gait.

    Args:
        scenario: A `Scenario` or its YAML file. Without one, a usual walk.
        **changes: Any of a scenario's keys. A dict changes only the keys that it names. `model`
            may be a `Model` and `start` a `Solution`, as well as their files.

    A solve that fails is returned too: look at `converged`. Bad input raises `InputError`.

    >>> simulate(speed=3.5, body={"strength": 1.8})  # doctest: +SKIP
    """
    scenario, inputs = given_scenario(scenario)
    scenario = scenario.replace(**changes)
    if scenario.person is not None:
        return replace(_for_person(scenario), inputs=(*inputs, *inputs_of(scenario)))
    source = scenario.model or assets.MODEL
    model = source if isinstance(source, Model) else Model.load(source)
    prior = Prior.load(scenario.prior or assets.PRIOR)
    if obstacles := gait_obstacles(model):
        name = model.name if source is model else source
        raise InputError(f"{name}: cannot predict this model's gait: {'; '.join(obstacles)}")
    start, inputs = _start(scenario, model), inputs + inputs_of(scenario)
    if isinstance(scenario.start, Solution):  # or a sweep's last gait would keep all the others
        scenario = scenario.replace(start=AN_OBJECT)
    return replace(solve(scenario, model, prior, start), inputs=tuple(inputs))


def given_scenario(scenario: Scenario | str | Path | None) -> tuple[Scenario, list[Path]]:
    """The scenario, and its file if it was given as one."""
    inputs = [Path(scenario).absolute()] if isinstance(scenario, str | Path) else []
    if isinstance(scenario, str | Path):
        scenario = Scenario.load(scenario)
    elif not isinstance(scenario, Scenario | None):
        raise InputError(
            f"expected a Scenario or a YAML file, not {scenario!r:.60}; "
            "give settings as keywords, such as speed=1.3"
        )
    return scenario or Scenario(), inputs


def typical_gait(scenario: Scenario, model: Model, start: Solution | None = None) -> Solution:
    """The gait of a person's body, unimpaired and unedited, at the scenario's speed."""
    plain = scenario.unedited()
    body = plain.body.model_copy(update={"own_muscles": {}})
    plain = plain.model_copy(update={"body": body, "person": None})
    return simulate(plain, model=model, start=start or "shipped")


def _for_person(edits: Scenario) -> Solution:
    given = edits.person
    fit = given if isinstance(given, Solution) else Solution.load(str(given))
    name = "person" if fit is given else given
    if not fit.person:
        raise InputError(f"{name}: a gait that 'fit' did not make, and so no person")
    if not fit.converged:
        raise InputError(f"{name}: the fit did not converge, so there is no gait to predict from")
    scenario, typical = on_top(fit, edits), None
    if scenario.speed != fit.scenario.speed:
        typical = typical_gait(scenario, fit.model, fit.baseline)
    prediction = predict(scenario, fit, Prior.load(scenario.prior or assets.PRIOR), typical)
    return replace(
        prediction, scenario=scenario.replace(person=AN_OBJECT if fit is given else given)
    )


def inputs_of(scenario: Scenario) -> list[Path]:
    """The files that solving it reads. Only `start` and `person` can be folders."""
    return [solution_file(path).absolute() for path in scenario.files]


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
