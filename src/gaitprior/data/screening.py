"""Which frames and channels of a recording can be trusted, judged by the sheet and the signals."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d

from gaitprior.base.channels import ANGLES, FORCES, SIDES
from gaitprior.data.corpus import RATE_HZ, SIGNAL_COLUMNS
from gaitprior.data.filtering import GRID_HZ
from gaitprior.data.recording import Recording
from gaitprior.data.trials import Span, Trial

# A limit holds an angle within this distance of its extreme, for at least this share of a trial.
LIMIT_TOLERANCE_DEG, LIMIT_SHARE = 0.02, 0.25
# A raw angle this far from the smoothed one is a jump of the inverse kinematics.
GLITCH_DEG = 6.0
# A walker's feet never bear less than this together.
MIN_WALKING_SUPPORT_BW = 0.25
# No foot bears this load in swing: when a walker's knee is this bent, or a runner's other is down.
SWING_KNEE_DEG, SWING_LOAD_BW = 55.0, 0.2
WEIGHT_TOLERANCE_BW = 0.15
# Frames either side of a fault that go with it, since the filter spreads it.
FAULT_MARGIN_FRAMES = 5


@dataclass(frozen=True, eq=False)
class Screened:
    """The frames kept (`SIGNAL_COLUMNS` at `RATE_HZ`, by time), and what became of the rest."""

    signals: pd.DataFrame
    dropped_s: dict[str, float] = field(default_factory=dict)  # by reason
    masked: dict[str, str] = field(default_factory=dict)  # the reason, by channel


def screen(trial: Trial, recording: Recording) -> Screened:
    signals = _frames(recording)
    time_s = signals.index.to_numpy()
    masked = _masked_channels(trial, recording)
    signals.loc[:, signals.columns.str.removesuffix("_rate").isin(masked)] = np.nan
    signals.loc[~_within(time_s, trial.force_valid_s or trial.valid_s), list(FORCES)] = np.nan

    valid = _within(time_s, trial.valid_s)
    faults = {
        "outside the valid window": ~valid,
        "excluded in the sheet": _within(time_s, *trial.exclude_s),
        "jump in an angle": _widen(_glitches(recording, time_s, masked)),
    }
    if trial.gait == "walk":
        support = signals["grf_y_r"] + signals["grf_y_l"]
        faults["foot off the plates"] = _widen(support.to_numpy() < MIN_WALKING_SUPPORT_BW)
        faults["force on a swinging foot"] = _widen(_loaded_in_swing(signals))
    else:
        both = (signals["grf_y_r"] > SWING_LOAD_BW) & (signals["grf_y_l"] > SWING_LOAD_BW)
        faults["a running step on both belts"] = _widen(both.to_numpy())
    if contradiction := _contradiction(signals[valid]):
        faults = {contradiction: np.ones_like(valid)}

    keep, dropped_s = np.ones_like(valid), {}
    for reason, fault in faults.items():
        if count := int((keep & fault).sum()):
            dropped_s[reason] = count / RATE_HZ
        keep &= ~fault
    return Screened(signals[keep], dropped_s, masked)


def _frames(recording: Recording) -> pd.DataFrame:
    angles = recording.angles
    rates = np.gradient(angles.to_numpy(), 1 / GRID_HZ, axis=0, edge_order=2)
    fine = angles.join(pd.DataFrame(rates, angles.index, angles.columns + "_rate"))
    frames = fine.iloc[:: GRID_HZ // RATE_HZ].join(recording.forces)
    return frames.reindex(columns=list(SIGNAL_COLUMNS))


def _masked_channels(trial: Trial, recording: Recording) -> dict[str, str]:
    masked = {}
    for name in ANGLES:
        if name not in recording.raw_angles:
            masked[name] = "absent"
            continue
        degrees = np.degrees(recording.raw_angles[name].to_numpy())
        from_extremes = np.abs(degrees[:, None] - [degrees.min(), degrees.max()])
        if np.ptp(degrees) < LIMIT_TOLERANCE_DEG:
            masked[name] = "locked"
        elif (from_extremes < LIMIT_TOLERANCE_DEG).mean(axis=0).max() > LIMIT_SHARE:
            masked[name] = "at a limit"
        elif name in trial.mask:
            masked[name] = "masked in the sheet"
    return masked | {name: "absent" for name in FORCES if name not in recording.forces}


def _glitches(recording: Recording, time_s: np.ndarray, masked: dict[str, str]) -> np.ndarray:
    raw = recording.raw_angles.drop(columns=list(masked), errors="ignore")
    residual = raw - recording.angles[raw.columns].reindex(raw.index, method="nearest")
    jumps_s = raw.index[np.degrees(residual.abs().max(axis=1)) > GLITCH_DEG]
    return _within(time_s, *((t - 0.5 / RATE_HZ, t + 0.5 / RATE_HZ) for t in jumps_s))


def _loaded_in_swing(signals: pd.DataFrame) -> np.ndarray:
    """Where a treadmill's belt carries the other foot too."""
    bent = np.degrees(signals[[f"knee_flexion_{s}" for s in SIDES]].to_numpy()) > SWING_KNEE_DEG
    loaded = signals[[f"grf_y_{s}" for s in SIDES]].to_numpy() > SWING_LOAD_BW
    return np.asarray((bent & loaded).any(axis=1))


def _contradiction(signals: pd.DataFrame) -> str | None:
    """How the signals contradict the sheet, if they do. Unknown values contradict nothing."""

    def right_less_left(name: str) -> pd.Series:
        return signals[f"{name}_r"] - signals[f"{name}_l"]

    if signals.filter(regex="knee_flexion_.$").mean().mean() < 0:
        return "the knee's sign is reversed"
    weight_bw = (signals["grf_y_r"] + signals["grf_y_l"]).mean()
    if abs(weight_bw - 1) > WEIGHT_TOLERANCE_BW:
        return f"the mean vertical force is {weight_bw:.2f} body weights"
    # The loaded leg is the straighter one, and the leading leg brakes.
    if (right_less_left("grf_y") * right_less_left("knee_flexion")).mean() > 0:
        return "the feet are swapped"
    if (right_less_left("grf_x") * right_less_left("hip_flexion")).mean() > 0:
        return "the fore-aft force is reversed"
    return None


def _within(time_s: np.ndarray, *spans: Span) -> np.ndarray:
    starts, ends = np.reshape(spans, (-1, 2)).T
    return np.asarray(((starts <= time_s[:, None]) & (time_s[:, None] <= ends)).any(axis=1))


def _widen(fault: np.ndarray) -> np.ndarray:
    return maximum_filter1d(fault, 2 * FAULT_MARGIN_FRAMES + 1)
