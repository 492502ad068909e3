"""A skeleton as MuJoCo can have it: rigid segments on plain hinges and slides."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from gaitprior.base.errors import InputError
from gaitprior.body.model import GROUND, Coordinate, Model
from gaitprior.body.points import points_m

_POSES = 9  # of each coordinate
_REACH = 1.2  # in radians or metres either way. A walking knee bends this far
_MOST_ERROR_M, _MOST_ERROR_RAD = 0.01, 0.15


class Hinge(NamedTuple):
    """In its segment's frame. A slide has only an axis."""

    coordinate: Coordinate
    axis: np.ndarray
    anchor_m: np.ndarray


class Link(NamedTuple):
    """A segment's pose in its parent's frame at rest, as a 4 × 4 matrix, and what moves it."""

    pose: np.ndarray
    hinges: list[Hinge]


def links(model: Model, rest: Mapping[str, float], free: Collection[str]) -> dict[str, Link]:
    """Each segment's link, with the coordinates that are not `free` welded as they `rest`.

    A joint that rolls or glides, as a knee does, becomes the hinge that follows it best. A segment
    that only follows another's coordinate, as a kneecap does, is welded to its parent.
    """
    ranges = {name: np.clip(model.coordinate[name].range, -_REACH, _REACH) for name in free}
    values = {name: np.linspace(low, high, _POSES) for name, (low, high) in ranges.items()}
    moved = [{**rest, name: value} for name in free for value in values[name]]
    frames = _frames(model, pd.DataFrame([rest, *moved]))
    bearing = {segment.parent for segment in model.segments}
    found, taken = {}, set()
    for segment in sorted(model.segments, key=lambda segment: segment.name not in bearing):
        pose, *others = np.linalg.inv(frames[segment.parent]) @ frames[segment.name]
        motions = dict(zip(free, np.split(np.linalg.inv(pose) @ others, len(free)), strict=True))
        names = dict.fromkeys(move.coordinate for move in segment.joint)
        own = [name for name in names if name and name in free and name not in taken]
        taken |= {*own}
        hinges = [_hinge(model.coordinate[n], values[n] - rest[n], motions[n]) for n in own]
        found[segment.name] = Link(pose, hinges)
    return found


def _frames(model: Model, positions: pd.DataFrame) -> dict[str, np.ndarray]:
    names = [GROUND, *(segment.name for segment in model.segments)]
    corners = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), (0.0, 0.0, 0.0)
    located = points_m(model, positions, [(name, corner) for name in names for corner in corners])
    columns = located.reshape(len(positions), len(names), 4, 3).transpose(1, 0, 3, 2)
    frames = np.tile(np.eye(4), (len(names), len(positions), 1, 1))
    frames[..., :3, :] = columns
    frames[..., :3, :3] -= columns[..., 3:]
    return dict(zip(names, frames, strict=True))


def _hinge(coordinate: Coordinate, amounts: np.ndarray, motions: np.ndarray) -> Hinge:
    """The best fit to a segment's `motions` from rest, as its coordinate changes by `amounts`."""
    shifts_m, turns = motions[:, :3, 3], Rotation.from_matrix(motions[:, :3, :3]).as_rotvec()
    slides = coordinate.kind == "translation"
    axis = amounts @ (shifts_m if slides else turns)
    axis /= np.linalg.norm(axis) or 1
    along = np.outer(amounts, axis)
    if slides:
        anchor_m, error_m, error_rad = np.zeros(3), shifts_m - along, turns
    else:
        swept = np.eye(3) - Rotation.from_rotvec(along).as_matrix()
        anchor_m = np.linalg.lstsq(swept.reshape(-1, 3), shifts_m.ravel(), rcond=1e-6)[0]
        error_m, error_rad = shifts_m - swept @ anchor_m, turns - along
    if np.abs(error_m).max() > _MOST_ERROR_M or np.abs(error_rad).max() > _MOST_ERROR_RAD:
        raise InputError(
            f"{coordinate.name}: MuJoCo needs a plain hinge or slide, and the nearest is off by "
            f"{1e3 * np.abs(error_m).max():.0f} mm and {np.degrees(np.abs(error_rad).max()):.0f}°"
        )
    return Hinge(coordinate, axis, anchor_m)
