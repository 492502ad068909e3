"""The shipped model is its own mirror image, which a half-cycle solve relies on."""

import numpy as np
import pytest

from gaitprior.body.model import opposite, stem
from gaitprior.body.polynomial import evaluate

REFLECTION = np.array([1, 1, -1])


def mirrored(model, values):
    twins = {c: model.coordinate[opposite(c.name)] for c in model.coordinates}
    return {twin.name: c.mirror_sign(twin) * values[c.name] for c, twin in twins.items()}


def test_names():
    names = ["femur_r", "femur_l", "pelvis", "pelvis_tilt"]
    assert list(map(opposite, names)) == ["femur_l", "femur_r", "pelvis", "pelvis_tilt"]
    assert list(map(stem, names)) == ["femur", "femur", "pelvis", "pelvis_tilt"]


def test_only_lateral_coordinates_of_the_trunk_change_sign(shipped):
    signs = mirrored(shipped, dict.fromkeys(shipped.coordinate, 1.0))
    assert {name for name, sign in signs.items() if sign < 0} == {
        "pelvis_rotation",
        "pelvis_obliquity",
        "pelvis_tz",
        "lumbar_bending",
        "lumbar_rotation",
    }


def test_a_mirrored_motion_has_mirrored_positions_and_forces(shipped, random_states, measure):
    def quantities(s):
        return s.rnea(shipped.segments) | {name: f.origin_m for name, f in s.frames.items()}

    states = random_states(shipped, 3)
    original = measure(shipped, states, quantities)
    image = measure(shipped, [mirrored(shipped, part) for part in states], quantities)
    for name in (segment.name for segment in shipped.segments):
        assert image[opposite(name)] == pytest.approx(REFLECTION[:, None] * original[name]), name
    for name, force in mirrored(shipped, original).items():
        assert image[name] == pytest.approx(force), name


def test_muscles(shipped, random_states):
    def length_m(path, pose):
        return evaluate(path.coefficients_m, [pose[name] for name in path.coordinates], path.order)

    muscles = {muscle.name: muscle for muscle in shipped.muscles}
    pose = random_states(shipped, 20)[0]
    image = mirrored(shipped, pose)
    for name, muscle in muscles.items():
        twin = muscles[opposite(name)]
        sided = {"name": name, "path": muscle.path, "pulls": muscle.pulls}
        assert twin.model_copy(update=sided) == muscle
        for own, other in zip(muscle.pulls, twin.pulls, strict=True):
            assert other.joint == opposite(own.joint)
            np.testing.assert_allclose(other.coefficients, REFLECTION * own.coefficients, atol=1e-3)
        assert length_m(twin.path, image) == pytest.approx(length_m(muscle.path, pose), abs=1e-6)


def test_spheres(shipped):
    right, left = ([s for s in shipped.spheres if s.side == side] for side in "rl")
    assert len(right) == 6
    for sphere, twin in zip(right, left, strict=True):
        assert (twin.segment, twin.radius_m) == (opposite(sphere.segment), sphere.radius_m)
        assert twin.centre_m == pytest.approx(REFLECTION * sphere.centre_m)
