"""AddBiomechanics' .b3d files: a header, then frames of a fixed size, all protocol buffers."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd
from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory

from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file
from gaitprior.formats.columns import describe
from gaitprior.formats.table import MAX_FILE_BYTES, Table, make_table, xyz

MAX_VERSION = 4
_PREFIX_BYTES = 8
_DYNAMICS_PASS = 1
# The fields that are read, by number. A packed array is taken as bytes, which NumPy reads faster.
_SCHEMA = {
    "Header": {
        "dofs": (1, "int32"),
        "sensor_bytes": (3, "int32"),
        "pass_bytes": (4, "int32"),
        "passes": (5, "repeated Pass"),
        "contact_bodies": (6, "repeated string"),
        "trials": (9, "repeated Trial"),
        "version": (10, "int32"),
        "sex": (13, "string"),
        "height_m": (14, "double"),
        "mass_kg": (15, "double"),
        "age_years": (16, "int32"),
        "markers": (17, "repeated string"),
    },
    "Pass": {"type": (1, "int32"), "osim": (2, "bytes")},
    "Trial": {
        "name": (1, "string"),
        "missing_force": (2, "repeated int32"),
        "frames": (3, "int32"),
        "step_s": (4, "double"),
        "passes": (5, "repeated TrialPass"),
    },
    "TrialPass": {"type": (1, "int32"), "observed": (2, "repeated bool")},
    "Sensors": {"markers": (2, "bytes")},
    "Frame": {"positions": (1, "bytes"), "forces": (8, "bytes"), "joint_centres": (16, "bytes")},
}
_PATELLAS = ("patella_r", "patella_l")  # the format leaves them out


@dataclass(frozen=True, eq=False)
class Frames:
    """Part of a trial after its last processing pass, indexed by time. NaN is not measured."""

    coordinates: pd.DataFrame  # rad and m
    forces_n: pd.DataFrame  # `calcn_r_force_x` and so on
    joint_centres_m: np.ndarray  # (frames, joints, 3). Older files have no joints


class B3dFile:
    """One person's trials. Opening reads the header alone."""

    def __init__(self, path: Path) -> None:
        require_file(path)
        self.path = path
        with path.open("rb") as file:
            length = int.from_bytes(file.read(_PREFIX_BYTES), "little")
            size = os.fstat(file.fileno()).st_size
            if not 0 < length <= min(size - _PREFIX_BYTES, MAX_FILE_BYTES):
                raise self._error("not a .b3d file, or cut off in its header")
            with self._decoding("header"):
                self.header = header = message_class("Header").FromString(file.read(length))
        if not 1 <= header.version <= MAX_VERSION:
            raise self._error(f"format version {header.version}; expected 1 to {MAX_VERSION}")
        if not header.passes or header.sensor_bytes < 0 or header.pass_bytes <= 0:
            raise self._error("header: it describes no processing pass")
        self._starts = [_PREFIX_BYTES + length]
        for trial in header.trials:
            if trial.frames < 0 or (trial.frames and not 0 < trial.step_s < math.inf):
                raise self._error(f"{trial.name}: {trial.frames} frames of {trial.step_s:g} s")
            self._starts.append(self._starts[-1] + trial.frames * self._frame_bytes(trial))
        if size != self._starts[-1]:
            raise self._error(f"{size} bytes, but its header describes {self._starts[-1]}")
        with self._decoding("its OpenSim model"):
            self._moved = moved_markers(next((p.osim for p in header.passes if p.osim), b""))
        self.coordinates = list(self._moved)
        if len(self._moved) != header.dofs:
            raise self._error(f"{header.dofs} degrees of freedom; its model has {len(self._moved)}")

    def read(self, number: int, start: int = 0, stop: int | None = None) -> Frames:
        """Frames of a trial that has a processing pass."""
        trial = self.header.trials[number]
        rows = range(trial.frames)[start:stop]
        frame_bytes, pass_bytes = self._frame_bytes(trial), self.header.pass_bytes
        parse, sense = message_class("Frame").FromString, message_class("Sensors").FromString
        frames, sensed = [], []
        with self.path.open("rb") as file, self._decoding(trial.name):
            for row in rows:
                file.seek(self._starts[number] + row * frame_bytes)
                sensed.append(sense(file.read(self.header.sensor_bytes)).markers)
                file.seek(self._starts[number] + (row + 1) * frame_bytes - pass_bytes)
                frames.append(parse(file.read(pass_bytes)))
            bodies = xyz(f"{body}_force" for body in self.header.contact_bodies)
            positions = _stack([frame.positions for frame in frames], len(self.coordinates))
            forces = _stack([frame.forces for frame in frames], len(bodies))
            centres = _stack([frame.joint_centres for frame in frames])
            centres = centres.reshape(len(rows), centres.shape[1] // 3, 3)
            positions[:, self._unmeasured(_stack(sensed))] = np.nan

        if len(observed := trial.passes[-1].observed) == len(self.coordinates):
            positions[:, ~np.array(observed)] = np.nan
        forces[~_has_force(trial)[start:stop]] = np.nan
        time_s = pd.Index(np.array(rows) * trial.step_s, name="time")
        return Frames(
            pd.DataFrame(positions, time_s, self.coordinates),
            pd.DataFrame(forces, time_s, bodies),
            centres,
        )

    def _frame_bytes(self, trial: Any) -> int:
        return int(self.header.sensor_bytes + len(trial.passes) * self.header.pass_bytes)

    def _unmeasured(self, markers_m: np.ndarray) -> list[bool]:
        """Coordinates that move no marker that was seen. AddBiomechanics flags all as observed."""
        is_seen = np.nan_to_num(markers_m).any(axis=0)[::3]
        seen = {name for name, flag in zip(self.header.markers, is_seen, strict=False) if flag}
        is_blind = [not seen & markers for markers in self._moved.values()]
        return [False] * len(is_blind) if all(is_blind) else is_blind  # no markers tell nothing

    @contextmanager
    def _decoding(self, place: str) -> Iterator[None]:
        try:
            yield
        except (message.DecodeError, ElementTree.ParseError, ValueError, LookupError) as error:
            raise self._error(f"{place}: damaged ({error})") from None

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self.path}: {cause}")


def read_b3d(path: Path) -> Table:
    """The coordinates and forces of all trials, one after the other on one clock."""
    require_file(path, max_bytes=8 * MAX_FILE_BYTES)  # most of a frame is not kept
    file = B3dFile(path)
    parts, warnings, start_s = [], [], 0.0
    for number, trial in enumerate(file.header.trials):
        if trial.frames and trial.passes:
            frames = file.read(number)
            part = frames.coordinates.join(frames.forces_n).reset_index()
            parts.append(part.assign(time=part["time"] + start_s))
            start_s += trial.frames * trial.step_s
    if not parts:
        raise InputError(f"{path}: it has no processed trial")
    if len(parts) > 1:
        warnings.append(f"its {len(parts)} trials are joined end to end")
    data = pd.concat(parts)
    names = data.columns.tolist()
    units = [describe(name, "coordinates")[1] for name in names]
    return make_table(path, names, data.to_numpy(), units, warnings)


@cache
def message_class(name: str) -> Any:
    """One message of `_SCHEMA`, built here so that no generated code ties us to a version."""
    file = descriptor_pb2.FileDescriptorProto(name="b3d.proto", syntax="proto3")
    for message_name, fields in _SCHEMA.items():
        described = file.message_type.add(name=message_name)
        for field_name, (number, declared) in fields.items():
            repeated, _, kind = declared.rpartition(" ")
            own: Any = {"type_name": kind} if kind in _SCHEMA else {"type": f"TYPE_{kind.upper()}"}
            label: Any = "LABEL_REPEATED" if repeated else "LABEL_OPTIONAL"
            described.field.add(name=field_name, number=number, label=label, **own)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def _has_force(trial: Any) -> np.ndarray:
    """The flags also say "present" for a zero on frame 0, and where dynamics were never fitted."""
    fitted = any(each.type == _DYNAMICS_PASS for each in trial.passes)
    if not fitted or len(trial.missing_force) != trial.frames:
        return np.zeros(trial.frames, dtype=bool)
    return np.asarray((np.array(trial.missing_force) == 0) & (np.arange(trial.frames) > 0))


def _stack(packed: list[bytes], width: int | None = None) -> np.ndarray:
    """A row for each packed array of doubles."""
    if width is None:
        width = len(packed[0]) // 8 if packed else 0
    if any(len(row) != 8 * width for row in packed):
        raise ValueError(f"a frame does not have the {width} values that are expected")
    return np.frombuffer(bytearray().join(packed), "<f8").reshape(len(packed), width)


def moved_markers(osim: bytes) -> dict[str, set[str]]:
    """The coordinates in nimblephysics' order, each with the markers that it moves."""
    model = ElementTree.fromstring(osim.replace(b"::", b"_"))  # OpenSim's `::` in tags is not XML
    markers, children = defaultdict(set), defaultdict(list)
    for marker in model.iter("Marker"):
        markers[_body(marker, "socket_parent_frame", "body")].add(marker.get("name", ""))
    # Before OpenSim 4, a body holds its own joint
    old = [(j, body.get("name")) for body in model.iter("Body") for j in body.findall("Joint/*")]
    new = [(j, _body(j, "socket_child_frame")) for j in model.iterfind(".//JointSet/objects/*")]
    for joint, child in old + new:
        children[_body(joint, "socket_parent_frame", "parent_body")].append((joint, child))

    def descend(joint: Element, child: str | None) -> list[tuple[Element, set[str]]]:
        """A joint and those beyond it, depth first."""
        below = [found for pair in children.pop(child, []) for found in descend(*pair)]
        own = markers[child].union(*(moved for _, moved in below))
        return [] if child in _PATELLAS else [(joint, own), *below]

    # Of several trees on the ground, nimblephysics keeps the largest
    roots = [pair for body in children.keys() - dict(old + new).values() for pair in children[body]]
    trees = [descend(*pair) for pair in roots] or [[(model, set())]]
    tree = max(trees, key=len)
    if old:  # it builds such a model in the file's order
        tree.sort(key=lambda found: list(dict(old)).index(found[0]))
    named = ((c.get("name", ""), moved) for joint, moved in tree for c in joint.iter("Coordinate"))
    return {name: moved for name, moved in named if not name.endswith("_beta")}


def _body(owner: Element, *tags: str) -> str | None:
    """The body that one of the tags names, by its path or by way of one of the owner's frames."""
    texts = (e.text or "" for e in owner if e.tag.removesuffix("_connectee_name") in tags)
    name = next(texts, "").strip().rpartition("/")[2]
    frames = {frame.get("name"): frame for frame in owner.findall("frames/*")}
    return _body(frames[name], "socket_parent") if name in frames else name
