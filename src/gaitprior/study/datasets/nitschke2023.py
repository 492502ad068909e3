"""Nitschke et al. (2023): one man's running and cutting, on which the paper reconstructs motion."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior.base.channels import FORCES
from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file
from gaitprior.formats.table import MAX_FILE_BYTES, Table, make_table

_FOLDER = "nitschke2023/Participant_02"
_STEMS = {
    "standing": "N-Pose/trial0002",
    "straight": "straightrunning/trial0025",
    "curved": "curvedrunning/trial0100",
    "vcut": "vcut/trial0122",
}
TRIALS = tuple(_STEMS)[1:]
MODEL_FILE = f"{_FOLDER}/Participant_02.osim"
FILES = (
    MODEL_FILE,
    *(
        f"{_FOLDER}/{s}_DataStruct{kind}.mat"
        for s in _STEMS.values()
        for kind in ("Measured", "Inverse")
    ),
)
LEAD_SAMPLES = 10

_ANKLES = ("RAnkM", "RAnkL", "LAnkM", "LAnkL")
# The paper does not list the sparse sets: these are inferred from its counts. None is every marker.
MARKER_SETS = {
    "full": None,
    "leg": ("Sacr", "RAsi", "LAsi", "RKneM", "RKneL", "LKneM", "LKneL", *_ANKLES),
    "distal": (*_ANKLES, "RRSP", "RUSP", "LRSP", "LUSP"),
}
_SI = {
    "s": ("s", 1),
    "m": ("m", 1),
    "mm": ("m", 1e-3),
    "deg": ("rad", np.pi / 180),
    "BW%": ("BW", 1e-2),
}


class Trial(NamedTuple):
    """Tables indexed by time."""

    markers_m: pd.DataFrame
    forces_bw: pd.DataFrame  # unknown outside the stride
    centres_m: pd.DataFrame  # of pressure, under the forces' names
    span_s: tuple[float, float]  # from just before a right foot strike to the next


def load_trial(raw_folder: Path, name: str) -> Trial:
    table, events = read_biomac(raw_folder / _FOLDER / f"{_STEMS[name]}_DataStructMeasured.mat")
    data = table.data.set_index("time")
    first, last = events.get("R_IC", (LEAD_SAMPLES, len(data) - 1))
    forces, centres = (
        data[[force.replace("grf", kind) for force in FORCES]].set_axis(FORCES, axis=1)
        for kind in ("GRF", "CoP")
    )
    forces.iloc[np.r_[:first, last + 1 : len(data)]] = np.nan
    span_s = data.index[first - LEAD_SAMPLES], data.index[last]
    return Trial(data.filter(regex="_[xyz]$"), forces, centres, span_s)


def load_coordinates(raw_folder: Path, name: str) -> pd.DataFrame:
    """The authors' inverse kinematics from all markers, by time. It is for scoring."""
    table, _ = read_biomac(raw_folder / _FOLDER / f"{_STEMS[name]}_DataStructInverse.mat")
    return table.data.set_index("time")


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
