from pathlib import Path

import pandas as pd

from gaitprior.base.storage import write_table
from gaitprior.body.model import Model
from gaitprior.ocp.solution import Solution
from gaitprior.study.markers.scores import gap_row, inverse_dynamics_row
from gaitprior.study.markers.settings import GAP_CASES, NO_MARKERS, MarkerStudy


def run(table: Path, raw: Path, model: Path, folder: Path, study: str) -> None:
    """Residuals, marker error and force error, from inverse dynamics to sensors alone."""
    settings, rows = MarkerStudy.model_validate_json(study), []
    for trial in settings.trials:
        row = inverse_dynamics_row(raw, trial, Model.load(model))
        rows.append({"approach": "inverse kinematics + dynamics", "trial": trial} | row)
        for approach, case in GAP_CASES.items():
            path = folder / settings.extras_method / f"{trial}+{case.name}.safetensors"
            row = gap_row(raw, trial, Solution.load(path), is_placed=case.markers != NO_MARKERS)
            rows.append({"approach": approach, "trial": trial} | row)
    write_table(table, pd.DataFrame(rows))
