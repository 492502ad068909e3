import numpy as np
import pytest

from gaitprior.body.anatomy import (
    MUSCLE_GROUPS,
    fast_twitch_share,
    foot_spheres,
    gait_obstacles,
    muscles_named,
    shod,
    with_gait_limits,
)
from gaitprior.body.model import Coordinate, stem
from gaitprior.body.polynomial import design_matrices
from gaitprior.plots.muscles import routes

RAJAGOPAL = (
    "addbrev addlong addmagDist addmagIsch addmagMid addmagProx bflh bfsh edl ehl fdl fhl gaslat "
    "gasmed glmax1 glmax2 glmax3 glmed1 glmed2 glmed3 glmin1 glmin2 glmin3 grac iliacus perbrev "
    "perlong piri psoas recfem sart semimem semiten soleus tfl tibant tibpost vasint vaslat vasmed"
)
# The coordinate that each group turns, and in which direction. runMaD's knee flexion is negative.
ACTIONS = {
    "hip_flexors": ("hip_flexion", 1),
    "hip_extensors": ("hip_flexion", -1),
    "hip_abductors": ("hip_adduction", -1),
    "hip_adductors": ("hip_adduction", 1),
    "quadriceps": ("knee_angle", 1),
    "hamstrings": ("knee_angle", -1),
    "triceps_surae": ("ankle_angle", -1),
    "plantarflexors": ("ankle_angle", -1),
    "dorsiflexors": ("ankle_angle", 1),
}


@pytest.fixture(scope="module")
def renamed(shipped):
    """The shipped skeleton, with muscles of Rajagopal's names."""
    names = [f"{name}_{side}" for name in RAJAGOPAL.split() for side in "rl"]
    muscles = tuple(shipped.muscles[0].model_copy(update={"name": name}) for name in names)
    return shipped.model_copy(update={"muscles": muscles})


def members(model, name):
    return {stem(muscle.name) for muscle in muscles_named(model, name)}


@pytest.mark.parametrize("group", MUSCLE_GROUPS)
def test_each_muscle_of_a_group_does_what_the_group_is_named_for(shipped, group):
    coordinate, direction = ACTIONS[group]
    assert members(shipped, group) >= {n for n in MUSCLE_GROUPS[group].split("|") if "[" not in n}
    for muscle in muscles_named(shipped, group):
        spanned = list(map(stem, muscle.path.coordinates))
        upright = np.zeros((1, len(spanned)))
        slopes_m = design_matrices(upright, muscle.path.order)[1][0] @ muscle.path.coefficients_m
        assert -direction * slopes_m[spanned.index(coordinate)] > 0.003, muscle.name


def test_rajagopals_muscles_are_grouped_and_drawn(renamed):
    assert set().union(*(members(renamed, group) for group in MUSCLE_GROUPS)) == {
        *RAJAGOPAL.split()
    }
    assert members(renamed, "triceps_surae") == {"soleus", "gasmed", "gaslat"}
    assert members(renamed, "dorsiflexors") == {"tibant", "edl", "ehl"}
    assert members(renamed, "med_gas") == members(renamed, "GasMed") == {"gasmed"}
    assert routes(renamed).keys() == {muscle.name for muscle in renamed.muscles}


@pytest.mark.parametrize(
    ("theirs", "usual"), [("tibant", "tib_ant"), ("gaslat", "lat_gas"), ("bfsh", "bifemsh")]
)
def test_a_muscle_has_one_fibre_type_under_both_names(theirs, usual):
    assert fast_twitch_share(f"{theirs}_l") == fast_twitch_share(f"{usual}_r") != 0.5


def test_a_foot_of_half_the_length_gets_spheres_of_half_the_size():
    for whole, half in zip(foot_spheres("r", 0.2), foot_spheres("r", 0.1), strict=True):
        halved = np.divide([*whole.centre_m, whole.radius_m], 2)
        assert [*half.centre_m, half.radius_m] == pytest.approx(halved, abs=1e-6)


def test_an_angle_of_the_other_sign_is_an_obstacle(shipped):
    coordinates = tuple(
        c.model_copy(update={"axis": (0, 0, -1)}) if c.name == "hip_flexion_r" else c
        for c in shipped.coordinates
    )
    assert gait_obstacles(shipped) == []
    (obstacle,) = gait_obstacles(shipped.model_copy(update={"coordinates": coordinates}))
    assert obstacle.startswith("hip_flexion_r does not turn about +z")


def test_each_heel_is_lowered_though_the_feet_differ_in_length():
    bare = [*foot_spheres("r", 0.18), *foot_spheres("l", 0.19)]
    after = shod(bare, toe_reach=1, heel_drop_m=0.008)
    drops_m = [a.centre_m[1] - b.centre_m[1] for a, b in zip(bare, after, strict=True)]
    assert drops_m == pytest.approx(2 * [0.008, 0, 0, 0, 0, 0])


@pytest.mark.parametrize(("axis_z", "stops_deg"), [(0.81, (-8, 48)), (-0.81, (-48, 8))])
def test_toes_rise_further_than_they_curl_in_either_sign(axis_z, stops_deg):
    toes = Coordinate(
        name="mtp_angle_r", kind="rotation", axis=(0.58, 0, axis_z), default=0, range=(-2, 2)
    )
    assert np.degrees(with_gait_limits(toes).passive_limits) == pytest.approx(stops_deg)
