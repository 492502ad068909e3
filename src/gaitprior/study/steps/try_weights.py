from pathlib import Path

import pandas as pd

from gaitprior.base.storage import write_table
from gaitprior.body.model import Model
from gaitprior.data.trials import read_trials
from gaitprior.ocp.tracked import Weights
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.study.markers.weights import tries


def run(
    table: Path,
    raw: Path,
    sheet: Path,
    model: Path,
    prior: Path,
    scenario: str,
    weights: str,
    angle_files: list[str],
) -> None:
    """Score one candidate's weights, for the method that the table's folder is named after."""
    trials = {trial.angle_file: trial for trial in read_trials(sheet)}
    rows = tries(
        raw,
        [trials[file] for file in angle_files],
        Model.load(model),
        Weights.model_validate_json(weights),
        Scenario.model_validate_json(scenario),
        Prior.load(prior),
    )
    write_table(table, pd.DataFrame({"method": table.parent.name, **row} for row in rows))
