"""Marker trajectories in .trc files."""

import re
from pathlib import Path

import numpy as np

from gaitprior.errors import InputError
from gaitprior.formats.markers import to_metres
from gaitprior.formats.table import Table, make_table, xyz
from gaitprior.formats.text import Line, TextFile, separator_of, split

LABELS = re.compile(r"\W*frame\W+time\b", re.IGNORECASE)
AXES = re.compile(r"\W*x\d*\W+y\d*\W+z\d*\b", re.IGNORECASE)


def read_trc(path: Path) -> Table:
    """`NAME_x`, `NAME_y` and `NAME_z` of each marker, in metres."""
    file = TextFile(path)
    start = next((i for i, line in enumerate(file.lines) if LABELS.match(line.text)), None)
    if start is None:
        raise InputError(f"{path}: no line of marker names that starts with 'Frame#' and 'Time'")
    header, labels, rows = file.lines[:start], file.lines[start], file.lines[start + 1 :]
    if rows and AXES.match(rows[0].text):  # only the order counts: exporters number them freely
        rows = rows[1:]
    markers = [name for name in split(labels, separator_of(labels)) if name][2:]
    if not markers:
        raise file.error(labels, "no marker is named")
    names = ["time", *xyz(markers)]
    file.require_modest(labels, names)
    if "\t\t" in labels.text.strip():  # runs of tabs survived, so no cell has moved
        rows = [r if file.may_be_cut(r) else _restore_last_gaps(r, len(markers)) for r in rows]
    line, metadata = _metadata(header, labels)
    values = file.numbers(labels, rows, ["frame", *names], metadata.get("numframes", ""))

    for key, found, what in (
        ("numframes", len(rows), "frames"),
        ("nummarkers", len(markers), "markers"),
    ):
        if key in metadata:
            file.check_count(line, metadata[key], found, what)
    try:
        positions_m, notes = to_metres(values[:, 2:].reshape(len(values), -1, 3), metadata["units"])
    except ValueError as error:
        raise file.error(line, str(error)) from None
    for note in notes:
        file.warn(line, note)
    values = np.column_stack([values[:, 1], positions_m.reshape(len(values), -1)])
    return make_table(path, names, values, ["s"] + ["m"] * 3 * len(markers), file.warnings)


def _restore_last_gaps(row: Line, markers: int) -> Line:
    """Exporters and editors drop the empty cells at the end of a row."""
    text = row.text.rstrip()
    lacking = 3 * markers + 1 - text.count("\t")
    is_whole_markers = lacking > 0 and lacking % 3 == 0
    return Line(row.number, text + "\t" * lacking) if is_whole_markers else row


def _metadata(header: list[Line], labels: Line) -> tuple[Line, dict[str, str]]:
    """The line of values above the marker names, and its values by lower-case key."""
    if len(header) < 2 or not re.match(r"\W*\d", header[-1].text):
        return labels, {"units": ""}
    keys, values = (re.findall(r'[^\s;,"]+', line.text) for line in header[-2:])
    metadata = (
        dict(zip(map(str.lower, keys), values, strict=True)) if len(keys) == len(values) else {}
    )
    # The unit is the only word among the values, so it survives a missing key
    return header[-1], metadata | {"units": next(filter(str.isalpha, values), "")}
