from pathlib import Path

from gaitprior.base.storage import write_table
from gaitprior.data.addbiomechanics import b3d_outcomes
from gaitprior.data.build import build_corpus, require_frames, store_corpus
from gaitprior.data.settings import CorpusSettings


def run(trials: Path, raw: Path, settings: str, corpus: Path, table: Path) -> None:
    """Build the training corpus, and the table of what was kept and dropped."""
    given = CorpusSettings.model_validate_json(settings)
    if given.b3d_folder:
        report = store_corpus(b3d_outcomes(given.b3d_folder, given), corpus, mirror=given.mirror)
        require_frames(report, given.b3d_folder)
    else:
        built, report = build_corpus(trials, raw, given)
        built.save(corpus)
    write_table(table, report)
    print(report.groupby("dataset")[["kept_s", "dropped_s"]].sum())
