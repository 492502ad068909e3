"""Marker trajectories in .trc files."""

import re
from pathlib import Path

import numpy as np

from gaitprior.base.errors import InputError
from gaitprior.formats.markers import to_metres
from gaitprior.formats.table import Table, make_table, xyz
from gaitprior.formats.text import Line, TextFile, separator_of, split

LABELS = re.compile(r'\W*frame\W+time\b(?: ?[(\[]s\w*[)\]])?"? *[\t;,]?', re.IGNORECASE)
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
    line, metadata = _metadata(header, labels)
    stated = int(count) if re.fullmatch(r"\d{1,9}", count := metadata.get("nummarkers", "")) else 0
    slots = _slots(labels, stated)
    markers = [name for name in slots if name]
    if not markers:
        raise file.error(labels, "no marker is named")
    file.require_modest(labels, xyz(slots))
    # If the header counts more markers than there are places, a name may be lost anywhere
    may_trim, separator = 0 < stated <= len(slots), separator_of(labels)
    while not slots[-1]:
        slots.pop()
    trimmed = [_without_extra(row, separator, len(slots)) if may_trim else row for row in rows]
    if trimmed != rows or len(slots) > len(markers):
        file.warn(labels, "unnamed markers were left out")
    if "\t\t" in labels.text.strip():  # runs of tabs survived, so no cell has moved
        trimmed = [r if file.may_be_cut(r) else _restore_last_gaps(r, len(slots)) for r in trimmed]
    columns = ["frame", "time", *xyz(slots)]
    values = file.numbers(labels, trimmed, columns, metadata.get("numframes", ""))
    positions = values[:, 2:].reshape(len(values), -1, 3)[:, [bool(name) for name in slots]]

    for key, found, what in (
        ("numframes", len(rows), "frames"),
        ("nummarkers", len(slots), "markers"),
    ):
        if key in metadata:
            file.check_count(line, metadata[key], found, what)
    try:
        positions_m, _, notes = to_metres(positions, metadata["units"])
    except ValueError as error:
        raise file.error(line, str(error)) from None
    for note in notes:
        file.warn(line, note)
    values = np.column_stack([values[:, 1], positions_m.reshape(len(values), -1)])
    units = ["s"] + ["m"] * 3 * len(markers)
    return make_table(path, ["time", *xyz(markers)], values, units, file.warnings)


def _slots(labels: Line, stated: int) -> list[str]:
    """The name over each three columns, which is empty for an unnamed marker."""
    rest = Line(labels.number, LABELS.sub("", labels.text, count=1))
    cells = split(rest, separator_of(labels))
    names = [cell for cell in cells if cell]
    if len(names) != stated == len(words := " ".join(names).split()):
        return words  # spaces part some names, as only the count can tell
    is_in_threes = len(cells) > 2 and not any(cells[1::3] + cells[2::3])
    return cells[:-2:3] + [name for name in cells[-2:] if name] if is_in_threes else names


def _without_extra(row: Line, separator: str | None, markers: int) -> Line:
    """Some exporters add the markers that nobody labelled to the end of a row."""
    cells, width = row.text.rstrip(" \t;,").split(separator), 2 + 3 * markers
    if len(cells) <= width or (len(cells) - width) % 3 or '"' in row.text:
        return row
    return Line(row.number, (separator or " ").join(cells[:width]))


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
