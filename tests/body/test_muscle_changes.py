import pytest

from gaitprior.base.errors import InputError
from gaitprior.body.edits import Body
from gaitprior.scenario import Scenario


def factors(model, **changes):
    """Of strength and mass, for the muscles that change."""
    usual, changed = (
        Scenario(body=Body(muscles=own)).edited(model).muscles for own in ({}, changes)
    )
    return {
        name: (round(new.max_force_n / old.max_force_n, 9), round(new.mass_kg / old.mass_kg, 9))
        for name, old in usual.items()
        if (new := changed[name]) != old
    }


def test_a_group_is_weakened_on_both_sides_and_loses_its_mass(shipped_walk):
    names = "glut_med1 glut_med2 glut_med3 glut_min1 glut_min2 glut_min3 glut_max1 tfl sar peri"
    expected = {f"{name}_{side}": (0.3, 0.3) for name in names.split() for side in "rl"}
    assert factors(shipped_walk.model, hip_abductors={"strength": 0.3}) == expected


def test_changes_multiply_and_mass_may_be_kept(shipped_walk):
    changes = {"triceps_surae": {"strength": 0.5, "mass": 1}, "Soleus": {"strength": 0.5}}
    found = factors(shipped_walk.model, **changes)
    assert (found["soleus_l"], found["med_gas_r"], len(found)) == ((0.25, 0.5), (0.5, 1), 6)


def test_a_side_is_changed_alone(shipped_walk):
    changes = {"triceps_surae_L": {"strength": 0.5}, "soleus": {"mass": 2}}
    assert factors(shipped_walk.model, **changes) == {
        "soleus_l": (0.5, 1),
        "soleus_r": (1, 2),
        "med_gas_l": (0.5, 0.5),
        "lat_gas_l": (0.5, 0.5),
    }


@pytest.mark.parametrize(
    ("name", "nearest"), [("hip_abductor", "hip_abductors"), ("solus_r", "soleus_r"), (".*", "")]
)
def test_an_unknown_muscle_is_refused(shipped_walk, name, nearest):
    with pytest.raises(InputError, match=f"body.muscles: unknown .* did you mean '{nearest}"):
        factors(shipped_walk.model, **{name: {"strength": 0.5}})
