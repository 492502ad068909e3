"""A skeleton evaluated over a table of poses, which has a column for each coordinate."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.body.model import GROUND, Model, Vector
from gaitprior.body.skeleton import Motion, Skeleton
from gaitprior.formats.table import xyz

TRUNK = "torso", "humerus_r", "humerus_l", "femur_r", "femur_l"


class Replay:
    """Write expressions of `skeleton` and of `series`; `evaluate` gives them at every pose.

    The poses are indexed by time.
    """

    def __init__(self, model: Model, positions: pd.DataFrame) -> None:
        self._index = positions.index
        self._inputs: list[tuple[ca.SX, np.ndarray]] = []
        values, parts = positions[list(model.coordinate)].to_numpy(), []
        for _ in Motion._fields:
            parts.append(dict(zip(model.coordinate, map(self.series, values.T), strict=True)))
            values = np.asarray(np.gradient(values, self._index, axis=0))
        self.skeleton = Skeleton(model, Motion(*parts))

    def series(self, values: np.ndarray) -> ca.SX:
        """A symbol that has one of the values at each pose."""
        self._inputs.append((ca.SX.sym("x"), values))
        return self._inputs[-1][0]

    def evaluate(self, expressions: Mapping[str, ca.SX]) -> pd.DataFrame:
        symbols, values = zip(*self._inputs, strict=True)
        function = ca.Function(
            "replay", [ca.vertcat(*symbols)], [ca.vertcat(*expressions.values())]
        )
        results = function.map(len(self._index))(np.array(values))
        return pd.DataFrame(results.full().T, self._index, list(expressions))


def located_m(
    model: Model, position: Mapping[str, ca.SX], points: Iterable[tuple[str, Sequence[Any]]]
) -> ca.SX:
    """Each point is a segment and a place on it. The result has a column for each."""
    bones = model.model_copy(update={"muscles": (), "spheres": (), "markers": ()})
    poses = _poses(bones)(ca.vertcat(*(position[name] for name in model.coordinate)))
    pose = dict(zip([GROUND, *(s.name for s in model.segments)], poses, strict=True))
    return ca.horzcat(*(pose[name] @ ca.vertcat(*place, 1) for name, place in points))


@lru_cache(maxsize=4)
def _poses(bones: Model) -> ca.Function:
    """Each frame's rotation and origin. Calling this is far faster than building a `Skeleton`."""
    symbols, still = ca.SX.sym("q", len(bones.coordinates)), dict.fromkeys(bones.coordinate, 0.0)
    position = dict(zip(bones.coordinate, ca.vertsplit(symbols), strict=True))
    skeleton = Skeleton(bones, Motion(position, still, still))
    frames = [skeleton.frames[name] for name in (GROUND, *(s.name for s in bones.segments))]
    return ca.Function("poses", [symbols], [ca.horzcat(f.rotation, f.origin_m) for f in frames])


def points_m(
    model: Model, positions: pd.DataFrame, points: Iterable[tuple[str, Vector]]
) -> np.ndarray:
    """`located_m` by pose, point and axis."""
    symbols = {name: ca.SX.sym(name) for name in model.coordinate}
    located = ca.vec(located_m(model, symbols, points))
    locate = ca.Function("locate", [ca.vertcat(*symbols.values())], [located]).map(len(positions))
    return locate(positions[list(symbols)].to_numpy().T).full().T.reshape(len(positions), -1, 3)


def joints_m(model: Model, positions: pd.DataFrame, segments: Sequence[str]) -> np.ndarray:
    """The origin of each segment."""
    return points_m(model, positions, ((segment, (0, 0, 0)) for segment in segments))


def trunk_leans_deg(model: Model, positions: pd.DataFrame) -> np.ndarray:
    """Two rows of leans of the line from the lumbar joint to between the shoulders.

    The first is the way that the hips face, and the second is to the world's right.
    """
    lumbar, right, left, right_hip, left_hip = joints_m(model, positions, TRUNK).swapaxes(0, 1)
    trunk_m, forward = (right + left) / 2 - lumbar, np.cross([0, 1, 0], right_hip - left_hip)
    ahead_m = (trunk_m * forward).sum(axis=1) / np.linalg.norm(forward, axis=1)
    return np.degrees(np.arctan2([ahead_m, trunk_m[:, 2]], trunk_m[:, 1]))


def markers_m(model: Model, positions: pd.DataFrame) -> pd.DataFrame:
    """The model's markers, as NAME_x, NAME_y and NAME_z."""
    located = points_m(model, positions, ((m.segment, m.location_m) for m in model.markers))
    names = xyz(marker.name for marker in model.markers)
    return pd.DataFrame(located.reshape(len(positions), -1), positions.index, names)


def marker_errors_mm(model: Model, positions: pd.DataFrame, seen_m: pd.DataFrame) -> pd.DataFrame:
    """By time, the distance of each of the model's markers from a measured one of that name."""
    own_m = markers_m(model, positions)
    names = own_m.columns.intersection(seen_m.columns)
    offsets_m = (
        (own_m[names] - seen_m[names].to_numpy()).to_numpy().reshape(len(own_m), len(names) // 3, 3)
    )
    columns = [name.removesuffix("_x") for name in names[::3]]
    return pd.DataFrame(1e3 * np.linalg.norm(offsets_m, axis=2), positions.index, columns)


def default_pose(model: Model) -> pd.DataFrame:
    return pd.DataFrame([{name: c.default for name, c in model.coordinate.items()}])


def borrowed_positions(model: Model, lender: Model, nodes: pd.DataFrame) -> pd.DataFrame:
    """Another model's columns `position/NAME` as this one's coordinates. The rest are at rest."""
    columns = {}
    for name, own in model.coordinate.items():
        # Models name the pelvis's coordinates differently, so those are matched by their axes.
        names = lender.root_coordinates if name in model.root_coordinates else [name]
        columns[name] = pd.Series(own.default, nodes.index)
        for other in (lender.coordinate[n] for n in names if n in lender.coordinate):
            if other.kind == own.kind and (sign := round(np.dot(own.axis, other.axis))):
                columns[name] = sign * nodes[f"position/{other.name}"]
    return pd.DataFrame(columns)
