"""Predicted effects of interventions against measured ones. See docs/measures.md."""

from pathlib import Path

from gaitprior.base.settings import Settings
from gaitprior.study.config import overrides
from gaitprior.study.experiment import Experiment
from gaitprior.study.experiments.what_if.benchmark import Benchmark, Condition
from gaitprior.study.experiments.what_if.figure import plot_effects
from gaitprior.study.experiments.what_if.tables import effects_table, left_out_table, scores_table


class Options(Settings):
    effects: Path = Path("config/what_if.yaml")
    unseal: bool = False  # whether the sealed kinds are solved and scored


def plan(experiment: Experiment) -> None:
    options, name, methods = experiment.options(Options), experiment.name, experiment.block.methods
    benchmark = Benchmark.load(options.effects)
    solutions: dict[str, Path] = {}
    for case in benchmark.cases():
        for method in methods if benchmark.is_open(case, options.unseal) else ():
            solutions |= dict(_solve(experiment, method, each) for each in case.conditions)
    given = {"methods": methods, "unseal": options.unseal, "solutions": solutions}
    table = experiment.table(name, effects_table, benchmark=options.effects, **given)
    experiment.table(f"{name}_scores", scores_table, effects=table)
    experiment.table(f"{name}_left_out", left_out_table, benchmark=options.effects)
    experiment.figure(name, plot_effects, effects=table)


def _solve(experiment: Experiment, method: str, condition: Condition) -> tuple[str, Path]:
    name, common = condition.solve_name(method), overrides(experiment.block.scenario)
    scenario = experiment.plan.solves.scenario(method, common, condition.changes)
    start = condition.start.solve_name(method) if condition.start else None
    return name, experiment.solve(name, scenario, prior=method, start=start)
