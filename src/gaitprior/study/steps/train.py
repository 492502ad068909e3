"""Training. Each step imports torch itself, as planning it should not take seconds."""

import pandas as pd

from gaitprior.data.corpus import Corpus
from gaitprior.prior.density import Prior
from gaitprior.prior.fitting import suited
from gaitprior.prior.settings import PriorSettings


def train(corpus: Corpus, settings: PriorSettings, suit: bool) -> tuple[Prior, pd.DataFrame]:
    """A prior and its losses. With `suit`, the settings are first suited to the corpus."""
    from gaitprior.prior.training import train_prior

    return train_prior(corpus, suited(settings, corpus) if suit else settings)


def prior_sizes(corpus: Corpus) -> pd.DataFrame:
    """The package's prior at several sizes."""
    from gaitprior.prior.sizes import compare_sizes

    return compare_sizes(corpus, PriorSettings())
