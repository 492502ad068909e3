"""OpenSim's .mot and .sto files, which share one layout."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.errors import InputError
from gaitprior.formats.angles import Flag, convert_to_radians
from gaitprior.formats.columns import describe
from gaitprior.formats.table import Table, listing, make_table
from gaitprior.formats.text import Line, TextFile, separator_of, split
from gaitprior.storage import blank_seal, is_sealed, sealed, write_own

LABELS = re.compile(r'\s*"?time(?:[(\[]\w+[)\]])?"?[\s,;]+[^\s,;=]', re.IGNORECASE)
COUNT = re.compile(r"\W*(?:n|data)(rows|columns)\W+(\d+)", re.IGNORECASE)
FLAG = re.compile(r"\W*(?:indegrees\s*=|angles are in)\s*(\w*)", re.IGNORECASE)
FLAG_WORDS = {"yes": True, "true": True, "degrees": True}
FLAG_WORDS |= {"no": False, "false": False, "radians": False}
MAX_TYPICAL_LENGTH_M = 100.0


def read_mot(path: Path) -> Table:
    """Columns under their plain names, with angles in radians whatever the file has."""
    file = TextFile(path)
    start = _find_labels(file)
    header, labels, rows = file.lines[:start], file.lines[start], file.lines[start + 1 :]
    title = header[0].text.strip(' \t,;"').lower() if header else ""
    written = _split_labels(labels, rows)
    file.require_modest(labels, written)
    described = [describe(label, title) for label in written]
    names, units = [name for name, _ in described], [unit for _, unit in described]
    if names[0] != "time":
        raise file.error(labels, f"the first column is {names[0]!r}; expected 'time'")

    counts = {
        count[1].lower(): (line, count[2]) for line in header if (count := COUNT.match(line.text))
    }
    values = file.numbers(labels, rows, names, counts["rows"][1] if "rows" in counts else "")
    for what, found in (("rows", len(rows)), ("columns", len(names))):
        if what in counts:
            file.check_count(*counts[what], found, what)
    _warn_of_doubtful_units(file, labels, described, values)
    convert_to_radians(file, labels, _find_flag(file, header, labels), names, units, values)
    return make_table(path, names, values, units, file.warnings)


def write_mot(path: Path, data: pd.DataFrame, *, name: str, in_degrees: bool) -> None:
    """Write `data`, whose first column is `time`, as it is: `in_degrees` only sets the flag.

    It replaces only a file that it wrote itself, which it tells by a seal in the header.
    """
    text = mot_text(data, name=name, in_degrees=in_degrees)
    text = text.replace("\nendheader\n", f"\nseal={blank_seal('table')}\nendheader\n", 1)
    write_own(Path(path), sealed(text.encode(), "table"), lambda found: is_sealed(found, "table"))


def mot_text(data: pd.DataFrame, *, name: str, in_degrees: bool) -> str:
    if data.columns[0] != "time":
        raise ValueError(f"the first column must be 'time', not {data.columns[0]!r}")
    # Without a version line, OpenSim takes every file to be in degrees
    header = (
        f"{name}\nversion=1\nnRows={len(data)}\nnColumns={data.shape[1]}\n"
        f"inDegrees={'yes' if in_degrees else 'no'}\nendheader\n"
    )
    return header + data.to_csv(sep="\t", index=False, na_rep="NaN", lineterminator="\n")


def _warn_of_doubtful_units(
    file: TextFile, labels: Line, described: list[tuple[str, str]], values: np.ndarray
) -> None:
    is_far = (np.abs(values) > MAX_TYPICAL_LENGTH_M).mean(axis=0) > 0.25
    doubts = {
        "unit unknown, so left as written": [name for name, unit in described if not unit],
        "coordinates of unknown kind, read as angles": [
            name for name, unit in described if unit == "rad" and not describe(name, "")[1]
        ],
        "read as metres, but large enough to be millimetres": [
            name for (name, unit), far in zip(described, is_far, strict=True) if far and unit == "m"
        ],
    }
    for doubt, names in doubts.items():
        if names:
            file.warn(labels, f"{doubt}: {listing(names)}")


def _find_labels(file: TextFile) -> int:
    """The index of the line of column names: after `endheader`, or else the one that has `time`."""
    for i, line in enumerate(file.lines[:-1]):
        if line.text.strip(' \t,;"').lower() == "endheader":
            if not LABELS.match(file.lines[i + 1].text):
                raise file.error(file.lines[i + 1], "expected column names that start with 'time'")
            return i + 1
    for i, line in enumerate(file.lines):
        if LABELS.match(line.text):
            return i
    raise InputError(f"{file.path}: no line of column names that starts with 'time'")


def _split_labels(labels: Line, rows: list[Line]) -> list[str]:
    separator, words = separator_of(labels), labels.text.split()
    # A name may hold a space, unless the rows have one number for each word
    if separator == "\t" and rows and all(len(row.text.split()) == len(words) for row in rows[:3]):
        return [word.strip('"') for word in words]
    return [label for label in split(labels, separator) if label]


def _find_flag(file: TextFile, header: list[Line], labels: Line) -> Flag:
    for line in header:
        if flag := FLAG.match(line.text):
            if flag[1].lower() not in FLAG_WORDS:
                raise file.error(line, f"expected inDegrees=yes or =no, not {flag[1]!r}")
            return Flag(FLAG_WORDS[flag[1].lower()], line)
    return Flag(None, labels)
