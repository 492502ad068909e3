"""A lab's force plates, shared out between the feet by where the feet are."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.interpolate import make_interp_spline

from gaitprior.base.channels import FORCES, SIDES
from gaitprior.base.errors import InputError
from gaitprior.body.model import Model
from gaitprior.body.points import points_m
from gaitprior.data.filtering import stances
from gaitprior.data.recording import read_forces
from gaitprior.tracking.capture import turned

_FARTHEST_M = 0.4  # from the middle of a foot to its centre of pressure
_NEARER = 0.7  # the loaded foot's distance over the other's
_PLANTED_MPS = 0.8
_LANDING_S = 0.15  # how much longer than it is planted a foot may bear load
_MARGIN_S = 0.1


class Plates(NamedTuple):
    """By sample, plate and axis."""

    path: Path
    time_s: np.ndarray
    forces_n: np.ndarray
    centres_m: np.ndarray  # of pressure; NaN if the file has none
    warnings: tuple[str, ...]


def read_plates(path: Path, turn: np.ndarray, span_s: tuple[float, float]) -> Plates:
    """What a .c3d, .mot or .sto file has of a span, in the axes that `turn` gives the markers."""
    table = read_forces(path)
    whole = table.data.set_index("time")
    data = whole.loc[span_s[0] - _MARGIN_S : span_s[1] + _MARGIN_S]
    forces = [name for name, unit in table.units.items() if unit == "N"]
    centres = [n for n, u in table.units.items() if u == "m" and re.search("force|cop", n, re.I)]
    if not forces or len(forces) % 3:
        raise InputError(f"{path}: expected forces in threes, such as ground_force_vx, _vy and _vz")
    if len(data) < 2:
        raise InputError(
            f"{path}: its forces last from {whole.index[0]:g} to {whole.index[-1]:g} s, "
            f"and the markers from {span_s[0]:g} to {span_s[1]:g} s"
        )
    forces_n = turned(data[forces], turn).to_numpy().reshape(len(data), -1, 3)
    centres_m = np.full_like(forces_n, np.nan)
    if len(centres) == len(forces):
        centres_m = turned(data[centres], turn).to_numpy().reshape(forces_n.shape)
    total_n = np.nansum(forces_n, axis=(0, 1))
    if total_n[1] < abs(total_n).max():
        raise InputError(f"{path}: the force does not point up; give it in the markers' axes")
    return Plates(path, data.index.to_numpy(), forces_n, centres_m, table.warnings)


def foot_forces(
    plates: Plates, model: Model, positions: pd.DataFrame, belt_mps: float
) -> tuple[pd.DataFrame, list[str]]:
    """Each foot's force in body weights, unknown where the plates cannot tell; and warnings."""
    time_s, warnings = plates.time_s, []
    feet_m = _feet_m(model, positions, time_s)
    forces_bw = np.zeros_like(feet_m)
    forces_bw[np.isnan(plates.forces_n).any(axis=(1, 2))] = np.nan
    for plate in range(plates.forces_n.shape[1]):
        own_bw = plates.forces_n[:, plate] / model.weight_n
        for stance in stances(np.nan_to_num(own_bw[:, 1])):
            side = _bearer(feet_m[stance], plates.centres_m[stance, plate], own_bw[stance, 1])
            forces_bw[stance, side] += np.nan if isinstance(side, slice) else own_bw[stance]
            if isinstance(side, slice) and own_bw[stance, 1].max() > 0.3:
                during = f"{time_s[stance][0]:.2f} to {time_s[stance][-1]:.2f} s"
                warnings.append(f"from {during}, plate {plate + 1} is not under one foot alone")

    over_ground_mps = np.gradient(feet_m, time_s, axis=0) + np.array([belt_mps, 0, 0])
    is_planted = np.linalg.norm(over_ground_mps, axis=2) < _PLANTED_MPS
    for side, name in enumerate(("right", "left")):
        is_unloaded = forces_bw[:, side, 1] == 0
        for (step,) in ndimage.find_objects(ndimage.label(is_planted[:, side])[0]):
            if is_unloaded[step].all():
                start_s, end_s = time_s[step][[0, -1]]
                near = (start_s - _LANDING_S < time_s) & (time_s < end_s + _LANDING_S)
                forces_bw[near & is_unloaded, side] = np.nan
                warnings.append(f"at {start_s:.2f} s, the {name} foot is off the plates")
    table = pd.DataFrame(forces_bw.reshape(len(time_s), -1), time_s, list(FORCES))
    return table, [f"{plates.path}: {warning}: its force is estimated" for warning in warnings]


def _feet_m(model: Model, positions: pd.DataFrame, time_s: np.ndarray) -> np.ndarray:
    """The middle of each sole, by time, side and axis. It goes straight on beyond the poses."""
    soles = [[(s.segment, s.centre_m) for s in model.spheres if s.side == side] for side in SIDES]
    middles_m = np.stack([points_m(model, positions, sole).mean(axis=1) for sole in soles], axis=1)
    return make_interp_spline(positions.index, middles_m, k=1)(time_s)


def _bearer(feet_m: np.ndarray, centre_m: np.ndarray, vertical_bw: np.ndarray) -> int | slice:
    """The side that a stance belongs to; both, if that is unclear."""
    known = ~np.isnan(centre_m).any(axis=1)
    if known.any():
        distances_m = np.linalg.norm(feet_m - centre_m[:, None], axis=2)[known]
    else:  # the lower foot, then
        known, distances_m = ~known, feet_m[..., 1] - feet_m[..., 1].min()
    mean_m = np.average(distances_m, axis=0, weights=vertical_bw[known])
    is_clear = mean_m.min() < min(_FARTHEST_M, _NEARER * mean_m.max())
    return int(mean_m.argmin()) if is_clear else slice(None)
