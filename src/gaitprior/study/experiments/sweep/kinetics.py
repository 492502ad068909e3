"""What the prior never saw: a walk's joint moments, joint powers and the timing of its muscles.

All curves start at foot strike, and none is shifted: timing is among the things measured.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import casadi as ca
import numpy as np
import pandas as pd
from scipy.stats import circmean

from gaitprior.analysis.cycle import of_kind, powers_w, sampled
from gaitprior.analysis.measures import correlation, rms
from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import gait_of
from gaitprior.body.muscle import activation_after
from gaitprior.body.scaling import leg_length_m
from gaitprior.data.cycles import SAMPLES
from gaitprior.data.references import Reference, time_scale
from gaitprior.ocp.solution import Solution
from gaitprior.study.datasets.bovi2011 import EMG, MOMENTS, POWERS
from gaitprior.study.rows import chosen

JOINTS = {"hip": "hip_flexion_r", "knee": "knee_angle_r", "ankle": "ankle_angle_r"}
# What lies under each electrode. The short head of biceps femoris lies beneath the long one.
MUSCLES = {
    "gluteus_maximus": ("glut_max1_r", "glut_max2_r", "glut_max3_r"),
    "biceps_femoris": ("bifemlh_r",),
    "rectus_femoris": ("rect_fem_r",),
    "vastus_medialis": ("vas_med_r",),
    "gastrocnemius_medialis": ("med_gas_r",),
    "soleus": ("soleus_r",),
    "peroneus_longus": ("per_long_r",),
    "tibialis_anterior": ("tib_ant_r",),
    # Only the runner wore these.
    "gluteus_medius": ("glut_med1_r", "glut_med2_r", "glut_med3_r"),
    "semimembranosus": ("semimem_r",),
    "vastus_lateralis": ("vas_lat_r",),
    "gastrocnemius_lateralis": ("lat_gas_r",),
}
UNITS = (
    dict.fromkeys(MOMENTS, "N·m/kg")
    | dict.fromkeys(POWERS, "W/kg")
    | dict.fromkeys(EMG, "activation")
)
# An activation that never reaches this is mostly the solver's barrier, and has no timing.
SILENT = 0.01

_MEASURES = ("r", "rms_error", "peak", "peak_ratio", "timing_error_percent")
COLUMNS = (
    *("method", "speed_mps", "quantity", "unit", *_MEASURES),
    *("seeds_tried", "seeds_scored", "seeds_silent", "reference_speed_mps"),
)


def predicted_kinetics(solution: Solution) -> pd.DataFrame:
    """The right leg's `UNITS` over a cycle, with the signs of the measured ones."""
    model, samples = solution.model, sampled(solution)
    moments = of_kind(samples, "moment") / model.mass_kg
    powers = powers_w(samples) / model.mass_kg
    curves = {}
    for joint, name in JOINTS.items():
        flexion_sign = model.coordinate[name].flexion_sign if joint == "knee" else 1
        curves[f"{joint}_moment"] = -flexion_sign * moments[name]
        curves[f"{joint}_power"] = powers[name]
    joints = pd.DataFrame(curves).reset_index(drop=True)
    return joints.join(predicted_activations(samples, EMG))[list(UNITS)]


def predicted_activations(samples: pd.DataFrame, electrodes: Iterable[str]) -> pd.DataFrame:
    """The mean activation under each of these electrodes of `MUSCLES`, from a sampled cycle."""
    activations = of_kind(samples, "activation").reset_index(drop=True)
    means = pd.DataFrame({n: activations[list(MUSCLES[n])].mean(axis=1) for n in electrodes})
    return means * (means.max() >= SILENT)


def measured_kinetics(solution: Solution, references: Sequence[Reference]) -> Reference | None:
    """What one source's people would show at the model's size and speed, with EMG as activation.

    Between dynamically similar bodies, a moment per kg goes with length, and a power with speed.
    """
    reference = reference_for(solution, references)
    if reference is None:
        return None
    model_m = leg_length_m(solution.model)
    speed_ratio = time_scale(references[0].leg_length_m or model_m, model_m)

    def restated(curves: pd.DataFrame) -> pd.DataFrame:
        activations = as_activation(curves[list(EMG)], 120 / reference.cadence_spm)
        moments, powers = curves[list(MOMENTS)], curves[list(POWERS)]
        return pd.concat([moments * speed_ratio**2, powers * speed_ratio, activations], axis=1)

    return replace(reference, mean=restated(reference.mean), sd=restated(reference.sd))


def as_activation(envelopes: pd.DataFrame, stride_s: float) -> pd.DataFrame:
    """Periodic EMG, taken as excitation and delayed by the model's own activation dynamics."""
    excitations = envelopes.to_numpy()
    by_step = (np.roll(excitations, 1, axis=0) + excitations) / 2
    states = [excitations[0]]
    for excitation in np.tile(by_step, (2, 1)):  # the first cycle forgets the start
        after = activation_after(ca.DM(states[-1]), ca.DM(excitation), stride_s / SAMPLES)
        states.append(after.full().ravel())
    return pd.DataFrame(states[-SAMPLES:], columns=envelopes.columns)


def timing_error_percent(predicted: pd.Series, measured: pd.Series) -> float:
    """How late a curve is: the circular lag of best correlation. A flat curve has none."""
    if predicted.min() == predicted.max():
        return np.nan
    lags = range(-SAMPLES // 2, SAMPLES // 2)
    return max(lags, key=lambda lag: predicted.to_numpy() @ np.roll(measured, lag))


def compare_kinetics(predicted: pd.DataFrame, measured: pd.DataFrame) -> pd.DataFrame:
    """A row for each quantity. A peak is the extreme on the side of the largest measured one.

    The size of EMG is no measure of activation, so muscles have no error or ratio of size.
    """
    rows = {}
    for name in predicted:
        ours, theirs = predicted[name], measured[name]
        measured_peak = max(theirs, key=abs)
        peak = ours.max() if measured_peak > 0 else ours.min()
        rows[name] = {
            "r": correlation(ours, theirs),
            "peak": peak,
            "timing_error_percent": timing_error_percent(ours, theirs),
        }
        if name not in MUSCLES:
            rows[name]["rms_error"] = rms((ours - theirs).to_numpy())
            rows[name]["peak_ratio"] = peak / measured_peak
    return pd.DataFrame.from_dict(rows, orient="index").reindex(columns=_MEASURES)


def kinetics_table(
    sweep: Mapping[str, Sequence[Solution]], references: Sequence[Reference]
) -> pd.DataFrame:
    """A row for each method, quantity, and fixed speed that the references cover."""
    rows = []
    for method, solutions in sweep.items():
        for speed_mps in sorted({solution.scenario.speed for solution in solutions} - {"free"}):
            tried = [solution for solution in solutions if solution.scenario.speed == speed_mps]
            if reference := measured_kinetics(tried[0], references):
                key = {"method": method, "speed_mps": speed_mps}
                rows += [key | row for row in _over_seeds(tried, reference)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _over_seeds(tried: Sequence[Solution], reference: Reference) -> Iterator[dict[str, Any]]:
    """Mean measures of the seeds whose chosen gait is a walk; none if there are no such seeds."""
    walks = [solution for solution in chosen(tried) if gait_of(solution) == "walk"]
    scores = [compare_kinetics(predicted_kinetics(walk), reference.mean) for walk in walks]
    for name, unit in UNITS.items():
        by_seed = pd.DataFrame([own.loc[name] for own in scores], columns=_MEASURES, dtype=float)
        lags = by_seed["timing_error_percent"].dropna()
        mean_lag = round(circmean(lags, high=50, low=-50), 2) if len(lags) else np.nan
        yield dict(by_seed.mean()) | {
            "quantity": name,
            "unit": unit,
            "timing_error_percent": mean_lag,
            "seeds_tried": len({solution.scenario.seed for solution in tried}),
            "seeds_scored": len(walks),
            "seeds_silent": len(walks) - len(lags),
            "reference_speed_mps": reference.speed_mps,
        }
