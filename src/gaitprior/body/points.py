"""A skeleton evaluated over a table of poses, which has a column for each coordinate."""

from collections.abc import Iterable, Mapping, Sequence

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.body.model import Model, Vector
from gaitprior.body.skeleton import Motion, Skeleton
from gaitprior.formats.table import xyz


class Replay:
    """Write expressions of `skeleton` and of `series`; `evaluate` gives them at every pose.

    Only a replay that is `moving` has velocities and accelerations. Its poses are indexed by time.
    """

    def __init__(self, model: Model, positions: pd.DataFrame, *, moving: bool = False) -> None:
        self._index = positions.index
        self._inputs: list[tuple[ca.SX, np.ndarray]] = []
        values, parts = positions[list(model.coordinate)].to_numpy(), []
        for _ in Motion._fields:
            parts.append(dict(zip(model.coordinate, map(self.series, values.T), strict=True)))
            values = np.gradient(values, self._index, axis=0) if moving else 0 * values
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


def points_m(
    model: Model, positions: pd.DataFrame, points: Iterable[tuple[str, Vector]]
) -> np.ndarray:
    """Each point is a segment and a place on it. The result is by pose, point and axis."""
    replay = Replay(model, positions)
    frames = replay.skeleton.frames
    located = ca.vertcat(*(frames[segment].point_m(ca.DM(local_m)) for segment, local_m in points))
    table = replay.evaluate({str(i): value for i, value in enumerate(ca.vertsplit(located))})
    return table.to_numpy().reshape(len(positions), -1, 3)


def joints_m(model: Model, positions: pd.DataFrame, segments: Sequence[str]) -> np.ndarray:
    """The origin of each segment."""
    return points_m(model, positions, ((segment, (0, 0, 0)) for segment in segments))


def markers_m(model: Model, positions: pd.DataFrame) -> pd.DataFrame:
    """The model's markers, as NAME_x, NAME_y and NAME_z."""
    located = points_m(model, positions, ((m.segment, m.location_m) for m in model.markers))
    names = xyz(marker.name for marker in model.markers)
    return pd.DataFrame(located.reshape(len(positions), -1), positions.index, names)


def default_pose(model: Model) -> pd.DataFrame:
    return pd.DataFrame([{name: c.default for name, c in model.coordinate.items()}])
