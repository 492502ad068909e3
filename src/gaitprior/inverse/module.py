"""The network in PyTorch, with its loss. `network.py` evaluates the same layers without it."""

from typing import Any

import lightning
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, silu

from gaitprior.inverse.body import JOINTS
from gaitprior.inverse.equations import ROOT
from gaitprior.inverse.features import FEATURES
from gaitprior.inverse.network import MOMENT_UNIT_BWM, OUTPUTS, UNITS, decoded, loads
from gaitprior.inverse.settings import DynamicsSettings

# Skin moves, so even the plates' forces leave residuals of about this size on the pelvis.
_EQUATION_UNITS = [0.15] * 3 + [0.1] * 3 + [MOMENT_UNIT_BWM] * 2 * len(JOINTS)
_SPREAD_WEIGHT = 0.1


class Estimator(lightning.LightningModule):
    def __init__(self, settings: DynamicsSettings, offset: np.ndarray, scale: np.ndarray) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.offset: Tensor
        self.scale: Tensor
        self.register_buffer("offset", torch.tensor(offset))
        self.register_buffer("scale", torch.tensor(scale))
        self.first, self.last = nn.Linear(len(FEATURES), width), nn.Linear(width, OUTPUTS)
        self.mix: Any
        if settings.kind == "recurrent":
            self.recurrent = nn.GRU(width, width, batch_first=True, bidirectional=True)
            self.mix = nn.Linear(2 * width, width)
            self.after = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        else:
            self.taps = nn.ModuleList(nn.Linear(3 * width, width) for _ in settings.dilations)
            self.mix = nn.ModuleList(nn.Linear(width, width) for _ in settings.dilations)
        self.last.weight.data *= 0.1

    def forward(self, features: Tensor, recorded: Tensor) -> Tensor:
        """By side, window and time. Where a short record has ended, `recorded` is 0."""
        hidden = self.first((features - self.offset) / self.scale) * recorded
        if self.settings.kind == "recurrent":
            states = self.recurrent(hidden.flatten(0, 1))[0]
            hidden = hidden + self.mix(states).view_as(hidden)
            return self.last(hidden + self.after[1](silu(self.after[0](hidden))))
        for taps, mix, reach in zip(self.taps, self.mix, self.settings.dilations, strict=True):
            padded = pad(hidden, (0, 0, reach, reach))
            near = torch.cat(
                [padded[..., : -2 * reach, :], hidden, padded[..., 2 * reach :, :]], -1
            )
            hidden = torch.addcmul(hidden, mix(silu(taps(near))), recorded)
        return self.last(hidden)

    def training_step(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        features, weight, units = batch["features"], batch["weight"], torch.tensor(UNITS)
        legs = decoded(self(features, (weight > 0).float()), features, torch)
        own_loads = loads(legs, torch)

        def misfit(own: Tensor, true: Tensor, unit: Tensor | float) -> Tensor:
            """An unknown truth, which is NaN, costs nothing."""
            return _robust(torch.where(true.isnan(), 0, own - true.nan_to_num()) / unit)

        estimated = torch.cat([legs.force, legs.joint_moments], -1)
        true = torch.cat([batch["loads"][..., :3], batch["joint_moments"]], -1)
        data = (weight * misfit(estimated, true, units)).mean()
        on_soles = misfit(own_loads[..., 3:], batch["loads"][..., 3:], MOMENT_UNIT_BWM)
        data = data + 0.3 * (weight * on_soles).mean()

        needed = batch["unloaded"] + (batch["by_load"] * _joined(own_loads)[..., None, :]).sum(-1)
        residuals = needed - pad(_joined(legs.joint_moments), (ROOT, 0))
        physics = (weight * _robust(residuals / torch.tensor(_EQUATION_UNITS))).mean()

        # Laplace's likelihood of the errors as they are, which it must not move.
        errors = (estimated.detach() - true).abs()
        surprise = errors.nan_to_num() / legs.spread + (legs.spread / units).log()
        spread = (surprise * (~errors.isnan() & (weight > 0))).mean()
        loss = data + self.settings.physics_weight * physics + _SPREAD_WEIGHT * spread
        return {"loss": loss, "data": data.detach(), "physics": physics.detach()}

    def configure_optimizers(self) -> Any:
        own = self.settings
        optimiser = torch.optim.AdamW(
            self.parameters(), own.learning_rate, (0.9, 0.98), 1e-8, own.weight_decay, fused=True
        )

        def share(step: int) -> float:
            return min(20 * (step + 1) / own.steps, 1, 1.5 * (1 - step / own.steps))

        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, share)
        return [optimiser], [{"scheduler": schedule, "interval": "step"}]


def _joined(by_side: Tensor) -> Tensor:
    return torch.cat([*by_side], -1)


def _robust(errors: Tensor) -> Tensor:
    """A square that turns linear beyond one unit, so that a faulty plate cannot rule."""
    return (1 + errors**2).sqrt() - 1
