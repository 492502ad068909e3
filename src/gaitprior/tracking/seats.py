"""A first guess of how each inertial sensor sits on its segment, from a similar motion."""

import warnings
from collections.abc import Iterable, Mapping

import casadi as ca
import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from gaitprior.body.model import Model, Vector
from gaitprior.body.points import Replay, default_pose
from gaitprior.formats.inertial import ACCELERATION, SPIN
from gaitprior.formats.table import xyz
from gaitprior.ocp.terms.inertial import UP, kinds_by_segment, sensor_readings
from gaitprior.ocp.tracked import Seat

_UNITS = {ACCELERATION: 2.0, SPIN: 0.3, UP: 0.1}  # how far one gait is from another


def ideal_readings(model: Model, positions: pd.DataFrame, segments: Iterable[str]) -> pd.DataFrame:
    """What sensors would read that sat at the segments' mass centres, and had their axes."""
    replay, readings = Replay(model, positions), dict[str, ca.SX]()
    for name in segments:
        readings |= sensor_readings(name, replay.skeleton.frames[name], _centre_m(model, name))
    return replay.evaluate(readings)


def misfits(ideal: np.ndarray, measured: pd.DataFrame) -> np.ndarray:
    """One sensor's mean squared residual, after the turn that makes it least.

    `ideal` has the shape of `measured`, after any further axes, which the result keeps.
    """
    own, seen = _weighted(ideal, measured)
    products = seen.T @ own
    sizes = np.linalg.svd(products, compute_uv=False)
    sizes[..., -1] *= np.sign(np.linalg.det(products))  # a turn, and no mirror
    return np.asarray((own**2).sum(axis=(-2, -1)) + (seen**2).sum() - 2 * sizes.sum(axis=-1))


def guessed_seats(
    model: Model, measured: pd.DataFrame, ideals: Iterable[pd.DataFrame]
) -> dict[str, Seat]:
    """Turn each sensor onto the `ideal_readings`, of several motions, that it fits best."""
    seats, ideals = {}, list(ideals)
    for segment, own in by_sensor(measured).items():
        nearest = min((i[own.columns].to_numpy() for i in ideals), key=lambda i: misfits(i, own))
        with warnings.catch_warnings(action="ignore"):  # a still sensor fits at any heading
            turn = Rotation.align_vectors(*_weighted(nearest, own))[0]
        seats[segment] = Seat(place_m=_centre_m(model, segment)).turned(turn)
    return seats


def levelled(
    model: Model, seats: Mapping[str, Seat], standing_up: Mapping[str, np.ndarray]
) -> dict[str, Seat]:
    """The seats, tilted so that what each sensor found up in standing is up in the default pose."""
    still = default_pose(model).iloc[[0, 0]].set_axis([0.0, 1.0])
    upright, seats = ideal_readings(model, still, standing_up).iloc[0], dict(seats)
    for segment, up in standing_up.items():
        own, seat = upright[xyz([f"{segment}/{UP}"])].to_numpy(copy=True), seats[segment]
        tilt = Rotation.align_vectors(own, seat.rotation.apply(up))[0]
        seats[segment] = seat.turned(tilt).model_copy(update={"is_levelled": True})
    return seats


def by_sensor(readings: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {
        segment: readings[xyz(f"{segment}/{kind}" for kind in kinds)]
        for segment, kinds in kinds_by_segment(readings.columns).items()
    }


def _weighted(ideal: np.ndarray, measured: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Both as rows of vectors in `_UNITS`, and zero where nothing was measured."""
    [kinds] = kinds_by_segment(measured.columns).values()
    seen = measured.to_numpy().reshape(-1, 3)
    units = np.tile([_UNITS[kind] for kind in kinds], len(measured)) * np.sqrt(len(measured))
    weights = np.isfinite(seen) / units[:, None]
    return weights * ideal.reshape(*ideal.shape[:-2], -1, 3), weights * np.nan_to_num(seen)


def _centre_m(model: Model, segment: str) -> Vector:
    return next(own.mass_centre_m for own in model.segments if own.name == segment)
