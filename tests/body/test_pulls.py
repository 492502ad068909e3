"""What a model without lines of action borrows from the shipped body."""

import numpy as np
import pytest

from gaitprior import scale_model
from gaitprior.body.polynomial import evaluate, exponents


def stripped(model, edit=dict, **parts):
    return model.with_parts(muscles=[edit(m) | {"pulls": None} for m in model.muscles], **parts)


def direction(model, muscle, joint, **pose):
    (own,) = (m for m in model.muscles if m.name == muscle)
    (pull,) = (pull for pull in own.pulls if pull.joint == joint)
    angles = [pose.get(name, 0.0) for name in pull.coordinates]
    return evaluate(np.array(pull.coefficients), angles, pull.order)


def test_the_shipped_body_gets_its_own_back_at_any_size(shipped):
    for model in shipped, scale_model(height_m=1.2, mass_kg=25):
        assert stripped(model) == model
        assert not model.borrows_pulls


def test_a_muscle_of_another_name_is_told_by_its_moment_arms(shipped):
    renamed = stripped(shipped, lambda m: dict(m) | {"name": f"other_{m.name}"})
    assert renamed.borrows_pulls
    for own, other in zip(shipped.muscles, renamed.muscles, strict=True):
        assert [p.coefficients for p in other.pulls] == [p.coefficients for p in own.pulls]


def test_a_knee_of_the_other_sign_and_a_locked_subtalar_joint(shipped):
    factors = {"knee_angle_r": -1, "subtalar_angle_r": 0}

    def converted(muscle):
        path = muscle.path
        by = [factors.get(name, 1) for name in path.coordinates]
        by_term = np.power(by, exponents(len(by), path.order)).prod(axis=1)
        own = {"coordinates": [name for name in path.coordinates if factors.get(name, 1)]}
        own["coefficients_m"] = (by_term * path.coefficients_m)[by_term != 0].tolist()
        return dict(muscle) | {"path": dict(path) | own}

    def held(segment):
        moves = [move for move in segment.joint if move.coordinate != "subtalar_angle_r"]
        return dict(segment) | {"joint": moves}

    coordinates = [
        dict(c) | {"axis": np.multiply(c.axis, factors.get(c.name, 1)).tolist()}
        for c in shipped.coordinates
        if factors.get(c.name, 1)
    ]
    other = stripped(
        shipped, converted, coordinates=coordinates, segments=[*map(held, shipped.segments)]
    )
    for muscle, joint in ("semimem_r", "knee_r"), ("med_gas_r", "ankle_r"):
        expected = direction(shipped, muscle, joint, knee_angle_r=-1.0, ankle_angle_r=0.3)
        found = direction(other, muscle, joint, knee_angle_r=1.0, ankle_angle_r=0.3)
        assert found == pytest.approx(expected)
