"""Samples of a stored corpus, drawn as from one in memory, but a bounded number at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gaitprior.base.channels import mirror_source
from gaitprior.data.corpus import RATE_HZ, Corpus, mirror
from gaitprior.data.store import LABELS, StoredCorpus
from gaitprior.prior.people import validating
from gaitprior.prior.sampling import (
    POSTURE,
    Sample,
    balanced,
    centred,
    channel_values,
)
from gaitprior.prior.settings import PriorSettings

EXCERPT_FRAMES = 50_000


@dataclass(frozen=True, eq=False)
class Stream:
    """Some people's frames. Without `postures`, they come as they were recorded."""

    corpus: StoredCorpus
    settings: PriorSettings
    postures: pd.DataFrame | None = None

    @property
    def people(self) -> tuple[str, ...]:
        return self.corpus.people

    @property
    def minutes(self) -> float:
        return float(self.corpus.trials["frames"].sum() / RATE_HZ / 60)

    def excerpts(self) -> Iterator[Sample]:
        """Endless samples of single frames, each drawn from the whole corpus."""
        random = np.random.default_rng([self.settings.seed, 1])
        while True:
            yield self._draw(EXCERPT_FRAMES, 1, random)

    def seconds(self, frames: int | None = None) -> Sample:
        """Stretches of a second, each as a trial of its own, and the same whatever the seed."""
        return self._draw((frames or EXCERPT_FRAMES) // RATE_HZ, RATE_HZ, np.random.default_rng(0))

    def _draw(self, count: int, longest: int, random: np.random.Generator) -> Sample:
        trials = self.corpus.trials
        chance = balanced(trials, trials["frames"], self.settings, trials["frames"])
        drawn = trials.iloc[np.sort(random.choice(len(trials), count, p=chance))]
        available = drawn["frames"].to_numpy()
        lengths = np.minimum(available, longest)
        first = drawn["first"].to_numpy() + random.integers(available - lengths + 1)
        mirrored = (random.random(count) < 0.5) & self.corpus.mirror

        labels = drawn[list(LABELS)].assign(trial=np.arange(count), mirrored=mirrored)
        frames = labels.iloc[np.arange(count).repeat(lengths)].reset_index(drop=True)
        signals = self.corpus.read(first, lengths)
        corpus = Corpus(signals.mask(frames["mirrored"], mirror(signals), axis=0), frames)
        if self.postures is not None:
            corpus = centred(corpus, self.postures, self.settings)
        x = channel_values(corpus, self.settings.channels)
        return Sample(frames, x, (1 / count / lengths).repeat(lengths))


def streams(corpus: StoredCorpus, settings: PriorSettings) -> tuple[Stream, Stream]:
    """The training and the validation people."""
    person = corpus.trials["person"]
    held_out = validating(person, settings)
    postures = _postures(corpus) if settings.centre_people else None
    training, validation = (corpus.of(set(person[rows])) for rows in (~held_out, held_out))
    return Stream(training, settings, postures), Stream(validation, settings, postures)


def _postures(corpus: StoredCorpus) -> pd.DataFrame:
    """Mean angles by gait and person, over all of their frames."""
    keys = [corpus.trials["gait"], corpus.trials["person"]]
    sums, counts = (table[POSTURE].groupby(keys).sum() for table in (corpus.sums, corpus.counts))
    if corpus.mirror:
        sums += mirror(sums)
        counts += counts[[mirror_source(name)[0] for name in POSTURE]].to_numpy()
    return sums / counts
