"""The cells that a sheet may leave empty, inferred from the signals. In doubt, it asks."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.constants import g

from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.data.bearing import bearer
from gaitprior.data.cycles import foot_strikes
from gaitprior.data.filtering import smooth_angles
from gaitprior.data.force_columns import columns_along, force_columns
from gaitprior.data.recording import time_series
from gaitprior.data.trials import Entry, Span

HIPS = [f"hip_flexion_{side}" for side in SIDES]
KNEES = [f"knee_angle_{side}" for side in SIDES]
MIN_MEAN_KNEE_DEG = 5.0
# A pelvis that travels slower than this is on a treadmill, or not under way.
MIN_SPEED_MPS = 0.3
# Between these speeds people both walk and run.
SURELY_WALKING_MPS, SURELY_RUNNING_MPS = 1.7, 2.6
# Above this share of the peak vertical force, a plate is loaded.
LOADED_SHARE = 0.1
# A thigh's and a shank's length, and a cut-off for the angles: enough to tell a swing.
SEGMENT_M, SWING_CUTOFF_HZ = 0.42, 6.0
MAX_FLIGHT_S = 0.25
# A record that starts or ends below this share of its median force does so beside the plates.
MIN_END_SHARE = 0.6
MIN_STEP_S = 0.3
MASS_RANGE_KG = (8.0, 300.0)


def infer(
    entry: Entry, angles: pd.DataFrame, forces: pd.DataFrame | None, folder: Path
) -> dict[str, Any]:
    """Values for the entry's empty cells, from the tables of its files."""
    knees = time_series(angles, KNEES, folder / entry.angle_file)
    sign = entry.knee_flexion_sign or knee_flexion_sign(knees)
    valid_s = entry.valid_s or _whole_ms(knees.index[0], knees.index[-1])
    speed_mps = entry.speed_mps or _travel_mps(angles[angles["time"].between(*valid_s)])
    cells: dict[str, Any] = {"knee_flexion_sign": sign, "valid_s": valid_s, "speed_mps": speed_mps}
    feet_n = None
    if forces is not None:
        span = entry.force_valid_s or valid_s
        plates = _vertical_n(entry, forces, folder).loc[span[0] : span[1]]
        if len(plates) < 2:
            raise Doubt("force_shift_s", "the forces and the angles share no time")
        feet = [entry.right_force, entry.left_force]
        if not entry.right_force:
            hips = time_series(angles, HIPS, folder / entry.angle_file)
            speeds_mps = _ankle_speeds_mps(hips, sign * knees, plates.index.to_numpy())
            feet = _plates_of_feet(plates, speeds_mps)
        feet_n = pd.DataFrame({i: plates[list(own)].sum(axis=1) for i, own in enumerate(feet)})
        cells |= {"right_force": feet[0], "left_force": feet[1]}
        if not feet_n.to_numpy().max() > 0:
            raise Doubt("force_valid_s", "no plate is loaded in the valid span")
        if not entry.force_valid_s and (on_plates := _on_plates(feet_n.sum(axis=1))):
            cells["force_valid_s"] = on_plates
            feet_n = feet_n.loc[on_plates[0] : on_plates[1]]
    cells["gait"] = entry.gait or gait_of(speed_mps, feet_n)
    if feet_n is not None and not entry.mass_from_grf_kg:
        cells["mass_from_grf_kg"] = borne_mass_kg(feet_n, cells["gait"])
    return {name: value for name, value in cells.items() if not getattr(entry, name)}


def plates_in(table: pd.DataFrame) -> list[str]:
    """The sets of force columns, named as a sheet would name them."""
    return [plate for plate, axes in force_columns(table.columns).items() if "x" in axes]


def knee_flexion_sign(knees: pd.DataFrame) -> int:
    mean_deg = np.degrees(knees.to_numpy().mean())
    if not abs(mean_deg) > MIN_MEAN_KNEE_DEG:
        raise Doubt("knee_flexion_sign", "the knees hardly bend")
    return int(np.sign(mean_deg))


def gait_of(speed_mps: float, feet_n: pd.DataFrame | None) -> Literal["walk", "run"]:
    """A walk has more double support than flight. Without both feet's forces, the speed tells."""
    if feet_n is not None:
        known = feet_n.dropna().to_numpy()
        loaded = known > LOADED_SHARE * known.max(initial=0)
        both, neither = loaded.all(axis=1).sum(), (~loaded).all(axis=1).sum()
        if loaded.any(axis=0).all() and both != neither:
            return "walk" if both > neither else "run"
    if SURELY_WALKING_MPS < speed_mps < SURELY_RUNNING_MPS:
        raise Doubt("gait", f"people both walk and run at {speed_mps:.1f} m/s")
    return "walk" if speed_mps <= SURELY_WALKING_MPS else "run"


def _travel_mps(angles: pd.DataFrame) -> float:
    """Over the ground, along a straight line."""
    place = angles.reindex(columns=["time", "pelvis_tx", "pelvis_tz"]).dropna().to_numpy()
    if len(place) < 2:
        raise Doubt("speed_mps", "the angles have no pelvis_tx and pelvis_tz in the valid span")
    duration_s, *travel_m = place[-1] - place[0]
    if (speed_mps := float(np.hypot(*travel_m) / duration_s)) < MIN_SPEED_MPS:
        raise Doubt("speed_mps", "the pelvis stays in place, as on a treadmill")
    if speed_mps > 15:
        raise Doubt("speed_mps", "the pelvis's place is not in metres")
    return round(speed_mps, 2)


def _vertical_n(entry: Entry, forces: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """Each plate's vertical force, on the angles' clock."""
    plates = [*entry.right_force, *entry.left_force] or plates_in(forces)
    if not plates:
        raise Doubt("right_force and left_force", "no column is named like ground_force_vx")
    path = folder / (entry.force_file or entry.angle_file)
    columns = [columns_along(plate, entry.force_axes, forces.columns) for plate in plates]
    by_axis = [time_series(forces, names, path) for names in zip(*columns, strict=True)]
    x, y, z = (table.to_numpy().sum(axis=1).mean() for table in by_axis)
    if y <= max(abs(x), abs(z)):
        raise Doubt("force_axes", f"the force does not point up along {entry.force_axes[1]}")
    vertical = by_axis[1]
    return pd.DataFrame(vertical.to_numpy(), vertical.index + entry.force_shift_s, plates)


def _ankle_speeds_mps(hips: pd.DataFrame, knees: pd.DataFrame, time_s: np.ndarray) -> np.ndarray:
    """How fast each ankle moves forwards from its hip, by time and side, given their flexions."""
    ahead_m = SEGMENT_M * (np.sin(hips) + np.sin(hips - knees.to_numpy()))
    ahead_m = smooth_angles(pd.DataFrame(ahead_m), SWING_CUTOFF_HZ)
    speeds_mps = np.gradient(ahead_m, ahead_m.index, axis=0)
    return np.column_stack([np.interp(time_s, ahead_m.index, own) for own in speeds_mps.T])


def _plates_of_feet(plates: pd.DataFrame, speeds_mps: np.ndarray) -> list[tuple[str, ...]]:
    """The plates of the right foot and those of the left, from their vertical forces."""
    columns, load = "right_force and left_force", plates.to_numpy()
    feet: list[list[str]] = [[], []]
    unclear = []
    for plate, own in zip(plates.columns, load.T, strict=True):
        # The mass may be unknown yet, but the highest load is about a body weight or two.
        if own.max() > 0 and (side := bearer(own / load.max(), speeds_mps)) is not None:
            feet[side].append(plate)
        elif own.max() > LOADED_SHARE * load.max():
            unclear.append(plate)
    # A plate that is loaded only in double support is the other foot's, if that has none.
    if len(unclear) == 1 and bool(feet[0]) != bool(feet[1]):
        feet[int(bool(feet[0]))].append(unclear.pop())
    if unclear:
        raise Doubt(columns, f"{unclear[0]} follows neither leg; each plate must bear one foot")
    if not all(feet):
        raise Doubt(columns, "only one foot steps on a plate")
    return [tuple(own) for own in feet]


def _on_plates(total_n: pd.Series) -> Span | None:
    """The longest span in which the plates bear the whole body, unless they always do."""
    time_s, total = total_n.index.to_numpy(), total_n.to_numpy()
    off = total < LOADED_SHARE * total.max()
    for (gap,) in ndimage.find_objects(ndimage.label(off)[0]):
        off[gap] = np.ptp(time_s[gap]) > MAX_FLIGHT_S
    (run,) = max(ndimage.find_objects(ndimage.label(~off)[0]), key=lambda r: np.ptp(time_s[r]))
    time_s, total = time_s[run], total[run]
    is_light = total[[0, -1]] < MIN_END_SHARE * np.median(total)
    if not (off.any() or is_light.any()):
        return None
    # Until the plates bear as much as they usually do, the other foot is beside them.
    whole_s = time_s[total >= np.median(total)]
    start_s, end_s = np.where(is_light, whole_s[[0, -1]], time_s[[0, -1]])
    return _whole_ms(start_s, end_s)


def _whole_ms(start_s: float, end_s: float) -> Span:
    return round(float(start_s), 3), round(float(end_s), 3)


def borne_mass_kg(feet_n: pd.DataFrame, gait: str) -> float:
    """The mean force over whole steps bears the weight. A walk's does over most of one, too."""
    shares = feet_n / feet_n.to_numpy().max()
    strikes_s = np.concatenate([foot_strikes(feet_n.index, shares[foot]) for foot in feet_n])
    if len(strikes_s) > 1 and np.ptp(strikes_s) > MIN_STEP_S:
        feet_n = feet_n.loc[strikes_s.min() : strikes_s.max()]
    elif gait == "run" or np.ptp(feet_n.index.to_numpy()) < MIN_STEP_S:
        raise Doubt("mass_kg", "the plates bear no whole step")
    mass_kg = float(feet_n.sum(axis=1).mean() / g)
    if not MASS_RANGE_KG[0] < mass_kg < MASS_RANGE_KG[1]:
        raise InputError(f"the forces imply a mass of {mass_kg:.3g} kg; they must be in newtons")
    return round(mass_kg, 1)


class Doubt(InputError):
    """The signals do not tell a cell."""

    def __init__(self, columns: str, cause: str) -> None:
        super().__init__(f"give {columns}: {cause}")
        self.cause = cause
