"""Whole strides, cut from a record of both legs."""

from itertools import pairwise

import numpy as np
import pandas as pd

from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.data.corpus import mirror
from gaitprior.data.cycles import foot_strikes, resample_cycle
from gaitprior.data.references import Stride

# A stride this far from the trial's median duration has a missed or a false foot strike.
STRIDE_TOLERANCE = 0.15


def whole_strides(signals: pd.DataFrame, person: str, speed_mps: float) -> list[Stride]:
    """The strides of both legs, the left ones mirrored, that have no gap and no unknown value.

    `signals` is indexed by time, in degrees and body weights.
    """
    strides = []
    time_s = signals.index.to_numpy()
    gaps = np.flatnonzero(np.diff(time_s) > 1.5 * np.diff(time_s).min(initial=np.inf))
    for side in (signals, mirror(signals)):
        leg = side[list(SCORED_CHANNELS)]
        for start_s, end_s in pairwise(foot_strikes(leg.index, leg["grf_y_r"])):
            cycle = resample_cycle(leg, start_s, end_s - start_s)
            broken = ((start_s < time_s[gaps + 1]) & (time_s[gaps] < end_s)).any()
            if not broken and cycle.notna().all(axis=None):
                strides.append(Stride(person, speed_mps, end_s - start_s, cycle))
    if not strides:
        return []
    usual_s = np.median([stride.duration_s for stride in strides])
    return [stride for stride in strides if abs(stride.duration_s / usual_s - 1) < STRIDE_TOLERANCE]
