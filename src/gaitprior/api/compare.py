"""Two gaits side by side, and both solved again to see what their difference depends on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from gaitprior.analysis.effects import AS_GIVEN, Pair, effects
from gaitprior.analysis.summary import gait_of
from gaitprior.api.export import comparison_folder
from gaitprior.api.resolving import solvable
from gaitprior.base.errors import InputError
from gaitprior.base.storage import write_table
from gaitprior.ocp.solution import FILE_NAME, Solution, solution_file
from gaitprior.plots.comparison import plot_comparison, plot_robustness
from gaitprior.plots.style import save_figure
from gaitprior.prediction.parallel import on_all_cores
from gaitprior.prediction.solver import solve
from gaitprior.scenario import MAX_NODES, Scenario

PRIOR_FACTORS = (0.0, 0.5, 2.0)
STARTS = 2
FINER = 1.5

Gait = Solution | str | Path
Scenarios = Scenario | str | Path | Sequence[Scenario | str | Path]


def compare(
    a: Gait,
    b: Gait,
    *,
    robust: bool = False,
    out: str | Path | None = None,
    scenario: Scenarios = (),
) -> pd.DataFrame:
    """Tabulate what changes from one gait to another.

    Args:
        a: A prediction or a reconstruction, its file or its folder.
        b: The one to set against it.
        robust: Solve both again with other weights of the prior, other starts and a finer mesh.
        out: A folder for the table, the plots and those solutions.
        scenario: For `robust`, one or several scenarios or their files. They supply what a stored
            gait lacks: the code of its own cost terms, and its prior if that has moved.

    Returns:
        A row for each `measure` and `side`, with `a`, `b` and their difference `effect`. `robust`
        adds the effect in each variant, its range from `lowest` to `highest`, and a `flag`.
    """
    table, _ = compared(a, b, robust=robust, out=out, scenario=scenario)
    return table


def compared(
    a: Gait, b: Gait, *, robust: bool, out: str | Path | None, scenario: Scenarios = ()
) -> tuple[pd.DataFrame, dict[str, Pair]]:
    """The table of `compare`, and the pairs behind it by variant."""
    given = Pair(_loaded(a), _loaded(b))
    sources = scenario if isinstance(scenario, list | tuple) else [scenario]
    if sources and not robust:
        raise InputError("scenario: only a robust comparison solves again, and takes one")
    scenarios = [_scenario(source) for source in sources]
    for letter, solution in zip("AB", given, strict=True):
        if robust and solution.tracking:
            raise InputError(
                f"gait {letter}: a robust comparison predicts both gaits again, and this is a "
                "reconstruction; compare it without --robust"
            )

    names = ["comparison.csv", "comparison.png"]
    if robust:
        names += ["robustness.png", *(_file(v, x) for v in variations(given.a) for x in "ab")]
    inputs = [*given.a.inputs, *given.b.inputs, *(p for own in scenarios for p in own.files)]
    inputs += [Path(source) for source in sources if isinstance(source, str | Path)]
    folder = None if out is None else comparison_folder(Path(out), names, inputs)
    if folder:
        folder.check()

    others = _solved_again(given, scenarios) if robust else {}
    variants = {AS_GIVEN: given} | others
    table = effects(variants)
    if folder:
        with folder.replacing() as new:
            _write(new, table, given, others)
    return table, variants


def variations(solution: Solution) -> dict[str, Scenario]:
    """Each differs from the solution's own scenario in one way."""
    scenario = solution.scenario.with_weights(solution.record.weights).replace(start="shipped")
    weight, finer = scenario.cost_weights["prior"], min(round(FINER * scenario.nodes), MAX_NODES)
    cold = scenario.replace(start="generic", gait=gait_of(solution))
    return {
        **{f"prior_x{k:g}": scenario.replace(weights={"prior": k * weight}) for k in PRIOR_FACTORS},
        **{f"start_{n}": cold.replace(seed=scenario.seed + n) for n in range(1, STARTS + 1)},
        "finer_mesh": scenario.replace(solver={"nodes": finer}),
    }


def _solved_again(given: Pair, supplied: Sequence[Scenario]) -> dict[str, Pair]:
    # All that can be refused is, before the first solve.
    tasks = []
    for letter, stored in zip("AB", given, strict=True):
        try:
            solution, prior = solvable(stored, supplied)
        except InputError as error:
            raise InputError(f"gait {letter}: {error}") from error
        for scenario in (variants := variations(solution)).values():
            start = None if scenario.start == "generic" else solution
            tasks.append(partial(solve, scenario, solution.model, prior, start))
    solved = on_all_cores(tasks, "Solving the variants")
    return dict(zip(variants, map(Pair, solved, solved[len(variants) :]), strict=True))


def _write(folder: Path, table: pd.DataFrame, given: Pair, others: Mapping[str, Pair]) -> None:
    write_table(folder / "comparison.csv", table)
    save_figure(plot_comparison(given), folder / "comparison.png")
    if others:
        save_figure(plot_robustness(table), folder / "robustness.png")
    for name, pair in others.items():
        for letter, solution in zip("ab", pair, strict=True):
            solution.save(folder / _file(name, letter))


def _file(variant: str, letter: str) -> str:
    return f"variants/{variant}/{letter}/{FILE_NAME}"


def _loaded(given: Gait) -> Solution:
    if isinstance(given, Solution):
        return given
    return replace(Solution.load(given), inputs=(solution_file(given),))


def _scenario(given: object) -> Scenario:
    if isinstance(given, str | Path):
        return Scenario.load(given)
    if not isinstance(given, Scenario):
        raise InputError(f"scenario: expected a Scenario or a YAML file, not {given!r:.60}")
    return given
