"""How a solution follows a recording, and what was made of that. See docs/reconstruct.md."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat
from scipy.spatial.transform import Rotation

from gaitprior.base.settings import Settings
from gaitprior.body.model import Vector
from gaitprior.scenario import merge


class Weights(Settings):
    """Of terms that are means over the nodes, and over their markers, channels or muscles."""

    markers: PositiveFloat = 1e-2  # per mm²
    forces: NonNegativeFloat = 1e-3  # per (% of body weight)²
    angles: PositiveFloat = 0.3  # per degree²
    inertial: PositiveFloat = 0.05  # a mean over the sensors, whose errors are far from independent
    emg: NonNegativeFloat = 10.0  # per squared peak of an envelope
    prior: NonNegativeFloat = 0.3
    # With much less of these two, it pays to shake a foot that the markers put under the floor.
    effort: PositiveFloat = 20.0  # cubed activation, and the torques of joints without muscles
    # Cubed, a little activation is nearly free, and a solve spends it on following noise.
    recruitment: NonNegativeFloat = 80.0  # squared activation, over cubed speed
    # A body fits no real recording, and without this spends freely on following it.
    energy: NonNegativeFloat = 0.05  # per J/kg/m
    roughness: NonNegativeFloat = 1.0


class Tracking(Settings):
    weights: Weights = Weights()
    rate_hz: float = Field(50.0, ge=20, le=200)  # of the nodes
    # 0 is over ground; None finds out. It has no limits, as a failed solve may find any speed.
    belt_mps: float | None = None
    # Whether the model's soles are calibrated to a floor at y = 0. If not, the solve finds it.
    floor_is_known: bool = False


def _as_it_was(stored: Any) -> Any:
    """A file that is older than the terms `recruitment` and `energy` was solved without them."""
    is_plain = isinstance(stored, dict)
    return merge({"weights": {"recruitment": 0.0, "energy": 0.0}}, stored) if is_plain else stored


StoredTracking = Annotated[Tracking, BeforeValidator(_as_it_was)]


class Seat(Settings):
    """How an inertial sensor sits on its segment, and what it reads too much, in its own axes."""

    # A quaternion, with its scalar first, that turns the sensor's axes into the segment's.
    turn: tuple[float, float, float, float] = (1.0, 0.0, 0.0, 0.0)
    place_m: Vector  # in the segment's frame
    acceleration_bias_mps2: Vector = (0.0, 0.0, 0.0)
    spin_bias_radps: Vector = (0.0, 0.0, 0.0)
    is_levelled: bool = False  # whether quiet standing told which way is up

    @property
    def rotation(self) -> Rotation:
        return Rotation.from_quat(self.turn, scalar_first=True)

    def turned(self, by: Rotation) -> Self:
        """The seat after a further turn, about the segment's axes."""
        turn = (by * self.rotation).as_quat(canonical=True, scalar_first=True)
        return self.model_copy(update={"turn": tuple(turn.tolist())})


class Notes(Settings):
    """What was made of the recording."""

    axes: tuple[str, str, str] = ("+x", "+y", "+z")  # the file's, that serve as x, y and z
    unmatched_markers: tuple[str, ...] = ()
    seats: dict[str, Seat] = Field({})  # by segment
    emg_muscles: dict[str, tuple[str, ...]] = Field({})  # under each channel
    warnings: tuple[str, ...] = ()
    cpu_seconds: float = 0.0
