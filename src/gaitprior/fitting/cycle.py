"""The mean of a person's strides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.data.cycles import SAMPLES
from gaitprior.fitting.trials import Trial

LEGS = "^position/(?:hip_flexion|knee_angle|ankle_angle)"
_ODD_MEDIANS, _ODD_RAD = 2.5, np.radians(5)  # a stride is left out if it is beyond both
_OTHER_SPEED = 0.2


@dataclass(frozen=True, eq=False)
class Cycle:
    """`SAMPLES` rows, with the columns position/…, force/… and emg/…. NaN is unknown."""

    mean: pd.DataFrame
    sd: pd.DataFrame
    stride_s: float
    speed_mps: float
    strides: float  # how many the mean is of
    muscles: dict[str, tuple[str, ...]]  # under each channel

    @property
    def borne_bw(self) -> float | None:
        """The mean vertical force, if it is known for most of the cycle. It should be 1."""
        vertical = self.mean.reindex(columns=[f"force/grf_y_{side}" for side in SIDES])
        total = vertical.sum(axis=1, skipna=False)
        return float(total.mean()) if total.count() >= 0.6 * SAMPLES else None

    def aligned(self, gait: pd.DataFrame) -> Self:
        """Rolled to the phase of a gait's nodes."""
        order = np.roll(np.arange(SAMPLES), rows_ahead(self.mean, gait))
        mean, sd = (table.iloc[order].reset_index(drop=True) for table in (self.mean, self.sd))
        return replace(self, mean=mean, sd=sd)


def rows_ahead(cycle: pd.DataFrame, other: pd.DataFrame) -> int:
    """By how many of its rows a cycle must be rolled for its legs to be in step with another's."""
    legs = cycle.filter(regex=LEGS)
    own, theirs = legs.to_numpy(), resampled(other[legs.columns], len(legs)).to_numpy()
    misses = [np.nanvar(np.roll(own, n, 0) - theirs, 0).sum() for n in range(len(legs))]
    return int(np.argmin(misses))


def resampled(cycle: pd.DataFrame, rows: int) -> pd.DataFrame:
    """A cycle in another number of rows. It is unknown beside a gap."""
    own, wanted = np.arange(len(cycle) + 1), np.arange(rows) * len(cycle) / rows
    return pd.DataFrame(
        {name: np.interp(wanted, own, [*values, values.iloc[0]]) for name, values in cycle.items()}
    )


def mean_cycle(trials: Sequence[Trial]) -> Cycle:
    speeds_mps = [trial.speed_mps for trial in trials]
    if np.ptp(speeds_mps) > 2 * _OTHER_SPEED * np.mean(speeds_mps):
        listed = ", ".join(f"{speed:.2f}" for speed in speeds_mps)
        raise InputError(f"the trials are at {listed} m/s; give those of one speed")
    owners, strides = zip(*((t, stride) for t in trials for stride in t.strides), strict=True)
    columns = pd.Index(dict.fromkeys(name for stride in strides for name in stride))
    values = np.ma.masked_invalid([stride.reindex(columns=columns) for stride in strides])

    legs = values[..., columns.str.contains(LEGS)]
    misses_rad = np.sqrt(((legs - np.ma.median(legs, axis=0)) ** 2).mean(axis=(1, 2))).filled(0)
    values[misses_rad > max(_ODD_RAD, _ODD_MEDIANS * np.median(misses_rad))] = np.ma.masked
    is_known = ~np.ma.getmaskarray(values)
    weights = np.array([stride.index for stride in strides])[..., None] * is_known
    means = np.ma.average(values, 0, weights)
    sds = np.sqrt(np.ma.average((values - means) ** 2, 0, weights))
    mean, sd = (pd.DataFrame(np.ma.filled(part, np.nan), columns=columns) for part in (means, sds))
    mean = mean.dropna(axis=1, how="all")
    peaks = mean.filter(regex="^emg/").max()
    mean = mean.drop(columns=peaks.index[peaks == 0])
    scales = peaks.reindex(mean.columns, fill_value=1.0)

    shares = is_known[..., columns.str.contains(LEGS)].mean(axis=(1, 2))
    muscles = {name: under for trial in trials for name, under in trial.muscles.items()}
    return Cycle(
        mean=mean / scales,
        sd=sd[mean.columns] / scales,
        stride_s=float(np.average([trial.stride_s for trial in owners], weights=shares)),
        speed_mps=float(np.average([trial.speed_mps for trial in owners], weights=shares)),
        strides=round(float(shares.sum()), 1),
        muscles={name: under for name, under in muscles.items() if f"emg/{name}" in mean},
    )
