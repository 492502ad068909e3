"""What a body gets where its file and its scenario say nothing."""

import pytest

from gaitprior import Scenario
from gaitprior.body import typical
from gaitprior.body.model import Model
from gaitprior.body.scaling import scaled


def with_muscles(model, change):
    return model.with_parts(muscles=[m.model_copy(update=change(m)) for m in model.muscles])


def soleus(model, **body):
    return Scenario(body=body).edited(model).muscles["soleus_r"]


def test_the_published_gait2392_is_strengthened_unless_a_scenario_says_otherwise(shipped):
    factor = soleus(shipped).max_force_n / soleus(shipped, strength=1).max_force_n
    assert factor == pytest.approx(typical.strength(shipped))
    assert 1.3 < factor < 1.6


def test_a_model_with_rajagopals_names_is_not(shipped):
    renamed = with_muscles(shipped, lambda m: {"name": m.name.replace("glut_", "gl")})
    assert typical.strength(renamed) == 1


@pytest.mark.parametrize(("factor", "strength"), [(2, 1), (0.5, 1.6)])
def test_a_doubled_gait2392_is_not_and_a_halved_one_stays_weak(shipped, factor, strength):
    changed = with_muscles(shipped, lambda m: {"max_force_n": factor * m.max_force_n})
    assert typical.strength(changed) == strength


@pytest.mark.parametrize("strength", [0.9, 1.3])
def test_the_strength_of_a_scaled_model_is_not_undone(shipped, strength, tmp_path):
    scaled(shipped, length=1, mass=1, strength=strength).save(tmp_path / "model.json")
    own = soleus(Model.load(tmp_path / "model.json"))
    assert own.max_force_n == pytest.approx(strength * soleus(shipped).max_force_n)


def test_size_alone_changes_no_strength(shipped):
    assert typical.strength(scaled(shipped, length=0.7, mass=0.3)) == typical.strength(shipped)


def test_a_muscle_has_the_mass_that_gives_its_force_in_the_living(shipped):
    own = soleus(shipped)
    assert own.mass_kg == pytest.approx(1059.7 * own.optimal_length_m * own.max_force_n / 0.6e6)


def test_a_child_has_a_higher_basal_rate_and_less_damping(shipped):
    length = (25 / shipped.mass_kg) ** (1 / 3)
    adult = Scenario().edited(shipped)
    child = Scenario().edited(scaled(shipped, length=length, mass=length**3))
    schofield_w = (0.095 * 25 + 2.110) * 1e6 / 86400  # boys of 3 to 10 years, from MJ a day
    assert child.basal_w_per_kg == pytest.approx(schofield_w / 25, rel=0.05)
    # A moment, as length⁴, over a similar angular speed, as 1/√length.
    similar = {name: d * length**4.5 for name, d in adult.joint_damping_nms_per_rad.items()}
    assert child.joint_damping_nms_per_rad == pytest.approx(similar)
