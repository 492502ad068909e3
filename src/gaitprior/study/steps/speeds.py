from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

from gaitprior.analysis.modes import chosen, is_emergent
from gaitprior.base.storage import write_table
from gaitprior.data.references import load_references
from gaitprior.ocp.solution import Solution
from gaitprior.study.rows import measure_row


def run(
    table: Path,
    solutions: list[Path],
    references: Annotated[list[Path], Option()],
    inputs: Annotated[str, Option(help="Where the model, prior and references came from.")],
) -> None:
    """Tabulate the sweep: a row for each solution, which lies in its method's folder."""
    bands = [band for path in references for band in load_references(path)]
    rows = []
    for folder in dict.fromkeys(path.parent for path in solutions):
        own = {path.stem: Solution.load(path) for path in solutions if path.parent == folder}
        best = chosen(own.values())
        for name, solution in own.items():
            scenario, start = solution.scenario, solution.scenario.start
            rows.append(
                {
                    "method": folder.name,
                    "speed_mps": solution.speed_mps,
                    "speed": scenario.speed,
                    "seed": scenario.seed,
                    "start_gait": scenario.gait,
                    "parent": start.stem if isinstance(start, Path) else start,
                    "chosen": solution in best,
                    "emergent": is_emergent(solution),
                    **measure_row(solution, bands),
                    "inputs": inputs,
                    "solve": name,
                }
            )
            print(f"{folder.name}/{name}: {solution.record.status}")
    write_table(table, pd.DataFrame(rows))
