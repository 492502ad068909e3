"""Read any recording by its suffix, and say what was read."""

from pathlib import Path
from typing import Any

from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file
from gaitprior.formats.b3d import read_b3d
from gaitprior.formats.c3d import read_c3d
from gaitprior.formats.mot import read_mot
from gaitprior.formats.table import Table
from gaitprior.formats.trc import read_trc

READERS = {".mot": read_mot, ".sto": read_mot, ".trc": read_trc, ".c3d": read_c3d}
READERS[".b3d"] = read_b3d


def read_table(path: str | Path) -> Table:
    """Read a recording into SI units, with the file's own axes, signs and clock.

    Args:
        path: A .mot, .sto, .trc, .c3d or .b3d file.

    Returns:
        Its `data` by time, each column's `units`, and `warnings` of what had to be assumed.
    """
    path = Path(path)
    require_file(path)
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(f"{path}: cannot read this kind of file; expected {', '.join(READERS)}")
    try:
        return reader(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_angles(path: Path) -> Table:
    """Read a file that must hold joint angles, and not the actuators that are named after them."""
    table = read_table(path)
    if table.units.get("knee_angle_r", "rad") != "rad":
        fix = "if they are angles, make its first line 'Coordinates'"
        raise InputError(f"{path}: its name or header say that it holds actuators' values; {fix}")
    return table


def inspect(path: str | Path) -> dict[str, Any]:
    """Say what is read from a recording, as plain JSON data.

    Args:
        path: A .mot, .sto, .trc, .c3d or .b3d file.

    Returns:
        The number of `rows`, the `warnings`, and `columns`, which has each one's `unit`, `min`,
        `max` and number of `missing` values. A column with no values has None for min and max.
    """
    table = read_table(path)
    columns = {
        name: {
            "unit": table.units[str(name)],
            "min": float(column.min()) if column.count() else None,
            "max": float(column.max()) if column.count() else None,
            "missing": int(column.isna().sum()),
        }
        for name, column in table.data.items()
    }
    return {"rows": len(table.data), "warnings": list(table.warnings), "columns": columns}
