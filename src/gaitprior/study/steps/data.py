"""From public files to a body and the corpus."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.storage import write_table, write_text
from gaitprior.body import osim as importer
from gaitprior.body.model import Model
from gaitprior.data.addbiomechanics import b3d_outcomes
from gaitprior.data.build import (
    Outcome,
    gathered,
    require_frames,
    screen_trials,
    store_corpus,
    training_trials,
)
from gaitprior.data.corpus import Corpus
from gaitprior.data.download import OFFLINE_VARIABLE, fetch_all
from gaitprior.data.settings import CorpusSettings
from gaitprior.data.sources import SourceFile
from gaitprior.data.trials import read_trials
from gaitprior.study.datasets.captures.steps import folder_of


def fetch(out: Path, files: list[SourceFile]) -> None:
    """Fetch files into the folder of `out`, a receipt that `sha256sum --check` can read."""
    try:
        fetch_all(files, out.parent)
    except InputError as error:
        advice = f"With {OFFLINE_VARIABLE}=1, a run uses the shipped model, prior and bands instead"
        raise InputError(f"{error}. {advice}") from None
    write_text(out, "".join(f"{file.sha256}  {file.path}\n" for file in files))


def preprocess(
    out: Path, table: Path, trials: Path, raw: Path, solved: list[Path], settings: CorpusSettings
) -> None:
    """Build the training corpus, and the table of what was kept and dropped.

    `solved` has the sheet of each person whose angles come from our own inverse kinematics.
    """
    if folder := settings.b3d_folder:
        report = store_corpus(b3d_outcomes(folder, settings), out, mirror=settings.mirror)
        require_frames(report, folder)
    else:
        listed = screen_trials(training_trials(trials, settings), raw, settings)
        corpus, report = gathered(listed + _screened(solved, settings), trials, settings)
        corpus.save(out)
    write_table(table, report)


def held_out_corpus(solved: list[Path], settings: CorpusSettings) -> tuple[Corpus, pd.DataFrame]:
    """The people whom nothing trains on, in the form of the corpus."""
    return gathered(_screened(solved, settings), folder_of(solved[0]), settings)


def _screened(sheets: list[Path], settings: CorpusSettings) -> list[Outcome]:
    return [
        outcome
        for sheet in sheets
        for outcome in screen_trials(read_trials(sheet), folder_of(sheet), settings)
    ]


def import_model(osim: Path) -> Model:
    if TYPE_CHECKING:  # it runs as a child process, and this tells the fingerprint of it
        import gaitprior.body.osim.convert  # noqa: F401
    return importer.import_model(osim)
