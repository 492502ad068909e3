"""From a corpus to batches: the split by person, balancing, z-scoring, noise and masks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch

from gaitprior.base.channels import ANGLES, ARM_ANGLES, PELVIS_ANGLES, RATES, prior_channels
from gaitprior.base.errors import InputError
from gaitprior.data.corpus import RATE_HZ, Corpus
from gaitprior.prior.people import validating
from gaitprior.prior.settings import PriorSettings

POSTURE = [*ANGLES, *PELVIS_ANGLES]


@dataclass(frozen=True)
class Sample:
    """Some people's frames, their prior channels, and each frame's chance of being drawn."""

    frames: pd.DataFrame
    x: np.ndarray
    chance: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, rows: np.ndarray, settings: PriorSettings) -> Self:
        part = Corpus(corpus.signals[rows], corpus.frames[rows])
        chance = balanced(part.frames, ~part.frames["mirrored"], settings)
        return cls(part.frames, channel_values(part, settings.channels), chance)

    def complete(self) -> Self:
        """The frames that have every channel, as a solve's do. Each gait keeps its share."""
        rows = ~np.isnan(self.x).any(axis=1)
        frames, chance = self.frames[rows], pd.Series(self.chance, self.frames.index)[rows]
        chance /= chance.groupby(frames["gait"], observed=True).transform("sum")
        return type(self)(frames, self.x[rows], chance.to_numpy() / chance.sum())

    @property
    def people(self) -> tuple[str, ...]:
        return tuple(sorted(self.frames["person"].unique()))

    @property
    def minutes(self) -> float:
        return float((~self.frames["mirrored"]).sum() / RATE_HZ / 60)


def channel_values(corpus: Corpus, channels: Iterable[str]) -> np.ndarray:
    known = {"speed_mps": corpus.frames["speed_mps"], **corpus.signals}
    return np.column_stack(prior_channels(channels, known))


def balanced(
    rows: pd.DataFrame, recorded: pd.Series, settings: PriorSettings, frames: pd.Series | int = 1
) -> np.ndarray:
    """The gaits weigh alike; within one, a person weighs their seconds, up to the cap.

    Each row stands for so many `frames`, of which so many were `recorded` and not mirrored.
    """
    by_person = recorded.groupby([rows["gait"], rows["person"]], observed=True)
    weight = frames * (settings.person_cap_s * RATE_HZ / by_person.transform("sum")).clip(upper=1)
    weight /= weight.groupby(rows["gait"], observed=True).transform("sum")
    return np.asarray(weight.to_numpy() / weight.sum())


def split(corpus: Corpus, settings: PriorSettings) -> tuple[Sample, Sample]:
    """The training and the validation people."""
    held_out = validating(corpus.frames["person"], settings)
    if settings.centre_people:
        keys = [corpus.frames["gait"], corpus.frames["person"]]
        corpus = centred(corpus, corpus.signals[POSTURE].groupby(keys).mean(), settings)
    validation = require_complete(Sample.of(corpus, held_out, settings))
    return Sample.of(corpus, ~held_out, settings), validation


def require_complete(validation: Sample) -> Sample:
    if np.isnan(validation.x).any(axis=1).all():
        raise InputError("validation_people: none has a frame with every channel")
    return validation


def centred(corpus: Corpus, postures: pd.DataFrame, settings: PriorSettings) -> Corpus:
    """Each person's mean angles, in each gait, moved to the mean of the training people's.

    Those means differ mostly by where markers were put. Left in, they make each person a peak of
    the density, and a solve takes on the posture of whoever has the sharpest. `postures`
    holds them by gait and person.
    """
    keys = pd.MultiIndex.from_frame(corpus.frames[["gait", "person"]])
    training = ~postures.index.isin(settings.validation_people, level="person")
    usual = postures[training].groupby("gait").mean().reindex(corpus.frames["gait"])
    moved = corpus.signals[POSTURE] - postures.reindex(keys).to_numpy() + usual.to_numpy()
    return replace(corpus, signals=corpus.signals.assign(**moved))


def noise_sd(settings: PriorSettings) -> np.ndarray:
    """Each channel's noise in its own unit."""
    noise = settings.noise
    sd = dict.fromkeys((*ANGLES, *PELVIS_ANGLES), np.radians(noise.angle_deg))
    sd |= dict.fromkeys(RATES, np.radians(noise.rate_deg_per_s))
    sd["speed_mps"] = noise.speed_mps
    return np.array([sd.get(name, noise.force_bw) for name in settings.channels])


def moments(training: Sample, settings: PriorSettings) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's mean and SD as training draws it: balanced, and with noise."""
    x = np.ma.masked_invalid(training.x)
    mean = np.ma.average(x, axis=0, weights=training.chance)
    variance = np.ma.average((x - mean) ** 2, axis=0, weights=training.chance)
    sd = np.sqrt(np.ma.filled(variance, np.nan) + noise_sd(settings) ** 2)
    if not (usable := sd > 1e-6).all():
        name = settings.channels[usable.argmin()]
        raise InputError(f"corpus: {name}: missing or constant in all of the training people")
    return np.asarray(mean), sd


class Batch(NamedTuple):
    """Frames as z-scores, which are zero where a channel is missing."""

    shown: torch.Tensor  # what the encoder sees
    target: torch.Tensor
    measured: torch.Tensor  # 1 where the target counts, else 0


class Batches:
    """Random batches of a sample; each iteration over them is a new epoch.

    A corpus that is not in memory gives excerpts. Each serves for as many frames as it holds.
    """

    def __init__(
        self,
        sample: Sample | Iterator[Sample],
        offset: np.ndarray,
        scale: np.ndarray,
        settings: PriorSettings,
    ) -> None:
        self._samples = repeat(sample) if isinstance(sample, Sample) else sample
        self._offset, self._scale = offset, scale
        self._frames_left = 0
        self._noise = (noise_sd(settings) / scale).astype(np.float32)
        is_arm = np.array([name.startswith(ARM_ANGLES) for name in settings.channels])
        self._hiding_chance = settings.hide_arms_probability * is_arm
        self._settings = settings
        self._random = np.random.default_rng(settings.seed)

    def __len__(self) -> int:
        return self._settings.steps_per_epoch

    def __iter__(self) -> Iterator[Batch]:
        return (self.draw(self._settings.batch_size) for _ in range(len(self)))

    def draw(self, size: int) -> Batch:
        if self._frames_left <= 0:
            sample = next(self._samples)
            self._z = ((sample.x - self._offset) / self._scale).astype(np.float32)
            self._cumulative_chance = sample.chance.cumsum()
            self._frames_left = len(sample.x)
        self._frames_left -= size
        rows = self._cumulative_chance[:-1].searchsorted(self._random.random(size))
        z = self._z[rows]
        z += self._noise * self._random.standard_normal(z.shape, dtype=np.float32)
        measured = ~np.isnan(z)
        z[~measured] = 0
        # Hidden arms stay in the target, so blank arms come to mean "unknown" and not "still".
        hidden = self._random.random((size, 1)) < self._hiding_chance
        return Batch(*(torch.from_numpy(a).float() for a in (z * ~hidden, z, measured)))
