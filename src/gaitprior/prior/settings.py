"""What a prior is trained with. The defaults take seconds on one core."""

from typing import Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from gaitprior.base.channels import CHANNEL_GROUPS, ChannelGroup, mirror_source
from gaitprior.base.settings import Settings, unknown


class Noise(Settings):
    """SD of the noise on training frames, which is also the floor of the learned SD."""

    angle_deg: NonNegativeFloat = 1.5
    rate_deg_per_s: NonNegativeFloat = 15.0
    force_bw: NonNegativeFloat = 0.02
    speed_mps: NonNegativeFloat = 0.2


class PriorSettings(Settings):
    """A prior's network, its loss, its optimiser and the frames that it sees.

    Attributes:
        sees: The groups of channels.
        without: Channels of those groups that are left out, because the recordings lack them.
        encoder_widths: The encoder's hidden layers.
        decoder_widths: The decoder's hidden layers.
        latents: The size of the latent space.
        beta: The weight of the KL term in the training loss.
        variance_weight: The weight of the log-variance in a solve. Training always uses 1.
        epochs: The number of validations. The epoch with the lowest validation loss is kept.
        steps_per_epoch: The optimiser's steps between two validations.
        batch_size: The frames of a step, drawn at random.
        learning_rate: AdamW's first rate, which falls to zero along a cosine.
        seed: Of the first weights, the batches and the noise.
        centre_people: Whether each person's mean angles are moved to the training people's mean.
        noise: The SD of the noise that is added to each frame.
        hide_arms_probability: How often the encoder sees no arms, and must still predict them.
        person_cap_s: Within a gait, a person weighs their seconds of data, up to this.
        validation_people: They choose the epoch, and shape neither weights nor z-scores.
    """

    sees: tuple[ChannelGroup, ...] = Field(
        ("angles", "rates", "signed_forces", "pelvis", "speed"), min_length=1
    )
    without: tuple[str, ...] = ()
    encoder_widths: tuple[PositiveInt, ...] = Field((128, 128), min_length=1)
    decoder_widths: tuple[PositiveInt, ...] = Field((128, 128), min_length=1)
    latents: PositiveInt = 24
    beta: NonNegativeFloat = 0.417
    # At 1, a solve favours slow gaits only because they vary less.
    variance_weight: float = Field(0.3, ge=0, le=1)

    epochs: PositiveInt = 40
    steps_per_epoch: PositiveInt = 50
    batch_size: PositiveInt = 256
    learning_rate: PositiveFloat = 2e-3
    seed: int = Field(0, ge=0, lt=2**32)

    centre_people: bool = True
    noise: Noise = Noise()
    hide_arms_probability: float = Field(0.2, ge=0, lt=1)
    person_cap_s: PositiveFloat = 10.0
    validation_people: tuple[str, ...] = Field(
        (
            "stanford2013/subject02",
            "stanford2013/subject17",
            "schreiber2019/2014014",
            "schreiber2019/2014031",
        ),
        min_length=1,
    )

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(name for name in self._seen if name not in self.without)

    @property
    def _seen(self) -> list[str]:
        return list(dict.fromkeys(name for group in self.sees for name in CHANNEL_GROUPS[group]))

    @model_validator(mode="after")
    def _check_without(self) -> Self:
        for name in self.without:
            if name not in self._seen:
                raise ValueError(f"without: {unknown('channel', name, self._seen)}")
            if (image := mirror_source(name)[0]) not in self.without:
                raise ValueError(f"without: {name} needs its mirror image, {image}")
        if not self.channels:
            raise ValueError("without: no channel is left")
        return self
