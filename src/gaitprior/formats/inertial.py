"""Inertial sensors' files: a table, OpenSense's .sto files, and Xsens's text."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.constants import g
from scipy.spatial.transform import Rotation

from gaitprior.base.errors import InputError
from gaitprior.formats.mot import read_mot
from gaitprior.formats.table import listing
from gaitprior.formats.text import Line, TextFile, separator_of, split

ACCELERATION, SPIN, ORIENTATION = "acceleration", "spin", "orientation"

_KINDS = {
    ACCELERATION: "a|(linear )?acc(el|elerometer|elerations?)?",
    SPIN: "[gw]|gyro?|gyroscope|spin|omega|angular (rate|velocity|velocities)",
    ORIENTATION: "q|quat|quaternions?|orientations?",
}
_MATRIX = [f"Mat[{row}][{column}]" for row in "123" for column in "123"]
_EULER_ANGLES = ["Yaw", "Pitch", "Roll"], ["Euler_Z", "Euler_Y", "Euler_X"]
_PARTS = {ACCELERATION: ("xyz", "123", "012"), SPIN: ("xyz", "123", "012")}
_PARTS[ORIENTATION] = "wxyz", "1234", "0123"
_SI_PER_UNIT = {
    ACCELERATION: {"m/s2": 1.0, "m/s/s": 1.0, "ms-2": 1.0, "g": g, "mg": g / 1000},
    SPIN: {"rad/s": 1.0, "deg/s": np.pi / 180, "°/s": np.pi / 180, "dps": np.pi / 180},
    "time": {"s": 1.0, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9},
}
_UNIT = re.compile(r"\s*[(\[]([^()\[\]]*[^\d()\[\]][^()\[\]]*)[)\]]\s*$")
_TIME = re.compile(r"(?:t|time|time ?stamp|seconds)(?: (s|ms|us|ns))?")
_COUNTER, _COUNTS = "PacketCounter", 2**16
_MOST_HEADER_LINES = 100
_FASTEST_SPIN_RADPS = 30.0  # of a sprinter's foot. In °/s, a slow walker's pelvis is faster
_FASTEST_SPIN_DEGPS = 2500.0
_GRAVITY_RANGE_G = 0.7, 4.0  # of a sensor's mean reading, which a swinging leg adds to
_LONGEST_STEP_S = 0.051


class Sensor(NamedTuple):
    """What one sensor read in its own axes, by time.

    `readings` has any of `ACCELERATION`, in m/s² with gravity; `SPIN`, in rad/s; and `ORIENTATION`,
    a quaternion with its scalar first that turns the sensor's axes into the world's.
    """

    path: Path
    name: str
    readings: dict[str, pd.DataFrame]
    counts_packets: bool = False  # its time is a packet counter's, whose zero means nothing


class _Column(NamedTuple):
    sensor: str
    kind: str
    part: str
    unit: str


def read_inertial(path: Path) -> tuple[list[Sensor], list[str]]:
    """The sensors in a file, and warnings. One that no column names has the file's name."""
    file = TextFile(path)
    header = [line.text for line in file.lines[:_MOST_HEADER_LINES]]
    if cells := re.search(r"datatype *= *(quaternion|vec3)", "\n".join(header), re.IGNORECASE):
        data, warnings = _opensense(path, cells[1].lower())
    else:
        data, warnings = _table(file), [f"{path}: {warning}" for warning in file.warnings]
    step_s = np.median(np.diff(data.index)) if len(data) > 1 else np.inf
    if step_s > _LONGEST_STEP_S:
        fix = "state another unit as in 'time (ms)'"
        raise InputError(f"{path}: time steps by {step_s:.3g} s, and 20 Hz is the least; {fix}")

    vectors, units = _vectors(path, data)
    if dead := [" ".join(key).strip() for key in units if key not in vectors]:
        warnings.append(f"{path}: left out, as it has no values: {listing(dead)}")
    for kind in ACCELERATION, SPIN:
        unstated = [key for key in vectors if key[1] == kind and not units[key]]
        if unit := unstated and _unit_by_values(path, kind, [vectors[key] for key in unstated]):
            units |= dict.fromkeys(unstated, unit)
            if _SI_PER_UNIT[kind][unit] != 1:
                warnings.append(f"{path}: by its values, the {kind} is in {unit}")
    readings = defaultdict[str, dict[str, pd.DataFrame]](dict)
    for (name, kind), values in vectors.items():
        is_unitless = kind == ORIENTATION
        readings[name][kind] = values * (1 if is_unitless else _si(path, kind, units[name, kind]))
    is_counted = data.index.name == _COUNTER
    return [Sensor(path, n or path.stem, own, is_counted) for n, own in readings.items()], warnings


def words(label: str) -> list[str]:
    """A label's words in lower case, whether capitals, digits or punctuation part them."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", label)]


def _opensense(path: Path, cells: str) -> tuple[pd.DataFrame, list[str]]:
    """OpenSim's table of quaternions or vectors. Only its file's name tells what a vector is."""
    name = " ".join(words(path.stem))
    kinds = [k for k in (ACCELERATION, SPIN) if re.search(rf"\b(?=\w\w)({_KINDS[k]})\b", name)]
    if cells != "quaternion" and len(kinds) != 1:
        fix = "end its name in _linearAccelerations or _angularVelocity, as OpenSim does"
        raise InputError(f"{path}: cannot tell what its vectors are; {fix}")
    kind, table = ORIENTATION if cells == "quaternion" else kinds[0], read_mot(path)
    data = table.data.set_index("time").rename(columns=lambda n: f"{n[:-2]}_{kind}{n[-2:]}")
    return data, [warning for warning in table.warnings if "unit unknown" not in warning]


def _table(file: TextFile) -> pd.DataFrame:
    """A table by time, under the first line that names a sensor's columns."""
    for i, labels in enumerate(file.lines[:_MOST_HEADER_LINES]):
        names = split(labels, separator_of(labels))
        file.require_modest(labels, names)
        while names and not names[-1]:
            names.pop()
        if _COUNTER in names or sum(map(bool, map(_column, names))) >= 3:
            header, rows = file.lines[:i], file.lines[i + 1 :]
            break
    else:
        like = "pelvis_acc_x, pelvis_gyr_x or pelvis_quat_w"
        raise InputError(f"{file.path}: no line names a sensor's columns, such as {like}")
    if _COUNTER in names:
        return _xsens(file, header, labels, rows, names)
    for place, name in enumerate(names):
        label, unit = _label_and_unit(name)
        if clock := _TIME.fullmatch(" ".join(words(label))):
            names = [name if _column(name) else "" for name in names]  # such as remarks
            names[place] = "time"
            data = pd.DataFrame(file.numbers(labels, rows, names), columns=names)
            file.warnings = [w for w in file.warnings if "read as seconds" not in w]
            time_s = data.iloc[:, place].to_numpy() * _si(
                file.path, "time", unit or clock[1] or "s"
            )
            return data.set_axis(pd.Index(time_s))
    raise file.error(labels, "no column is named time")


def _xsens(
    file: TextFile, header: list[Line], labels: Line, rows: list[Line], names: list[str]
) -> pd.DataFrame:
    """One sensor's export. Its clock is the packet counter, which skips any that were lost."""
    data = pd.DataFrame(file.values(labels, rows, names)[1], columns=names)
    data = data.loc[:, ~data.columns.duplicated()].dropna(axis=1, how="all")
    counts = np.unwrap(data.get(_COUNTER, [np.nan]), period=_COUNTS)
    if not (steps := np.diff(counts, prepend=counts[0] - 1) > 0).all():
        raise file.error(rows[steps.argmin()], f"{_COUNTER} is missing, or does not go up")
    rates = (re.search(r"Rate\W+(\d+(?:[.,]\d+)?) *Hz", line.text) for line in header)
    if stated := next(filter(None, rates), None):
        rate_hz = float(stated[1].replace(",", "."))
    elif "SampleTimeFine" in data:  # it counts at 10 kHz, or in an Xsens DOT at 1 MHz
        ticks = (data["SampleTimeFine"].diff() / np.diff(counts, prepend=np.nan)).median()
        rate_hz = round((1e4 if ticks < 1e3 else 1e6) / ticks) if ticks > 0 else 0
    else:
        rate_hz = 0
    if not rate_hz:
        raise file.error(labels, "no rate is stated; add a first line '// Update Rate: 100Hz'")

    if data.filter(like="Quat").empty:
        data = data.join(_xsens_quaternions(file, rows, data))
    data = data.filter(regex="^(Acc|Gyr|Quat)_").rename(columns=lambda n: n.replace("_q", "_"))
    return data.set_axis(pd.Index(counts / rate_hz, name=_COUNTER))


def _xsens_quaternions(file: TextFile, rows: list[Line], data: pd.DataFrame) -> pd.DataFrame:
    """Of an export that has rotation matrices, or Euler angles in degrees."""
    form = next((names for names in (_MATRIX, *_EULER_ANGLES) if {*names} <= {*data}), None)
    if form is None or (known := data[form].dropna()).empty:
        return pd.DataFrame()
    values = known.to_numpy(copy=True)
    if form is not _MATRIX:
        turns = Rotation.from_euler("ZYX", values, degrees=True)
    elif (is_turn := abs(np.linalg.det(values.reshape(-1, 3, 3)) - 1) < 0.05).all():
        turns = Rotation.from_matrix(values.reshape(-1, 3, 3))
    else:
        raise file.error(rows[known.index[is_turn.argmin()]], "Mat is no rotation matrix")
    return pd.DataFrame(turns.as_quat(), known.index, [f"Quat_{part}" for part in "xyzw"])


def _label_and_unit(name: str) -> tuple[str, str]:
    unit = _UNIT.search(name)
    return _UNIT.sub("", name), unit[1] if unit else ""


def _column(name: str) -> _Column | None:
    """What a name such as `pelvis_acc_x`, `GyroX_L_FOOT` or `Left thigh ax (g)` holds."""
    label, unit = _label_and_unit(name)
    text = " ".join(words(label))
    for kind, pattern in _KINDS.items():
        if found := re.search(rf"\b(?:{pattern}) ?(?P<part>[wxyz0-4])\b", text):
            sensor = f"{text[: found.start()]} {text[found.end() :]}".split()
            return (
                None if "free" in sensor else _Column("_".join(sensor), kind, found["part"], unit)
            )
    return None


def _vectors(
    path: Path, data: pd.DataFrame
) -> tuple[dict[tuple[str, str], pd.DataFrame], dict[tuple[str, str], str]]:
    """The columns by sensor and kind, in the order of their parts; and any unit that they state."""
    places = defaultdict[tuple[str, str], dict[str, int]](dict)
    units: dict[tuple[str, str], str] = {}
    for place, name in enumerate(data.columns):
        if column := _column(name):
            key = column.sensor, column.kind
            if places[key].setdefault(column.part, place) != place:
                raise InputError(f"{path}: two columns hold {name}")
            if units.setdefault(key, column.unit) != column.unit:
                raise InputError(f"{path}: {name} has another unit than the columns beside it")
    vectors = {}
    for (sensor, kind), own in sorted(places.items()):
        names = list(data.columns[list(own.values())])
        if not (order := next((p for p in _PARTS[kind] if {*p} == {*own}), "")):
            parts = ", ".join(_PARTS[kind][0])
            raise InputError(f"{path}: {listing(names)}: expected a column for each of {parts}")
        values = data.iloc[:, [own[part] for part in order]].set_axis([*_PARTS[kind][0]], axis=1)
        # A logger writes zeros where it lost a sample. Only a gyroscope can truly read them.
        is_known = values.notna().all(axis=1) & (values.any(axis=1) | (kind == SPIN))
        if kind == ORIENTATION and any(abs(np.linalg.norm(values[is_known], axis=1) - 1) > 0.05):
            raise InputError(f"{path}: {listing(names)}: these are not quaternions of length 1")
        if values[is_known].any(axis=None):
            vectors[sensor, kind] = values.where(is_known, axis=0)
    if not vectors:
        raise InputError(f"{path}: it has no acceleration, rate of turn or orientation")
    return vectors, units


def _unit_by_values(path: Path, kind: str, vectors: list[pd.DataFrame]) -> str:
    fix = "convert them, or state their unit as in 'pelvis_acc_x (g)' or 'pelvis_gyr_x (deg/s)'"
    if kind == SPIN:
        peak = max(np.nanquantile(np.linalg.norm(own, axis=1), 0.995) for own in vectors)
        if peak > _FASTEST_SPIN_DEGPS:
            raise InputError(f"{path}: its rates of turn reach {peak:.0f}; {fix}")
        return "deg/s" if peak > _FASTEST_SPIN_RADPS else "rad/s"
    mean = np.median([np.linalg.norm(own.mean()) for own in vectors])
    size = np.median([np.nanmean(np.linalg.norm(own, axis=1)) for own in vectors])
    if mean < size / 3:
        raise InputError(f"{path}: its accelerations lack gravity; export them as they were read")
    for unit in "m/s2", "g":
        if _GRAVITY_RANGE_G[0] < mean * _SI_PER_UNIT[kind][unit] / g < _GRAVITY_RANGE_G[1]:
            return unit
    raise InputError(f"{path}: its accelerations average {mean:.3g}, unlike gravity; {fix}")


def _si(path: Path, kind: str, unit: str) -> float:
    plain = re.sub(r"[\s^*·]|(?<=deg)rees?|(?<=rad)ians?|(?<=s)ec(onds?)?", "", unit.casefold())
    if (factor := _SI_PER_UNIT[kind].get(plain.replace("²", "2"))) is None:
        known = ", ".join(_SI_PER_UNIT[kind])
        raise InputError(f"{path}: unknown unit of {kind} {unit!r:.40}; expected one of {known}")
    return factor
