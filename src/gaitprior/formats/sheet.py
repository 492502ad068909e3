"""A table of text, as spreadsheets save it."""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.settings import unknown
from gaitprior.base.yaml_text import plain_key
from gaitprior.formats.text import MISSING, Line, TextFile, separator_of

MAX_TITLES = 100


def read_cells(
    file: TextFile, is_header: Callable[[list[str]], bool] = bool
) -> tuple[Line, pd.DataFrame]:
    """The header, which may follow titles, and the cells under it by the line of their row."""
    header = next(
        (line for line in file.lines[:MAX_TITLES] if _fits(file, line, is_header)), file.lines[0]
    )
    # pandas would count rows and not lines, and would pad a row that is cut short
    lines = [f"{text}\n" for text in file.texts[header.number - 1 :]]
    separator = separator_of(header) or ","
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, start = dict[int, list[str]](), 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:  # a stray quote must not swallow the rows below it
                next(csv.reader(lines[start:], reader.dialect, strict=True))
            if any(cells := [cell.strip() for cell in cells]) or not rows:
                rows[header.number + start] = cells
            start = reader.line_num
    except csv.Error:
        cause = "a quote is not closed, or a cell is too long"
        raise file.error(Line(header.number + start, ""), cause) from None

    headings = rows.pop(header.number)
    while headings and not headings[-1]:
        headings.pop()
    for number, cells in rows.items():
        if stray := "".join(cells[len(headings) :]):
            raise file.error(Line(number, ""), f"{stray!r:.40} is in a column that has no name")
        if len(cells) < len(headings):
            raise file.error(Line(number, ""), f"{len(cells)} cells for {len(headings)} columns")
    named = [cells[: len(headings)] for cells in rows.values()]
    return header, pd.DataFrame(named, index=list(rows), columns=headings, dtype=str)


def _fits(file: TextFile, line: Line, is_header: Callable[[list[str]], bool]) -> bool:
    """A heading may itself take several lines."""
    lines = (
        f"{text[: csv.field_size_limit() // 10]}\n" for text in file.texts[line.number - 1 :][:9]
    )
    return is_header(next(csv.reader(lines, delimiter=separator_of(line) or ",")))


def read_series(path: Path, names: Sequence[str]) -> pd.DataFrame:
    """`time` and some other columns of numbers. A heading may have capitals, and spaces for `_`."""
    file, names = TextFile(path), ["time", *names]
    header, table = read_cells(file, lambda cells: "time" in map(plain_key, cells))
    found = [*map(plain_key, table.columns)]
    for name in names:
        if name not in found:
            raise file.error(header, unknown("column", name, found))
        if found.count(name) > 1:
            raise file.error(header, f"two columns are named {name!r}")
    cells = table.set_axis(found, axis=1)[names].itertuples(name=None)
    rows = [Line(number, ";".join(own)) for number, *own in cells]
    values = file.numbers(Line(header.number, ";".join(names)), rows, names)
    return pd.DataFrame(values, columns=names)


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
