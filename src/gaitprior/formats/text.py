"""Rows of numbers under a header, as .mot, .sto and .trc files hold them."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.storage import read_text
from gaitprior.formats.table import MAX_FILE_BYTES

# An empty cell, and NaN as C runtimes and spreadsheets print it
MISSING = r"(?i:|[-+]?(?:nan(?:\(\w*\))?|1\.#(?:qnan|ind|inf)0*)|#?n/?a)"
LARGEST_VALUE = 1e30  # exporters mark a gap with the largest number they have
MAX_TYPICAL_STEP_S = 0.5
SAME_TIME_S = 1e-9
SAME_SHARE = 1e-3  # of a column's range: rows that differ by less are one row, rounded twice
MAX_COLUMNS = 10_000
MAX_NAME_LENGTH = 500


class Line(NamedTuple):
    number: int
    text: str


class TextFile:
    """The lines of a file that are not blank, and the warnings gathered while reading them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []
        text = read_text(path, max_bytes=MAX_FILE_BYTES)
        self.texts = re.split(r"\r{0,2}\n|\r", text.rstrip("\x1a"))
        self.lines = [Line(n, s) for n, s in enumerate(self.texts, 1) if s.strip(' \t\xa0,;"')]
        if "\0" in text or not self.lines:
            raise InputError(f"{path}: {'not a text file' if self.lines else 'the file is blank'}")

    def error(self, line: Line, cause: str) -> InputError:
        return InputError(f"{self.path}: line {line.number}: {cause}")

    def warn(self, line: Line, cause: str) -> None:
        self.warnings.append(f"line {line.number}: {cause}")

    def require_modest(self, labels: Line, names: list[str]) -> None:
        """Refuse a line of names that would take minutes to make sense of."""
        if len(names) > MAX_COLUMNS:
            raise self.error(labels, f"{len(names):,} names are over the limit of {MAX_COLUMNS:,}")
        if any(len(name) > MAX_NAME_LENGTH for name in names):
            raise self.error(labels, f"a name is over the limit of {MAX_NAME_LENGTH} characters")

    def may_be_cut(self, line: Line) -> bool:
        """Whether the file ends in this line, with no line end."""
        return line.number == len(self.texts)

    def check_count(self, line: Line, stated: str, found: int, what: str) -> None:
        if stated != str(found):
            self.warn(line, f"the header states {stated:.20} {what}, but the file has {found}")

    def numbers(
        self, labels: Line, rows: list[Line], names: list[str], stated_rows: str = ""
    ) -> np.ndarray:
        """Parse `rows` to one column per name, in order of strictly increasing `time`."""
        rows, values = self.values(labels, rows, names, stated_rows)
        return self._in_time_order(rows, values, names.index("time"))

    def values(
        self, labels: Line, rows: list[Line], names: list[str], stated_rows: str = ""
    ) -> tuple[list[Line], np.ndarray]:
        """The `rows` that are whole, and their numbers. A column without a name may hold text."""
        separator = separator_of(labels)
        lacks_rows = stated_rows.isdecimal() and float(stated_rows) > len(rows)
        if rows and self._is_cut_off(rows, separator, len(names), lacks_rows):
            self.warn(rows[-1], "the last row is cut off, and was left out")
            rows = rows[:-1]
        elif rows and self.may_be_cut(rows[-1]):
            self.warn(rows[-1], "the last row has no line end: its last value may be cut off")
        if not rows:
            raise self.error(labels, "no rows of numbers follow the column names")
        values = self._parse(rows, separator, names)
        if (infinite := np.abs(values) > LARGEST_VALUE).any():
            self.warn(rows[infinite.any(axis=1).argmax()], "infinite values are read as missing")
            values[infinite] = np.nan
        return rows, values

    def _is_cut_off(
        self, rows: list[Line], separator: str | None, width: int, lacks_rows: bool
    ) -> bool:
        *before, last = (_cells(row, separator, width) for row in rows[-6:])
        if len(last) != width:
            return len(last) < width and bool(before)
        if not self.may_be_cut(rows[-1]) or len(before) < 2:
            return False
        if not last[-1]:
            return bool(last[-2])  # a marker's gap has three empty cells
        if last[-1][-1] not in "0123456789.,":
            return last[-1][-1] in "+-eE"  # half a number, and not a word such as NaN
        # A cut inside the last number shows only against the decimals above it
        *above, own = (len(re.sub(r"^[^.,]*", "", cells[-1])) for cells in (*before, last))
        is_fixed = len(set(above)) == 1 and above[0] > 4
        return own < max(above) and (is_fixed or lacks_rows)

    def _parse(self, rows: list[Line], separator: str | None, names: list[str]) -> np.ndarray:
        lines = []
        for row in rows:
            cells = _cells(row, separator, len(names))
            if len(cells) != len(names) or "\x1f" in row.text:
                raise self.error(row, f"{len(cells)} values for {len(names)} columns")
            lines.append("\x1f".join(cells))
        text = "\n".join(lines).replace("\N{MINUS SIGN}", "-")
        # Beside decimal points, a comma could as well group thousands
        plain = io.BytesIO((text if "." in text else text.replace(",", ".")).encode())
        table = pd.read_csv(
            plain,
            sep="\x1f",
            names=range(len(names)),
            quoting=csv.QUOTE_NONE,
            skip_blank_lines=False,
            low_memory=False,
        )
        for i in table.select_dtypes(exclude="number").columns.to_numpy():
            words = table[i].dropna().astype(str)
            table[i] = numbers = pd.to_numeric(words, errors="coerce")
            if names[i] and len(wrong := words[numbers.isna() & ~words.str.fullmatch(MISSING)]):
                word = wrong.iloc[0][:30]
                hint = " (one number a cell, and one decimal mark a file)" if "," in word else ""
                cause = f"{word!r} in column {names[i]} is not a number{hint}"
                raise self.error(rows[wrong.index[0]], cause)
        return table.to_numpy(float, copy=True)

    def _in_time_order(self, rows: list[Line], values: np.ndarray, column: int) -> np.ndarray:
        time_s, signals = values[:, column], pd.DataFrame(values[:, column + 1 :])
        if np.isnan(time_s).any():
            raise self.error(rows[np.isnan(time_s).argmax()], "the time is missing")
        repeats = np.flatnonzero(np.diff(time_s) < SAME_TIME_S) + 1
        slack = (SAME_SHARE * (signals.max() - signals.min())).fillna(0).to_numpy() + 1e-7
        for i in repeats:
            if time_s[i] < time_s[i - 1] - SAME_TIME_S:
                raise self.error(rows[i], f"time goes back from {time_s[i - 1]} to {time_s[i]} s")
            before, again = values[i - 1 : i + 1, column + 1 :]
            if not np.allclose(before, again, atol=slack, equal_nan=True):
                raise self.error(rows[i], f"the time {time_s[i]} s is repeated with other values")
        if repeats.size:
            self.warn(rows[repeats[0]], f"repeated rows were left out ({repeats.size} in all)")
        if len(rows) >= 10 and (step_s := np.median(np.diff(time_s))) > MAX_TYPICAL_STEP_S:
            self.warn(rows[1], f"time steps by {step_s:.3g}, like ms or frames: read as seconds")
        return np.delete(values, repeats, axis=0)


def separator_of(labels: Line) -> str | None:
    """The separator of the column names; None for runs of spaces."""
    return next((mark for mark in "\t;," if mark in labels.text.strip()), None)


def split(line: Line, separator: str | None) -> list[str]:
    if separator is None:
        return line.text.split()
    if '"' in line.text and len(line.text) < csv.field_size_limit():
        return [cell.strip() for cell in next(csv.reader([line.text], delimiter=separator))]
    return [cell.strip() for cell in line.text.split(separator)]


def _cells(row: Line, separator: str | None, width: int) -> list[str]:
    cells = split(row, separator)
    if len(cells) < width and len(words := row.text.split()) > len(cells):
        return words  # tabs between the names, spaces between the numbers
    if len(cells) < width and separator is None and row.text.count("\t") >= width - 1:
        return _cells(row, "\t", width)  # the reverse, with gaps
    while len(cells) > width and not cells[-1]:
        cells.pop()
    if len(cells) > width and not any(cells[:-width]) and row.text.lstrip()[:1] != separator:
        return cells[-width:]  # indented by tabs
    return cells
