from pathlib import Path

import pandas as pd

from gaitprior.base.storage import write_table
from gaitprior.study.markers.weights import with_choice


def run(table: Path, tries: list[Path]) -> None:
    """Gather the candidates' scores, and mark the best."""
    write_table(table, with_choice(pd.concat(map(pd.read_csv, tries), ignore_index=True)))
