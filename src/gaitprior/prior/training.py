"""Train a prior on a corpus, reproducibly, and keep the epoch that fits unseen people best."""

import logging
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from itertools import repeat
from statistics import fmean
from typing import Any

import lightning
import numpy as np
import pandas as pd
import torch
from lightning.pytorch.plugins.environments import LightningEnvironment
from threadpoolctl import threadpool_limits

from gaitprior.base.errors import InputError
from gaitprior.base.interrupts import interrupts_kept
from gaitprior.data.corpus import RATE_HZ, Corpus
from gaitprior.prior.density import QUANTILE_LEVELS, Prior
from gaitprior.prior.network import Autoencoder
from gaitprior.prior.sampling import Batches, Sample, moments, split
from gaitprior.prior.settings import PriorSettings
from gaitprior.prior.tuning import with_arms

VALIDATION_FRAMES = 8192

log = logging.getLogger(__name__)


def train_prior(
    corpus: Corpus, settings: PriorSettings, start: Prior | None = None
) -> tuple[Prior, pd.DataFrame]:
    """Train a prior on a corpus of any size.

    Args:
        corpus: The frames of the training and the validation people.
        settings: The network, the schedule, and who validates.
        start: A prior to fine-tune. `settings` must describe its network and channels.

    Returns:
        The prior at its best epoch, and a table: epoch, step, training_loss, validation_loss.
    """
    training, validating = split(corpus, settings)
    for role, part in (("training", training.corpus), ("validation", validating.corpus)):
        log.info("%s: %d people, %.2f min", role, len(part.people), part.minutes)
    samples, validation = training.excerpts(), validating.fixed()
    people, minutes = training.corpus.people, training.corpus.minutes
    if start:
        offset, scale = start.offset, start.scale
        random = np.random.default_rng(settings.seed)
        validation = with_arms(validation, start, np.random.default_rng(0))
        samples = (with_arms(sample, start, random) for sample in samples)
        people = tuple(sorted({*people, *start.trained_on, *start.validated_on}))
        minutes += start.minutes
    else:
        offset, scale = moments(next(samples), settings)
    if np.isnan(validation.x).any(axis=1).all():
        raise InputError("validation_people: none has a frame with every channel")
    # The same frames whatever the seed, so that the losses of two runs can be compared.
    fixed = settings.model_copy(update={"seed": 0})
    held_out: Any = [Batches(repeat(validation), offset, scale, fixed).draw(VALIDATION_FRAMES)]
    history = _History()
    with interrupts_kept(), reproducible(settings.seed), quiet_lightning():
        network = Autoencoder(settings)
        if start:
            network.restore(start)
        lone_trainer(max_epochs=settings.epochs, callbacks=[history]).fit(
            network,
            Batches(samples, offset, scale, settings),
            torch.utils.data.DataLoader(held_out, batch_size=None),
        )
        if not history.best_weights:
            raise InputError(f"learning_rate: training diverged at {settings.learning_rate:g}")
        network.load_state_dict(history.best_weights)
        encoder, decoder = network.export()
        prior = Prior(
            offset=offset,
            scale=scale,
            encoder=encoder,
            decoder=decoder,
            quantiles=np.empty(0),
            settings=settings,
            trained_on=people,
            minutes=minutes,
            inputs=start.inputs if start else (),
        )
        quantiles = _quantiles(prior, validation.complete())
    return replace(prior, quantiles=quantiles), pd.DataFrame(history.rows)


def _quantiles(prior: Prior, sample: Sample) -> np.ndarray:
    """Quantiles of the mean value over stretches of about a second, with the gaits balanced."""
    frames = sample.frames.assign(value=prior.value(sample.x), chance=sample.chance)
    trials = frames.groupby("trial")
    length = trials["value"].transform("size")
    frames["stretch"] = trials.cumcount() * (length / RATE_HZ).round() // length
    stretches = frames.groupby(["trial", "stretch"])
    means, weights = stretches["value"].mean().to_numpy(), stretches["chance"].sum().to_numpy()
    return np.quantile(means, QUANTILE_LEVELS, weights=weights, method="inverted_cdf")


class _History(lightning.Callback):
    """Logs each epoch's losses, and keeps the best epoch's weights in memory."""

    def __init__(self) -> None:
        self.rows: list[dict[str, float]] = []
        self.best_weights: dict[str, torch.Tensor] = {}
        self._best_loss = math.inf
        self._step_losses: list[float] = []

    def on_train_batch_end(self, trainer: Any, network: Any, outputs: Any, *_: Any) -> None:
        self._step_losses.append(outputs["loss"].item())

    def on_validation_batch_end(self, trainer: Any, network: Any, outputs: Any, *_: Any) -> None:
        epoch, training, validation = len(self.rows) + 1, fmean(self._step_losses), outputs.item()
        self._step_losses.clear()
        losses = {"training_loss": training, "validation_loss": validation}
        self.rows.append({"epoch": epoch, "step": trainer.global_step, **losses})
        if best := validation < self._best_loss:
            self._best_loss, self.best_weights = validation, deepcopy(network.state_dict())
        log.info(
            f"epoch {epoch:3}/{trainer.max_epochs}  training loss {training:7.4f}  "
            f"validation loss {validation:7.4f}{'  best so far' if best else ''}"
        )


def lone_trainer(**settings: Any) -> lightning.Trainer:
    """One process even inside a cluster job, with no logs, pickled checkpoints or progress bar."""
    return lightning.Trainer(
        accelerator="cpu", plugins=[LightningEnvironment()], barebones=True, **settings
    )


@contextmanager
def reproducible(seed: int) -> Iterator[None]:
    """Seed torch and use one thread, since the order of a sum depends on their number."""
    threads = torch.get_num_threads()
    with torch.random.fork_rng(devices=[]), threadpool_limits(1):
        torch.manual_seed(seed)
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Drop Lightning's notes on hardware and its own features."""
    logger = logging.getLogger("lightning.pytorch")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            yield
    finally:
        logger.setLevel(level)
