"""Compare sizes of network by how well they fit the validation people, and by what they cost."""

import time
import timeit
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from gaitprior.base.settings import validate
from gaitprior.data.corpus import Corpus
from gaitprior.prior.density import Prior
from gaitprior.prior.sampling import split
from gaitprior.prior.settings import PriorSettings
from gaitprior.prior.training import train_prior

HESSIAN_ROWS = 25  # the nodes of a half cycle

SIZES: dict[str, dict[str, Any]] = {
    "width_32": {"encoder_widths": (32, 32), "decoder_widths": (32, 32), "latents": 24},
    "width_64": {"encoder_widths": (64, 64), "decoder_widths": (64, 64), "latents": 24},
    "width_128": {"encoder_widths": (128, 128), "decoder_widths": (128, 128), "latents": 24},
    "latents_12": {"encoder_widths": (128, 128), "decoder_widths": (128, 128), "latents": 12},
    "width_256": {"encoder_widths": (256, 256), "decoder_widths": (256, 256), "latents": 24},
    "paper": {"encoder_widths": (512, 512, 512), "decoder_widths": (512, 512), "latents": 24},
}


def compare_sizes(
    corpus: Corpus,
    settings: PriorSettings,
    sizes: Mapping[str, Mapping[str, Any]] = SIZES,
    seeds: Sequence[int] = (0, 1),
) -> pd.DataFrame:
    """Train priors of several sizes, and score them on the validation people.

    Args:
        corpus: The frames to train and validate on.
        settings: What all the priors share.
        sizes: By name, the settings that each size changes.
        seeds: Each size is trained once from each.

    Returns:
        A row for each size and seed, with its losses and the time that its Hessian takes.
    """
    base = settings.model_dump()
    candidates = [
        (name, validate(PriorSettings, {**base, **size, "seed": seed}, source=f"size {name}"))
        for name, size in sizes.items()
        for seed in seeds
    ]
    return pd.DataFrame([{"size": name} | _score(corpus, each) for name, each in candidates])


def _score(corpus: Corpus, settings: PriorSettings) -> dict[str, Any]:
    start_s = time.process_time()
    prior, losses = train_prior(corpus, settings)
    training_s = time.process_time() - start_s
    best = losses.iloc[losses["validation_loss"].argmin()]
    complete = split(corpus, settings)[1].fixed().complete()
    return {
        "encoder_widths": " ".join(map(str, settings.encoder_widths)),
        "decoder_widths": " ".join(map(str, settings.decoder_widths)),
        "latents": settings.latents,
        "seed": settings.seed,
        "weights": sum(array.size for layer in prior.encoder + prior.decoder for array in layer),
        "best_step": int(best["step"]),
        "training_loss": best["training_loss"],
        "validation_loss": best["validation_loss"],
        "validation_nll": prior.value(complete.x) @ complete.chance,
        "training_s": training_s,
        "hessian_ms": _hessian_ms(prior),
    }


def _hessian_ms(prior: Prior) -> float:
    """Processor time on one thread; the least of a few repeats, as interference only adds."""
    x = np.tile(prior.offset, (HESSIAN_ROWS, 1))
    with threadpool_limits(1):
        repeats_s = timeit.repeat(lambda: prior.hessian(x), timer=time.process_time, number=1)
    return 1e3 * min(repeats_s)
