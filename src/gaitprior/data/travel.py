"""Speed and heading over the ground or a belt, and whether the gait is level, straight, steady."""

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.data.inference import MIN_SPEED_MPS
from gaitprior.data.recording import facing, heading_deg_of

# The lowest joint rests on the ground in at least this share of the frames, even in a sprint.
RESTING_SHARE = 0.3
MAX_GRADE = 0.05
MAX_VEER_DEG = 25.0
# Between the halves of a record that is long enough for each to hold strides.
MAX_SPEED_CHANGE, STEADY_OVER_S = 0.15, 4.0


def steady_travel(coordinates: pd.DataFrame, joint_centres_m: np.ndarray) -> tuple[float, int]:
    """The speed in m/s and the heading in degrees. Any other movement raises an `InputError`."""
    time_s = coordinates.index.to_numpy()
    pelvis_m = coordinates[["pelvis_tx", "pelvis_ty", "pelvis_tz"]].to_numpy()
    if not np.isfinite(joint_centres_m).all():
        raise InputError("a joint's centre has no value")
    velocity = _velocity_mps(time_s, pelvis_m, joint_centres_m)
    speed_mps, heading_deg = float(np.hypot(velocity[0], velocity[2])), heading_deg_of(velocity)
    if speed_mps < MIN_SPEED_MPS:
        on_belt = "" if joint_centres_m.size else ", or on a treadmill whose speed the file lacks"
        raise InputError(f"not under way{on_belt}")

    if abs(velocity[1]) > MAX_GRADE * speed_mps:
        raise InputError("on a slope or stairs")
    for part in np.array_split(facing(coordinates), max(2, round(np.ptp(time_s)))):
        if abs((heading_deg_of(part.mean(axis=0)) - heading_deg + 180) % 360 - 180) > MAX_VEER_DEG:
            raise InputError("turning, or not facing forward")
    if np.ptp(time_s) > STEADY_OVER_S:
        halves = (np.array_split(array, 2) for array in (time_s, pelvis_m, joint_centres_m))
        first, second = (_velocity_mps(*half) for half in zip(*halves, strict=True))
        if np.linalg.norm(first - second) > MAX_SPEED_CHANGE * speed_mps:
            raise InputError("the speed changes")
    return round(speed_mps, 2), round(heading_deg)


def ground_velocity_mps(time_s: np.ndarray, points_m: np.ndarray) -> np.ndarray:
    """The velocity of a belt, or of the floor: that of the body's lowest point while it rests.

    `points_m` is by time, point and axis.
    """
    heights_m = points_m[:, :, 1]
    lowest = np.gradient(points_m, time_s, axis=0)[np.arange(len(time_s)), heights_m.argmin(1)]
    resting = heights_m.min(axis=1) <= np.quantile(heights_m.min(axis=1), RESTING_SHARE)
    # The foot rolls, so its joints sink as fast on a level belt as on a sloping one.
    return np.asarray(np.median(lowest[resting], axis=0) * [1, 0, 1])


def _velocity_mps(time_s: np.ndarray, pelvis_m: np.ndarray, centres_m: np.ndarray) -> np.ndarray:
    """The pelvis's velocity, less that of a belt."""
    travel = np.polyfit(time_s, pelvis_m, 1)[0]
    if not centres_m.size or np.hypot(travel[0], travel[2]) > MIN_SPEED_MPS:
        return np.asarray(travel)
    return np.asarray(travel - ground_velocity_mps(time_s, centres_m))
