"""The variational autoencoder and its loss."""

from itertools import pairwise

import lightning
import numpy as np
import torch
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn

from gaitprior.prior.density import LOG_VARIANCE_LIMIT, Prior
from gaitprior.prior.perceptron import Layer
from gaitprior.prior.sampling import Batch
from gaitprior.prior.settings import PriorSettings

# A prior's file lacks the latents' variance, which no solve needs. Fine-tuning learns it anew.
_RESTORED_LOG_VARIANCE = -4.0


class Autoencoder(lightning.LightningModule):
    """Two GELU perceptrons, each of which gives the mean and log-variance of a Gaussian."""

    def __init__(self, settings: PriorSettings) -> None:
        super().__init__()
        self.settings = settings
        channels, latents = len(settings.channels), settings.latents
        self.encoder = _perceptron(channels, *settings.encoder_widths, 2 * latents)
        self.decoder = _perceptron(latents, *settings.decoder_widths, 2 * channels)

    def nll(self, latent: Tensor, target: Tensor) -> Tensor:
        """Each channel's Gaussian negative log-likelihood, without the constant ½·ln 2π."""
        mean, unbounded = self.decoder(latent).chunk(2, dim=-1)
        log_variance = LOG_VARIANCE_LIMIT * unbounded.tanh()
        return (log_variance + (target - mean).square() * (-log_variance).exp()) / 2

    def loss(self, batch: Batch, generator: torch.Generator | None = None) -> Tensor:
        """(Σ NLL + β·Σ KL) per frame and channel."""
        mean, log_variance = self.encoder(batch.shown).chunk(2, dim=-1)
        sd = (log_variance / 2).exp()
        latent = mean + sd * torch.randn(sd.shape, generator=generator)
        nll = (self.nll(latent, batch.target) * batch.measured).sum()
        kl = (mean.square() + sd.square() - log_variance - 1).sum() / 2
        return (nll + self.settings.beta * kl) / batch.target.numel()

    def training_step(self, batch: Batch) -> Tensor:
        return self.loss(batch)

    def validation_step(self, batch: Batch) -> Tensor:
        # The same latent noise every time, so that epochs differ only by their weights.
        return self.loss(batch, torch.Generator().manual_seed(0))

    def configure_optimizers(self) -> OptimizerLRScheduler:
        rate, steps = self.settings.learning_rate, self.trainer.estimated_stepping_batches
        optimizer = torch.optim.AdamW(self.parameters(), lr=rate, fused=True)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, int(steps))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def export(self) -> tuple[tuple[Layer, ...], tuple[Layer, ...]]:
        """Copies of the encoder, as far as the latent mean, and of the decoder."""
        *hidden, (weight, bias) = _layers(self.encoder)
        mean = slice(self.settings.latents)
        return (*hidden, Layer(weight[:, mean].copy(), bias[mean])), _layers(self.decoder)

    def restore(self, prior: Prior) -> None:
        """The reverse of `export`."""
        *hidden, (weight, bias) = prior.encoder
        last = Layer(
            np.hstack([weight, np.zeros_like(weight)]),
            np.append(bias, np.full_like(bias, _RESTORED_LOG_VARIANCE)),
        )
        arrays = [array.T for layer in (*hidden, last, *prior.decoder) for array in layer]
        self.load_state_dict(dict(zip(self.state_dict(), map(torch.tensor, arrays), strict=True)))


def _perceptron(*widths: int) -> nn.Sequential:
    modules = [module for m, n in pairwise(widths) for module in (nn.Linear(m, n), nn.GELU())]
    return nn.Sequential(*modules[:-1])


def _layers(perceptron: nn.Sequential) -> tuple[Layer, ...]:
    return tuple(
        Layer(*(p.numpy(force=True).astype(float, order="C") for p in (part.weight.T, part.bias)))
        for part in perceptron
        if isinstance(part, nn.Linear)
    )
