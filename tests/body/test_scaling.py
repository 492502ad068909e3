import numpy as np
import pytest

from gaitprior.body import polynomial
from gaitprior.body.model import MusclePath
from gaitprior.body.muscle import Properties, fibre_geometry
from gaitprior.body.scaling import proportions, scaled

LENGTH, MASS = 0.85, 0.7


@pytest.fixture(scope="module")
def small(shipped):
    return scaled(shipped, length=LENGTH, mass=MASS)


def similar(model, states):
    """The same motion at an equal Froude number, for which time goes as the root of length."""
    size = {c.name: LENGTH if c.kind == "translation" else 1 for c in model.coordinates}
    return [
        {name: size[name] * values / LENGTH ** (order / 2) for name, values in part.items()}
        for order, part in enumerate(states)
    ]


def path_m(muscle, pose):
    path = muscle.path
    return polynomial.evaluate(path.coefficients_m, [pose[c] for c in path.coordinates], path.order)


def test_factors_of_one_change_nothing(shipped):
    assert scaled(shipped, length=1, mass=1) == shipped


def test_a_similar_motion_takes_similar_forces(shipped, small, random_states, measure):
    def loads(skeleton):
        return skeleton.rnea(skeleton.model.segments)

    states = random_states(shipped, 5)
    usual, own = measure(shipped, states, loads), measure(small, similar(shipped, states), loads)
    assert small.mass_kg == pytest.approx(MASS * shipped.mass_kg)
    for coordinate in shipped.coordinates:
        factor = MASS * (LENGTH if coordinate.kind == "rotation" else 1)
        assert own[coordinate.name] == pytest.approx(factor * usual[coordinate.name])


def test_the_soles_keep_their_place_on_the_body(shipped, small, random_states, measure):
    def soles_m(skeleton):
        return {
            f"sphere {i}": skeleton.frames[s.segment].point_m(np.array(s.centre_m)) - s.radius_m
            for i, s in enumerate(skeleton.model.spheres)
        }

    states = random_states(shipped, 5)
    own = measure(small, similar(shipped, states), soles_m)
    for name, place_m in measure(shipped, states, soles_m).items():
        assert own[name] == pytest.approx(LENGTH * place_m)


def unedited(muscle):
    return Properties.of(muscle, strength=1, mass=1, tendon_strain=0.04, damping_s=0.002)


def test_fibres_work_at_the_same_relative_length(shipped, small, random_states):
    pose = random_states(shipped, 5)[0]
    for muscles in zip(shipped.muscles, small.muscles, strict=True):
        usual, own = (fibre_geometry(unedited(m), path_m(m, pose), 0.5)[0] for m in muscles)
        assert np.array(own) == pytest.approx(np.array(usual))
        assert path_m(muscles[1], pose) == pytest.approx(LENGTH * path_m(muscles[0], pose))


@pytest.mark.parametrize("strength", [1, 0.8])
def test_strength_is_muscle_per_kilogram(shipped, strength):
    body = scaled(shipped, length=LENGTH, mass=MASS, strength=strength)
    usual, own = (
        sum(unedited(muscle).mass_kg for muscle in model.muscles) / model.mass_kg
        for model in (shipped, body)
    )
    assert own == pytest.approx(strength * usual)


def test_a_path_over_a_sliding_joint_scales_too(shipped):
    path = MusclePath(
        coordinates=("pelvis_ty", "pelvis_tilt"),
        order=2,
        coefficients_m=(1, 2, 3, 4, 5, 6),
        length_error_m=0,
        moment_arm_error_m=0,
    )
    sling = shipped.muscles[0].model_copy(update={"path": path})
    body = scaled(shipped.model_copy(update={"muscles": (sling,)}), length=2, mass=1)
    usual_m = path_m(sling, {"pelvis_ty": 0.7, "pelvis_tilt": 0.3})
    assert path_m(*body.muscles, {"pelvis_ty": 1.4, "pelvis_tilt": 0.3}) == pytest.approx(
        2 * usual_m
    )


def test_a_scaled_copy_is_recognised(shipped, small):
    assert proportions(shipped, shipped) == (1, 1)
    assert proportions(small, shipped) == pytest.approx((LENGTH, MASS))
    longer_thigh = small.segments[1].model_copy(update={"mass_centre_m": (0, -0.16, 0)})
    segments = small.segments[0], longer_thigh, *small.segments[2:]
    assert proportions(small.model_copy(update={"segments": segments}), shipped) is None


@pytest.mark.parametrize("factor", ["length", "mass", "strength"])
def test_a_factor_must_be_positive(shipped, factor):
    with pytest.raises(ValueError, match="greater than"):
        scaled(shipped, **{"length": 1, "mass": 1, factor: -1})
