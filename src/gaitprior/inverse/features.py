"""What the network sees: how points of the body move, and what Newton's law makes of that.

Points, unlike angles, mean the same in every model. They are taken from the hips, in axes that
turn with the person, so neither a treadmill nor the heading changes them.
"""

from functools import lru_cache
from typing import NamedTuple

import casadi as ca
import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.interpolate import CubicSpline

from gaitprior.base.channels import SIDES
from gaitprior.body.model import Model, stem
from gaitprior.body.skeleton import Motion, Skeleton
from gaitprior.data.filtering import low_pass
from gaitprior.inverse.body import SAGITTAL, TRANSLATIONS
from gaitprior.nlp.tape import Batched

RATE_HZ = 100
# A clean record is smoothed at the first cut-off, and one with the usual noise at the second.
CLEAN_CUTOFF_HZ, NOISY_CUTOFF_HZ = 15.0, 8.0
USUAL_NOISE_RAD, USUAL_NOISE_M = np.radians(2), 0.005
NEWTON_CUTOFF_HZ = 6.0
_HEADING_SD_S, _FLOOR_SPAN_S = 0.4, 2.0

_LEG_POINTS = ("femur", "tibia", "talus", "calcn", "toes")  # the origins of these segments
_HIP, _KNEE, _ANKLE, _HEEL, _TOE = range(5)
_ARMS = ("humerus", "ulna", "radius", "hand")
MIRROR = np.array([1, 1, -1], np.float32)


def _names(**vectors: str) -> list[str]:
    return [f"{name}_{axis}" for name, axes in vectors.items() for axis in axes]


# A leg's z points outwards. A place is taken from the leg's hip, and a velocity from the hips'.
LEG = _names(
    **dict.fromkeys(["knee", "ankle", "heel", "toe"], "xyz"),
    **dict.fromkeys(["knee_velocity", "heel_velocity", "toe_velocity"], "xyz"),
    **dict.fromkeys(["knee_acceleration", "heel_acceleration", "toe_acceleration"], "xyz"),
    **dict.fromkeys(["heel_height", "toe_height", "heel_climb", "toe_climb"], "y"),
    **dict.fromkeys(["hip", "hip_velocity"], "xy"),
)
CENTRE = [
    *_names(newton="xyz", smooth_newton="xyz", hips_acceleration="xyz", hips_climb="y"),
    *_names(trunk="xz", trunk_velocity="xyz", trunk_acceleration="xyz"),
    *("angle_noise", "place_noise", "has_trunk", "has_arms"),
]
FEATURES = [*LEG, *(f"other_{name}" for name in LEG), *CENTRE]
_FROM_THE_LEFT = np.r_[len(LEG) : 2 * len(LEG), : len(LEG), 2 * len(LEG) : len(FEATURES)]
_LEFT_SIGNS = np.array([-1 if n in CENTRE and n.endswith("_z") else 1 for n in FEATURES], "f4")


class Seen(NamedTuple):
    """A motion of the standard body, at `RATE_HZ`."""

    time_s: np.ndarray
    features: np.ndarray  # by time and `FEATURES`, for the right leg
    heading_rad: np.ndarray
    soles_m: np.ndarray  # by time, side and the laboratory's axis: under the middle of each foot

    def axes(self) -> np.ndarray:
        """By time and side, the matrix that takes a leg's forward, up and outward to the lab's."""
        return _turns(self.heading_rad)[:, None] * np.array([np.ones(3), MIRROR])[:, None]


def views(features: np.ndarray) -> np.ndarray:
    """The features for each side, along a new first axis. The left leg sees a mirror image."""
    return np.stack([features, features[..., _FROM_THE_LEFT] * _LEFT_SIGNS])


def frame_times_s(positions: pd.DataFrame) -> np.ndarray:
    first_s, last_s = positions.index[[0, -1]]
    return first_s + np.arange(round((last_s - first_s) * RATE_HZ) + 1) / RATE_HZ


def see(skeleton: Model, positions: pd.DataFrame, time_s: np.ndarray | None = None) -> Seen:
    """The features of unfiltered coordinates at any rate, which `Body.standardised` gave.

    Args:
        skeleton: The body. A coordinate that `positions` lacks keeps its default.
        positions: By time.
        time_s: The frames, at `RATE_HZ`. By default they span the record.
    """
    time_s = frame_times_s(positions) if time_s is None else time_s
    known_s = positions.index.to_numpy()
    given = dict(zip(positions.columns, positions.to_numpy().T, strict=True))
    has_trunk, has_arms = (
        name in given and np.ptp(given[name]) > 1e-4 for name in ("lumbar_extension", "arm_flex_r")
    )
    noise = (
        _noise(known_s, [given[name] for name in SAGITTAL]) / USUAL_NOISE_RAD,
        _noise(known_s, [given[name] for name in TRANSLATIONS[:2]]) / USUAL_NOISE_M,
    )
    origin, offsets = np.split(located_m(skeleton, positions), [1], axis=1)
    origin, offsets = (
        resampled(known_s, part, time_s, _cutoff_hz(level))
        for part, level in zip((origin, offsets), noise[::-1], strict=True)
    )
    if not has_trunk:  # a trunk that is fixed to the pelvis would sway far too much
        offsets[:, -2:] = offsets[:, [_HIP, _HIP + len(_LEG_POINTS)]].mean(axis=1, keepdims=True)

    across = ndimage.gaussian_filter1d(
        offsets[:, _HIP] - offsets[:, _HIP + len(_LEG_POINTS)], _HEADING_SD_S * RATE_HZ, axis=0
    )
    heading_rad = np.unwrap(np.arctan2(across[:, 0], across[:, 2]))
    points_m = origin + offsets
    columns = [*_of_points(skeleton, points_m, _turns(heading_rad))]
    columns.append(np.tile([*noise, has_trunk, has_arms], (len(time_s), 1)))
    features = np.concatenate(columns, axis=1, dtype=np.float32)
    return Seen(time_s, features, heading_rad, soles_m(points_m))


def soles_m(points_m: np.ndarray) -> np.ndarray:
    """Halfway from each heel to its toes, at the height of the lower."""
    feet_m = _legs(points_m)[:, :, [_HEEL, _TOE]]
    return np.where([False, True, False], feet_m.min(axis=2), feet_m.mean(axis=2))


def _of_points(skeleton: Model, points_m: np.ndarray, turns: np.ndarray) -> list[np.ndarray]:
    """The columns of `FEATURES`, up to the noise."""
    velocity, acceleration = rates(points_m)
    place, velocity, acceleration = (part @ turns for part in (points_m, velocity, acceleration))
    hips, hips_velocity, hips_acceleration = (
        _legs(part)[:, :, _HIP].mean(axis=1) for part in (place, velocity, acceleration)
    )
    heights_m = _legs(points_m)[:, :, [_HEEL, _TOE], 1]
    span = round(_FLOOR_SPAN_S * RATE_HZ)
    floor_m = ndimage.minimum_filter1d(heights_m.min(axis=1), span, axis=0)

    columns, moving = [], [_KNEE, _HEEL, _TOE]
    for side, signs in enumerate((1, MIRROR)):
        p, v, a = (_legs(part)[:, side] for part in (place, velocity, acceleration))
        vectors = p[:, _KNEE:] - p[:, [_HIP]], v[:, moving] - hips_velocity[:, None], a[:, moving]
        columns += [(signs * part).reshape(len(part), -1) for part in vectors]
        columns += [heights_m[:, side] - floor_m, v[:, [_HEEL, _TOE], 1]]
        columns += [(p[:, _HIP] - hips)[:, :2], (v[:, _HIP] - hips_velocity)[:, :2]]

    newton_bw = _mass_shares(skeleton) @ acceleration[:, -3:] / skeleton.gravity_mps2 + [0, 1, 0]
    columns += [newton_bw, low_pass(newton_bw, NEWTON_CUTOFF_HZ, RATE_HZ)]
    columns += [hips_acceleration, hips_velocity[:, [1]], (place[:, -2] - hips)[:, [0, 2]]]
    return [*columns, velocity[:, -2] - hips_velocity, acceleration[:, -2]]


def _legs(points: np.ndarray) -> np.ndarray:
    """By time, side, point and axis."""
    return points[:, : 2 * len(_LEG_POINTS)].reshape(len(points), 2, -1, 3)


def _turns(heading_rad: np.ndarray) -> np.ndarray:
    cos, sin, zero = np.cos(heading_rad), np.sin(heading_rad), 0 * heading_rad
    return np.array([[cos, zero, sin], [zero, zero + 1, zero], [-sin, zero, cos]]).transpose(
        2, 0, 1
    )


def rates(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and second derivatives of frames."""
    second = np.diff(values, 2, axis=0) * RATE_HZ**2
    first = np.gradient(values, 1 / RATE_HZ, axis=0, edge_order=2)
    return first, np.concatenate([second[:1], second, second[-1:]])


def resampled(
    known_s: np.ndarray, values: np.ndarray, time_s: np.ndarray, cutoff_hz: float
) -> np.ndarray:
    """Values smoothed at no less than their own rate, so that none is lost, and then at frames."""
    between = max(1, round(len(known_s) / np.ptp(known_s) / RATE_HZ))
    fine_s = np.linspace(time_s[0], time_s[-1], between * (len(time_s) - 1) + 1)
    step_s = known_s[1] - known_s[0]  # beyond which a spline would run away
    fine_s = fine_s.clip(known_s[0] - step_s, known_s[-1] + step_s)
    fine = CubicSpline(known_s, values.reshape(len(values), -1))(fine_s)
    return low_pass(fine, cutoff_hz, between * RATE_HZ)[::between].reshape(-1, *values.shape[1:])


def _noise(time_s: np.ndarray, columns: list[np.ndarray]) -> float:
    """The SD of white noise at `RATE_HZ` that is as dense as theirs. Gait has no 4th difference."""
    sd = np.median(np.abs(np.diff(columns, 4))) / (0.6745 * 70**0.5)
    return float(sd * (RATE_HZ * np.ptp(time_s) / len(time_s)) ** 0.5)


def _cutoff_hz(noise: float) -> float:
    """As in a Wiener filter, the penalty on jerk grows with the noise's variance."""
    return float((CLEAN_CUTOFF_HZ**-6 + min(noise, 4) ** 2 * NOISY_CUTOFF_HZ**-6) ** (-1 / 6))


def all_coordinates(skeleton: Model, positions: pd.DataFrame) -> np.ndarray:
    """By time and the skeleton's coordinate. Those that `positions` lacks keep their defaults."""
    values = np.tile([c.default for c in skeleton.coordinates], (len(positions), 1))
    places = {name: place for place, name in enumerate(skeleton.coordinate)}
    values[:, [places[name] for name in positions.columns]] = positions.to_numpy()
    return values


def located_m(skeleton: Model, positions: pd.DataFrame) -> np.ndarray:
    """By time: the pelvis's origin; and from it, `_LEG_POINTS` by side and three mass centres."""
    function, values = _locator(skeleton), all_coordinates(skeleton, positions)
    return Batched(function, len(values))(values).reshape(len(values), -1, 3)


def _part_of(segment: str) -> int:
    """Pelvis and legs, trunk, or arms."""
    return 2 if stem(segment) in _ARMS else int(segment == "torso")


def _mass_shares(skeleton: Model) -> np.ndarray:
    parts, masses_kg = zip(*((_part_of(s.name), s.mass_kg) for s in skeleton.segments), strict=True)
    return np.bincount(parts, masses_kg) / skeleton.mass_kg


@lru_cache(maxsize=32)
def _locator(skeleton: Model) -> ca.Function:
    symbols, still = (
        ca.SX.sym("q", len(skeleton.coordinates)),
        dict.fromkeys(skeleton.coordinate, 0),
    )
    pose = dict(zip(skeleton.coordinate, ca.vertsplit(symbols), strict=True))
    frames = Skeleton(skeleton, Motion(pose, still, still)).frames
    centres = [ca.SX.zeros(3) for _ in range(3)]
    for segment in skeleton.segments:
        centre = frames[segment.name].point_m(ca.SX(ca.DM(segment.mass_centre_m)))
        centres[_part_of(segment.name)] += segment.mass_kg / skeleton.mass_kg * centre
    points = [frames[f"{name}_{side}"].origin_m for side in SIDES for name in _LEG_POINTS]
    points += [
        centre / share for centre, share in zip(centres, _mass_shares(skeleton), strict=True)
    ]
    origin = frames["pelvis"].origin_m
    located = ca.densify(ca.vertcat(origin, *(point - origin for point in points)))
    return ca.Function("locate", [symbols], [located], {"cse": True})
