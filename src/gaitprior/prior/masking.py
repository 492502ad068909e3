"""A prior for a body that lacks some of its channels, such as one without arms."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from gaitprior.prior.density import Prior
from gaitprior.prior.perceptron import Layer


def unscored(prior: Prior, channels: Collection[str]) -> Prior:
    """The prior, with no share of its value from `channels` while they are at their `offset`.

    A z-score of 0 is how training showed the encoder a missing channel. Decoded as a mean of 0
    and a log-variance of 0, it has an NLL of 0. The other channels keep their weights.
    """
    kept = np.tile([name not in channels for name in prior.channels], 2)
    *inner, last = prior.decoder
    return replace(prior, decoder=(*inner, Layer(last.weight * kept, last.bias * kept)))
