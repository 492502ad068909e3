"""Where a solve starts: another solution, or a few sinusoids that use no recording."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.base.channels import FORCES
from gaitprior.base.errors import InputError
from gaitprior.body.anatomy import KNEE, SUBTALAR
from gaitprior.body.model import Model
from gaitprior.body.points import borrowed_positions
from gaitprior.body.skeleton import Motion, Skeleton
from gaitprior.data.cycles import resample_cycle
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.solution import TIME, Solution
from gaitprior.ocp.terms.anchor import STRIDE_BY_SPEED
from gaitprior.scenario import Scenario

FREE_SPEED_GUESS_MPS = 1.0
RUNNING_FROUDE_NUMBER = 0.5
_SAMPLES = 100
_SEED_SPREAD = 0.07  # a seed other than 0 scales each number of the shape by 1 ± this SD
_SINKING_M = 0.02


class _Shape(NamedTuple):
    """Round numbers for a caricature of a gait. Angles are in radians."""

    duty_factor: float
    hip: float
    stance_knee: float
    swing_knee: float
    ankle: float
    elbow: float
    bounce_m: float  # how much higher the pelvis is between steps than at mid-stance
    longest_step_s: float


_SHAPES = {
    "walk": _Shape(0.6, 0.2, 0.15, 1.05, 0.0, 0.4, -0.03, 0.8),
    "run": _Shape(0.3, 0.35, 0.6, 1.5, 0.2, 1.5, 0.05, 0.38),
}
# A run can land on either edge of the foot, at nearly the same cost. People use the outer one.
_INVERSION_RAD = {"walk": 0.0, "run": 0.1}


def starting_speed_mps(scenario: Scenario) -> float:
    return FREE_SPEED_GUESS_MPS if scenario.speed == "free" else scenario.speed


def starting_gait(scenario: Scenario, model: Model) -> str:
    """The scenario's gait, or else the one that animals choose at this Froude number."""
    if scenario.gait != "auto":
        return scenario.gait
    return "walk" if _froude(model, starting_speed_mps(scenario)) < RUNNING_FROUDE_NUMBER else "run"


def first_cycle(scenario: Scenario, model: Model, start: Solution | None) -> pd.DataFrame:
    """The table that a solve starts from."""
    if start is None:
        return generic_guess(scenario, model)
    cycle = (
        retimed(start, scenario) if start.model == model else borrowed_guess(scenario, model, start)
    )
    sideways = f"position/{model.root_translation(2)}"  # half a cycle is mirrored about zero
    return cycle.assign(**{sideways: cycle[sideways] - round(cycle[sideways].mean(), 9)})


def as_cycle(motion: Solution) -> Solution:
    """A motion's first stride, bent so that it ends as it began."""
    if motion.is_periodic:
        return motion
    if motion.first_stride_s is None:
        raise InputError("start: the reconstruction holds no whole stride from a right foot strike")
    nodes = motion.nodes.drop(columns=TIME).set_axis(pd.Index(motion.elapsed_s))
    cycle = resample_cycle(nodes, motion.first_stride_s[0], motion.stride_s).reset_index(drop=True)
    end = [np.interp(motion.first_stride_s[1], nodes.index, nodes[name]) for name in cycle]
    cycle -= np.outer(cycle.index / len(cycle), end - cycle.iloc[0])
    return replace(motion, nodes=cycle.assign(**{HALF_CYCLE: motion.stride_s / 2}))


def generic_guess(scenario: Scenario, model: Model) -> pd.DataFrame:
    """A whole cycle from right mid-stance, with a column for each variable that is not zero."""
    speed_mps, leg_m = starting_speed_mps(scenario), _leg_length_m(model)
    noise = np.random.default_rng(scenario.seed).normal(size=len(_Shape._fields) + 1)
    pace, *factors = 1 + (_SEED_SPREAD if scenario.seed else 0) * noise
    gait = starting_gait(scenario, model)
    shape = _Shape(*np.multiply(_SHAPES[gait], factors))
    stride_m = 2.3 * leg_m * _froude(model, speed_mps) ** 0.3  # Alexander 1976
    step_s = pace * min(stride_m / speed_mps / 2, shape.longest_step_s)
    sweep = np.arcsin(min(0.5, speed_mps * step_s * min(shape.duty_factor, 0.5) / leg_m))

    phase = 2 * np.pi * np.arange(_SAMPLES) / _SAMPLES
    pose = {name: np.full(_SAMPLES, c.default) for name, c in model.coordinate.items()}
    columns: dict[str, np.ndarray | float] = {SPEED: speed_mps, HALF_CYCLE: step_s}
    for side, own in ("r", phase), ("l", phase + np.pi):
        knee = shape.stance_knee + (shape.swing_knee - shape.stance_knee) * np.sin(own / 2) ** 4
        angles = {
            f"hip_flexion_{side}": shape.hip - 1.1 * sweep * np.sin(own),
            f"{KNEE}_{side}": model.coordinate[f"{KNEE}_{side}"].flexion_sign * knee,
            f"ankle_angle_{side}": shape.ankle * np.cos(own),
            f"{SUBTALAR}_{side}": np.full(_SAMPLES, _INVERSION_RAD[gait]),
            f"arm_flex_{side}": 0.7 * sweep * np.sin(own),
            f"elbow_flex_{side}": np.full(_SAMPLES, shape.elbow),
        }
        pose |= {name: angle for name, angle in angles.items() if name in pose}
        stance = np.clip(np.angle(np.exp(1j * own)) / shape.duty_factor, -np.pi, np.pi)
        columns[f"force/grf_y_{side}"] = np.pi / (4 * shape.duty_factor) * np.cos(stance / 2)

    mid_stance_m = _pelvis_height_m(model, {name: q[0] for name, q in pose.items()}) - _SINKING_M
    pose[model.root_translation(1)] = mid_stance_m + shape.bounce_m * np.sin(phase) ** 2
    columns |= {f"position/{name}": values for name, values in pose.items()}
    return pd.DataFrame(columns | _muscle_states(model))


def borrowed_guess(scenario: Scenario, model: Model, lender: Solution) -> pd.DataFrame:
    """Another skeleton's gait at an equal Froude number, with the angles that both bodies have."""
    lent = retimed(resized(lender, leg_ratio(model, lender.model), mass=1), scenario)
    columns = {name: lent[name] for name in (SPEED, HALF_CYCLE, *(f"force/{f}" for f in FORCES))}
    columns |= dict(borrowed_positions(model, lender.model, lent).add_prefix("position/"))
    return pd.DataFrame(columns | _muscle_states(model))


def leg_ratio(model: Model, other: Model) -> float:
    return _leg_length_m(model) / _leg_length_m(other)


def retimed(start: Solution, scenario: Scenario) -> pd.DataFrame:
    """A solved cycle at the cadence to expect at the new speed, so that its feet slip less."""
    ratio = start.speed_mps / np.clip(start.speed_mps, *scenario.speed_range_mps)
    return start.nodes.assign(**{HALF_CYCLE: start.stride_s / 2 * ratio**-STRIDE_BY_SPEED})


def resized(start: Solution, length: float, mass: float) -> Solution:
    """The variables of the same gait, at an equal Froude number, for a body scaled by these."""
    factors = {SPEED: length**0.5, HALF_CYCLE: length**0.5}
    for name, coordinate in start.model.coordinate.items():
        if coordinate.kind == "translation":
            factors[f"position/{name}"] = length
    factors |= {f"torque/{name}": mass * length for name in start.model.torque_driven}
    nodes = start.nodes.assign(**{name: by * start.nodes[name] for name, by in factors.items()})
    return replace(start, nodes=nodes)


def _muscle_states(model: Model) -> dict[str, float]:
    states = {"activation": 0.1, "stretch": 0.3}
    return {f"{kind}/{m.name}": value for m in model.muscles for kind, value in states.items()}


def _froude(model: Model, speed_mps: float) -> float:
    return speed_mps**2 / (model.gravity_mps2 * _leg_length_m(model))


@lru_cache(maxsize=2)
def _leg_length_m(model: Model) -> float:
    length_m = _pelvis_height_m(model, {name: c.default for name, c in model.coordinate.items()})
    if length_m <= 0:
        raise InputError(f"{model.name}: spheres: none is below the pelvis in the default pose")
    return length_m


def _pelvis_height_m(model: Model, pose: Mapping[str, float]) -> float:
    """The height at which the lowest sphere touches the ground."""
    still = dict.fromkeys(pose, 0.0)
    frames = Skeleton(model, Motion({**pose, model.root_translation(1): 0}, still, still)).frames
    soles = [frames[s.segment].point_m(ca.DM(s.centre_m))[1] - s.radius_m for s in model.spheres]
    return -min(map(float, soles))
