"""Training a policy with PPO, in a way that can be stopped and taken up again."""

import hashlib
import logging
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn
from threadpoolctl import threadpool_limits

from gaitprior.base.progress import progress
from gaitprior.control.environment import WalkVecEnv
from gaitprior.control.plan import Plan
from gaitprior.control.policy import HIDDEN, Policy, Progress
from gaitprior.control.terrain import Course

WALKERS, _ACTIONS_AN_UPDATE = 128, 24
_LEARNING_RATES = 2e-4, 3e-5  # at the start and at the end
_REWARD_SCALE = 0.05  # which brings returns to about 1
_UPDATES_A_CHECKPOINT = 10

log = logging.getLogger(__name__)


def train_policy(
    plans: Sequence[Plan],
    hardest: Course,
    steps: int,
    *,
    drive: str = "fields",
    seed: int = 0,
    start: Policy | None = None,
    checkpoint: Path | None = None,
    walkers: int = WALKERS,
) -> Policy:
    """Train one policy for all the plans.

    Args:
        plans: The bodies and their gaits.
        hardest: Each episode's course is drawn from between none and this.
        steps: How many actions to learn from, rounded up to a whole update.
        drive: "fields" or "joints".
        seed: Of the first weights, the ground and the exploration.
        start: A policy to train further, whose drive is then used.
        checkpoint: A file that keeps the state. The same call goes on from it.
        walkers: How many walk at once.
    """
    policy = start or Policy({}, Progress.model_validate({"drive": drive}))
    first, per_update = len(policy.progress.steps), walkers * _ACTIONS_AN_UPDATE
    updates = -(-steps // per_update)
    task = _digest(plans, policy, (hardest, updates, walkers, seed))
    if (
        checkpoint
        and checkpoint.exists()
        and (kept := Policy.load(checkpoint)).progress.task == task
    ):
        policy = kept
        log.info("going on from %s", checkpoint)
    done = len(policy.progress.steps) - first

    crowd = WalkVecEnv([*islice(cycle(plans), walkers)], hardest, policy.progress.drive)
    ppo = _ppo(scaled := _Scaled(crowd), policy, np.random.SeedSequence([seed, first + done]))
    with threadpool_limits(1):  # the networks are too small for more
        for update in progress(range(done, updates), "training"):
            began_s, before = time.process_time(), policy.progress
            rate = float(np.interp(update, (0, updates), _LEARNING_RATES))
            ppo.lr_schedule = lambda _, rate=rate: rate  # type: ignore[misc]
            ppo.learn(per_update, reset_num_timesteps=False)
            now = {
                "steps": (*before.steps, before.steps_taken + per_update),
                "rewards": (*before.rewards, round(scaled.mean_reward(), 4)),
                "minutes": before.minutes + (time.process_time() - began_s) / 60,
                "task": task,
            }
            weights = {name: w.numpy().copy() for name, w in ppo.policy.state_dict().items()}
            policy = Policy(weights, before.model_copy(update=now))
            if checkpoint and (update + 1) % _UPDATES_A_CHECKPOINT == 0:
                policy.save(checkpoint)
    return policy


def _ppo(crowd: VecEnv, start: Policy, seeds: np.random.SeedSequence) -> PPO:
    ppo = PPO(
        "MlpPolicy",
        crowd,
        n_steps=_ACTIONS_AN_UPDATE,
        batch_size=crowd.num_envs * _ACTIONS_AN_UPDATE // 4,
        n_epochs=4,
        gamma=0.97,
        gae_lambda=0.9,
        max_grad_norm=1.0,
        target_kl=0.06,
        policy_kwargs={"net_arch": list(HIDDEN), "log_std_init": -2.1},
        seed=int(seeds.generate_state(1)[0] >> 1),
        device="cpu",
    )
    ppo.set_logger(Logger(None, []))  # its own would leave a folder behind
    if start.weights:
        ppo.policy.load_state_dict({name: torch.tensor(w) for name, w in start.weights.items()})
    return ppo


class _Scaled(VecEnvWrapper):
    """It scales the rewards, and keeps them as they were."""

    def reset(self) -> np.ndarray:
        self._rewards: list[np.ndarray] = []
        return np.asarray(self.venv.reset())

    def step_wait(self) -> VecEnvStepReturn:
        seen, rewards, ended, infos = self.venv.step_wait()
        self._rewards.append(rewards)
        return seen, _REWARD_SCALE * rewards, ended, infos

    def mean_reward(self) -> float:
        """Since it was last asked."""
        rewards, self._rewards = self._rewards, []
        return float(np.mean(rewards))


def _digest(plans: Sequence[Plan], start: Policy, settings: object) -> str:
    digest = hashlib.sha256(repr((settings, start.progress)).encode())
    for plan in plans:
        limits_nm = plan.gait.humanoid.compiled.actuator_forcerange
        for part in *plan.cycle, limits_nm:
            digest.update(part.tobytes())
    return digest.hexdigest()
