"""How well a prior reconstructs people's recordings, in units that no prior sets."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from gaitprior.base.channels import ANGLES, FORCES
from gaitprior.data.corpus import Corpus
from gaitprior.prior.density import Prior
from gaitprior.prior.sampling import Sampler

SCORED_FRAMES = 10_000


def score_people(
    prior: Prior, corpus: Corpus, people: Iterable[str], channels: Collection[str]
) -> pd.DataFrame:
    """A row for each person, over those of `channels` that they have. Nobody is centred."""
    rows = []
    for person in people:
        sample = Sampler(corpus.of([person]), prior.settings).seconds(SCORED_FRAMES)
        mean, sd = prior.reconstruct(sample.x)
        error = pd.DataFrame(sample.x - mean, columns=prior.channels)
        nll = np.log(sd) + (error / sd) ** 2 / 2
        squares = (error**2).mean().filter(list(channels))
        rows.append(
            {
                "person": person,
                "channels": squares.count(),
                "nll": nll.mean()[squares.index].mean(),
                "angle_error_deg": np.degrees(squares.filter(ANGLES).mean() ** 0.5),
                "force_error_bw": squares.filter(FORCES).mean() ** 0.5,
            }
        )
    return pd.DataFrame(rows)
