from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
from typer import Argument, Option

from gaitprior.base.errors import InputError
from gaitprior.data.references import load_references
from gaitprior.ocp.solution import Solution
from gaitprior.plots import experiments
from gaitprior.plots.outcomes import Outcomes
from gaitprior.plots.style import save_figure


def run(
    question: Literal["objectives", "energy_models", "weakness", "contact"],
    table: Path,
    measured: Path,
    solutions: Annotated[list[Path], Argument(help="In the order of the table's rows.")],
    references: Annotated[list[Path], Option()],
    figures: Annotated[list[Path], Option()],
    vary: Annotated[str, Option(help="Dotted keys of the scenario, between spaces.")] = "",
    note: Annotated[str, Option(help="A line under the figure.")] = "",
) -> None:
    """Draw an experiment, in the form that suits its question."""
    rows = pd.read_csv(table)
    if len(rows) != len(solutions):
        raise InputError(f"{table}: {len(rows)} rows, but {len(solutions)} solutions were given")
    rows["solution"] = pd.Series([Solution.load(path) for path in solutions])
    bands = [band for path in references for band in load_references(path)]
    outcomes = Outcomes.of(rows, vary.split())
    if question == "objectives":
        figure = experiments.plot_objectives(outcomes, pd.read_csv(measured), bands, [note])
    elif question == "energy_models":
        figure = experiments.plot_energy_models(outcomes, [note])
    elif question == "weakness":
        figure = experiments.plot_weakness(outcomes, [note])
    else:
        figure = experiments.plot_contact(outcomes, [note])
    for path in figures:
        save_figure(figure, path)
