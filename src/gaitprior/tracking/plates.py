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
from gaitprior.body.model import Model, Vector
from gaitprior.body.points import points_m
from gaitprior.data.bearing import bearer
from gaitprior.data.filtering import MIN_STANCE_PEAK_BW, NOISE_FLOOR_BW, stances
from gaitprior.data.force_columns import centre_columns, force_columns
from gaitprior.data.recording import read_forces
from gaitprior.tracking.axes import QUARTER_TURNS
from gaitprior.tracking.measurements import interpolated

_FARTHEST_M = 0.4  # from the middle of a foot to its centre of pressure
_LEAST_TRAVEL_M = 0.01  # a centre of pressure that moves less is a placeholder
_METRES_PER_UNIT = (1.0, 0.01, 0.001)
_PLANTED_MPS = 0.5
_LANDING_S = 0.15  # how much longer than it is planted a foot may bear load
_SHARING_S = 0.04  # the same, for a load that matters beside the other foot's
_MARGIN_S = 0.1
# A reader's warnings that the place of the feet settles.
_DOUBTS_OF_UNITS = re.compile("unit unknown|read as metres|by their values")


class Plates(NamedTuple):
    """What the plates measured, by sample, plate and axis."""

    path: Path
    time_s: np.ndarray
    forces_n: np.ndarray
    centres: np.ndarray  # of pressure, in the file's unit; NaN where it has none
    warnings: tuple[str, ...]


class _Body(NamedTuple):
    """Where the body is, by the plates' sample; and, but for the pelvis, by side."""

    pelvis_m: np.ndarray
    soles_m: np.ndarray  # their middles
    reaches_m: np.ndarray  # from there to the heel or the toes, as seen from above
    speeds_mps: np.ndarray  # over the ground, of each sole's slowest point

    def during(self, samples: slice) -> "_Body":
        return _Body(*(part[samples] for part in self))


def read_plates(path: Path, turn: np.ndarray, span_s: tuple[float, float]) -> Plates:
    """What a .c3d, .mot or .sto file has of a span, in the axes that `turn` gives the markers."""
    return _turned(_read(path, span_s), turn)


def read_unplaced_plates(path: Path, expected_bw: pd.DataFrame) -> tuple[Plates, np.ndarray]:
    """Plates under a motion that has no place among them; and the turn from the file's axes.

    It is the one that makes their sum most like that of the `expected_bw` forces.
    """
    time_s = expected_bw.index.to_numpy()
    plates = _read(path, (time_s[0], time_s[-1]))
    total_n = pd.DataFrame(np.nansum(plates.forces_n, axis=1), plates.time_s)
    total_bw = expected_bw.to_numpy().reshape(len(time_s), -1, 3).sum(axis=1)
    products = total_bw.T @ interpolated(total_n, time_s).fillna(0).to_numpy()
    turn = max(QUARTER_TURNS, key=lambda quarter: (quarter * products).sum())
    return _turned(plates._replace(centres=np.full_like(plates.centres, np.nan)), turn), turn


def _read(path: Path, span_s: tuple[float, float]) -> Plates:
    table = read_forces(path)
    whole = table.data.set_index("time")
    data = whole.loc[span_s[0] - _MARGIN_S : span_s[1] + _MARGIN_S]
    if not (plates := force_columns(data.columns)):
        raise InputError(f"{path}: no column is named like a force: ground_force_vx, Fx1 or f1_1")
    for own in plates.values():
        if lacking := [axis for axis in "xyz" if axis not in own]:
            raise InputError(f"{path}: {min(own.values())} has no column for {lacking[0]} with it")
    if len(data) < 2:
        raise InputError(
            f"{path}: its forces last from {whole.index[0]:g} to {whole.index[-1]:g} s, "
            f"and the motion from {span_s[0]:g} to {span_s[1]:g} s"
        )

    def vectors(columns: dict[str, str]) -> np.ndarray:
        """An axis without a column is 0, as the height of a centre of pressure often is."""
        axes = [data[columns[axis]] if axis in columns else np.zeros(len(data)) for axis in "xyz"]
        return np.column_stack(axes)

    forces_n = np.stack([vectors(own) for own in plates.values()], axis=1)
    centres = np.stack([vectors(centre_columns(plate, data.columns)) for plate in plates], axis=1)
    warnings = tuple(warning for warning in table.warnings if not _DOUBTS_OF_UNITS.search(warning))
    return Plates(path, data.index.to_numpy(), forces_n, centres, warnings)


def _turned(plates: Plates, turn: np.ndarray) -> Plates:
    forces_n, centres = plates.forces_n @ turn.T, plates.centres @ turn.T
    centres[(centres[..., [0, 2]] == 0).all(axis=2)] = np.nan
    total_n = np.nansum(forces_n, axis=(0, 1))
    if total_n[1] < abs(total_n).max():
        cause = "the force does not point up; give it in the markers' axes"
        raise InputError(f"{plates.path}: {cause}")
    return plates._replace(forces_n=forces_n, centres=centres)


def foot_forces(
    plates: Plates, model: Model, positions: pd.DataFrame, belt_mps: float
) -> tuple[pd.DataFrame, list[str]]:
    """Each foot's force in body weights, unknown where the plates cannot tell; and warnings."""
    time_s, loads_bw, warnings = plates.time_s, plates.forces_n / model.weight_n, []
    body = _body(model, positions, time_s, belt_mps)
    centres_m = _centres_m(plates.centres, loads_bw, body.soles_m)
    forces_bw = np.zeros((len(time_s), len(SIDES), 3))
    forces_bw[np.isnan(loads_bw).any(axis=(1, 2))] = np.nan
    may_bear_both = np.zeros(len(time_s), bool)
    for plate in range(loads_bw.shape[1]):
        for stance in stances(np.nan_to_num(loads_bw[:, plate, 1])):
            load_bw, centre_m = loads_bw[stance, plate], centres_m[stance, plate]
            side = _side_of(body.during(stance), load_bw, centre_m)
            if side is not None:
                forces_bw[stance, side] += load_bw
                may_bear_both[stance] |= ~_is_under(body.during(stance), side, centre_m)
                continue
            forces_bw[stance] = np.nan
            if load_bw[:, 1].max() > MIN_STANCE_PEAK_BW:
                during = f"{time_s[stance][0]:.2f} to {time_s[stance][-1]:.2f} s"
                warnings.append(f"from {during}, plate {plate + 1} is not under one foot alone")

    for side, step in _unloaded_steps(forces_bw, body):
        start_s, end_s = time_s[step][[0, -1]]
        outside_s = np.maximum(start_s - time_s, time_s - end_s)
        where = "off the plates"
        if (forces_bw[step, 1 - side, 1] > 0).all() and may_bear_both[step].any():
            forces_bw[outside_s < _SHARING_S] = np.nan
            where = "off the plates, or on the other foot's"
        forces_bw[(outside_s < _LANDING_S) & (forces_bw[:, side, 1] == 0), side] = np.nan
        warnings.append(f"at {start_s:.2f} s, the {('right', 'left')[side]} foot is {where}")
    table = pd.DataFrame(forces_bw.reshape(len(time_s), -1), time_s, list(FORCES))
    return table, [f"{plates.path}: {warning}: its force is estimated" for warning in warnings]


def _body(model: Model, positions: pd.DataFrame, time_s: np.ndarray, belt_mps: float) -> _Body:
    def path_m(points: list[tuple[str, Vector]]) -> np.ndarray:
        """Points at the plates' times. They go straight on beyond the first and last pose."""
        by_pose_m = points_m(model, positions, points)
        return np.asarray(make_interp_spline(positions.index, by_pose_m, k=1)(time_s))

    middles_m, reaches_m, slowest_mps = [], [], []
    for side in SIDES:
        spheres = [sphere for sphere in model.spheres if sphere.side == side]
        sole_m = path_m([(sphere.segment, sphere.centre_m) for sphere in spheres])
        over_ground_mps = np.gradient(sole_m, time_s, axis=0) + np.array([belt_mps, 0, 0])
        middles_m.append(sole_m.mean(axis=1))
        rims_m = _apart_m(sole_m, middles_m[-1][:, None]) + [sphere.radius_m for sphere in spheres]
        reaches_m.append(rims_m.max(axis=1))
        slowest_mps.append(np.linalg.norm(over_ground_mps, axis=2).min(axis=1))
    return _Body(
        pelvis_m=path_m([(model.segments[0].name, (0, 0, 0))])[:, 0],
        soles_m=np.stack(middles_m, axis=1),
        reaches_m=np.column_stack(reaches_m),
        speeds_mps=np.column_stack(slowest_mps),
    )


def _centres_m(centres: np.ndarray, loads_bw: np.ndarray, feet_m: np.ndarray) -> np.ndarray:
    """The centres of pressure in the unit that puts them under the feet, as no file states it."""
    is_known = (loads_bw[..., 1] > NOISE_FLOOR_BW) & ~np.isnan(centres).any(axis=2)

    def distance_m(scale: float) -> float:
        to_feet_m = _apart_m(scale * centres[:, :, None], feet_m[:, None]).min(axis=2)
        return float((to_feet_m * loads_bw[..., 1])[is_known].sum())

    centres_m = np.where(is_known[..., None], centres, np.nan)
    centres_m *= min(_METRES_PER_UNIT, key=distance_m)
    for plate, known in enumerate(is_known.T):
        if known.any() and np.ptp(centres_m[known, plate], axis=0).max() < _LEAST_TRAVEL_M:
            centres_m[:, plate] = np.nan
    return centres_m


def _side_of(body: _Body, load_bw: np.ndarray, centre_m: np.ndarray) -> int | None:
    """The side that a stance belongs to, if its place and the feet's motion do not disagree."""
    weights, known = load_bw[:, 1], ~np.isnan(centre_m).any(axis=1)
    is_measured, is_firm = known.any(), weights > MIN_STANCE_PEAK_BW
    if not (is_measured or is_firm.any()):
        return None
    if not is_measured:  # the force points at about the pelvis, which tells where it comes from
        height_m = body.pelvis_m[:, 1] - body.soles_m[..., 1].min(axis=1)
        known, centre_m = ~known, body.pelvis_m - load_bw * (height_m / weights)[:, None]
    distances_m = np.average(_apart_m(body.soles_m, centre_m[:, None])[known], 0, weights[known])
    if is_measured and distances_m.min() > _FARTHEST_M:
        return None
    return bearer(weights, body.speeds_mps, distances_m)


def _is_under(body: _Body, side: int, centre_m: np.ndarray) -> np.ndarray:
    """Whether, at each sample, a centre of pressure is known and under this foot alone."""
    own_m, other_m = body.soles_m[:, side], body.soles_m[:, 1 - side]
    drawn_m = _apart_m(own_m, other_m) - _apart_m(centre_m, other_m)
    return np.asarray(drawn_m < body.reaches_m[:, side])


def _unloaded_steps(forces_bw: np.ndarray, body: _Body) -> list[tuple[int, slice]]:
    """The side and the samples of each time that a foot is planted, and no plate bears it."""
    return [
        (side, step)
        for side, is_planted in enumerate(body.speeds_mps.T < _PLANTED_MPS)
        for (step,) in ndimage.find_objects(ndimage.label(is_planted)[0])
        if (forces_bw[step, side, 1] == 0).any() and not (forces_bw[step, side, 1] > 0).any()
    ]


def _apart_m(first_m: np.ndarray, second_m: np.ndarray) -> np.ndarray:
    """The distance between points, as seen from above."""
    return np.asarray(np.linalg.norm((first_m - second_m)[..., [0, 2]], axis=-1))
