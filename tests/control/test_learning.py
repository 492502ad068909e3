"""The library, the GAN and PPO."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_limits

from gaitprior import InputError, Solution, assets
from gaitprior.control import training
from gaitprior.control.condition import Condition
from gaitprior.control.environment import WalkVecEnv
from gaitprior.control.gan import train_gan
from gaitprior.control.library import Library
from gaitprior.control.plan import Plan
from gaitprior.control.policy import Policy
from gaitprior.control.terrain import Course


def rms(values):
    return np.sqrt(np.mean(values**2))


def relabelled(solution, trunk_kg):
    loads = Condition(solution.speed_mps, trunk_kg).changes
    return replace(solution, scenario=solution.scenario.replace(**loads))


@pytest.fixture(scope="module")
def library():
    """Shipped walks at 0.9 and 1.5 m/s, which also stand in for those with a load."""
    walks = [Solution.load(assets.nearest_gait("walk", speed)) for speed in (0.9, 1.5)]
    return Library([*walks, *(relabelled(walk, 20) for walk in walks)], size=40)


def test_a_derived_gait_lies_near_the_one_that_is_solved_for_its_speed(library, plan):
    number = library.nearest(Condition(1.2, 10))
    derived = library.gait(number)
    assert library.conditions[number] == pytest.approx([1.2, 10, 0], rel=0.4)
    assert derived.speed_mps == pytest.approx(1.2, abs=0.1)
    assert derived.humanoid.body.loads[0].mass_kg == library.conditions[number, 1]
    assert derived.stride_s == pytest.approx(plan.gait.stride_s, rel=0.05)
    assert rms(library.centres[number] - Plan.of(derived).centres) < 0.002
    errors = [rms(library.centres[i] - plan.centres) for i in (number, 0, 1)]
    assert errors[0] < 0.7 * min(errors[1:])


def test_a_solved_gait_is_its_own_nearest(library):
    assert len(np.unique(library.conditions, axis=0)) == 40
    assert [library.nearest(Condition.of(gait)) for gait in library.solved] == [0, 1, 2, 3]


def test_a_library_with_a_gap_is_refused(library):
    with pytest.raises(InputError, match="a solved gait at every speed with every load"):
        Library(library.solved[:3], size=10).gait(5)


def test_the_gan_draws_fields_that_suit_the_speed_and_a_random_start_does_not(library):
    with threadpool_limits(1):  # as a job has
        draw = train_gan(library, steps=600)
    apart = rms(library.centres[0] - library.centres[1])
    for i in 0, 1:
        assert rms(draw(Condition.of(library.solved[i])) - library.centres[i]) < 0.3 * apart
    assert rms(library.random_centres(np.random.default_rng(0)) - library.centres[0]) > 2 * apart


def test_a_stopped_training_goes_on_from_its_checkpoint(plan, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_UPDATES_A_CHECKPOINT", 2)
    checkpoint = tmp_path / "kept"

    def train(**changes):
        return training.train_policy(
            [plan], Course(), 3 * 48, walkers=2, checkpoint=checkpoint, **changes
        )

    whole, kept = train(), Policy.load(checkpoint)
    assert whole.progress.steps == (48, 96, 144) and kept.progress.steps == (48, 96)
    marked = kept.progress.model_copy(update={"rewards": (7.0, 7.0)})
    replace(kept, progress=marked).save(checkpoint)
    resumed = train()
    assert resumed.progress.steps == whole.progress.steps and resumed.progress.rewards[:2] == (7, 7)
    moved = rms(resumed.weights["action_net.weight"] - kept.weights["action_net.weight"])
    assert 0 < moved < 0.003
    assert train(seed=1).progress.rewards[0] not in (7, whole.progress.rewards[0])


def test_a_policy_acts_without_torch_as_it_does_with_it(plan):
    policy, crowd = Policy.load(assets.POLICY), WalkVecEnv([plan, plan], Course())
    ppo, seen = training._ppo(crowd, policy, np.random.SeedSequence(0)), crowd.reset()
    expected = ppo.policy(torch.tensor(seen), deterministic=True)[0].detach().numpy()
    assert policy(seen) == pytest.approx(expected, abs=1e-5)
