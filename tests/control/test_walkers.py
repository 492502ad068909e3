"""The ground, and what a policy sees on it."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from gaitprior import InputError
from gaitprior.control.environment import EPISODE_ACTIONS, WalkEnv, WalkVecEnv
from gaitprior.control.gait import Gait
from gaitprior.control.plan import Plan
from gaitprior.control.terrain import Course, Terrain
from gaitprior.control.walkers import Walkers


class AtRow:
    """A generator that starts a walker at this row of its cycle."""

    def __init__(self, row):
        self.integers = lambda _: row

    def __getattr__(self, name):
        return getattr(np.random.default_rng(0), name)


@given(st.integers(0, 1000), st.floats(0.01, 0.2), st.floats(1, 30))
def test_the_ground_is_as_rough_and_as_steep_as_asked(seed, roughness_m, slope_percent):
    random = np.random.default_rng(seed)
    terrain = Terrain.drawn(Course(roughness_m=roughness_m, slope_percent=slope_percent), random)
    x_m, y_m = random.uniform(-5, 40, (2, 1, 3000))
    (height_m, along, across), (hills_m, grades) = terrain.surface(x_m, y_m), terrain.hills(x_m)
    assert 0.9 * roughness_m < np.ptp(height_m - hills_m) <= roughness_m
    assert 100 * np.array([-grades.min(), grades.max()]) == pytest.approx(slope_percent, rel=1e-3)
    assert along == pytest.approx((terrain.surface(x_m + 1e-7, y_m)[0] - height_m) / 1e-7, abs=1e-4)
    assert across == pytest.approx(
        (terrain.surface(x_m, y_m + 1e-7)[0] - height_m) / 1e-7, abs=1e-4
    )
    assert not terrain.surface(np.array([[-0.7, 0, 0.7]]), y_m[:, :3])[0].any()


def test_mujoco_meets_the_generated_ground(plan):
    walkers = Walkers([plan])
    walkers.start(0, Course(roughness_m=0.05, slope_percent=10), np.random.default_rng(0))
    walkers.observe()
    for _ in range(35):
        walkers.act(np.zeros((1, walkers.action_count)))
    crowd, contact = walkers.crowd, walkers.crowd.datas[0].contact
    x_m, y_m, z_m = contact.pos.T[:, None]
    height_m, along, across = (part[0] for part in crowd.terrain.surface(x_m, y_m))
    assert len(contact) and np.abs(height_m).min() > 0.01
    assert z_m[0] - contact.dist / 2 == pytest.approx(height_m, abs=0.002)
    normals = -contact.frame[:, :2] / contact.frame[:, [2]]
    assert normals == pytest.approx(np.column_stack([along, across]), abs=0.03)


def test_a_payload_weighs_on_the_body_but_is_not_part_of_its_centre_of_mass(plan):
    walkers = Walkers([plan, plan])
    for i, percent in enumerate((0, 150)):
        walkers.start(i, Course(payload_percent=percent), AtRow(0))
    walkers.observe()
    light, heavy = map(mujoco.mj_getTotalmass, walkers.crowd.models)
    assert heavy == pytest.approx(2.5 * light)
    assert walkers.crowd.centre_m[1] == pytest.approx(walkers.crowd.centre_m[0])


@pytest.mark.parametrize("drive", ["fields", "joints"])
def test_a_left_step_looks_and_acts_as_a_right_one_does(plan, drive):
    walkers, random = Walkers([plan, plan], drive), np.random.default_rng(0)
    for i, row in enumerate((10, 60)):
        walkers.start(i, Course(), AtRow(row))
    first = walkers.observe()
    for _ in range(4):
        outcome = walkers.act(np.tile(random.uniform(-0.4, 0.4, walkers.action_count), (2, 1)))
    right, left = walkers.observe()
    assert left == pytest.approx(right, abs=0.05) and np.abs(right - first[0]).max() > 1
    assert outcome.reward[0] == pytest.approx(outcome.reward[1], abs=0.005)


@pytest.mark.filterwarnings("error")
def test_the_environment_passes_gymnasiums_checker(plan):
    check_env(WalkEnv(plan, Course(roughness_m=0.03)), skip_render_check=True)


def test_an_episode_ends_at_a_fall_with_a_penalty(plan):
    env = WalkEnv(plan)
    env.reset(seed=0)
    rewards, fallen = [], False
    while not fallen:
        _, reward, fallen, timed_out, _ = env.step(-np.ones(env.action_space.shape))
        rewards.append(reward)
        assert not timed_out
    assert rewards[-1] < np.median(rewards) - 3


def test_many_walkers_start_again_and_tell_a_fall_from_the_end_of_time(plan):
    crowd, actions = WalkVecEnv([plan, plan], Course()), np.outer([0, -1], np.ones(23))
    crowd.seed(0)
    crowd.reset()
    crowd._ages[:] = EPISODE_ACTIONS - 30, 0
    endings = set()
    for _ in range(40):
        seen, _, ended, infos = crowd.step(actions)
        for i in np.flatnonzero(ended):
            endings.add((i, infos[i]["TimeLimit.truncated"]))
            assert abs(crowd.walkers.crowd.centre_m[i, 0]) < 0.3
            assert not np.allclose(seen[i], infos[i]["terminal_observation"])
    assert endings == {(0, True), (1, False)}


def test_a_body_that_lacks_a_part_is_refused(gait):
    body = gait.humanoid.body
    text = body.model.model_dump_json().replace('"torso"', '"chest"')
    body = replace(body, model=type(body.model).model_validate_json(text))
    with pytest.raises(InputError, match="the controller needs torso, which the body lacks"):
        Plan.of(Gait.on(body, gait.cycle, gait.speed_mps, gait.stride_s))
