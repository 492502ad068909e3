"""From a corpus to batches: the split by person, balancing, z-scoring, noise and masks."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, repeat
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch

from gaitprior.base.channels import ANGLES, ARM_ANGLES, PELVIS_ANGLES, RATES, prior_channels
from gaitprior.base.errors import InputError
from gaitprior.data.corpus import RATE_HZ, Corpus
from gaitprior.prior.fitting import validating
from gaitprior.prior.settings import PriorSettings

EXCERPT_FRAMES = 50_000  # a corpus that has no more is taken whole
_POSTURE = [*ANGLES, *PELVIS_ANGLES]


@dataclass(frozen=True)
class Sample:
    """Some people's frames, their prior channels, and each frame's chance of being drawn."""

    frames: pd.DataFrame
    x: np.ndarray
    chance: np.ndarray

    def complete(self) -> Self:
        """The frames that have every channel, as a solve's do. Each gait keeps its share."""
        rows = ~np.isnan(self.x).any(axis=1)
        frames, chance = self.frames[rows], pd.Series(self.chance, self.frames.index)[rows]
        chance /= chance.groupby(frames["gait"], observed=True).transform("sum")
        return type(self)(frames, self.x[rows], chance.to_numpy() / chance.sum())


@dataclass(frozen=True, eq=False)
class Sampler:
    """Samples of a corpus of any size, in which `trial` numbers the runs of frames.

    `shifts` is what is added to the angles, by gait and person.
    """

    corpus: Corpus
    settings: PriorSettings
    shifts: pd.DataFrame | None = None

    @property
    def chance(self) -> np.ndarray:
        """By trial. The gaits weigh alike; within one, a person weighs their seconds, to a cap."""
        trials = self.corpus.trials
        recorded = trials["frames"].mask(trials["mirrored"], 0)
        own = recorded.groupby([trials["gait"], trials["person"]]).transform("sum")
        weight = trials["frames"] * (self.settings.person_cap_s * RATE_HZ / own).clip(upper=1)
        weight /= weight.groupby(trials["gait"]).transform("sum")
        return np.asarray(weight / weight.sum())

    def excerpts(self) -> Iterator[Sample]:
        """Endless samples to train on: the whole corpus, or single frames from all over it."""
        if self._is_small:
            return repeat(self.fixed())
        random = np.random.default_rng([self.settings.seed, 1])
        return (self._draw(EXCERPT_FRAMES, 1, random) for _ in count())

    def fixed(self) -> Sample:
        """The sample to validate on: the whole corpus, or an excerpt's worth of `seconds`."""
        if self._is_small:
            return self._sample(self.corpus.trials, self.chance)
        return self.seconds(EXCERPT_FRAMES)

    def seconds(self, frames: int) -> Sample:
        """About so many frames, in runs of a second, and the same whatever the seed."""
        return self._draw(frames // RATE_HZ, RATE_HZ, np.random.default_rng(0))

    @property
    def _is_small(self) -> bool:
        return bool(self.corpus.recorded.trials["frames"].sum() <= EXCERPT_FRAMES)

    def _draw(self, runs: int, longest: int, random: np.random.Generator) -> Sample:
        trials = self.corpus.trials
        drawn = trials.iloc[np.sort(random.choice(len(trials), runs, p=self.chance))]
        frames = drawn["frames"].clip(upper=longest)
        first = drawn["first"] + random.integers(drawn["frames"].to_numpy() - frames.to_numpy() + 1)
        return self._sample(drawn.assign(first=first, frames=frames), 1 / runs)

    def _sample(self, runs: pd.DataFrame, chance: np.ndarray | float) -> Sample:
        signals, frames = self.corpus.read(runs.assign(trial=np.arange(len(runs))))
        if self.shifts is not None:
            keys = pd.MultiIndex.from_frame(frames[["gait", "person"]])
            signals[_POSTURE] += self.shifts.reindex(keys).to_numpy()
        known = {"speed_mps": frames["speed_mps"], **signals}
        x = np.column_stack(prior_channels(self.settings.channels, known))
        lengths = runs["frames"].to_numpy()
        return Sample(frames, x, (chance / lengths).repeat(lengths))


def split(corpus: Corpus, settings: PriorSettings) -> tuple[Sampler, Sampler]:
    """The training and the validation people."""
    held_out = validating(corpus, settings)
    shifts = _centring(corpus, settings) if settings.centre_people else None
    training, validation = corpus.where(~held_out), corpus.where(held_out)
    return Sampler(training, settings, shifts), Sampler(validation, settings, shifts)


def _centring(corpus: Corpus, settings: PriorSettings) -> pd.DataFrame:
    """What moves each person's mean angles, in each gait, to the mean of the training people's.

    Those means differ mostly by where markers were put. Left in, they make each person a peak of
    the density, and a solve takes on the posture of whoever has the sharpest.
    """
    keys = [corpus.trials["gait"], corpus.trials["person"]]
    sums, counts = (table[_POSTURE].groupby(keys).sum() for table in (corpus.sums, corpus.counts))
    postures = sums / counts
    training = ~postures.index.isin(settings.validation_people, level="person")
    return postures[training].groupby("gait").mean().sub(postures, level="gait")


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
    """Random batches; each iteration over them is a new epoch.

    Each of `samples` in turn serves for as many frames as it holds.
    """

    def __init__(
        self,
        samples: Iterator[Sample],
        offset: np.ndarray,
        scale: np.ndarray,
        settings: PriorSettings,
    ) -> None:
        self._samples = samples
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
