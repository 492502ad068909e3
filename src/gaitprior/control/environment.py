"""Walking as a Gymnasium environment, and many walkers at once for Stable-Baselines3."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env import VecEnv

from gaitprior.control.plan import Plan
from gaitprior.control.terrain import Course
from gaitprior.control.walkers import MOST_OBSERVED, OBSERVATIONS, Walkers

EPISODE_ACTIONS = 250  # 10 s for an adult


def _spaces(walkers: Walkers) -> tuple[Box, Box]:
    return Box(-MOST_OBSERVED, MOST_OBSERVED, (OBSERVATIONS,)), Box(-1, 1, (walkers.action_count,))


class WalkEnv(gymnasium.Env):
    """One body that follows its plan. Each episode has new ground, and ends at a fall.

    Args:
        plan: The body and its gait.
        course: The ground and the payload.
        drive: "fields", or "joints" for actions that move joint targets.
    """

    def __init__(self, plan: Plan, course: Course = Course(), drive: str = "fields") -> None:  # noqa: B008
        self.walkers, self.course, self._age = Walkers([plan], drive), course, 0
        self.observation_space, self.action_space = _spaces(self.walkers)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.walkers.start(0, self.course, self.np_random)
        self._age = 0
        return self.walkers.observe()[0], {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        outcome = self.walkers.act(np.asarray(action)[None])
        self._age += 1
        ended = bool(outcome.fallen[0]), self._age >= EPISODE_ACTIONS
        return self.walkers.observe()[0], float(outcome.reward[0]), *ended, {}


class WalkVecEnv(VecEnv):
    """A `WalkEnv` for each plan, far faster than as many of those.

    Each episode's course is drawn from between none and `hardest`, with light payloads likelier.
    """

    render_mode = None

    def __init__(self, plans: Sequence[Plan], hardest: Course, drive: str = "fields") -> None:
        self.walkers, self.hardest = Walkers(plans, drive), hardest
        super().__init__(len(plans), *_spaces(self.walkers))

    def reset(self) -> np.ndarray:
        self._random = np.random.default_rng(self._seeds[0])
        self._ages = self._random.integers(EPISODE_ACTIONS, size=self.num_envs)  # to end apart
        return self._restarted(np.arange(self.num_envs))

    def step_async(self, actions: np.ndarray) -> None:
        self._outcome = self.walkers.act(actions)

    def step_wait(self) -> tuple[Any, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        self._ages += 1
        fallen, seen = self._outcome.fallen, self.walkers.observe()
        ended = fallen | (self._ages >= EPISODE_ACTIONS)
        infos: list[dict[str, Any]] = [{} for _ in ended]
        for i in np.flatnonzero(ended):
            infos[i] = {"terminal_observation": seen[i], "TimeLimit.truncated": not fallen[i]}
        if ended.any():
            self._ages[ended], seen = 0, self._restarted(np.flatnonzero(ended))
        return seen, self._outcome.reward, ended, infos

    def _restarted(self, which: np.ndarray) -> np.ndarray:
        for i in which:
            shares = self._random.random(3) ** (1, 1, 3)
            drawn = {
                key: share * most for (key, most), share in zip(self.hardest, shares, strict=True)
            }
            self.walkers.start(i, Course.model_construct(**drawn), self._random)
        return self.walkers.observe()

    def close(self) -> None:
        """It holds nothing open."""

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, **keywords: Any) -> list[Any]:
        raise NotImplementedError("the walkers are no environments of their own")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
