from pathlib import Path
from typing import Annotated

from typer import Option

from gaitprior.analysis.slope import slope_table
from gaitprior.base.errors import InputError
from gaitprior.base.storage import write_table
from gaitprior.data.lankford2020 import lankford2020_cost_by_slope
from gaitprior.ocp.solution import Solution
from gaitprior.plots.slope import plot_slopes
from gaitprior.plots.style import save_figure


def run(
    table: Path, raw: Path, solutions: list[Path], figures: Annotated[list[Path], Option()]
) -> None:
    """Tabulate and draw walks on slopes, all at one speed, against the measured cost."""
    walks = [Solution.load(path) for path in solutions]
    speed, *others = {walk.scenario.speed for walk in walks}
    if others or speed == "free":
        raise InputError("experiments.slopes: its solves must share one fixed speed")
    found = slope_table(walks, lankford2020_cost_by_slope(raw, speed))
    write_table(table, found)
    figure = plot_slopes(found)
    for path in figures:
        save_figure(figure, path)
    print(found.to_string(index=False))
