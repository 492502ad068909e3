"""The network's shape, and how it is trained."""

from typing import Literal

from pydantic import Field, PositiveInt

from gaitprior.base.settings import Settings


class DynamicsSettings(Settings):
    """How a network for `dynamics` is built and trained.

    Attributes:
        kind: Dilated convolutions, or a gated recurrent layer that runs both ways.
        width: The number of hidden channels.
        dilations: Of the convolutions, in frames. Their sum is how far the network sees each way.
        steps: Of the optimiser, each on a batch of windows.
        learning_rate: Its peak.
        weight_decay: AdamW's.
        physics_weight: Of the equations of motion in the loss.
        pretraining_share: The first steps, which see only simulated gaits.
        simulated_share: Their share of each later batch.
        seed: Of the first weights, the noise and the batches.
    """

    kind: Literal["convolutional", "recurrent"] = "convolutional"
    width: int = Field(64, ge=4, le=1024, multiple_of=2)
    dilations: tuple[PositiveInt, ...] = Field((1, 2, 4, 8), min_length=1, max_length=16)
    steps: int = Field(1000, ge=1)
    learning_rate: float = Field(4e-3, gt=0, le=1)
    weight_decay: float = Field(0.1, ge=0)
    physics_weight: float = Field(0.3, ge=0)
    pretraining_share: float = Field(0.15, ge=0, le=1)
    simulated_share: float = Field(0.1, ge=0, le=1)
    seed: int = Field(0, ge=0)
