"""Patients whose impairment is known, because they were simulated."""

import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from gaitprior import assets
from gaitprior.analysis.cycle import coordinates, gait_cycle, ground_loads, sampled
from gaitprior.analysis.fit import SAGITTAL
from gaitprior.analysis.measures import correlation
from gaitprior.api.fit import fit
from gaitprior.api.simulate import simulate
from gaitprior.formats.mot import write_mot
from gaitprior.ocp.solution import Solution
from gaitprior.scenario import merge

STRIDES = 5
ANGLE_NOISE_DEG, FORCE_NOISE_BW = 1.5, 0.02
_NOISE_SAMPLES = 4  # over which the noise is smooth, as that of skin markers is
SPEED_MPS = 1.2


class Case(NamedTuple):
    """An impairment, an intervention, and the angle whose mean or peak that is meant to change."""

    group: str
    key: str
    factor: float
    intervention: dict[str, Any]
    angle: str
    statistic: str


CASES = {
    "weak_calf": Case(
        *("triceps_surae_r", "strength", 0.25),
        {"springs": {"ankle_angle_r": {"stiffness_nm_per_rad": 150}}},
        *("ankle_angle_r", "max"),
    ),
    "short_hamstrings": Case(
        *("hamstrings_r", "fibre_length", 0.65),
        {"muscles": {"hamstrings": {"fibre_length": 1.3}}},
        *("knee_angle_r", "mean"),
    ),
    "short_calf": Case(
        *("triceps_surae_l", "fibre_length", 0.6),
        {"muscles": {"triceps_surae": {"fibre_length": 1.3}}},
        *("ankle_angle_l", "mean"),
    ),
    "drop_foot": Case(
        *("dorsiflexors_l", "strength", 0.1),
        {"springs": {"ankle_angle_l": {"stiffness_nm_per_rad": 60}}},
        *("ankle_angle_l", "min"),
    ),
    # The method was developed on the four above, and never changed for these.
    "short_hip_flexors": Case(
        *("hip_flexors_r", "fibre_length", 0.65),
        {"muscles": {"hip_flexors": {"fibre_length": 1.3}}},
        *("hip_flexion_r", "min"),
    ),
    "weak_thigh": Case(
        *("quadriceps_l", "strength", 0.15),
        {"muscles": {"quadriceps": {"strength": 3}}},
        *("knee_angle_l", "mean"),
    ),
}


def recovery(case: str) -> pd.DataFrame:
    """Simulate a patient, fit their noisy trial with no exam, and treat both."""
    group, key, factor, intervention, angle, statistic = CASES[case]
    impairment = {"muscles": {group: {key: factor}}}
    patient = simulate(speed=SPEED_MPS, body=impairment)
    treated = simulate(speed=SPEED_MPS, body=merge(impairment, intervention))
    with tempfile.TemporaryDirectory() as folder:
        motion, forces = noisy_trial(patient, Path(folder))
        person = fit(motion, forces=forces, model=assets.MODEL)
    assert person.person
    estimates, gaits = dict(person.person.estimates), [patient, treated, person]
    found = estimates.pop(f"{group}.{key}")
    others = {n: e.value for n, e in estimates.items() if n.endswith(("strength", "fibre_length"))}
    farthest = max(others, key=lambda name: abs(np.log(others[name])))
    row: dict[str, Any] = {"case": case, "parameter": f"{group}.{key}", "true": factor}
    row |= {"estimate": found.value, "low": found.low, "high": found.high, "basis": found.basis}
    row |= {"error_percent": 100 * (found.value / factor - 1)}
    row |= {"farthest_other": farthest, "its_estimate": others[farthest]}
    if person.converged:
        started = time.process_time()
        gaits.append(simulate(person=person, body=intervention))
        row["prediction_cpu_s"] = time.process_time() - started
        before, after, own, predicted = (gait_cycle(g)[angle].agg(statistic) for g in gaits)
        row |= {"effect_on": f"{statistic} {angle}", "true_effect_deg": after - before}
        row |= {"effect_deg": predicted - own}
        row |= {"effect_error_percent": 100 * ((predicted - own) / (after - before) - 1)}
        row["change_r"] = correlation(_change_deg(*gaits[:2]), _change_deg(*gaits[2:]))
    return pd.DataFrame([row | {"all_converged": all(gait.converged for gait in gaits)}])


def _change_deg(before: Solution, after: Solution) -> pd.Series:
    """Of both legs' sagittal angles over the cycle, as one series."""
    change = gait_cycle(after) - gait_cycle(before)
    return change.filter(regex=f"^({'|'.join(SAGITTAL)})_[rl]$").melt()["value"]


def recoveries_table(cases: pd.DataFrame) -> pd.DataFrame:
    return cases


def noisy_trial(gait: Solution, folder: Path, seed: int = 0) -> tuple[Path, Path]:
    """Write the angles and the forces of some strides of a gait, as a lab would measure them."""
    samples, model, rng = sampled(gait), gait.model, np.random.default_rng(seed)
    samples = pd.concat(samples.set_axis(samples.index + n * gait.stride_s) for n in range(STRIDES))
    motion, loads = coordinates(gait, samples), ground_loads(gait, samples)

    def noise(table: pd.DataFrame) -> np.ndarray:
        smooth = gaussian_filter1d(rng.normal(size=table.shape), _NOISE_SAMPLES, axis=0)
        return np.asarray(smooth / smooth.std())

    angles = motion.drop(columns=model.root_translations)
    motion[angles.columns] += ANGLE_NOISE_DEG * noise(angles)
    forces_n = loads.filter(regex="_v[xyz]$")
    is_loaded = np.repeat(forces_n.filter(like="_vy") > 0.01 * model.weight_n, 3, axis=1)
    loads[forces_n.columns] += FORCE_NOISE_BW * model.weight_n * noise(forces_n) * is_loaded
    paths = folder / "ik.mot", folder / "grf.mot"
    write_mot(paths[0], motion.reset_index(), name="Coordinates", in_degrees=True)
    write_mot(paths[1], loads.reset_index(), name="grf", in_degrees=False)
    return paths
