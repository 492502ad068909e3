"""Train or fine-tune a network, reproducibly, and calibrate it on people whom it has not seen."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import lightning
import numpy as np
import pandas as pd
import torch
from scipy.cluster.vq import kmeans2

from gaitprior.base.errors import InputError
from gaitprior.base.interrupts import interrupts_kept
from gaitprior.inverse.batches import WINDOW, Pool, batch_of
from gaitprior.inverse.estimate import balanced
from gaitprior.inverse.examples import Example
from gaitprior.inverse.features import views
from gaitprior.inverse.module import Estimator
from gaitprior.inverse.network import COVERAGE, UNITS, Network
from gaitprior.inverse.settings import DynamicsSettings
from gaitprior.prior.training import lone_trainer, quiet_lightning, reproducible

BATCH = 16
_USES = 6  # how often, on average, a disturbed frame is trained on
_LOGGED_STEPS = 100
_POSTURES, _POSTURE_FRAMES = 128, 10_000
# The limit of likeness lies this far beyond nearly all frames of the validating people.
_LIKE_SHARE, _LIKE_MARGIN = 0.99, 1.5

log = logging.getLogger(__name__)


def train_network(
    measured: Sequence[Example],
    simulated: Sequence[Example],
    validating: Sequence[Example],
    settings: DynamicsSettings,
    start: Network | None = None,
) -> tuple[Network, pd.DataFrame]:
    """The network after the last step, and its losses. Either kind of example may be lacking.

    Without anyone `validating`, the widths of the intervals and the limit stay those of `start`.
    """
    random = np.random.default_rng(settings.seed)
    counts = _simulated_counts(settings, bool(measured), bool(simulated))
    pools = [
        Pool(examples, WINDOW * windows // _USES, random) if windows else None
        for examples, windows in ((simulated, counts.sum()), (measured, (BATCH - counts).sum()))
    ]
    features = np.concatenate([pool.features() for pool in pools if pool])
    features = np.concatenate(views(random.choice(features, _POSTURE_FRAMES // 2)))

    def batches() -> Iterator[dict[str, torch.Tensor]]:
        for count in counts:
            shares = zip(pools, (count, BATCH - count), strict=True)
            batch = batch_of([window for pool, n in shares if pool for window in pool.windows(n)])
            yield {name: torch.from_numpy(values) for name, values in batch.items()}

    history = _History()
    with interrupts_kept(), reproducible(settings.seed), quiet_lightning():
        module = Estimator(settings, features.mean(axis=0), features.std(axis=0).clip(1e-3))
        if start:
            module.load_state_dict({n: torch.tensor(start.arrays[n]) for n in module.state_dict()})
        lone_trainer(max_steps=settings.steps, callbacks=[history]).fit(module, batches())
        weights = {name: tensor.numpy() for name, tensor in module.state_dict().items()}
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise InputError(f"learning_rate: training diverged at {settings.learning_rate:g}")
        unset = {"widths": np.ones_like(UNITS), "limit": np.ones(1, np.float32)}
        network = Network(
            {**unset, **(start.arrays if start else {}), **weights},
            settings,
            _people(measured, start.trained_on if start else ()),
            _people(validating, start.validated_on if start else ()),
        )
        network = _with_postures(network, features, random)
        return _calibrated(network, validating) if validating else network, history.table()


def _simulated_counts(settings: DynamicsSettings, measured: bool, simulated: bool) -> np.ndarray:
    """By step, how many windows of its batch are simulated."""
    if not (measured and simulated):
        return np.full(settings.steps, BATCH * simulated)
    is_early = np.arange(settings.steps) < settings.pretraining_share * settings.steps
    return np.where(is_early, BATCH, round(settings.simulated_share * BATCH))


def _people(examples: Sequence[Example], earlier: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({*earlier, *(example.person for example in examples)}))


def _with_postures(network: Network, features: np.ndarray, random: np.random.Generator) -> Network:
    """Add the centres of clusters of these frames to the postures that it knows."""
    own = network.postures_of(features)
    distinct = np.unique(own, axis=0)
    first = random.choice(distinct, min(_POSTURES, len(distinct)), replace=False)
    with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its first frame
        centres = kmeans2(distinct, first, minit="matrix")[0]
    postures = np.concatenate([network.arrays.get("postures", own[:0]), centres])
    return replace(network, arrays={**network.arrays, "postures": postures})


def _calibrated(network: Network, examples: Sequence[Example]) -> Network:
    """Each person counts the same. A force's interval is set where the foot is loaded."""
    ratios, distances, people = [], [], []
    for example in examples:
        legs = balanced(network(example.seen.features), example.seen)
        true = np.concatenate([example.loads[..., :3], example.joint_moments], 2).swapaxes(0, 1)
        ratio = np.abs(np.concatenate([legs.force, legs.joint_moments], 2) - true) / legs.spread
        ratio[~(true[..., 1] > 0), :3] = np.nan
        ratios.append(np.concatenate(ratio))
        distances.append(np.tile(network.unlikeness(example.seen.features), 2))
        people += [example.person] * len(ratios[-1])
    chances = 1 / pd.Series(people).groupby(people).transform("size").to_numpy()

    def quantile(values: np.ndarray, share: float) -> float:
        if not (known := ~np.isnan(values)).any():
            return 1.0
        return np.quantile(values[known], share, weights=chances[known], method="inverted_cdf")

    widths = np.array([quantile(column, COVERAGE) for column in np.concatenate(ratios).T], "f4")
    limit = np.float32(_LIKE_MARGIN * quantile(np.concatenate(distances), _LIKE_SHARE))
    own = {"widths": widths * network.arrays["widths"], "limit": limit * network.arrays["limit"]}
    return replace(network, arrays={**network.arrays, **own})


class _History(lightning.Callback):
    """Logs the mean losses of every so many steps."""

    def __init__(self) -> None:
        self._rows: list[list[float]] = []

    def on_train_batch_end(self, trainer: Any, module: Any, outputs: Any, *_: Any) -> None:
        self._rows.append([len(self._rows) + 1, outputs["data"].item(), outputs["physics"].item()])
        if len(self._rows) % _LOGGED_STEPS == 0:
            _, data, physics = np.mean(self._rows[-_LOGGED_STEPS:], axis=0)
            steps = f"{len(self._rows):5}/{trainer.max_steps}"
            log.info("step %s  data loss %.3f  physics loss %.3f", steps, data, physics)

    def table(self) -> pd.DataFrame:
        steps = pd.DataFrame(self._rows, columns=["step", "data_loss", "physics_loss"])
        means = {"step": "max", "data_loss": "mean", "physics_loss": "mean"}
        return steps.groupby(steps.index // _LOGGED_STEPS).agg(means)
