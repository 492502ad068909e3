from pathlib import Path

import pandas as pd

from gaitprior.base.storage import write_table
from gaitprior.ocp.solution import Solution
from gaitprior.study.markers.scores import accuracy_row
from gaitprior.study.markers.settings import MarkerStudy, trial_of


def run(table: Path, raw: Path, folder: Path, study: str) -> None:
    """Score the paper's experiment, whose solves lie in `folder`."""
    rows = []
    for solve, case in MarkerStudy.model_validate_json(study).solves.items():
        result, trial = Solution.load(folder / f"{solve}.safetensors"), trial_of(solve)
        labels = {"method": solve.partition("/")[0], "trial": trial}
        rows.append(labels | case.model_dump(exclude={"forces"}) | accuracy_row(raw, trial, result))
    write_table(table, pd.DataFrame(rows))
