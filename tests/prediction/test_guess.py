import json

import numpy as np
import pytest

from gaitprior import Scenario
from gaitprior.body.scaling import scaled
from gaitprior.ocp.node import HALF_CYCLE
from gaitprior.prediction.guess import borrowed_guess, generic_guess, starting_gait
from gaitprior.scenario import SPEED_RANGE_MPS


@pytest.mark.parametrize(
    ("settings", "gait"),
    [
        ({"speed": 1.6}, "walk"),
        ({"speed": "free"}, "walk"),
        ({"speed": 2.5}, "run"),
        ({"speed": 1.6, "gait": "run"}, "run"),
    ],
)
def test_the_starting_gait_is_the_one_that_people_choose(problem, settings, gait):
    assert starting_gait(Scenario(**settings), problem.model) == gait


@pytest.mark.parametrize("speed_mps", [*SPEED_RANGE_MPS, 1.3, 3.5])
def test_the_guess_carries_the_body_and_is_symmetric(problem, speed_mps):
    guess = generic_guess(Scenario(speed=speed_mps), problem.model)
    assert np.isfinite(guess.to_numpy()).all()
    assert (guess["force/grf_y_r"] + guess["force/grf_y_l"]).mean() == pytest.approx(1, abs=0.02)
    duration = problem.mesh.quantities[HALF_CYCLE]
    assert guess[HALF_CYCLE].between(duration.lower, duration.upper).all()
    for name, column in guess.items():
        twin, sign = problem.mesh.quantities[name].mirror or (name, 1)
        np.testing.assert_allclose(np.roll(column, len(guess) // 2), sign * guess[twin], atol=1e-9)


def test_a_seed_gives_its_own_guess_every_time(problem):
    first, again, other = (generic_guess(Scenario(seed=s), problem.model) for s in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_a_borrowed_guess_has_the_borrowers_size_names_and_signs(shipped_walk):
    changes = {
        "knee_angle_r": {"axis": (0, 0, -1)},
        "pelvis_obliquity": {"name": "pelvis_list"},
        "pro_sup_r": {"name": "wrist_flex_r", "default": 0.2},
    }
    small = scaled(shipped_walk.model, length=0.64, mass=0.3)
    text = small.model_dump_json()
    for name, change in changes.items():
        text = text.replace(f'"{name}"', f'"{change.get("name", name)}"')
    content = json.loads(text)
    for coordinate, before in zip(content["coordinates"], small.coordinate, strict=True):
        coordinate.update(changes.get(before, {}))
    slower = Scenario(speed=0.8 * shipped_walk.speed_mps)
    guess, lent = (
        borrowed_guess(slower, small.model_validate(content), shipped_walk),
        shipped_walk.nodes,
    )

    for own, theirs, factor in [
        ("position/knee_angle_r", "position/knee_angle_r", -1),
        ("position/knee_angle_l", "position/knee_angle_l", 1),
        ("position/pelvis_list", "position/pelvis_obliquity", 1),
        ("position/pelvis_ty", "position/pelvis_ty", 0.64),
        ("force/grf_y_r", "force/grf_y_r", 1),
        (HALF_CYCLE, HALF_CYCLE, 0.8),
    ]:
        np.testing.assert_allclose(guess[own], factor * lent[theirs], rtol=1e-6)
    assert (guess["position/wrist_flex_r"] == 0.2).all()
