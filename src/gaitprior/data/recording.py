"""One trial's files, brought to the convention of `channels`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.constants import g
from scipy.spatial.transform import Rotation

from gaitprior.base.channels import ANGLES, LEG_ANGLES, PELVIS_ANGLES, SIDES
from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.data.filtering import smooth_angles, smooth_force
from gaitprior.data.force_columns import columns_along
from gaitprior.data.settings import SignalSettings
from gaitprior.data.trials import Trial
from gaitprior.formats.c3d import read_force_plates
from gaitprior.formats.read import read_angles, read_table
from gaitprior.formats.table import Table

_PELVIS = list(PELVIS_ANGLES)
_REQUIRED = (*PELVIS_ANGLES, *(f"{angle}_{side}" for side in SIDES for angle in LEG_ANGLES))
_MIN_ROWS = 10


@dataclass(frozen=True, eq=False)
class Recording:
    """Whole records, each indexed by time, holding only the channels that the files have."""

    raw_angles: pd.DataFrame
    angles: pd.DataFrame
    forces: pd.DataFrame
    corrections: list[str]


class Aligned(NamedTuple):
    """Unfiltered angles, the turn that made them head along +x, and what was done to them."""

    angles: pd.DataFrame
    turn: Rotation
    corrections: list[str]


def load_recording(trial: Trial, raw_folder: Path, settings: SignalSettings) -> Recording:
    """Read a trial's angles and forces, aligned and smoothed."""
    angles = read_angles(raw_folder / trial.angle_file).data
    forces = read_forces(raw_folder / trial.force_file).data if trial.force_file else None
    return make_recording(trial, angles, forces, raw_folder, settings)


def make_recording(
    trial: Trial,
    angle_table: pd.DataFrame,
    force_table: pd.DataFrame | None,
    raw_folder: Path,
    settings: SignalSettings,
    heading_deg: float | None = None,
) -> Recording:
    """The same from tables that have been read. The folder serves only for messages."""
    named = _named_angles(angle_table, trial.knee_flexion_sign, raw_folder / trial.angle_file)
    angles, turn, corrections = _align(named, settings, heading_deg)
    forces = pd.DataFrame()
    if trial.force_file and force_table is not None:
        path = raw_folder / trial.force_file
        forces = _feet(force_table, path, trial, turn, settings.force_cutoff_hz)
    return Recording(angles, smooth_angles(angles, settings.angle_cutoff_hz), forces, corrections)


def read_forces(path: Path) -> Table:
    return (read_force_plates if path.suffix.lower() == ".c3d" else read_table)(path)


def facing(angles: pd.DataFrame) -> np.ndarray:
    """The pelvis's forward axis in each frame."""
    return np.asarray(_pelvis(angles).apply([1.0, 0.0, 0.0]))


def heading_deg_of(direction: np.ndarray) -> float:
    """The turn about the vertical that takes +x to a direction."""
    return float(np.degrees(np.arctan2(-direction[2], direction[0])))


def read_aligned_angles(path: Path, knee_flexion_sign: int, settings: SignalSettings) -> Aligned:
    """A file's angles, turned to travel along +x, with the pelvis levelled if need be."""
    return _align(_named_angles(read_angles(path).data, knee_flexion_sign, path), settings, None)


def _pelvis(angles: pd.DataFrame) -> Rotation:
    return Rotation.from_euler("ZXY", angles[_PELVIS].to_numpy(copy=True))


def _align(angles: pd.DataFrame, settings: SignalSettings, heading_deg: float | None) -> Aligned:
    corrections = []
    if heading_deg is None:
        # Walkways follow the laboratory's axes, so a heading is a whole number of quarter turns.
        heading_deg = 90 * round(heading_deg_of(facing(angles).mean(axis=0)) / 90)
    turn = Rotation.from_euler("y", -heading_deg, degrees=True)
    if heading_deg:
        angles[_PELVIS] = (turn * _pelvis(angles)).as_euler("ZXY")
        corrections.append(f"turned by {-heading_deg}°")

    # Hips and lumbar joint first rotate about the pelvis's z axis, as the tilt does, so this
    # leaves thighs and trunk as they were measured.
    tilt = angles["pelvis_tilt"].mean()
    if np.degrees(tilt) > settings.max_posterior_tilt_deg:
        angles["pelvis_tilt"] -= tilt
        angles[angles.filter(regex="hip_flexion|lumbar_extension").columns] += tilt
        corrections.append(f"pelvis levelled by {np.degrees(tilt):.0f}°")
    return Aligned(angles, turn, corrections)


def _named_angles(table: pd.DataFrame, knee_flexion_sign: int, path: Path) -> pd.DataFrame:
    for side in SIDES:
        knee = time_series(table, [f"knee_angle_{side}"], path).to_numpy()
        table = table.assign(**{f"knee_flexion_{side}": knee_flexion_sign * knee[:, 0]})
    wanted = [name for name in (*ANGLES, *PELVIS_ANGLES) if name in table or name in _REQUIRED]
    return time_series(table, wanted, path)


def time_series(table: pd.DataFrame, columns: Sequence[str], path: Path) -> pd.DataFrame:
    """Columns of the file at `path`, indexed by time, which must be there and be complete."""
    if len(table) < _MIN_ROWS:
        raise InputError(f"{path}: {len(table)} rows are too few to filter")
    if (stalled := table["time"].diff() <= 0).any():
        raise InputError(f"{path}: time does not advance at {table['time'][stalled].iloc[0]:g} s")
    table = table.set_index("time")
    for name in columns:
        if name not in table:
            raise InputError(f"{path}: {unknown('column', name, table.columns)}")
        if (missing := ~np.isfinite(table[name])).any():
            raise InputError(f"{path}: {name} has no value at {table.index[missing][0]:g} s")
    return table[list(columns)].copy()


def _feet(
    table: pd.DataFrame, path: Path, trial: Trial, turn: Rotation, cutoff_hz: float
) -> pd.DataFrame:
    feet = []
    for side, plates in zip(SIDES, (trial.right_force, trial.left_force), strict=True):
        columns = [
            name
            for plate in plates
            for name in columns_along(plate, trial.force_axes, table.columns)
        ]
        newtons = time_series(table, columns, path).to_numpy().reshape(len(table), -1, 3)
        force_bw = pd.DataFrame(
            turn.apply(newtons.sum(axis=1)) / (trial.mass_from_grf_kg * g),
            index=table["time"].to_numpy() + trial.force_shift_s,
            columns=[f"grf_{axis}_{side}" for axis in "xyz"],
        )
        feet.append(smooth_force(force_bw, cutoff_hz))
    return pd.concat(feet, axis=1)
