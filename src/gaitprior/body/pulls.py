"""Muscles' lines of action across the leg's joints, for a model whose file has none.

A path's length says nothing of its direction, so they are borrowed from another body.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from gaitprior.body.polynomial import exponents

if TYPE_CHECKING:
    from gaitprior.body.model import Coordinate, Model, Muscle, Pull

# Each joint whose force is computed, and the angle that marks it.
LEG_JOINTS = {"hip": "hip_flexion", "knee": "knee_angle", "ankle": "ankle_angle"}
_JOINT_OF = {f"{angle}_{s}": f"{joint}_{s}" for joint, angle in LEG_JOINTS.items() for s in "rl"}
_SAME_SHAPE = 1e-4  # far above the rounding of an import on another machine
_ARM_PER_LENGTH = 0.1  # a centimetre of moment arm tells muscles apart as well as ten of length


def borrowed_pulls(
    muscle: "Muscle", coordinates: Mapping[str, "Coordinate"], donor: "Model"
) -> tuple["Pull", ...]:
    """Those of the donor's muscle that crosses the same joints and is most like this one.

    They keep their `error` only if both have one name and one path, at whatever size.
    """
    for other in donor.muscles:
        if other.name == muscle.name and _has_path_of(muscle, other):
            return other.pulls or ()
    crossed = _crossed(muscle)
    candidates = [other for other in donor.muscles if _crossed(other) & crossed]
    if not candidates or not {*muscle.path.coordinates} <= {*coordinates}:
        return ()
    theirs = donor.coordinate
    signs = {
        name: float(np.copysign(1, np.dot(own.axis, theirs[name].axis)))
        for name, own in coordinates.items()
        if name in theirs
    }

    def unlikeness(other: "Muscle") -> tuple[int, bool, float]:
        own_m, its_m = _arms_m(muscle), _arms_m(other)
        gaps_m = [sign * own_m.get(name, 0) - its_m.get(name, 0) for name, sign in signs.items()]
        gaps_m.append(_ARM_PER_LENGTH * (_length_m(muscle) - _length_m(other)))
        return len(_crossed(other) ^ crossed), other.name != muscle.name, np.hypot.reduce(gaps_m)

    twin = min(candidates, key=unlikeness)
    return tuple(_adapted(pull, signs) for pull in twin.pulls or () if pull.joint in crossed)


def _crossed(muscle: "Muscle") -> set[str]:
    return {_JOINT_OF[name] for name in muscle.path.coordinates if name in _JOINT_OF}


def _length_m(muscle: "Muscle") -> float:
    return muscle.path.coefficients_m[0]


def _arms_m(muscle: "Muscle") -> dict[str, float]:
    """The path's slopes where all its coordinates are zero. The linear terms come first."""
    return dict(zip(muscle.path.coordinates, muscle.path.coefficients_m[1:], strict=False))


def _has_path_of(muscle: "Muscle", other: "Muscle") -> bool:
    own, its = muscle.path, other.path
    if (own.coordinates, own.order) != (its.coordinates, its.order):
        return False
    resized_m = np.multiply(its.coefficients_m, _length_m(muscle) / _length_m(other))
    return np.allclose(own.coefficients_m, resized_m, rtol=0, atol=_SAME_SHAPE * _length_m(muscle))


def _adapted(pull: "Pull", signs: Mapping[str, float]) -> "Pull":
    """For coordinates of these signs. One that the body lacks is held at zero."""
    factors = np.array([signs.get(name, 0.0) for name in pull.coordinates])
    by_term = np.power(factors, exponents(len(factors), pull.order)).prod(axis=1)
    terms = (by_term[:, None] * pull.coefficients)[by_term != 0]
    return pull.model_copy(
        update={
            "coordinates": tuple(name for name in pull.coordinates if name in signs),
            "coefficients": tuple(map(tuple, terms.tolist())),
            "error": None,
        }
    )
