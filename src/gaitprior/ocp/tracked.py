"""How a solution follows a recording, and what was made of that. See docs/reconstruct.md."""

from pydantic import Field, NonNegativeFloat, PositiveFloat

from gaitprior.base.settings import Settings


class Weights(Settings):
    """Of terms that are means over the nodes, and over their markers, channels or muscles."""

    markers: PositiveFloat = 1e-2  # per mm²
    forces: NonNegativeFloat = 1e-3  # per (% of body weight)²
    inertial: PositiveFloat = 10.0
    prior: NonNegativeFloat = 0.3
    # With much less of these two, it pays to shake a foot that the markers put under the floor.
    effort: PositiveFloat = 20.0  # cubed activation, and the torques of joints without muscles
    roughness: NonNegativeFloat = 1.0


class Tracking(Settings):
    weights: Weights = Weights()
    rate_hz: float = Field(50.0, ge=20, le=200)  # of the nodes
    belt_mps: float | None = Field(None, ge=0, le=12)  # 0 is over ground; None finds out
    # Whether the model's soles are calibrated to a floor at y = 0. If not, the solve finds it.
    floor_is_known: bool = False


class Notes(Settings):
    """What was made of the recording."""

    axes: tuple[str, str, str] = ("+x", "+y", "+z")  # the file's, that serve as x, y and z
    unmatched_markers: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    cpu_seconds: float = 0.0
