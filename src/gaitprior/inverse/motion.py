"""A table of coordinates, as inverse kinematics writes it, checked and matched with a body."""

from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.body.model import Model, stem
from gaitprior.data.inference import KNEES, MIN_MEAN_KNEE_DEG
from gaitprior.data.recording import time_series
from gaitprior.formats.angles import MAX_JOINT_RAD
from gaitprior.formats.table import listing
from gaitprior.inverse.body import LEG_COORDINATES, SAGITTAL, TRANSLATIONS, generic_skeleton
from gaitprior.inverse.features import located_m, soles_m

SHORTEST_S, LONGEST_STEP_S = 0.2, 0.1
SIZES = (0.45, 1.5)  # of a person, over the standard body
_ESSENTIAL = ("pelvis_tilt", *TRANSLATIONS[:2], *SAGITTAL)
_MAX_PELVIS_MPS = 15.0
# In the standard body: from the floor to the sole's middle, in the lowest fifth of a gait.
_SOLE_HEIGHT_M, _LOWEST_SHARE = 0.015, 0.2


def skeleton_for(table: pd.DataFrame, source: Path) -> Model:
    """The generic skeleton that counts its knees and pelvis as the table does."""
    knees = time_series(table, KNEES, source).to_numpy()
    # A knee bends much further than it overextends.
    sign = 1 if np.quantile(knees, [0.05, 0.95]).sum() > 0 else -1
    return generic_skeleton(sign, has_obliquity="pelvis_obliquity" in table)


def positions_of(table: pd.DataFrame, skeleton: Model, source: Path) -> pd.DataFrame:
    """The skeleton's coordinates that a table in SI units has, by time."""
    wanted = [n for n in skeleton.coordinate if n in _ESSENTIAL or _has_values(table, n)]
    wanted = [name for name in wanted if stem(name) != "mtp_angle"]  # no feature is beyond it
    if "pelvis_rotation" in wanted:
        wanted = list(dict.fromkeys([*wanted, *skeleton.root_coordinates]))
    positions = time_series(table, wanted, source)
    for name in SAGITTAL:  # a file's reader has seen to this, but a table may come from anywhere
        if (most := positions[name].abs().max()) > MAX_JOINT_RAD:
            raise InputError(f"{source}: {name} reaches {most:.3g}, so it is not in radians")
    angles = [name for name in wanted if skeleton.coordinate[name].kind == "rotation"]
    positions[angles] = np.unwrap(positions[angles], axis=0)
    if fault := _fault_in_time(positions) or _fault_in_pose(positions, skeleton):
        raise InputError(f"{source}: {fault}")
    return positions


def lacking_note(positions: pd.DataFrame, skeleton: Model, source: Path) -> list[str]:
    """A warning of the pelvis's and legs' coordinates that had to be held still."""
    usual = [*skeleton.root_coordinates, *LEG_COORDINATES]
    lacking = [name for name in usual if name not in positions]
    return [f"{source}: held at zero, as it lacks them: {listing(lacking)}"] if lacking else []


def sized(positions: pd.DataFrame, skeleton: Model, source: Path) -> float:
    """By what a person's lengths exceed the skeleton's, if the floor is at a height of zero."""
    reach_m = _SOLE_HEIGHT_M - soles_m(located_m(skeleton, positions)[:, 1:])[..., 1].min(axis=1)
    size = float(np.quantile(positions["pelvis_ty"] / reach_m, _LOWEST_SHARE))
    if not SIZES[0] < size < SIZES[1]:
        raise InputError(f"{source}: pelvis_ty is not a height above the floor; give a model")
    return size


def _has_values(table: pd.DataFrame, name: str) -> bool:
    return name in table and bool(table[name].notna().any())


def _fault_in_time(positions: pd.DataFrame) -> str | None:
    time_s = positions.index.to_numpy()
    if (steps_s := np.diff(time_s)).max() > LONGEST_STEP_S + 1e-6:
        at = steps_s.argmax()
        return (
            f"time jumps from {time_s[at]:g} to {time_s[at + 1]:g} s; "
            f"rows may be at most {LONGEST_STEP_S:g} s apart"
        )
    if np.ptp(time_s) < SHORTEST_S:
        return f"it lasts {np.ptp(time_s):.3g} s, and the least is {SHORTEST_S:g} s"
    places_m = positions.filter(TRANSLATIONS).to_numpy()
    if np.ptp(positions["pelvis_ty"].to_numpy()) < 1e-6:
        return "pelvis_ty never changes, but the forces follow from how the pelvis rises and falls"
    every = max(1, round(LONGEST_STEP_S / np.median(steps_s)))  # noise would pass for speed
    speeds_mps = np.linalg.norm(np.diff(places_m[::every], axis=0), axis=1) / np.diff(
        time_s[::every]
    )
    if np.median(speeds_mps) > _MAX_PELVIS_MPS or np.median(np.abs(places_m[:, 1])) > 50:
        return "the pelvis's place is not in metres"
    return None


def _fault_in_pose(positions: pd.DataFrame, skeleton: Model) -> str | None:
    for name in KNEES:
        flexion_deg = np.degrees(skeleton.coordinate[name].flexion_sign * positions[name])
        if flexion_deg.quantile([0.05, 0.95]).mean() < -2 * MIN_MEAN_KNEE_DEG:
            return f"{name} bends the knee backwards; is the model the one that gave these angles?"
    some = positions.iloc[:: max(1, len(positions) // 200)]
    legs_m = soles_m(located_m(skeleton, some)[:, 1:]).mean(axis=(0, 1))
    if -legs_m[1] < 0.5 * np.linalg.norm(legs_m):
        return "the feet are not below the pelvis; y must point up"
    return None
