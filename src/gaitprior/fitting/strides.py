"""The strides of a recording, found from its legs' angles alone.

No foot strike is needed, so a toe walker's are found as surely as anyone's.
"""

import numpy as np
import pandas as pd

from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.body.anatomy import measured_angles
from gaitprior.body.model import Model
from gaitprior.data.cycles import SAMPLES

LEAST_SHARE = 0.8  # of a stride. Two force plates see a little more than this
_LEAST_SWING = 0.15  # how far the ankles pass each other, in lengths of a thigh
_UNSTEADY = 0.25  # a stride that differs more from the median duration is a start, stop or turn
_SHORTEST_STEP_S = 0.2
_CLOSED_RAD = np.radians(6)  # between the ends of a record that holds one whole stride
_RATE_S = 0.05  # an angle's rate counts as its change over this time


def stride_times_s(model: Model, coordinates: pd.DataFrame) -> np.ndarray:
    """A row for each steady stride, with the times of its `SAMPLES` samples.

    The first and the last may reach beyond the record. `coordinates` are smooth and evenly sampled.
    """
    angles, time_s = measured_angles(model, coordinates), coordinates.index.to_numpy()
    hips, knees = (
        np.array([angles[f"{name}_{side}"] for side in SIDES])
        for name in ("hip_flexion", "knee_flexion")
    )
    right, left = np.sin(hips) + np.sin(hips - knees)
    lead = right - left  # of the right ankle
    if np.ptp(lead) < 2 * _LEAST_SWING:
        raise InputError("it holds no whole stride: the feet do not pass each other")
    passes_s = max(_passes_s(time_s, lead), _passes_s(time_s, -lead), key=len)
    if len(passes_s) < 2:
        stride_s = _lone_stride_s(time_s, np.stack([hips, knees], axis=1))
        passes_s = time_s[0] + np.array([0, stride_s])
    durations_s = np.diff(passes_s)
    is_steady = np.abs(durations_s / np.quantile(durations_s, 0.5, method="lower") - 1) < _UNSTEADY
    # What precedes the first whole stride, and follows the last, counts too.
    starts_s = np.array([passes_s[0] - durations_s[0], *passes_s])
    durations_s, is_steady = np.pad(durations_s, 1, "edge"), np.pad(is_steady, 1, "edge")
    times_s = starts_s[:, None] + durations_s[:, None] * np.arange(SAMPLES) / SAMPLES
    return _in_phase(times_s[is_steady], time_s, lead)


def _passes_s(time_s: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """When a signal rises through the middle of its range, from well below it to well above."""
    low, high = np.quantile(lead, [0.02, 0.98])
    level = (lead - (low + high) / 2) / (high - low)
    clear = np.flatnonzero(np.abs(level) > 0.15)
    rises = np.flatnonzero((level[clear[:-1]] < 0) & (level[clear[1:]] > 0))
    spans = (slice(clear[i], clear[i + 1] + 1) for i in rises)
    return np.array([np.interp(0, np.maximum.accumulate(level[s]), time_s[s]) for s in spans])


def _lone_stride_s(time_s: np.ndarray, legs: np.ndarray) -> float:
    """The stride of a short record, by side, joint and time: as long as it takes to repeat.

    Just short of that, it is the time from each leg's motion to the same one of the other leg.
    """
    step_s, count = time_s[1] - time_s[0], len(time_s)
    shortest = round(_SHORTEST_STEP_S / step_s)
    if count < 2 * shortest:
        raise InputError(f"it holds no whole stride in its {np.ptp(time_s):.2f} s")
    rates = _RATE_S * np.gradient(legs, step_s, axis=2)

    def best_lag(first: np.ndarray, second: np.ndarray, lags: range) -> tuple[float, int]:
        return min(
            (np.std(second[..., n:] - first[..., :-n]), n) for n in lags[:: 1 + count // 400]
        )

    # A cycle that was exported from 0 to 99 % ends a sample early, so it is continued a little.
    beyond = legs[..., -1:] + rates[..., -1:] / _RATE_S * step_s * np.arange(1, count // 25)
    longer = np.concatenate([legs, beyond], axis=2)
    state = np.concatenate([longer, _RATE_S * np.gradient(longer, step_s, axis=2)], axis=1)
    miss_rad, lag = best_lag(state, state, range(2 * shortest, state.shape[2]))
    if miss_rad < _CLOSED_RAD and lag < state.shape[2] - 2 - count // 400:
        return lag * step_s

    right, left = np.concatenate([legs, rates], axis=1)
    lags = range(shortest, round(0.75 * count))
    misses_rad, steps = zip(best_lag(right, left, lags), best_lag(left, right, lags), strict=True)
    if count < LEAST_SHARE * sum(steps) or max(misses_rad) > 2 * _CLOSED_RAD:
        raise InputError(f"it holds no whole stride in its {np.ptp(time_s):.2f} s")
    return float(sum(steps) * step_s)


def _in_phase(times_s: np.ndarray, time_s: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """The samples, rolled to start where the right foot leads most: at about its strike."""
    leads = np.interp(times_s, time_s, lead, np.nan, np.nan)
    phases = np.broadcast_to(2 * np.pi * np.arange(SAMPLES) / SAMPLES, leads.shape)
    known = phases[np.isfinite(leads)]
    waves = np.column_stack([np.cos(known), np.sin(known), np.ones_like(known)])
    cos, sin, _ = np.linalg.lstsq(waves, leads[np.isfinite(leads)])[0]
    return np.roll(times_s, -round(np.arctan2(sin, cos) / (2 * np.pi) * SAMPLES), axis=1)
