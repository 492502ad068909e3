from pathlib import Path

import pandas as pd

from gaitprior.analysis.measures import SCORED_SPEEDS_MPS
from gaitprior.analysis.regression import regress
from gaitprior.base.storage import write_table
from gaitprior.data.build import reason_to_skip
from gaitprior.data.recording import load_recording
from gaitprior.data.references import save_references
from gaitprior.data.settings import CorpusSettings
from gaitprior.data.trials import read_trials
from gaitprior.data.walkers import trial_strides
from gaitprior.prior.density import Prior


def run(
    trials: Path, raw: Path, corpus_settings: str, prior: Path, predictions: Path, forms: Path
) -> None:
    """Regress the cycles of the people whom a prior was trained on."""
    settings = CorpusSettings.model_validate_json(corpus_settings)
    people = Prior.load(prior).trained_on
    kept = [t for t in read_trials(trials) if not reason_to_skip(t, settings)]
    if settings.b3d_folder:  # the prior saw none of the sheet's people
        people = tuple(trial.person for trial in kept)
    predicted, tables = [], []
    for gait, speeds_mps in SCORED_SPEEDS_MPS.items():
        own = [trial for trial in kept if trial.gait == gait and trial.person in people]
        strides = [trial_strides(trial, load_recording(trial, raw, settings)) for trial in own]
        for trial, found in zip(own, strides, strict=True):
            print(f"{trial.name}: {len(found)} strides")
        cycles, table = regress([found for found in strides if found], gait, speeds_mps)
        predicted += cycles
        tables.append(table)
    save_references(predictions, predicted)
    write_table(forms, pd.concat(tables))
