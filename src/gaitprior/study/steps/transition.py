from pathlib import Path

import pandas as pd

from gaitprior.analysis.transition import transitions
from gaitprior.base.storage import write_table


def run(speeds: Path, table: Path) -> None:
    """Tabulate where each method and seed passes from walk to run, and its free speed."""
    sweep = pd.read_csv(speeds)
    write_table(table, transitions(sweep).assign(inputs=sweep["inputs"].iloc[0]))
