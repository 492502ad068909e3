"""Which way is up in a laboratory's axes, and which way the person faces."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from gaitprior.base.errors import InputError
from gaitprior.body.model import Model
from gaitprior.body.points import default_pose, markers_m
from gaitprior.data.travel import ground_velocity_mps

QUARTER_TURNS = Rotation.create_group("O").as_matrix().round()
_HEADINGS = Rotation.from_euler("y", np.arange(0, 90, 10)[:, None], degrees=True).as_matrix()
# How far gait takes a marker from its place in standing: forwards, upwards and sideways.
_SWING_M = np.array([0.3, 0.15, 0.04])
_FLOOR_DOUBT_M = 0.3
_LEAST_SPAN_M = 0.08  # between two markers that show a direction
_REVERSED = -0.5  # their distance along it, over that in standing
_UNDER_WAY_MPS = 0.5
_STEP_S = 0.5  # in less time, the lowest marker may be that of a swinging leg


def upright(model: Model, measured_m: pd.DataFrame) -> np.ndarray:
    """The exchange of axes after which the person's head is up, and they face most nearly +x.

    Markers that only a mirror image of the body could have raise an `InputError`.
    """
    standing_m = markers_m(model, default_pose(model))[measured_m.columns].to_numpy().reshape(-1, 3)
    cloud_m = measured_m.to_numpy().reshape(len(measured_m), -1, 3)
    turn = _best_turn(standing_m, cloud_m)
    names = [name.removesuffix("_x") for name in measured_m.columns[::3]]
    _refuse_mirrored(model, names, standing_m, turned(measured_m, turn))
    return max(QUARTER_TURNS, key=lambda quarter: (quarter * turn).sum())


def turned(table: pd.DataFrame, turn: np.ndarray) -> pd.DataFrame:
    """A table of vectors, turned. Its columns come in threes: x, y and z."""
    values = table.to_numpy().reshape(len(table), -1, 3) @ turn.T
    return pd.DataFrame(values.reshape(table.shape), table.index, table.columns)


def axis_names(turn: np.ndarray) -> tuple[str, str, str]:
    """The laboratory's axes that serve as x, y and z."""
    x, y, z = ("+-"[int(row.sum() < 0)] + "xyz"[abs(row).argmax()] for row in turn)
    return x, y, z


def _best_turn(standing_m: np.ndarray, cloud_m: np.ndarray) -> np.ndarray:
    """The turn that brings the markers nearest to standing.

    In mid-stride the feet are farther apart lengthwise than sideways, so a plain fit would turn the
    person by 90°. But limbs swing forwards, and keep their distance from the midline.
    """
    seen = ~np.isnan(cloud_m).any(axis=2)

    def with_centre(points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The markers about their centre in each frame; and those centres."""
        sums_m = np.where(seen[..., None], points_m, 0).sum(axis=1)
        centres_m = sums_m / seen.sum(axis=1, keepdims=True).clip(1)
        return (points_m - centres_m[:, None])[seen], centres_m[seen.any(axis=1)]

    (rest_m, rest_centres_m), (moving_m, centres_m) = with_centre(standing_m), with_centre(cloud_m)

    def misfit(turn: np.ndarray) -> float:
        shape = (moving_m @ turn.T - rest_m) / _SWING_M
        # A few markers may look the same upside down, but the floor is usually near a height of 0.
        height = (centres_m @ turn[1] - rest_centres_m[:, 1]) / _FLOOR_DOUBT_M
        # The logarithm forgives what is far off, such as raised arms.
        return float(np.log1p(shape**2).sum() + np.log1p(height**2).sum())

    return min((_HEADINGS[:, None] @ QUARTER_TURNS).reshape(-1, 3, 3), key=misfit)


def _refuse_mirrored(
    model: Model, names: list[str], standing_m: np.ndarray, upright_m: pd.DataFrame
) -> None:
    """Refuse a mirror image: with left and right in place, it has its front at the back."""
    cloud_m = upright_m.to_numpy().reshape(len(upright_m), -1, 3)
    root = model.segments[0].name
    never_crossed = {root, *(s.name for s in model.segments if s.parent == root)}
    feet = {sphere.segment: f"foot_{sphere.side}" for sphere in model.spheres}
    part = {marker.name: feet.get(marker.segment, marker.segment) for marker in model.markers}
    lengthwise, exchanged = [], []
    for (i, first), (j, second) in combinations(enumerate(names), 2):
        rest_m, apart_m = standing_m[i] - standing_m[j], cloud_m[:, i] - cloud_m[:, j]
        if np.isnan(apart_m).any(axis=1).all():
            continue
        forward_m, up_m, sideways_m = abs(rest_m)
        if forward_m > max(_LEAST_SPAN_M, 2 * up_m) and part[first] == part[second]:
            lengthwise.append(np.nanmedian(apart_m[:, 0]) / rest_m[0])
        is_a_pair = sideways_m > max(_LEAST_SPAN_M, 5 * forward_m, 5 * up_m)
        must_keep_sides = is_a_pair and {part[first], part[second]} <= never_crossed
        if must_keep_sides and np.nanmedian(apart_m[:, 2]) / rest_m[2] < _REVERSED:
            exchanged.append(f"{first} and {second}")
    # Where no two markers show the front, it is taken to be where the person goes.
    is_reversed = np.median(lengthwise) < _REVERSED if lengthwise else _goes_backwards(upright_m)
    if is_reversed:
        raise InputError(
            "the markers are mirrored: the axes are left-handed, or left and right are exchanged"
        )
    if exchanged:
        raise InputError(f"left and right are exchanged in some markers, such as {exchanged[0]}")


def _goes_backwards(upright_m: pd.DataFrame) -> bool:
    """Whether the markers travel along -x, over the floor or a belt."""
    time_s = upright_m.index.to_numpy()
    cloud_m = upright_m.interpolate(limit_direction="both").to_numpy().reshape(len(time_s), -1, 3)
    travel_mps = np.polyfit(time_s, cloud_m[..., 0].mean(axis=1), 1)[0]
    if abs(travel_mps) < _UNDER_WAY_MPS and np.ptp(time_s) > _STEP_S:
        travel_mps -= ground_velocity_mps(time_s, cloud_m)[0]
    return bool(travel_mps < -_UNDER_WAY_MPS)
