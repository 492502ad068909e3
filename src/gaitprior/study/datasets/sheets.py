"""The plain CSV tables that some sources publish."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.settings import unknown
from gaitprior.formats.sheet import read_cells
from gaitprior.formats.text import MISSING, Line, TextFile


def read_sheet(path: Path, numbers: Sequence[str], labels: Sequence[str] = ()) -> pd.DataFrame:
    """Columns of numbers and of text, by heading, from the rows that have all of those numbers."""
    file = TextFile(path)
    header, table = read_cells(file)
    for name in (*numbers, *labels):
        if name not in table:
            raise file.error(header, unknown("column", name, table.columns))
    table = table.loc[:, ~table.columns.duplicated(keep="last")][[*numbers, *labels]]
    for name in numbers:
        table = table[~table[name].str.fullmatch(MISSING)]
    if table.empty:
        raise file.error(header, f"no row has all of {', '.join(numbers)}")
    for name in numbers:
        values = pd.to_numeric(table[name], errors="coerce").astype(float)
        for number in table.index[~np.isfinite(values)]:
            cause = f"{table[name][number][:30]!r} in column {name} is not a number"
            raise file.error(Line(number, ""), cause)
        table = table.assign(**{name: values})
    return table.reset_index(drop=True)
