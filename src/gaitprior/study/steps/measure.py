from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

from gaitprior.base.storage import write_table
from gaitprior.data.references import load_references
from gaitprior.ocp.solution import Solution
from gaitprior.study.experiment_rows import experiment_row
from gaitprior.study.solves import Role


def run(
    table: Path,
    solutions: list[Path],
    role: Annotated[list[str], Option(help="Of each solution: METHOD/CASE, or that/refined.")],
    references: Annotated[list[Path], Option()],
    inputs: Annotated[str, Option(help="Where the model, prior and references came from.")],
    vary: Annotated[str, Option(help="Dotted keys of the scenario, between spaces.")] = "",
) -> None:
    """Tabulate an experiment: a row for each solution, which lies in its method's folder."""
    bands = [band for path in references for band in load_references(path)]
    rows = []
    for path, own in zip(solutions, map(Role.parse, role), strict=True):
        solution = Solution.load(path)
        row = experiment_row(solution, own, vary.split(), bands)
        rows.append(row | {"inputs": inputs, "solve": f"{path.parent.name}/{path.stem}"})
        print(f"{path}: {solution.record.status}")
    write_table(table, pd.DataFrame(rows))
