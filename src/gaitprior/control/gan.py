"""A small conditional GAN that proposes the first fields for a speed and a distribution of mass."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import lightning
import numpy as np
import torch
from scipy.sparse.linalg import svds
from torch import nn
from torch.nn.functional import softplus

from gaitprior.control.condition import Condition
from gaitprior.control.library import Library
from gaitprior.prior.training import lone_trainer, quiet_lightning

STEPS = 1500
_COMPONENTS = 12  # of the library's centres, which the networks work on
_NOISE, _HIDDEN, _BATCH = 4, 64, 128
_LEARNING_RATE = 2e-3
_GRADIENT_PENALTY = 0.05  # R1, without which the two networks circle each other


class _Gan(lightning.LightningModule):
    def __init__(self, conditions: int, components: int, steps: int) -> None:
        super().__init__()
        self.automatic_optimization, self.steps = False, steps
        self.generator = _perceptron(conditions + _NOISE, components)
        self.critic = _perceptron(conditions + components, 1)

    def forward(self, conditions: torch.Tensor) -> torch.Tensor:
        return self.generator(torch.hstack([conditions, torch.randn(len(conditions), _NOISE)]))

    def configure_optimizers(self) -> list[torch.optim.Adam]:
        networks = self.critic, self.generator
        return [torch.optim.Adam(n.parameters(), betas=(0.5, 0.99), fused=True) for n in networks]

    def training_step(self, batch: tuple[torch.Tensor, torch.Tensor], number: int) -> None:
        conditions, real = batch[0], batch[1].requires_grad_()
        fake = self(conditions)

        def score(fields: torch.Tensor) -> torch.Tensor:
            return self.critic(torch.hstack([conditions, fields]))

        def critics_loss() -> torch.Tensor:
            scores = score(real)
            (slopes,) = torch.autograd.grad(scores.sum(), real, create_graph=True)
            penalty = _GRADIENT_PENALTY * slopes.square().sum(dim=1, keepdim=True)
            return softplus(-scores) + softplus(score(fake.detach())) + penalty

        optimisers: Any = self.optimizers()
        for optimiser, loss in zip(
            optimisers, (critics_loss, lambda: softplus(-score(fake))), strict=True
        ):
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - number / self.steps)
            optimiser.zero_grad()
            self.manual_backward(loss().mean())
            optimiser.step()


def train_gan(
    library: Library, seed: int = 0, steps: int = STEPS
) -> Callable[[Condition], np.ndarray]:
    """Returns a function that draws the wells' centres, by phase, well and axis."""
    torch.manual_seed(seed)
    mean = library.centres.mean(axis=0)
    offsets = (library.centres - mean).reshape(len(library.centres), -1)
    *_, basis = svds(offsets, _COMPONENTS, random_state=0)
    scale = (offsets @ basis.T).std()
    conditions = torch.tensor(library.scaled(library.conditions)).float()
    fields = torch.tensor(offsets @ basis.T / scale).float()
    gan = _Gan(conditions.shape[1], _COMPONENTS, steps)
    batches = [
        (conditions[rows], fields[rows]) for rows in torch.randint(len(fields), (steps, _BATCH))
    ]
    with quiet_lightning():
        lone_trainer(max_epochs=1).fit(gan, iter(batches))

    def draw(condition: Condition) -> np.ndarray:
        drawn = gan(torch.tensor(library.scaled(condition)[None]).float()).detach().numpy()
        return mean + (scale * drawn @ basis).reshape(mean.shape)

    return draw


def _perceptron(inputs: int, outputs: int) -> nn.Sequential:
    sizes = pairwise((inputs, _HIDDEN, _HIDDEN, outputs))
    return nn.Sequential(*[part for size in sizes for part in (nn.Linear(*size), nn.SiLU())][:-1])
