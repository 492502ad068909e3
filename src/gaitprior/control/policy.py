"""A trained policy and its file. Using one needs no PyTorch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

import numpy as np

from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, validate
from gaitprior.base.storage import load_arrays, save_arrays

FORMAT_VERSION = 1  # it rises with any change to what `Walkers` observes or how it acts
HIDDEN = 128, 128
_ACTOR = "mlp_extractor.policy_net.0", "mlp_extractor.policy_net.2", "action_net"


class Progress(Settings):
    """How far a training has come."""

    drive: Literal["fields", "joints"] = "fields"
    steps: tuple[int, ...] = ()  # taken in all, at each update
    rewards: tuple[float, ...] = ()  # the mean for a step, since the update before
    minutes: float = 0.0  # of processor time
    task: str = ""  # a digest of what it last trained on, by which a checkpoint is known

    @property
    def steps_taken(self) -> int:
        return self.steps[-1] if self.steps else 0


@dataclass(frozen=True, eq=False)
class Policy:
    """Call it with observations for the likeliest actions.

    Attributes:
        weights: Of the actor and the critic, as Stable-Baselines3 names them.
        progress: Of its training.
    """

    weights: Mapping[str, np.ndarray] = field(repr=False)
    progress: Progress

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        values = observations
        for layer in _ACTOR:
            values = values @ self.weights[f"{layer}.weight"].T + self.weights[f"{layer}.bias"]
            values = values if layer == _ACTOR[-1] else np.tanh(values)
        return values

    def save(self, path: str | Path) -> None:
        meta = self.progress.model_dump(mode="json")
        save_arrays(Path(path), self.weights, meta, kind="policy", version=FORMAT_VERSION)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        weights, meta = load_arrays(Path(path), kind="policy", version=FORMAT_VERSION)
        if lacking := [layer for layer in _ACTOR if f"{layer}.weight" not in weights]:
            raise InputError(f"{path}: the policy lacks the layer {lacking[0]}")
        return cls(weights, validate(Progress, meta, source=path))
