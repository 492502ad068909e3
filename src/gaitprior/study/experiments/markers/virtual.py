"""Measurements synthesised from a recording's joint angles, with noise."""

from pathlib import Path

import casadi as ca
import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from gaitprior.base.channels import PELVIS_ANGLES, SIDES
from gaitprior.body.anatomy import KNEE
from gaitprior.body.model import Model
from gaitprior.body.points import Replay, markers_m
from gaitprior.data.filtering import smooth_angles
from gaitprior.data.recording import read_aligned_angles
from gaitprior.data.settings import SignalSettings
from gaitprior.formats.read import read_table
from gaitprior.ocp.terms.inertial import sensor_readings

# SDs on each axis.
PLACEMENT_M = 0.005  # of a marker on its segment
SOFT_TISSUE_M, SOFT_TISSUE_S = 0.005, 0.025  # the second is how long it lasts
SENSOR_NOISE = {"acceleration": 0.5, "spin": 0.05}  # m/s² and rad/s; a bias is a fifth of it
SENSORS = ("pelvis", "calcn_r", "calcn_l")
SENSOR_CUTOFF_HZ = 20


def read_positions(path: Path, knee_flexion_sign: int, model: Model) -> pd.DataFrame:
    """A recording as the model's coordinates. Those that it lacks have their defaults."""
    settings = SignalSettings()
    angles, turn, _ = read_aligned_angles(path, knee_flexion_sign, settings)
    root_m = read_table(path).data[[f"pelvis_t{axis}" for axis in "xyz"]].to_numpy(copy=True)
    table = angles.rename(columns=lambda name: name.replace("knee_flexion", KNEE))
    for side in SIDES:
        table[f"{KNEE}_{side}"] *= model.coordinate[f"{KNEE}_{side}"].flexion_sign
    turns = {
        m.coordinate: "XYZ"[np.argmax(m.axis)]
        for m in model.segments[0].joint
        if m.coordinate and m.kind == "rotation"
    }
    pelvis = Rotation.from_euler("ZXY", angles[list(PELVIS_ANGLES)].to_numpy(copy=True))
    table[list(turns)] = pelvis.as_euler("".join(turns.values()))
    table[model.root_translations] = turn.apply(root_m)
    whole = {name: table.get(name, c.default) for name, c in model.coordinate.items()}
    return smooth_angles(pd.DataFrame(whole), settings.angle_cutoff_hz)


def noisy_markers_m(model: Model, positions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The model's markers, each a little misplaced, and wobbling. The poses are evenly spaced."""
    random = np.random.default_rng(seed)
    misplaced = [
        m.model_copy(update={"location_m": tuple(random.normal(m.location_m, PLACEMENT_M))})
        for m in model.markers
    ]
    exact_m = markers_m(model.model_copy(update={"markers": misplaced}), positions)
    step_s = positions.index[1] - positions.index[0]
    wobble = gaussian_filter1d(random.normal(size=exact_m.shape), SOFT_TISSUE_S / step_s, axis=0)
    return exact_m + SOFT_TISSUE_M * wobble / wobble.std()


def noisy_sensors(model: Model, positions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """What inertial sensors on the pelvis and the feet would read, at the poses' times."""
    replay = Replay(model, smooth_angles(positions, SENSOR_CUTOFF_HZ))
    readings: dict[str, ca.SX] = {}
    for segment in (s for s in model.segments if s.name in SENSORS):
        frame = replay.skeleton.frames[segment.name]
        readings |= sensor_readings(segment.name, frame, segment.mass_centre_m)
    exact = replay.evaluate(readings).reindex(positions.index, method="nearest")
    random = np.random.default_rng(seed)
    sd = [SENSOR_NOISE[name.partition("/")[2][:-2]] for name in exact.columns]
    return exact + sd * (random.normal(size=exact.shape) + random.normal(size=len(sd)) / 5)
