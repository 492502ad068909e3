from pathlib import Path

import pandas as pd

from gaitprior.analysis.targets import targets_table
from gaitprior.base.storage import write_table


def run(table: Path, realism: Path, transition: Path, method: str) -> None:
    """Hold a method's realism against the project's targets."""
    targets = targets_table(method, pd.read_csv(realism), pd.read_csv(transition))
    write_table(table, targets)
    print(f"{targets['met'].sum()} of {len(targets)} targets are met")
