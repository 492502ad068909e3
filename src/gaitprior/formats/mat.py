"""The .mat files of the BioMAC toolbox, which hold a MATLAB table of variables."""

from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file
from gaitprior.formats.table import MAX_FILE_BYTES, Table, make_table

_SI = {
    "s": ("s", 1),
    "m": ("m", 1),
    "mm": ("m", 1e-3),
    "deg": ("rad", np.pi / 180),
    "BW%": ("BW", 1e-2),
}


def read_biomac(path: Path) -> tuple[Table, dict[str, list[int]]]:
    """The variables in known units, and the rows of each event. A marker gives NAME_x, …"""
    import matio  # part of the workflow's extra only

    require_file(path, max_bytes=MAX_FILE_BYTES)
    try:
        content = matio.load_from_mat(str(path))["dataStruct"]
        variables, events = (content[name][0, 0] for name in ("variables", "movementEvents"))
    except (KeyError, IndexError, ValueError, OSError, NotImplementedError) as error:
        raise InputError(f"{path}: damaged, or not a BioMAC data file ({error})") from None

    names, units, columns = [], [], []
    for _, row in variables.iterrows():
        name, kind, unit = (_text(row[key]) for key in ("name", "type", "unit"))
        if unit in _SI:
            direction = pd.to_numeric(row.filter(like="direction_")).to_numpy()
            names.append(f"{name}_{'xyz'[direction.argmax()]}" if kind == "marker" else name)
            units.append(_SI[unit][0])
            columns.append(_SI[unit][1] * row["mean"].ravel())
    rows: dict[str, list[int]] = {}
    for name, index in zip(events["name"], events["index"], strict=True):
        rows.setdefault(_text(name), []).append(int(index) - 1)
    return make_table(path, names, np.column_stack(columns), units, []), rows


def _text(cell: object) -> str:
    return "".join(map(str, np.ravel(cell)))  # type: ignore[call-overload]
