from pathlib import Path
from typing import Any

import pandas as pd

from gaitprior.analysis.size import stature_m
from gaitprior.base.storage import write_table
from gaitprior.body.model import Model
from gaitprior.data.references import load_references
from gaitprior.ocp.solution import Solution
from gaitprior.study.rows import measure_row


def run(table: Path, references: Path, solutions: list[Path]) -> None:
    """Tabulate each model's size, path fit and gait. A solution's file is named as its model."""
    bands = list(load_references(references))
    solved = {path.stem: Solution.load(path) for path in solutions}
    rows = [
        {"model": name, **_described(s.model), "speed_mps": s.speed_mps, **measure_row(s, bands)}
        for name, s in solved.items()
    ]
    write_table(table, pd.DataFrame(rows))


def _described(model: Model) -> dict[str, Any]:
    paths = [muscle.path for muscle in model.muscles]
    return {
        "stature_m": stature_m(model),
        "mass_kg": model.mass_kg,
        "coordinates": len(model.coordinates),
        "muscles": len(paths),
        "worst_length_error_mm": 1e3 * max(path.length_error_m for path in paths),
        "worst_moment_arm_error_mm": 1e3 * max(path.moment_arm_error_m for path in paths),
    }
