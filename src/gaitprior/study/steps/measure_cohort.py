from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

from gaitprior.analysis.size import stature_m
from gaitprior.base.storage import write_table
from gaitprior.data.references import load_references
from gaitprior.ocp.solution import Solution
from gaitprior.study.cohort import Person, draw_cohort
from gaitprior.study.cohort_w2 import compare_w2
from gaitprior.study.extras import BASELINE, Cohort
from gaitprior.study.rows import measure_row


def run(
    table: Path,
    w2_table: Path,
    cohort: str,
    solutions: list[Path],
    references: Annotated[list[Path], Option()],
) -> None:
    """Tabulate solutions, each of which lies in its person's folder, and their W2 together."""
    bands = [band for path in references for band in load_references(path)]
    people = draw_cohort(Cohort.model_validate_json(cohort))
    solved = [(path.parent.name, Solution.load(path)) for path in solutions]
    rows = [
        {"person": name}
        | dict(people.get(name) or _generic(solution))
        | {"speed_mps": solution.speed_mps}
        | measure_row(solution, bands)
        for name, solution in solved
    ]
    write_table(table, pd.DataFrame(rows))

    singles = [solution for name, solution in solved if name == BASELINE]
    members = [solution for name, solution in solved if name != BASELINE]
    write_table(w2_table, compare_w2(singles, members, bands))


def _generic(solution: Solution) -> Person:
    model = solution.model
    return Person(sex="man", stature_m=stature_m(model), mass_kg=model.mass_kg, strength=1)
