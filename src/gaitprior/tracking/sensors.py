"""A lab's inertial sensors, under the names of the model's segments and on one clock."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from gaitprior.base.errors import InputError
from gaitprior.base.settings import MAX_YAML_BYTES, read_yaml, unknown
from gaitprior.base.storage import read_text
from gaitprior.body.model import Model, stem
from gaitprior.formats.inertial import ACCELERATION, ORIENTATION, SPIN, Sensor, read_inertial, words
from gaitprior.formats.table import listing, xyz
from gaitprior.ocp.terms.inertial import UP
from gaitprior.tracking.measurements import interpolated

# By a sensor's name, or a part of it such as a serial number: its segment, or None to leave it out.
SensorMap = Mapping[str, str | None]

_SUFFIXES = ".txt", ".csv", ".tsv", ".sto"
_PLACES = {
    "pelvis": "pelvis|sacrum|waist|lumbar|lower ?back",
    "torso": "torso|trunk|chest|sternum|thorax",
    "femur": "femur|thigh|upper ?leg",
    "tibia": "tibia|shank|shin|calf|lower ?leg",
    "calcn": "calcn|foot|shoe",
    "humerus": "humerus|upper ?arm",
    "radius": "radius|fore ?arm|lower ?arm|wrist",
    "hand": "hand",
}
_SIDE = "r|l|rt|lt|right|left"
_LONGEST_GAP_S = 0.06  # lost samples are bridged for this long
_NOISE_RADPS = 0.3
_FIX = "a quaternion has its scalar first, and turns the sensor's axes into the world's"
_ALONG = 0.8  # the cosine within which a direction is that of an axis


class Worn(NamedTuple):
    """`Measurements.inertial`, and warnings."""

    readings: pd.DataFrame
    warnings: tuple[str, ...]


def read_sensors(
    paths: Sequence[Path], model: Model, names: SensorMap | Path | None = None
) -> Worn:
    """The sensors in some files or folders. `names` may be a YAML file, or OpenSense's XML file."""
    beside = [xml for path in paths if path.is_dir() for xml in sorted(path.glob("*.xml"))]
    names = names or next((xml for xml in beside if _opensense_map(xml)), None)
    sensors, warnings = list[Sensor](), list[str]()
    for own, doubts in (read_inertial(file) for path in paths for file in _files(path)):
        sensors, warnings = sensors + own, warnings + doubts
    own_names = [sensor.name for sensor in sensors]
    segments = _segments(own_names, model, names)
    if not any(segments.values()):
        raise InputError(
            f"{paths[0]}: no sensor's name tells its segment: {listing(own_names)}; "
            f"give a map of sensors, with lines such as '{own_names[0]}: tibia_r'"
        )
    if unnamed := [name for name in own_names if name not in segments]:
        warnings.append(f"{paths[0]}: left out, as their names tell no segment: {listing(unnamed)}")

    counted = [table for s in sensors if s.counts_packets for table in s.readings.values()]
    zero_s = max((table.index[0] for table in counted), default=0)
    tables: dict[tuple[str, str], pd.DataFrame] = {}
    for path, name, readings, counts_packets in sensors:
        if not (segment := segments.get(name)):
            continue
        for kind, table in readings.items():
            if (segment, kind) in tables:
                fix = "give one trial, with one sensor on each segment"
                raise InputError(f"{path}: {name} is a second sensor on {segment}; {fix}")
            tables[segment, kind] = table.set_axis(table.index - (zero_s if counts_packets else 0))
    return Worn(readings_of(paths[0], tables), tuple(warnings))


def readings_of(path: Path, tables: Mapping[tuple[str, str], pd.DataFrame]) -> pd.DataFrame:
    """`Measurements.inertial`, from a `Sensor`'s readings by segment and kind."""
    return _on_one_clock(path, _without_headings(path, tables))


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # OpenSense also writes the magnetic field, which is of no use here.
    files = [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() in _SUFFIXES and not re.search(r"^\.|magnetic", file.name, re.I)
    ]
    if not files:
        raise InputError(f"{path}: no file in this folder ends in {', '.join(_SUFFIXES)}")
    return files


def _segments(
    sensors: list[str], model: Model, names: SensorMap | Path | None
) -> dict[str, str | None]:
    """The segment of each sensor that the map or its own name explains."""
    segments: dict[str, str | None] = {s: own for s in sensors if (own := _segment(s, model))}
    source, is_xml = "the map of sensors", False
    if isinstance(names, Path):
        source, is_xml = str(names), names.suffix.lower() == ".xml"
        names = _opensense_map(names) if is_xml else read_yaml(names)
    for key, place in (names or {}).items():
        segment = _segment(str(place), model)
        if not segment and str(place).lower() != "none":
            known = [segment.name for segment in model.segments]
            raise InputError(f"{source}: {key}: {unknown('segment', place, known)}")
        part = " ".join(words(str(key)))
        named = [s for s in sensors if " ".join(words(s)) == part]
        named = named or [s for s in sensors if f" {part} " in f" {' '.join(words(s))} "]
        if not named and not is_xml:  # OpenSense's lists all that the lab has
            raise InputError(f"{source}: {unknown('sensor', key, sensors)}")
        segments |= dict.fromkeys(named, segment)
    return segments


def _segment(name: str, model: Model) -> str | None:
    """That of a name such as `tibia_r_imu`, `LeftThigh` or `walk2_R_FOOT`."""
    own, text = [segment.name for segment in model.segments], " ".join(words(name))
    found = {n for n in own if f" {' '.join(words(n))} " in f" {text} "}
    for segment, places in _PLACES.items():
        if place := re.search(rf"\b({_SIDE})?(?:{places})({_SIDE})?\b", text):
            sides = {
                side[0]
                for side in (*place.groups(), *re.findall(rf"\b(?:{_SIDE})\b", text))
                if side
            }
            found |= {segment, *(f"{segment}_{side}" for side in sides)} & {*own}
    return found.pop() if len(found) == 1 else None


def _opensense_map(path: Path) -> dict[str, str | None]:
    try:
        root = ElementTree.fromstring(read_text(path, max_bytes=MAX_YAML_BYTES))
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: {error}") from None
    return {s.get("name", ""): s.findtext("name_in_model") for s in root.iter("ExperimentalSensor")}


def _without_headings(
    path: Path, tables: Mapping[tuple[str, str], pd.DataFrame]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Of an orientation, keep which way is up and how it turns: iron nearby bends its heading."""
    for (segment, kind), table in tables.items():
        if kind != ORIENTATION:
            yield f"{segment}/{kind}", table
    turns = {
        s: t.dropna()
        for (s, kind), t in tables.items()
        if kind == ORIENTATION and t["w"].count() > 2
    }
    up = _world_up(path, turns, tables)
    for segment, table in turns.items():
        yield f"{segment}/{UP}", pd.DataFrame(_rotations(table).inv().apply(up), table.index)
        spins = pd.DataFrame(_spins_radps(table), table.index)
        if (segment, SPIN) not in tables:
            yield f"{segment}/{SPIN}", spins
            continue
        read = interpolated(tables[segment, SPIN], table.index.to_numpy()).to_numpy()
        if np.nanmean((spins - read) ** 2) > _NOISE_RADPS**2 + np.nanmean(read**2) / 2:
            raise InputError(f"{path}: on {segment}, orientation and rate of turn disagree; {_FIX}")


def _world_up(
    path: Path, turns: Mapping[str, pd.DataFrame], tables: Mapping[tuple[str, str], pd.DataFrame]
) -> np.ndarray:
    """The axis of gravity; without accelerations, z; or y, if the legs swing about z."""
    for segment, table in turns.items():
        if (segment, ACCELERATION) in tables:
            read = interpolated(tables[segment, ACCELERATION], table.index.to_numpy())
            mean = np.nanmean(_rotations(table).apply(read.to_numpy(copy=True)), axis=0)
            if not abs(mean).max() > _ALONG * np.linalg.norm(mean):
                cause = f"on {segment}, orientation and acceleration disagree"
                raise InputError(f"{path}: {cause}; {_FIX}")
            return np.asarray(np.sign(mean) * np.eye(3)[abs(mean).argmax()])
    legs = [
        table for segment, table in turns.items() if stem(segment) in ("femur", "tibia", "calcn")
    ]
    squares = sum((_rotations(t).apply(_spins_radps(t)) ** 2).sum(axis=0) for t in legs) + np.zeros(
        3
    )
    return np.eye(3)[1 if squares[2] > _ALONG**2 * squares.sum() else 2]


def _rotations(quaternions: pd.DataFrame) -> Rotation:
    return Rotation.from_quat(quaternions.to_numpy(copy=True), scalar_first=True)


def _spins_radps(quaternions: pd.DataFrame) -> np.ndarray:
    turns, time_s = _rotations(quaternions), quaternions.index.to_numpy()
    steps_rad = np.vstack([np.zeros(3), (turns[:-1].inv() * turns[1:]).as_rotvec()])
    return np.asarray(np.gradient(steps_rad.cumsum(axis=0), time_s, axis=0))


def _on_one_clock(path: Path, vectors: Iterator[tuple[str, pd.DataFrame]]) -> pd.DataFrame:
    """At the highest of their rates, for as long as all of them last."""
    tables = [table.dropna().set_axis(xyz([name]), axis=1) for name, table in vectors]
    tables = [table for table in tables if len(table) > 1]
    start_s = max((table.index[0] for table in tables), default=0)
    end_s = min((table.index[-1] for table in tables), default=0)
    step_s = min((np.median(np.diff(table.index)) for table in tables), default=1)
    if end_s - start_s < 2 * step_s:
        raise InputError(f"{path}: the sensors have no time in common")
    time_s = np.linspace(start_s, end_s, round((end_s - start_s) / step_s) + 1)
    columns = []
    for table in tables:
        own_s = table.index.to_numpy()
        gaps_s = (own_s[:-1] + own_s[1:])[np.diff(own_s) > _LONGEST_GAP_S] / 2
        columns.append(interpolated(table.reindex(np.union1d(own_s, gaps_s)), time_s))
    return pd.concat(columns, axis=1)
