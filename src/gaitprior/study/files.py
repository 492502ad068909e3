"""Which of the listed public files each stage reads, so that no other is fetched."""

from pathlib import Path

from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.data import black2018, bovi2011, fukuchi2018, lankford2020, nitschke2023, predsim
from gaitprior.data.build import reason_to_skip
from gaitprior.data.fukuchi2017 import fukuchi2017_files
from gaitprior.data.sources import SourceFile, load_sources
from gaitprior.data.trials import read_trials
from gaitprior.data.walkers import walker_trials
from gaitprior.study.config import Study
from gaitprior.study.markers import outside

MODEL_FILE = "models/runmad.osim"
OTHER_MODELS = {
    "gait2392": "models/gait2392_thelen2003muscle.osim",
    "Rajagopal2016": "models/Rajagopal2016.osim",
    "RajagopalLaiUhlrich2023": "models/RajagopalLaiUhlrich2023.osim",
}


def needed_files(study: Study, trials_csv: Path) -> dict[str, list[SourceFile]]:
    """By the part of the data that they make. The list of sources lies beside `trials_csv`."""
    sources, trials = load_sources(trials_csv.parent), read_trials(trials_csv)
    paths = {
        "model": [MODEL_FILE],
        "other_models": list(OTHER_MODELS.values()),
        "corpus": [f for t in trials if not reason_to_skip(t, study.corpus) for f in t.files],
        "walkers": [f for t in walker_trials(trials, study.corpus) for f in t.files],
        "bovi2011": list(bovi2011.FILES),
        "fukuchi2017": fukuchi2017_files(study.references),
        "sealed": fukuchi2017_files(study.references, sealed=True),
        "trends": [*fukuchi2018.FILES, *lankford2020.FILES, *black2018.FILES],
        "predsim": list(predsim.FILES.values()),
    }
    if study.reconstruction:
        by_file = {trial.angle_file: trial for trial in trials}
        for file in study.reconstruction.chosen_on:
            if file not in by_file:
                raise InputError(
                    f"reconstruction.chosen_on: {unknown('angle file', file, by_file)}"
                )
        virtual = [f for file in study.reconstruction.chosen_on for f in by_file[file].files]
        paths["corpus"] += virtual
        paths["markers"] = list(nitschke2023.FILES)
        paths["recordings"] = list(outside.FILES)
    return {part: [sources.file(path) for path in sorted({*own})] for part, own in paths.items()}
