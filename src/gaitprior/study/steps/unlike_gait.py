from pathlib import Path

import pandas as pd

from gaitprior.base.storage import write_table


def run(table: Path, movements: list[Path]) -> None:
    """Gather the movements' rows."""
    write_table(table, pd.concat(map(pd.read_csv, movements)))
