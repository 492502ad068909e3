"""From public files to a body and the corpus."""

from pathlib import Path
from typing import TYPE_CHECKING

from gaitprior.base.errors import InputError
from gaitprior.base.storage import write_table, write_text
from gaitprior.body import osim as importer
from gaitprior.body.model import Model
from gaitprior.data.addbiomechanics import b3d_outcomes
from gaitprior.data.build import build_corpus, require_frames, store_corpus
from gaitprior.data.download import OFFLINE_VARIABLE, fetch_all
from gaitprior.data.settings import CorpusSettings
from gaitprior.data.sources import SourceFile


def fetch(out: Path, files: list[SourceFile]) -> None:
    """Fetch files into the folder of `out`, a receipt that `sha256sum --check` can read."""
    try:
        fetch_all(files, out.parent)
    except InputError as error:
        advice = f"With {OFFLINE_VARIABLE}=1, a run uses the shipped model, prior and bands instead"
        raise InputError(f"{error}. {advice}") from None
    write_text(out, "".join(f"{file.sha256}  {file.path}\n" for file in files))


def preprocess(out: Path, table: Path, trials: Path, raw: Path, settings: CorpusSettings) -> None:
    """Build the training corpus, and the table of what was kept and dropped."""
    if folder := settings.b3d_folder:
        report = store_corpus(b3d_outcomes(folder, settings), out, mirror=settings.mirror)
        require_frames(report, folder)
    else:
        corpus, report = build_corpus(trials, raw, settings)
        corpus.save(out)
    write_table(table, report)


def import_model(osim: Path) -> Model:
    if TYPE_CHECKING:  # it runs as a child process, and this tells the fingerprint of it
        import gaitprior.body.osim.convert  # noqa: F401
    return importer.import_model(osim)
