"""What the measurements share: the shipped body, a clock, and a row of the result."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from gaitprior import assets
from gaitprior.body.model import Model
from gaitprior.ocp.problem import Problem
from gaitprior.ocp.solution import Solution
from gaitprior.prediction.problem import gait_problem
from gaitprior.prediction.solver import solve
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario

T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    """A row of speed.csv. With a baseline, the target is on the ratio, and else on our value."""

    case: str
    ours: float
    unit: str
    baseline: str = ""
    baseline_value: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""

    @property
    def ratio(self) -> float | None:
        return None if self.baseline_value is None else self.baseline_value / self.ours

    @property
    def met(self) -> bool | None:
        value = self.ours if self.ratio is None else self.ratio
        if self.at_least is not None:
            return value >= self.at_least
        return None if self.at_most is None else value <= self.at_most

    def and_at_most(self, limit: float) -> tuple["Result", "Result"]:
        """This row, and one that holds our own value to a limit."""
        return self, Result(self.case, self.ours, self.unit, at_most=limit)


@cache
def shipped() -> tuple[Model, Prior]:
    return Model.load(assets.MODEL), Prior.load(assets.PRIOR)


def problem_of(scenario: Scenario) -> Problem:
    model, prior = shipped()
    return gait_problem(scenario, scenario.edited(model), prior)


def timed(function: Callable[[], T]) -> tuple[T, float]:
    """A result, and the processor seconds that it took."""
    started = time.process_time()
    return function(), time.process_time() - started


def timed_solve(scenario: Scenario, start: Solution | None = None) -> tuple[Solution, float]:
    """The whole solve, with the set-up of each stage."""
    model, prior = shipped()
    return timed(lambda: solve(scenario, model, prior, start))
