from pathlib import Path

from gaitprior.base.storage import write_table
from gaitprior.data.corpus import Corpus
from gaitprior.prior.settings import PriorSettings
from gaitprior.prior.sizes import compare_sizes


def run(corpus: Path, table: Path) -> None:
    """Train the package's prior at several sizes."""
    write_table(table, compare_sizes(Corpus.load(corpus), PriorSettings()))
