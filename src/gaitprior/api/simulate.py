"""From a scenario, or its file, to a gait: that of a body, or of a fitted person."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from gaitprior import assets
from gaitprior.api.predicting import predict_gait
from gaitprior.base.errors import InputError
from gaitprior.body.model import Model
from gaitprior.fitting.prediction import on_top, predict
from gaitprior.ocp.solution import Solution, solution_file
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
    gait = predict_gait(scenario) if scenario.person is None else _for_person(scenario)
    return replace(gait, inputs=(*inputs, *inputs_of(scenario)))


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
