"""Where the public files are listed and kept, and which of them each stage reads."""

from pathlib import Path

from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.data.build import reason_to_skip
from gaitprior.data.sources import load_sources
from gaitprior.data.trials import read_trials
from gaitprior.study.config import Study
from gaitprior.study.datasets import bovi2011, predsim, trends
from gaitprior.study.datasets.captures.sets import people
from gaitprior.study.datasets.fukuchi2017 import fukuchi2017_files
from gaitprior.study.datasets.walkers import walker_trials

CONFIG, RAW, PUBLISHED = Path("config"), Path("results/raw"), Path("results/published")
TRIALS = CONFIG / "trials.csv"
MODEL_FILE = "models/runmad.osim"
SEALED, MARKER_SETS = "sealed", "marker_sets"


def needed_files(study: Study) -> dict[str, list[str]]:
    """Their paths, by the part of the data that they make. An experiment adds its own."""
    trials = read_trials(TRIALS)
    corpus = [trial for trial in trials if not reason_to_skip(trial, study.corpus)]
    by_file = {trial.angle_file: trial for trial in trials}
    for file in study.reconstruction.chosen_on if study.reconstruction else ():
        if file not in by_file:
            raise InputError(f"reconstruction.chosen_on: {unknown('angle file', file, by_file)}")
        corpus.append(by_file[file])
    captured = people(load_sources(CONFIG)) if study.uses_marker_sets else {}
    return {
        "model": [MODEL_FILE],
        "corpus": [file for trial in corpus for file in trial.files],
        MARKER_SETS: [file for files in captured.values() for file in files],
        "walkers": [file for trial in walker_trials(trials, study.corpus) for file in trial.files],
        "bovi2011": list(bovi2011.FILES),
        "fukuchi2017": fukuchi2017_files(study.references),
        SEALED: fukuchi2017_files(study.references, sealed=True),
        "trends": [trends.FUKUCHI_FILE, trends.LANKFORD_FILE, trends.BLACK_FILE],
        "predsim": list(predsim.FILES.values()),
    }
