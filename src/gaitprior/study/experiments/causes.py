"""For each claim that fails or holds in part, a test of its likely cause. See docs/results.md.

A test takes the cause away, and measures again what the claim's criterion asks for.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd
from pydantic import Field

from gaitprior.analysis.catalogue import measure
from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import score_solution
from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, unknown
from gaitprior.data.references import Gait, Reference
from gaitprior.nlp import ipopt
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.stages import Step, limits_of, run_steps
from gaitprior.prediction.guess import first_cycle
from gaitprior.prediction.problem import gait_problem
from gaitprior.prediction.solver import exact_weights
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.study.claims.hypotheses import FEWER_ITERATIONS, MORE_POWER_PERCENT, SPEED_SPAN_MPS
from gaitprior.study.claims.speeds import COMPARABLE, WITHOUT_PRIOR, WITHOUT_TASK
from gaitprior.study.experiment import Experiment
from gaitprior.study.experiments.sweep import regression
from gaitprior.study.rows import is_emergent

SPEEDS_MPS: dict[Gait, float] = {"walk": 1.2, "run": 3.5}
_NEXT_MPS = 1.4
_VARIANTS = "no_prior", "no_task", "effort", "speed"  # each is a method, named METHOD_VARIANT
# IPOPT's own defaults for this Hessian, in place of those that we tuned for the exact one.
LIMITED_MEMORY: dict[str, Any] = {
    "hessian_approximation": "limited-memory",
    "mu_strategy": "adaptive",
    "nlp_scaling_method": "gradient-based",
    "barrier_tol_factor": 10,
    "bound_mult_init_method": "constant",
    "fast_step_computation": "no",
    **dict.fromkeys(("bound_push", "bound_frac", "slack_bound_push", "slack_bound_frac"), 1e-2),
}


class Options(Settings):
    seed: int = Field(1, ge=0)
    hessian_nodes: int = Field(15, ge=10, le=100)  # a limited memory is slow
    hessian_iterations: int = Field(3000, ge=1)


class Question(NamedTuple):
    claim: int
    cause: str
    test: str
    quantity: str
    gait: Gait
    measure: str
    kind: Literal["ratio", "percent", "difference", "over the regression"]  # of two solves, or one
    needed: float


class Trial(NamedTuple):
    question: Question
    with_cause: list[Solution]
    without_cause: list[Solution]


def plan(experiment: Experiment) -> None:
    options, methods = experiment.options(Options), experiment.plan.study.methods
    for name in (f"{experiment.method}_{variant}" for variant in _VARIANTS):
        if name not in methods:
            raise InputError(f"it compares with variants: {unknown('method', name, methods)}")
    solves = _Solves(experiment, options)
    tests = _of_roughness, _of_hessian, _of_prior, _of_speed
    trials = [trial for test in tests for trial in test(solves)]
    realism = experiment.plan.out / "realism.csv"
    experiment.table(experiment.name, causes_table, trials=trials, realism=realism)


class _Solves(NamedTuple):
    experiment: Experiment
    options: Options

    def of(self, variant: str = "", **changes: Any) -> str:
        """The name of a variant's solve: the study's own if it has one, and else a cold one."""
        solves, method = self.experiment.plan.solves, self.method(variant)
        scenario = solves.scenario(method, {"seed": self.options.seed, **changes})
        if found := solves.same_as(method, scenario):
            return found
        case = "+".join(f"{key}={value}" for key, value in changes.items())
        name = f"{self.experiment.name}/{method}+{case}"
        self.experiment.solve(name, scenario, prior=method)
        return name

    def changed(self, start: str, label: str, variant: str, **changes: Any) -> str:
        """The name of a solve that goes on from another, with the prior of a variant."""
        scenario = self.experiment.plan.solves[start].scenario.replace(**changes)
        name = f"{self.experiment.name}/{self.method(variant)}+speed={scenario.speed}+{label}"
        self.experiment.solve(name, scenario, prior=self.method(variant), start=start)
        return name

    def method(self, variant: str) -> str:
        return f"{self.experiment.method}_{variant}".removesuffix("_")

    def files(self, *names: str) -> list[Path]:
        return self.experiment.plan.solutions(names)


_Planned = Iterator[tuple[Question, list[Path], list[Path]]]


def _of_roughness(solves: _Solves) -> _Planned:
    # With neither the prior nor any of this term, a walk does not converge.
    for claim, variant, part, share, name, words, needed in (
        (5, "no_prior", "prior", 0.1, "shape_error_deg", "Shape error", WITHOUT_PRIOR),
        (6, "no_task", "task", 0, "force_error_bw", "Force error", WITHOUT_TASK),
    ):
        cause = f"Our roughness term, which the paper lacks, stays when the {part} is removed."
        test = f"Both solves go on with {100 * share:g} % of its weight."
        weights = {"roughness": share * solves.experiment.scenario.cost_weights["roughness"]}
        for gait, speed in SPEEDS_MPS.items():
            judged = {own: solves.of(own, speed=speed) for own in (variant, "")}
            label = f"roughness_x{share:g}"
            rough = (solves.changed(n, label, own, weights=weights) for own, n in judged.items())
            quantity = f"{words} without the {part}, over that with it, at {speed} m/s"
            question = Question(claim, cause, test, quantity, gait, name, "ratio", needed)
            yield question, solves.files(*judged.values()), solves.files(*rough)


def _of_hessian(solves: _Solves) -> _Planned:
    plan, options = solves.experiment.plan, solves.options
    solver = {"nodes": options.hessian_nodes, "max_iterations": options.hessian_iterations}

    def onwards(variant: str, hessian: str) -> Path:
        start = solves.of(variant, speed=SPEEDS_MPS["walk"])
        name = f"{solves.experiment.name}/{solves.method(variant)}+{hessian}"
        return plan.add(
            f"solve_{name}",
            solve_in_one_stage,
            [f"extras/{name}.safetensors"],
            start=plan.solution(start),
            prior=plan.prior_of(start),
            scenario=plan.solves[start].scenario.replace(speed=_NEXT_MPS, solver=solver),
            is_exact=hessian == "exact",
        )

    question = Question(
        8,
        "The paper counts iterations with a limited-memory Hessian, and we with an exact one.",
        f"Each objective's walk goes on to {_NEXT_MPS} m/s with either, on a coarse mesh.",
        "Iterations with energy, over those with effort",
        *("walk", "iterations", "ratio", FEWER_ITERATIONS),
    )
    exact, limited = ([onwards(own, h) for own in ("", "effort")] for h in ("exact", "limited"))
    yield question, exact, limited


def _of_prior(solves: _Solves) -> _Planned:
    test, speed = "Both solves are made without the prior.", SPEEDS_MPS["walk"]
    question = Question(
        8,
        "The prior holds both objectives to one motion.",
        test,
        f"Positive joint power with effort, in % above that with energy, at {speed} m/s",
        *("walk", "positive_power_w_per_kg", "percent", MORE_POWER_PERCENT),
    )
    judged = [solves.of(variant, speed=speed) for variant in ("effort", "")]
    free = (
        solves.of("no_prior", speed=speed, objective="effort"),
        solves.of("no_prior", speed=speed),
    )
    yield question, solves.files(*judged), solves.files(*free)

    question = Question(
        9,
        "Most of our corpus's walking is at one speed, and the prior holds the solve there.",
        test,
        "Chosen speed with Umberger's model, less that with Houdijk's, in m/s",
        *("walk", "speed_mps", "difference", SPEED_SPAN_MPS),
    )
    held, loose = (
        [solves.of(variant, speed="free", energy_model=name) for name in ("umberger", "houdijk")]
        for variant in ("", "no_prior")
    )
    yield question, solves.files(*held), solves.files(*loose)


def _of_speed(solves: _Solves) -> _Planned:
    cause = (
        "Minutes of data suit a regression on speed, but not a prior that is not told the speed."
    )
    test = "The solve goes on with a prior that sees the speed too."
    for gait, speed in SPEEDS_MPS.items():
        judged = solves.of(speed=speed)
        files = solves.files(judged), solves.files(solves.changed(judged, "told", "speed"))
        for name, words in ("shape_error_deg", "Shape error"), ("force_error_bw", "Force error"):
            quantity = f"{words} over the regression's, at {speed} m/s"
            kind: Literal["over the regression"] = "over the regression"
            yield Question(15, cause, test, quantity, gait, name, kind, COMPARABLE), *files


def solve_in_one_stage(
    start: Solution, prior: Prior, scenario: Scenario, is_exact: bool
) -> Solution:
    """With the exact Hessian, or else with the paper's limited memory."""
    model = start.model
    problem = gait_problem(scenario, scenario.edited(model), prior)
    step = Step("exact", problem, exact_weights(scenario), limits_of(scenario.solver))
    minimise = partial(ipopt.minimise, **({} if is_exact else LIMITED_MEMORY))
    outcome = run_steps([step], first_cycle(scenario, model, start), minimise)
    record = outcome.record(f"a gait at {start.speed_mps:.3g} m/s", scenario.cost_weights, prior)
    return Solution(scenario, model, record, outcome.nodes())


def causes_table(
    trials: list[Trial], realism: pd.DataFrame, references: list[Reference]
) -> pd.DataFrame:
    """A row for each quantity. A solve that failed leaves its value empty, and says why."""
    rows = []
    for question, *arms in trials:
        before, after = (_quantity(question, own, realism, references) for own in arms)
        failures = [s.record.status for own in arms for s in own if not s.converged]
        rows.append(
            {key: getattr(question, key) for key in ("claim", "cause", "test", "quantity")}
            | {"with_cause": before, "without_cause": after, "needed": question.needed}
            | {"answer": answer(question, before, after), "failures": "; ".join(failures)}
        )
    return pd.DataFrame(rows)


def answer(question: Question, before: float, after: float) -> str:
    """Whether taking the cause away closes the gap to the criterion, or at least half of it."""
    sign = -1 if question.kind == "over the regression" else 1  # there, lower is better
    gap, left = (sign * (question.needed - value) for value in (before, after))
    if gap <= 0:
        return "no miss to explain"
    if pd.isna(gap) or pd.isna(left):
        return "undecided"
    return "explains it" if left <= 0 else "explains part" if left <= gap / 2 else "not the cause"


def _quantity(
    question: Question, solves: list[Solution], realism: pd.DataFrame, bands: list[Reference]
) -> float:
    first, *others = (_value(question, solution, bands) for solution in solves)
    if question.kind == "over the regression":
        at_speed = realism["speed_mps"].round(2) == SPEEDS_MPS[question.gait]
        theirs = realism.loc[at_speed & (realism["method"] == regression.NAME), question.measure]
        return first / theirs.mean()
    if question.kind == "difference":
        return first - others[0]
    return first / others[0] if question.kind == "ratio" else 100 * (first / others[0] - 1)


def _value(question: Question, solution: Solution, bands: list[Reference]) -> float:
    name = question.measure
    if not solution.converged or (name == "speed_mps" and not is_emergent(solution)):
        return float("nan")
    if name == "iterations":
        return sum(stage.iterations for stage in solution.record.stages)
    if name in ("shape_error_deg", "force_error_bw"):
        reference = reference_for(solution, bands, gait=question.gait)
        return score_solution(solution, reference)[name] if reference else float("nan")
    return measure(solution, [name])[name]
