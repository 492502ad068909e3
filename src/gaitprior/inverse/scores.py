"""How far an estimate is from the plates, and from inverse dynamics with them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from gaitprior.base.channels import FORCES, SIDES
from gaitprior.body.model import stem
from gaitprior.data.filtering import smooth_force, stances
from gaitprior.formats.table import xyz
from gaitprior.inverse.body import LEG_COORDINATES, Body, joint_signs
from gaitprior.inverse.estimate import FORCE_COLUMNS, Dynamics
from gaitprior.inverse.examples import FORCE_CUTOFF_HZ, Example

QUANTITIES = {
    "grf_y": "vertical_bw",
    "grf_x": "fore_aft_bw",
    "grf_z": "lateral_bw",
    "hip_flexion": "hip_nm_per_kg",
    "knee_angle": "knee_nm_per_kg",
    "ankle_angle": "ankle_nm_per_kg",
    "hip_adduction": "hip_frontal_nm_per_kg",
}
_MIN_PEAK_BW = 0.8  # below it, a stance was cut off before its peak


def truth_of(example: Example) -> pd.DataFrame:
    """Forces in BW and moments in N·m/kg, at the recording's times. NaN is unknown."""
    time_s, body = example.positions.index, example.body
    columns = {}
    for side in SIDES:
        force_bw = example.wrenches[xyz([f"force_{side}"])] / body.weight_n
        force_bw = smooth_force(force_bw, FORCE_CUTOFF_HZ)
        for axis, name in zip("xyz", force_bw.columns, strict=True):
            own = np.interp(time_s, force_bw.index, force_bw[name], np.nan, np.nan)
            columns[f"grf_{axis}_{side}"] = own
    per_kg = body.skeleton.gravity_mps2 * body.size * example.joint_moments.reshape(-1, 10)
    for name, sign in joint_signs(body.skeleton).items():
        own = sign * per_kg[:, LEG_COORDINATES.index(name)]
        columns[name] = np.interp(time_s * body.tempo, example.seen.time_s, own)
    return pd.DataFrame(columns, time_s).where(example.known, axis=0)


def normalised(estimate: Dynamics, mass_kg: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """An estimate and its uncertainty, in the units and under the names of `truth_of`."""

    def of(table: pd.DataFrame) -> pd.DataFrame:
        forces_bw = table[FORCE_COLUMNS].set_axis(list(FORCES), axis=1) / estimate.weight_n
        return forces_bw.join(table[estimate.moments_nm.columns] / mass_kg)

    return of(estimate.ground_loads.join(estimate.moments_nm)), of(estimate.uncertainty)


def errors(
    estimated: pd.DataFrame, true: pd.DataFrame, widths: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The `total` and the `count` of the errors of a trial, by `measure`."""
    differences, found = estimated - true, []
    for name in differences.columns:
        if not (measure := QUANTITIES.get(stem(name))):
            continue
        own, is_loaded = differences[name].dropna(), true[f"grf_y{name[-2:]}"] > 0
        found.append((measure, own**2))
        if name in FORCES:  # in swing, both a zero error and its interval are trivial
            own = own[is_loaded[own.index]]
            found += [("vertical_in_stance_bw", own**2)] if stem(name) == "grf_y" else []
        if widths is not None:
            kind = "force" if name in FORCES else "moment"
            found.append((f"{kind}_coverage", own.abs() <= widths[name][own.index]))
    for name in "grf_y_r", "grf_y_l":
        known = true[name].where(differences[name].notna()).fillna(0).to_numpy()
        for stance in stances(known):
            if (
                known[stance].max() > _MIN_PEAK_BW
                and 0 < known[stance].argmax() < len(known[stance]) - 1
            ):
                share = estimated[name].iloc[stance].max() / known[stance].max()
                found.append(("peak_error_percent", pd.Series([100 * abs(share - 1)])))
    rows = [(measure, float(values.sum()), len(values)) for measure, values in found]
    return pd.DataFrame(rows, columns=["measure", "total", "count"])


def pooled(trials: Iterable[pd.DataFrame]) -> pd.Series:
    """By measure, over the `errors` of one person's trials: an RMS, or else a mean."""
    sums = pd.concat(trials).groupby("measure", sort=False).sum()
    means = sums["total"] / sums["count"]
    return means.where(~means.index.str.endswith(("_bw", "_kg")), means**0.5)


def with_noise(positions: pd.DataFrame, body: Body, sd_deg: float, seed: int = 0) -> pd.DataFrame:
    """White noise on every angle of every row, the pelvis's too."""
    is_angle = [body.skeleton.coordinate[name].kind == "rotation" for name in positions.columns]
    noise = np.random.default_rng(seed).normal(0, np.radians(sd_deg), positions.shape)
    return positions + noise * is_angle
