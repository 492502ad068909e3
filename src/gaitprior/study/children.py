"""Priors for a second population, scored on children whom none saw. See docs/recordings.md."""

from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.channels import SCORED_ANGLES, SCORED_CHANNELS
from gaitprior.base.errors import InputError
from gaitprior.data.corpus import mirror
from gaitprior.data.cycles import SAMPLES, duty_factor, foot_strikes
from gaitprior.data.lab_sheet import Loaded
from gaitprior.data.references import Reference
from gaitprior.data.screening import screen

SHEET = Path("config/children.csv")
# Every third child by mass, from the lightest, each with the trial that is nearest to 1.2 m/s.
HELD_OUT = {
    "liu2008/GIL12": "liu2008/GIL12_fast2",
    "liu2008/GIL03": "liu2008/GIL03_free4",
    "liu2008/GIL02": "liu2008/GIL02_free2",
}
PRIORS = ("shipped", "tuned", "new")
STEP_RANGE_S = (0.3, 0.8)


def own_stride(loaded: Loaded) -> Reference:
    """A child's cycle. A trial lacks one double support, so each leg fills the other's gap."""
    trial = loaded.trial
    signals = screen(trial, loaded.recording).signals
    signals = signals.assign(**signals.filter(regex="(flexion|ankle_angle)_.$").apply(np.degrees))
    right, left = (side[list(SCORED_CHANNELS)] for side in (signals, mirror(signals)))
    step_s = _step_s(right[list(SCORED_ANGLES)], left[list(SCORED_ANGLES)])
    legs = right, left.set_axis(left.index - step_s)
    strikes_s = [s for leg in legs for s in foot_strikes(leg.index, leg["grf_y_r"])]
    if not strikes_s:
        raise InputError(f"{trial.angle_file}: no foot strikes")
    time_s = strikes_s[0] + 2 * step_s * np.arange(SAMPLES) / SAMPLES
    cycles = [_at(leg, time_s + 2 * step_s * turn) for leg in legs for turn in (-1, 0, 1)]
    by_phase = pd.concat(cycles).groupby(level=0)
    if (mean := by_phase.mean()).isna().any(axis=None):
        raise InputError(f"{trial.angle_file}: the legs do not cover a whole cycle")
    return Reference(
        name=trial.name,
        gait=trial.gait,
        speed_mps=trial.speed_mps,
        mean=mean,
        sd=by_phase.std().fillna(0.0),
        n_people=1,
        people=(trial.person,),
        cadence_spm=60 / step_s,
        duty_factor=duty_factor(mean["grf_y_r"]),
    )


def _step_s(right: pd.DataFrame, left: pd.DataFrame) -> float:
    """The delay after which each leg's angles best repeat the other's."""

    def misfit(delay_s: float) -> float:
        later_s = right.index.to_numpy() + delay_s
        gaps = [_at(a, later_s) - b.to_numpy() for a, b in ((right, left), (left, right))]
        return float(pd.concat(gaps).var().sum())

    longest_s = min(STEP_RANGE_S[1], 0.75 * np.ptp(right.index.to_numpy()))
    return float(min(np.arange(STEP_RANGE_S[0], longest_s, 0.002), key=misfit))


def _at(leg: pd.DataFrame, time_s: np.ndarray) -> pd.DataFrame:
    """NaN outside the record."""
    return pd.DataFrame({n: np.interp(time_s, leg.index, leg[n], np.nan, np.nan) for n in leg})
