from pathlib import Path

from gaitprior.data.addbiomechanics import b3d_outcomes
from gaitprior.data.settings import CorpusSettings
from gaitprior.data.store import require_frames, store_corpus
from gaitprior.storage import write_table


def run(folder: Path, settings: str, corpus: Path, table: Path) -> None:
    """Store the corpus of a folder of .b3d files, and the table of what was kept and dropped."""
    reading = CorpusSettings.model_validate_json(settings)
    report = store_corpus(b3d_outcomes(folder, reading), corpus, mirror=reading.mirror)
    require_frames(report, folder)
    write_table(table, report)
    print(report.groupby("dataset")[["kept_s", "dropped_s"]].sum())
