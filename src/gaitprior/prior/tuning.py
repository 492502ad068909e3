"""What fine-tuning needs when the new recordings lack channels of the prior that it starts from."""

from dataclasses import replace

import numpy as np

from gaitprior.base.channels import ARM_ANGLES
from gaitprior.prior.density import Prior
from gaitprior.prior.perceptron import Layer
from gaitprior.prior.sampling import Sample
from gaitprior.prior.settings import PriorSettings


def narrowed(prior: Prior, settings: PriorSettings) -> Prior:
    """The prior on those of its channels that `settings` has. The others count as unknown."""
    kept = np.array([prior.channels.index(name) for name in settings.channels])
    outputs = np.append(kept, kept + len(prior.channels))
    first, last = prior.encoder[0], prior.decoder[-1]
    return replace(
        prior,
        offset=prior.offset[kept],
        scale=prior.scale[kept],
        encoder=(Layer(first.weight[kept], first.bias), *prior.encoder[1:]),
        decoder=(*prior.decoder[:-1], Layer(last.weight[:, outputs], last.bias[outputs])),
        settings=prior.settings.model_copy(update={"without": settings.without}),
    )


def with_arms(sample: Sample, prior: Prior, random: np.random.Generator) -> Sample:
    """Unknown arms, drawn from what the prior expects of them, so that it does not forget them.

    It has learned to predict hidden arms, and no other channel.
    """
    is_arm = np.array([name.startswith(ARM_ANGLES) for name in prior.channels])
    if not (unknown := np.isnan(sample.x) & is_arm).any():
        return sample
    mean, sd = prior.reconstruct(sample.x)
    return replace(sample, x=np.where(unknown, random.normal(mean, sd), sample.x))
