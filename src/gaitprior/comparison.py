"""Two gaits side by side, and both solved again to see what their difference depends on."""

import logging
from pathlib import Path

import pandas as pd

from gaitprior import assets
from gaitprior.analysis.effects import AS_GIVEN, Pair, effects
from gaitprior.analysis.summary import gait_of
from gaitprior.ocp.own_costs import function_of
from gaitprior.ocp.solution import FILE_NAME, Solution
from gaitprior.ocp.solver import solve
from gaitprior.plots.comparison import plot_comparison, plot_robustness
from gaitprior.plots.style import save_figure
from gaitprior.prior.density import Prior
from gaitprior.scenario import MAX_NODES, Scenario
from gaitprior.storage import require_folder, write_table

log = logging.getLogger(__name__)

PRIOR_FACTORS = (0.0, 0.5, 2.0)
STARTS = 2
FINER = 1.5


def compare(
    a: Solution | str | Path,
    b: Solution | str | Path,
    *,
    robust: bool = False,
    out: str | Path | None = None,
) -> pd.DataFrame:
    """What changes from gait `a` to gait `b`, each a solution, its file or its folder.

    `robust` solves both again with other weights of the prior, other starts and a finer mesh.
    `out` is a folder for the table, the plots and those solutions. See docs/compare.md.
    """
    table, _ = compared(Pair(_loaded(a), _loaded(b)), robust=robust, out=out)
    return table


def compared(
    given: Pair, *, robust: bool, out: str | Path | None
) -> tuple[pd.DataFrame, dict[str, Pair]]:
    """The table of `compare`, and the pairs behind it by variant."""
    folder = None if out is None else require_folder(Path(out))
    variants = {AS_GIVEN: given} | (_solved_again(given, folder) if robust else {})
    table = effects(variants)
    if folder:
        write_table(folder / "comparison.csv", table)
        save_figure(plot_comparison(given), folder / "comparison.png")
        (folder / "robustness.png").unlink(missing_ok=True)  # it would be of an earlier table
        if robust:
            save_figure(plot_robustness(table), folder / "robustness.png")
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


def _solved_again(given: Pair, folder: Path | None) -> dict[str, Pair]:
    # All that can be refused is, before the first solve.
    tasks = [(s, variations(s), Prior.load(s.scenario.prior or assets.PRIOR)) for s in given]
    for solution in given:
        for name, cost in solution.scenario.costs.items():
            function_of(name, cost)
    pairs, names = {}, list(tasks[0][1])
    for number, name in enumerate(names, 1):
        solved = []
        for letter, (solution, scenarios, prior) in zip(Pair._fields, tasks, strict=True):
            log.info("Variant %d of %d, %s: gait %s", number, len(names), name, letter.upper())
            start = None if scenarios[name].start == "generic" else solution
            solved.append(solve(scenarios[name], solution.model, prior, start))
            if folder:
                solved[-1].save(folder / "variants" / name / letter / FILE_NAME)
        pairs[name] = Pair(*solved)
    return pairs


def _loaded(given: Solution | str | Path) -> Solution:
    return given if isinstance(given, Solution) else Solution.load(given)
