"""Simple feedback that every controller gets, so that learning starts from a body that walks.

A swinging leg lifts its foot, keeps its direction in the world, and steps the way that the body is
falling. A standing hip holds the pelvis, leaning it into a hill, and a standing ankle brakes.
"""

from typing import NamedTuple

import numpy as np

from gaitprior.base.channels import SIDES
from gaitprior.body.anatomy import KNEE
from gaitprior.control.humanoid import Humanoid

# In radians for a unit of error, forward and sideways. A random search found them, with no policy.
_STEP_BY_VELOCITY = np.array([0.58, 1.35])
_STEP_BY_LEAN = np.array([0.2, 0.42])
_ANKLE_BY_VELOCITY = np.array([0.85, 0.38])
_ANKLE_RAD, _ANKLE_BY_GRADE = 0.06, 0.55  # of dorsiflexion
_PELVIS_BY_VELOCITY, _PELVIS_BY_GRADE = 0.45, 1.15
_HIP_BY_PELVIS = 2.0
_HIP_YIELD = 0.38  # the share of its own error that a standing hip lets be
_LIFT_RAD = {"hip_flexion": 0.175, KNEE: 0.37, "ankle_angle": 0.14}  # of flexion, in mid-swing
_LIFT_BY_GRADE, _LIFT_SHARES = 7.5, (0.4, 1.8)
_FORWARD = np.array([1.0, 0.0])


class Errors(NamedTuple):
    """How bodies differ from their plans, in MuJoCo's world, in units of leg length and gravity."""

    joints_rad: np.ndarray
    pelvis_rad: np.ndarray  # as a rotation vector
    trunk_rad: np.ndarray
    velocity: np.ndarray  # of the centre of mass
    feet: np.ndarray  # from the centre of mass
    grade: np.ndarray  # of the hill just ahead, as a column


class Balance:
    """For humanoids that have these joints."""

    def __init__(self, joints: list[str]) -> None:
        self._hips = by_side(joints, "hip_flexion", "hip_adduction", "hip_rotation")
        self._ankles = by_side(joints, "ankle_angle", "subtalar_angle")

    def turns_rad(
        self, errors: Errors, support: np.ndarray, lift_rad: np.ndarray, axes: np.ndarray
    ) -> np.ndarray:
        """How far to move each joint's target.

        Args:
            errors: Of each body.
            support: By body and foot, from 0 in swing to 1 in stance.
            lift_rad: Each body's `lifting_turns_rad`, at its phase.
            axes: The joints' axes in the world.
        """
        shares = support / (support.sum(axis=1, keepdims=True) + 1e-3)
        lean = -np.einsum("ns,nsi->ni", shares, errors.feet[..., :2])
        velocity, grade = errors.velocity[:, :2], errors.grade
        step = _swing(velocity * _STEP_BY_VELOCITY + lean * _STEP_BY_LEAN)
        ankle = _swing(
            _FORWARD * (_ANKLE_RAD + grade * _ANKLE_BY_GRADE) - velocity * _ANKLE_BY_VELOCITY
        )
        pelvis = _swing(_FORWARD * (velocity * _PELVIS_BY_VELOCITY - grade * _PELVIS_BY_GRADE))

        def about_axes(turn_rad: np.ndarray) -> np.ndarray:
            return (axes @ turn_rad[..., None])[..., 0]

        holding_rad = _HIP_BY_PELVIS * about_axes(errors.pelvis_rad - pelvis)
        return (
            (1 - support) @ self._hips * about_axes(step - errors.pelvis_rad)
            + support @ self._hips * (holding_rad + _HIP_YIELD * errors.joints_rad)
            + support @ self._ankles * about_axes(ankle)
            + lift_rad * np.clip(1 + grade * _LIFT_BY_GRADE, *_LIFT_SHARES)
        )


def by_side(joints: list[str], *stems: str) -> np.ndarray:
    """By side and joint, 1 for that side's joints of these names."""
    return np.array(
        [np.isin(joints, [f"{stem}_{side}" for stem in stems]) for side in SIDES], float
    )


def lifting_turns_rad(humanoid: Humanoid, standing: np.ndarray) -> np.ndarray:
    """By phase and joint, given by phase and foot whether that is on the ground."""
    turns_rad = np.zeros((len(standing), len(humanoid.joints)))
    for side, down in zip(SIDES, standing.T, strict=True):
        since, until = (np.roll(np.flatnonzero(down), -i) for i in (0, 1))
        gaps = (until - since) % len(down)
        first, length = since[gaps.argmax()], gaps.max()  # the longest is the swing
        arc = np.sin(np.pi * np.minimum((np.arange(len(down)) - first) % len(down) / length, 1))
        for joint, lift_rad in _LIFT_RAD.items():
            coordinate = humanoid.body.model.coordinate[f"{joint}_{side}"]
            sign = coordinate.flexion_sign if joint == KNEE else 1
            turns_rad[:, humanoid.joints.index(coordinate.name)] = sign * lift_rad * arc
    return turns_rad


def _swing(towards: np.ndarray) -> np.ndarray:
    """The rotation vector that swings a hanging leg this far forward and to the left."""
    return towards @ np.array([[0, -1, 0], [1, 0, 0]])
