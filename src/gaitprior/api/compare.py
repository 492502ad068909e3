"""Gaits side by side, and all solved again to see what their differences depend on."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import pandas as pd

from gaitprior.analysis.effects import AS_GIVEN, effects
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
Gaits = dict[str, Solution]  # by name
Scenarios = Scenario | str | Path | Sequence[Scenario | str | Path]


def compare(
    a: Gait | Mapping[str, Gait],
    b: Gait | None = None,
    *others: Gait,
    robust: bool = False,
    out: str | Path | None = None,
    scenario: Scenarios = (),
) -> pd.DataFrame:
    """Tabulate what changes from one gait to each of some others.

    Args:
        a: A solution, its file or its folder. Or all the gaits at once, as a dict by name.
        b: The one to set against it. A file goes by its name, and a solution by a letter.
        *others: Any more to set against it.
        robust: Solve all again with other weights of the prior, other starts and a finer mesh.
        out: A folder for the table, the plots and those solutions.
        scenario: For `robust`, one or several scenarios or their files. They supply what a stored
            gait lacks: the code of its own cost terms, and its prior if that has moved.

    Returns:
        For each gait but the first, a row for each `measure` and `side`: the first gait's value
        `a`, this one's `b`, their difference `effect`, and `a_name` and `b_name`. `robust` adds the
        effect in each variant, its range from `lowest` to `highest`, and a `flag`.
    """
    if isinstance(a, Mapping) and b is not None:
        raise InputError("a dict names all the gaits, so give no others beside it")
    gaits = a if isinstance(a, Mapping) else named([a] if b is None else [a, b, *others])
    return compared(gaits, robust=robust, out=out, scenario=scenario)[0]


def named(gaits: Sequence[Gait]) -> dict[str, Gait]:
    """A file or folder by as much of its path as tells it from the others."""
    for gait in gaits:
        if not isinstance(gait, Gait):
            raise InputError(f"expected a solution, its file or its folder, not {gait!r:.60}")
    paths = {i: _place(gait) for i, gait in enumerate(gaits) if not isinstance(gait, Solution)}
    common = os.path.commonpath([path.parent for path in paths.values()] or [Path()])
    by_name: dict[str, Gait] = {}
    for i, gait in enumerate(gaits):
        name = paths[i].relative_to(common).as_posix() if i in paths else _letter(i).upper()
        by_name[f"{name} ({i + 1})" if name in by_name else name] = gait
    return by_name


def compared(
    gaits: Mapping[str, Gait], *, robust: bool, out: str | Path | None, scenario: Scenarios = ()
) -> tuple[pd.DataFrame, dict[str, Gaits]]:
    """The table of `compare`, and the gaits behind it by variant."""
    if len(gaits) < 2:
        raise InputError("a comparison needs two gaits or more")
    given = {str(name): _loaded(gait) for name, gait in gaits.items()}
    sources = scenario if isinstance(scenario, list | tuple) else [scenario]
    if sources and not robust:
        raise InputError("scenario: only a robust comparison solves again, and takes one")
    scenarios = [_scenario(source) for source in sources]
    for name, solution in given.items():
        if robust and (solution.person or solution.scenario.person):
            raise InputError(
                f"gait {name}: a robust comparison predicts the gaits again from no "
                "measurement, and this is a person's; compare it without --robust"
            )
        if robust and solution.tracking:
            raise InputError(
                f"gait {name}: a robust comparison predicts the gaits again, and this is a "
                "reconstruction; compare it without --robust"
            )

    names, numbers = ["comparison.csv", "comparison.png"], range(len(given))
    if robust:
        names += map(_robustness_file, numbers[1:])
        names += [_file(v, i) for v in variations(next(iter(given.values()))) for i in numbers]
    inputs = [path for solution in given.values() for path in solution.inputs]
    inputs += [path for own in scenarios for path in own.files]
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
    scenario = solution.scenario.with_weights(solution.scenario.cost_weights).replace(
        start="shipped"
    )
    weight, finer = scenario.cost_weights["prior"], min(round(FINER * scenario.nodes), MAX_NODES)
    cold = scenario.replace(start="generic", gait=gait_of(solution))
    return {
        **{f"prior_x{k:g}": scenario.replace(weights={"prior": k * weight}) for k in PRIOR_FACTORS},
        **{f"start_{n}": cold.replace(seed=scenario.seed + n) for n in range(1, STARTS + 1)},
        "finer_mesh": scenario.replace(solver={"nodes": finer}),
    }


def _solved_again(given: Gaits, supplied: Sequence[Scenario]) -> dict[str, Gaits]:
    # All that can be refused is, before the first solve.
    tasks = {}
    for name, stored in given.items():
        try:
            solution, prior = solvable(stored, supplied)
        except InputError as error:
            raise InputError(f"gait {name}: {error}") from error
        for variant, scenario in variations(solution).items():
            start = None if scenario.start == "generic" else solution
            tasks[variant, name] = partial(solve, scenario, solution.model, prior, start)
    variants: dict[str, Gaits] = {}
    solved = on_all_cores(list(tasks.values()), "Solving the variants")
    for (variant, name), solution in zip(tasks, solved, strict=True):
        variants.setdefault(variant, {})[name] = solution
    return variants


def _write(folder: Path, table: pd.DataFrame, given: Gaits, others: Mapping[str, Gaits]) -> None:
    write_table(folder / "comparison.csv", table)
    save_figure(plot_comparison(given), folder / "comparison.png")
    for number, (_, rows) in enumerate(table.groupby("b_name", sort=False) if others else (), 1):
        save_figure(plot_robustness(rows), folder / _robustness_file(number))
    for variant, gaits in others.items():
        for number, solution in enumerate(gaits.values()):
            solution.save(folder / _file(variant, number))


def _file(variant: str, number: int) -> str:
    return f"variants/{variant}/{_letter(number)}/{FILE_NAME}"


def _robustness_file(number: int) -> str:
    return "robustness.png" if number == 1 else f"robustness_{_letter(number)}.png"


def _letter(number: int) -> str:
    return ascii_lowercase[number] if number < len(ascii_lowercase) else str(number + 1)


def _place(gait: str | Path) -> Path:
    """Its path, without what all solutions' paths end in."""
    path = Path(gait).resolve()
    path = path.parent if path.name == FILE_NAME else path
    return path.with_suffix("") if path.suffix == Path(FILE_NAME).suffix else path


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
