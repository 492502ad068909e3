from pathlib import Path

import pandas as pd

from gaitprior.body.model import Model
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.study.markers.settings import Case, trial_of
from gaitprior.study.markers.trials import reconstruct_trial
from gaitprior.study.markers.weights import chosen_weights


def run(
    result: Path,
    raw: Path,
    model: Path,
    prior: Path,
    weights: Path,
    weighted_as: str,
    scenario: str,
    case: str,
) -> None:
    """Reconstruct the trial that `result` is named after. A solve that fails is saved too."""
    seen = Case.model_validate_json(case)
    solved = reconstruct_trial(
        raw,
        trial_of(result.name),
        seen,
        Model.load(model),
        chosen_weights(pd.read_csv(weights), weighted_as, prior=seen.prior),
        Scenario.model_validate_json(scenario),
        Prior.load(prior),
    )
    solved.save(result)
    print(f"{solved.record.status} after {solved.record.seconds:.1f} s")
