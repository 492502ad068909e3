"""When the wearer of inertial sensors stands, and when they move."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.formats.inertial import ACCELERATION, SPIN
from gaitprior.formats.table import xyz
from gaitprior.ocp.terms.inertial import UP
from gaitprior.tracking.seats import by_sensor

_STILL_S, _STILL_RADPS = 0.5, 0.1
_STRIDE_S, _MOVING_RADPS = 1.0, 0.15
_UNDER_WAY = 0.8  # of the briskest stride
_LEVER_MPS2_PER_RADPS = 5.0  # how much a swinging limb's accelerometer varies, for each rad/s


def standing_up(
    path: Path, readings: pd.DataFrame, segments: Iterable[str]
) -> dict[str, np.ndarray]:
    """By segment, which way is up in its sensor's axes when the person is first still."""
    is_still = _briskness_radps(readings, _STILL_S) < _STILL_RADPS
    if not is_still.any():
        raise InputError(f"{path}: the sensors are never still for {_STILL_S:g} s")
    start_s = float(readings.index[is_still][0])
    means, ups = readings.loc[start_s : start_s + _STILL_S].mean().dropna(), {}
    for segment in segments:
        kinds = (kind for kind in (ACCELERATION, UP) if f"{segment}/{kind}_x" in means)
        if not (kind := next(kinds, None)):
            raise InputError(f"{path}: it has no acceleration or orientation of {segment}")
        up = means[xyz([f"{segment}/{kind}"])].to_numpy()
        ups[segment] = up / np.linalg.norm(up)
    return ups


def moving_from_s(readings: pd.DataFrame) -> float:
    """When the sensors first turn about as briskly as they ever do."""
    briskness = _briskness_radps(readings, _STRIDE_S)
    return float(readings.index[(briskness >= _UNDER_WAY * briskness.quantile(0.95)).argmax()])


def are_moving(readings: pd.DataFrame) -> bool:
    return bool(_briskness_radps(readings, _STRIDE_S).max() > _MOVING_RADPS)


def _briskness_radps(readings: pd.DataFrame, ahead_s: float) -> pd.Series:
    """Over the time ahead, the SD of the liveliest sensor's rate of turn, which no bias changes."""
    rows = min(len(readings), round(ahead_s / (readings.index[1] - readings.index[0])))
    ahead = pd.api.indexers.FixedForwardWindowIndexer(window_size=rows)
    variances = []
    for own in by_sensor(readings).values():
        spins = own.filter(like=f"/{SPIN}_")
        spins = own / _LEVER_MPS2_PER_RADPS if spins.empty else spins
        variances.append(spins.rolling(ahead, rows // 2).var().sum(axis=1, min_count=3))
    return pd.concat(variances, axis=1).max(axis=1) ** 0.5
