"""OpenSim's .mot and .sto files, which share one layout."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.storage import blank_seal, is_sealed, sealed, write_own
from gaitprior.formats.angles import Flag, convert_to_radians
from gaitprior.formats.columns import describe, describe_all
from gaitprior.formats.table import Table, listing, make_table
from gaitprior.formats.text import Line, TextFile, separator_of, split

LABELS = re.compile(r'\s*"?time(?:[(\[]\w+[)\]])?"?[\s,;]+[^\s,;=]', re.IGNORECASE)
COUNT = re.compile(r"\W*(?:n|data)(rows|columns)\W+(\d+)", re.IGNORECASE)
FLAG = re.compile(r"\W*(?:indegrees\s*=|angles are in)\s*(\w*)", re.IGNORECASE)
FLAG_WORDS = {"yes": True, "true": True, "degrees": True}
FLAG_WORDS |= {"no": False, "false": False, "radians": False}
VECTOR = re.compile(r"datatype *= *(quaternion|spatialvec|(?:unit)?vec([1-9]\d?))")
VECTOR_WIDTHS = {"quaternion": 4, "spatialvec": 6}
MAX_PLATE_DISTANCE_M = 20.0
MAX_TYPICAL_LENGTH_M = 100.0


def read_mot(path: Path) -> Table:
    """Columns under their plain names, with angles in radians whatever the file has."""
    file = TextFile(path)
    start = _find_labels(file)
    header, labels, rows = file.lines[:start], file.lines[start], file.lines[start + 1 :]
    titles = [line.text.strip(' \t,;"').lower() for line in header] or [""]
    flag = _find_flag(file, header, labels)
    written = _split_labels(labels, rows)
    if vector := next(filter(None, map(VECTOR.fullmatch, titles)), None):
        written, rows = _flattened(written, rows, VECTOR_WIDTHS.get(vector[1]) or int(vector[2]))
    file.require_modest(labels, written)
    described = describe_all(written, [titles[0], path.stem.lower()], bool(flag.in_degrees))
    names, units = [name for name, _ in described], [unit for _, unit in described]
    if names[0] != "time":
        raise file.error(labels, f"the first column is {names[0]!r}; expected 'time'")

    counts = {
        count[1].lower(): (line, count[2]) for line in header if (count := COUNT.match(line.text))
    }
    values = file.numbers(labels, rows, names, counts["rows"][1] if "rows" in counts else "")
    for what, found in (("rows", len(rows)), ("columns", len(names))):
        if what in counts and not vector:
            file.check_count(*counts[what], found, what)
    _convert_exported_plates(file, labels, names, values)
    _warn_of_doubtful_units(file, labels, described, values)
    convert_to_radians(file, labels, flag, names, units, values)
    return make_table(path, names, values, units, file.warnings)


def write_mot(path: Path, data: pd.DataFrame, *, name: str, in_degrees: bool) -> None:
    """Write a table as a .mot file that OpenSim opens.

    Args:
        path: The file. An existing one is replaced only if this function wrote it, which it tells
            by a seal in the header.
        data: The values, with `time` as the first column. Nothing is converted.
        name: The title in the header.
        in_degrees: What the header's flag `inDegrees` says.
    """
    text = mot_text(data, name=name, in_degrees=in_degrees)
    text = text.replace("\nendheader\n", f"\nseal={blank_seal('table')}\nendheader\n", 1)
    write_own(Path(path), sealed(text.encode(), "table"), lambda found: is_sealed(found, "table"))


def mot_text(data: pd.DataFrame, *, name: str, in_degrees: bool) -> str:
    rows = data.to_csv(sep="\t", index=False, na_rep="NaN", lineterminator="\n")
    return mot_header(data, name=name, in_degrees=in_degrees) + rows


def mot_header(data: pd.DataFrame, *, name: str, in_degrees: bool) -> str:
    if data.columns[0] != "time":
        raise ValueError(f"the first column must be 'time', not {data.columns[0]!r}")
    # Without a version line, OpenSim takes every file to be in degrees
    return (
        f"{name}\nversion=1\nnRows={len(data)}\nnColumns={data.shape[1]}\n"
        f"inDegrees={'yes' if in_degrees else 'no'}\nendheader\n"
    )


def _convert_exported_plates(
    file: TextFile, labels: Line, names: list[str], values: np.ndarray
) -> None:
    """OpenSim's f1_1, p1_1, m1_1, … keep their .c3d file's length unit, and do not state it."""
    f, p, m = ([bool(re.fullmatch(rf"{kind}\d+_[123xyz]", n)) for n in names] for kind in "fpm")
    if any(p) and sum(f) == sum(p) and sum(p) % 3 == 0:
        force_n, distance = (np.linalg.norm(values[:, k].reshape(-1, 3), axis=1) for k in (f, p))
        if pd.Series(distance[force_n > 100]).median() > MAX_PLATE_DISTANCE_M:
            values[:, np.logical_or(p, m)] /= 1000
            file.warn(labels, "by their values, centres of pressure and moments are in mm and N·mm")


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


def _flattened(written: list[str], rows: list[Line], width: int) -> tuple[list[str], list[Line]]:
    """Cells such as `1,0,0,0` as columns NAME_1, NAME_2, …, which is how OpenSim flattens them."""
    parts = [f"{label}_{i + 1}" for label in written[1:] for i in range(width)]
    return [written[0], *parts], [
        Line(n, re.sub(r'[][~"]', "", text).replace(",", "\t")) for n, text in rows
    ]


def _find_flag(file: TextFile, header: list[Line], labels: Line) -> Flag:
    for line in header:
        if flag := FLAG.match(line.text):
            if flag[1].lower() not in FLAG_WORDS:
                raise file.error(line, f"expected inDegrees=yes or =no, not {flag[1]!r}")
            return Flag(FLAG_WORDS[flag[1].lower()], line)
    return Flag(None, labels)
