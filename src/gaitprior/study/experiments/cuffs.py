"""Whether a cuff is found again in synthetic, noisy recordings. See docs/cuffs.md."""

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat
from scipy.signal import resample

from gaitprior.api.fit_cuff import DEVICE, JOINT, TIME, TORQUE, fit_cuff
from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings
from gaitprior.ocp.solution import Solution
from gaitprior.study.experiment import Experiment

ANGLE = "ankle_angle_r"
_RATE_HZ = 100
_MISALIGNMENT_DEG = 3.0  # between the zeros of the device's angle and the joint's


class Recordings(Settings):
    strides: int = Field(10, ge=3)
    draws: int = Field(30, ge=1)  # of the noise
    # White, as standard deviations: of each angle in degrees, and of the torque in N·m.
    noises: list[tuple[NonNegativeFloat, NonNegativeFloat]] = Field([(0, 0), (0.5, 0.5), (2, 2)])


def plan(experiment: Experiment) -> None:
    given = {"walks": experiment.solutions(), "recordings": experiment.options(Recordings)}
    experiment.table("cuff_recovery", recovery_table, **given)


def recovery_table(walks: list[Solution], recordings: Recordings) -> pd.DataFrame:
    """A row for each walk and level of noise. A walk that failed keeps its rows."""
    rows = []
    for walk in walks:
        true = walk.body.devices.cuffs[ANGLE]
        for angle_deg, torque_nm in recordings.noises:
            row = {
                "data": "synthetic",
                "device": "motor" if walk.body.devices.motors else "spring",
                "status": walk.record.status,
                **{f"true_{name}": value for name, value in true},
                "angle_noise_deg": angle_deg,
                "torque_noise_nm": torque_nm,
            }
            if walk.converged:
                noise = {TORQUE: torque_nm, JOINT: angle_deg, DEVICE: angle_deg}
                row |= _recovery(walk, recordings, noise)
            rows.append(row)
    return pd.DataFrame(rows)


def recording_of(walk: Solution, strides: int) -> pd.DataFrame:
    """What faultless sensors would record of the right ankle's device."""
    nodes, samples = walk.nodes, round(strides * walk.stride_s * _RATE_HZ)
    joint_deg = np.degrees(nodes[f"position/{ANGLE}"])
    cycle = {
        TORQUE: nodes[f"device_moment/{ANGLE}"],
        JOINT: joint_deg,
        DEVICE: joint_deg + np.degrees(nodes[f"cuff/{ANGLE}"]) + _MISALIGNMENT_DEG,
    }
    time_s = np.linspace(0, strides * walk.stride_s, samples, endpoint=False)
    columns = {name: resample(np.tile(curve, strides), samples) for name, curve in cycle.items()}
    return pd.DataFrame({TIME: time_s} | columns)


def _recovery(walk: Solution, recordings: Recordings, noise: dict[str, float]) -> dict[str, float]:
    """A spring's angle is withheld from the fit, which is told its stiffness."""
    clean, devices = recording_of(walk, recordings.strides), walk.body.devices
    spring = next((s.stiffness_nm_per_rad for s in devices.springs if s.coordinate == ANGLE), None)
    draws, fits = recordings.draws if any(noise.values()) else 1, []
    for random in map(np.random.default_rng, range(draws)):
        noisy = clean.assign(**{n: random.normal(clean[n], sd) for n, sd in noise.items()})
        try:
            fits.append(fit_cuff(noisy, spring_nm_per_rad=spring)._asdict())
        except InputError:
            continue  # counted as refused
    found = pd.DataFrame(fits)
    scores: dict[str, float] = {"draws": draws, "refused": draws - len(fits)}
    for key, true in devices.cuffs[ANGLE] if fits else ():
        name, _, unit = key.partition("_")
        miss = found[key] - true
        scores |= {
            f"{name}_bias_percent": 100 * miss.mean() / true,
            f"{name}_rms_percent": 100 * np.sqrt((miss**2).mean()) / true,
            f"{name}_within_two_errors": (miss.abs() < 2 * found[f"{name}_error_{unit}"]).mean(),
        }
    return scores
