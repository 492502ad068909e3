"""How close a gait cycle is to a measured reference."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gaitprior.base.channels import SCORED_ANGLES, SCORED_CHANNELS, SCORED_FORCES
from gaitprior.base.errors import InputError
from gaitprior.data.cycles import SAMPLES
from gaitprior.data.references import Reference

_ANGLES, _FORCES = list(SCORED_ANGLES), list(SCORED_FORCES)
# In degrees or body weights. Below this SD a curve is flat, and its correlation is rounding noise.
_FLAT = 1e-9


def score(cycle: pd.DataFrame, reference: Reference) -> dict[str, float]:
    """Compare a cycle with a reference's mean, after the shift that `align` finds.

    - `r_<channel>`, `r_min`: Pearson's correlations (0 for a flat curve), and the lowest
    - `shape_error_deg`: RMS difference of the angles, each with its mean offset removed
    - `angle_error_deg`: the same with the offsets kept
    - `force_error_bw`: RMS difference of the forces
    - `shift_percent`: the shift
    """
    forces = align(cycle, reference)[0][_FORCES]
    scores = score_angles(cycle, reference) | _correlations(forces, reference)
    return scores | {
        "r_min": min(scores[f"r_{name}"] for name in SCORED_CHANNELS),
        "force_error_bw": rms(forces - reference.mean[_FORCES]),
    }


def score_angles(cycle: pd.DataFrame, reference: Reference) -> dict[str, float]:
    """The part of `score` that needs no forces."""
    angles, shift = align(cycle, reference, SCORED_ANGLES)
    error = angles - reference.mean[_ANGLES]
    return _correlations(angles, reference) | {
        "shape_error_deg": rms(error - error.mean()),
        "angle_error_deg": rms(error),
        "shift_percent": float(shift),
    }


def ensemble(cycles: Sequence[pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean and the SD of the scored channels over cycles. One cycle has no spread."""
    by_phase = pd.concat(map(scored_channels, cycles)).groupby(level=0)
    return by_phase.mean(), by_phase.std().fillna(0.0)


def w2(mean: pd.DataFrame, sd: pd.DataFrame, reference: Reference) -> dict[str, float]:
    """The paper's Wasserstein distance, √mean(Δmean² + ΔSD²), after the shift of `align`.

    Its floor is what the reference's own mean scores, if it has no spread.
    Forces are scored if `mean` has them.
    """
    shift = align(mean, reference, SCORED_ANGLES)[1]
    distances = {}
    for kind, unit, names in (("angle", "deg", _ANGLES), ("force", "bw", _FORCES)):
        if names[0] in mean:
            gaps = [
                rms(np.roll(scored_channels(own, names), shift, axis=0) - measured[names])
                for own, measured in ((mean, reference.mean), (sd, reference.sd))
            ]
            distances[f"w2_{kind}_{unit}"] = math.hypot(*gaps)
            distances[f"w2_{kind}_floor_{unit}"] = rms(reference.sd[names])
    return distances


def align(
    cycle: pd.DataFrame, reference: Reference, channels: Sequence[str] = SCORED_CHANNELS
) -> tuple[pd.DataFrame, int]:
    """The channels, all delayed by the circular shift that best fits the angles; and the shift.

    It is in percent of the cycle. Offsets do not affect it, since it keeps every mean.
    """
    curves = scored_channels(cycle, channels)
    angles, target = scored_channels(cycle, _ANGLES).to_numpy(), reference.mean[_ANGLES].to_numpy()
    smallest_first = sorted(range(-SAMPLES // 2, SAMPLES // 2), key=abs)
    shift = min(smallest_first, key=lambda n: rms(np.roll(angles, n, axis=0) - target))
    return pd.DataFrame(np.roll(curves, shift, axis=0), columns=curves.columns), shift


def scored_channels(cycle: pd.DataFrame, channels: Sequence[str] = SCORED_CHANNELS) -> pd.DataFrame:
    """Channels of a cycle, which must be whole."""
    if len(cycle) != SAMPLES:
        raise InputError(f"a cycle has {SAMPLES} rows, not {len(cycle)}")
    for name in channels:
        if name not in cycle:
            raise InputError(f"the cycle has no column {name!r}")
        if not (finite := np.isfinite(cycle[name].to_numpy())).all():
            raise InputError(f"the cycle's {name} has no value at {finite.argmin()} %")
    return cycle[list(channels)].reset_index(drop=True)


def _correlations(curves: pd.DataFrame, reference: Reference) -> dict[str, float]:
    return {f"r_{name}": correlation(curves[name], reference.mean[name]) for name in curves}


def correlation(first: pd.Series, second: pd.Series) -> float:
    return float(first.corr(second)) if min(first.std(), second.std()) > _FLAT else 0.0


def rms(values: pd.DataFrame | np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.asarray(values) ** 2)))
