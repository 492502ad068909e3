"""Gait cycles: one definition of foot strike and of resampling, for measured and predicted gait."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

SAMPLES = 100
STRIKE_BW = 0.1


def foot_strikes(time_s: ArrayLike, vertical_bw: ArrayLike) -> np.ndarray:
    """The times, interpolated between samples, at which a force rises through `STRIKE_BW`."""
    time_s, excess = np.asarray(time_s), np.asarray(vertical_bw) - STRIKE_BW
    before = np.flatnonzero((excess[:-1] < 0) & (excess[1:] >= 0))
    share = excess[before] / (excess[before] - excess[before + 1])
    return time_s[before] + share * (time_s[before + 1] - time_s[before])


def resample_cycle(
    signals: pd.DataFrame, start_s: float, stride_s: float, *, periodic: bool = False
) -> pd.DataFrame:
    """`SAMPLES` rows, at 0 to 99 % of a stride, from signals indexed by time.

    Periodic signals repeat after `stride_s`. Others hold their end values beyond the record.
    """
    time_s = start_s + stride_s * np.arange(SAMPLES) / SAMPLES
    period = stride_s if periodic else None
    known_s, columns = signals.index.to_numpy(float), signals.to_numpy(float).T
    rows = [np.interp(time_s, known_s, column, period=period) for column in columns]
    return pd.DataFrame(np.reshape(rows, (-1, SAMPLES)).T, columns=signals.columns)


def periodic_cycle(signals: pd.DataFrame, stride_s: float) -> pd.DataFrame:
    """One period of signals indexed by time, resampled to start at right foot strike."""
    start_s = cycle_start_s(signals["grf_y_r"], stride_s)
    return resample_cycle(signals, start_s, stride_s, periodic=True)


def cycle_start_s(force_bw: pd.Series, stride_s: float) -> float:
    """The foot strike in one period of a vertical force that is indexed by time.

    Of several strikes, the one that ends the longest swing counts. With none, the start is kept.
    """
    start_s = force_bw.index[0]
    time_s = np.append(force_bw.index, start_s + stride_s)
    vertical_bw = np.append(force_bw, force_bw.iloc[0])
    if (strikes_s := foot_strikes(time_s, vertical_bw)).size:
        loaded_s = time_s[vertical_bw >= STRIKE_BW]
        since_loaded_s = (strikes_s[:, None] - loaded_s) % stride_s
        swings_s = since_loaded_s.min(axis=1, where=since_loaded_s > 0, initial=stride_s)
        start_s = strikes_s[swings_s.argmax()]
    return float(start_s)


def duty_factor(vertical_bw: ArrayLike) -> float:
    """The share of an evenly sampled cycle in which one foot bears more than `STRIKE_BW`."""
    excess = np.asarray(vertical_bw) - STRIKE_BW
    ends = np.array([excess, np.roll(excess, -1)])
    # An interval that crosses the threshold counts in part.
    above, total = ends.clip(min=0).sum(axis=0), np.abs(ends).sum(axis=0)
    return float(np.divide(above, total, out=np.zeros_like(above), where=total > 0).mean())
