from pathlib import Path

import pandas as pd

from gaitprior.data.nitschke2023 import MARKER_SETS
from gaitprior.ocp.solution import Solution
from gaitprior.plots.reconstruction import Pair, plot_reconstruction
from gaitprior.plots.style import save_figure
from gaitprior.study.markers.scores import reference_of
from gaitprior.study.markers.settings import Case, MarkerStudy


def run(table: Path, raw: Path, folder: Path, study: str, figures: list[Path]) -> None:
    """Draw the last trial's poses by one method, and every solve's errors."""
    settings, poses = MarkerStudy.model_validate_json(study), {}
    method, trial = settings.extras_method, settings.trials[-1]
    for markers in MARKER_SETS:
        names = (Case(markers=markers, prior=prior).name for prior in (False, True))
        plain, helped = (Solution.load(folder / method / f"{trial}+{n}.safetensors") for n in names)
        poses[markers] = Pair(plain, helped, reference_of(raw, trial, helped))
    figure = plot_reconstruction(pd.read_csv(table), poses, method=method, trial=trial)
    for path in figures:
        save_figure(figure, path)
