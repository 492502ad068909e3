"""What a scenario can say of the body and the ground. See docs/scenarios.md.

With its defaults, each edit of a named part changes nothing.
"""

from collections.abc import Collection, Iterator, Mapping
from math import inf
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from gaitprior.base.errors import InputError
from gaitprior.base.settings import MAY_BE_EMPTY, Settings, WithDicts, unknown
from gaitprior.body.model import stem

FREE = "free"  # in place of a device's number, which the solve then chooses
MAX_SPRING_NM_PER_RAD = 2000.0
MAX_DAMPING_NMS_PER_RAD = 100.0
MAX_SPRING_N_PER_M = 5000.0
MAX_DAMPING_NS_PER_M = 200.0
MAX_SLACK_LENGTH_M = 2.0

Choosable = float | Literal["free"]


def _or_free(lowest: float, highest: float) -> Any:
    """Not a union of types, whose error would name each member in turn."""
    number = TypeAdapter(Annotated[float, Field(ge=lowest, le=highest, allow_inf_nan=False)])
    return BeforeValidator(lambda given: FREE if given == FREE else number.validate_python(given))


class MuscleChange(Settings):
    """Factors on top of the whole body's, and what the nerves allow or force."""

    strength: float = Field(1.0, ge=0, le=10)  # 0 takes away the passive force too
    mass: float | None = Field(None, ge=0.01, le=10)  # None follows strength, as in atrophy
    fibre_length: float | None = Field(None, ge=0.3, le=2)
    tendon_stiffness: float | None = Field(None, ge=0.5, le=10)
    tendon_slack_length: float | None = Field(None, ge=0.5, le=1.5)
    max_activation: float | None = Field(None, ge=0, le=5)  # no factor; 0 is a flaccid paralysis
    # Spasticity: the least excitation is the gain times the fibre's lengthening beyond the
    # threshold, both in optimal lengths a second.
    reflex_gain_s: float = Field(0.0, ge=0, le=10)
    reflex_threshold_per_s: float = Field(0.0, ge=0, le=10)


class Joint(Settings):
    """A limit on an angle's range, or the one angle at which it is locked."""

    min_deg: float | None = Field(None, ge=-180, le=180)
    max_deg: float | None = Field(None, ge=-180, le=180)
    locked_deg: float | None = Field(None, ge=-180, le=180)
    # A device, such as a brace or stiff tissue, gives the moment that it takes. A person's own
    # muscles must.
    held_by: Literal["device", "person"] = "device"

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.locked_deg is not None and (self.min_deg, self.max_deg) != (None, None):
            raise ValueError("locked_deg: a locked joint has no min_deg or max_deg")
        if self.min_deg is not None and self.max_deg is not None and self.min_deg >= self.max_deg:
            raise ValueError("min_deg: it must be below max_deg; for one angle, give locked_deg")
        return self

    @property
    def range_deg(self) -> tuple[float, float]:
        if self.locked_deg is not None:
            return self.locked_deg, self.locked_deg
        low, high = self.min_deg, self.max_deg
        return -inf if low is None else low, inf if high is None else high

    @property
    def is_limit(self) -> bool:
        return self.range_deg != (-inf, inf)


class Load(Settings):
    """A point mass on a segment, placed from that segment's mass centre along its own axes."""

    mass_kg: float = Field(0.0, ge=0, le=100)
    forward_m: float = Field(0.0, ge=-1, le=1)
    up_m: float = Field(0.0, ge=-1, le=1)


class Spring(Settings):
    """A linear spring across a joint, such as an ankle-foot orthosis."""

    stiffness_nm_per_rad: Annotated[Choosable, _or_free(0, MAX_SPRING_NM_PER_RAD)] = 0.0
    neutral_deg: Annotated[Choosable, _or_free(-180, 180)] = 0.0
    damping_nms_per_rad: Annotated[Choosable, _or_free(0, MAX_DAMPING_NMS_PER_RAD)] = 0.0
    acts: Literal["both_ways", "above", "below"] = "both_ways"  # of the neutral angle
    clutch: Literal["none", "stance", "swing"] = "none"  # when it is engaged, by its side's foot


class SpringBetweenFeet(Settings):
    """An elastic band from one shoe to the other. It only pulls."""

    stiffness_n_per_m: Annotated[Choosable, _or_free(0, MAX_SPRING_N_PER_M)] = 0.0
    slack_length_m: Annotated[Choosable, _or_free(0, MAX_SLACK_LENGTH_M)] = 0.0
    damping_ns_per_m: Annotated[Choosable, _or_free(0, MAX_DAMPING_NS_PER_M)] = 0.0


class Exoskeleton(Settings):
    """The limits of a motor across a joint. Its torque at each instant is part of the solution."""

    min_nm: float = Field(0.0, ge=-300, le=0)
    max_nm: float = Field(0.0, ge=0, le=300)
    max_power_w: float | None = Field(None, gt=0, le=5000)  # at any instant, given or absorbed
    max_rate_nm_per_s: float | None = Field(None, gt=0, le=100_000)
    # These two are met exactly, by each motor, as means over the whole cycle.
    net_power_w: float | None = Field(None, ge=-500, le=500)
    mean_nm: float | None = Field(None, ge=-300, le=300)  # with the angle's sign

    @model_validator(mode="after")
    def _check_means(self) -> Self:
        if self.mean_nm is not None and not self.min_nm < self.mean_nm < self.max_nm:
            raise ValueError("mean_nm: it must lie between min_nm and max_nm")
        if self.net_power_w and self.min_nm == self.max_nm:
            raise ValueError("net_power_w: the motor has no torque; give min_nm or max_nm")
        if self.net_power_w and abs(self.net_power_w) >= (self.max_power_w or inf):
            raise ValueError("net_power_w: its size must be below max_power_w")
        return self


class Cuff(Settings):
    """Straps and soft tissue, as a spring and a damper between a joint's devices and the limb."""

    stiffness_nm_per_rad: float | None = Field(None, ge=1, le=100_000)  # None is rigid
    damping_nms_per_rad: float = Field(0.0, ge=0, le=1000)

    @model_validator(mode="after")
    def _check_stiffness(self) -> Self:
        if self.damping_nms_per_rad and self.stiffness_nm_per_rad is None:
            raise ValueError("damping_nms_per_rad: a soft cuff needs stiffness_nm_per_rad too")
        return self


class Shoe(Settings):
    """Factors on the contact's own values."""

    stiffness: float = Field(1.0, ge=0.05, le=20)
    damping: float = Field(1.0, ge=0, le=10)


class Body(WithDicts):
    # The keys that make a what-if. The others describe the person whom it changes.
    EDITS: ClassVar = (
        *("strength", "max_activation", "muscles", "loads", "springs", "exoskeletons", "cuffs"),
        *("joints", "arms", "spring_between_feet"),
    )

    # Each None is that of a typical person of the model's size: see typical.py.
    strength: float | None = Field(None, gt=0, le=10)  # times each maximal force in the model
    muscle_mass: float | None = Field(None, gt=0, le=10)  # the same for the mass, which sets heat
    basal_w_per_kg: float | None = Field(None, ge=0.1, le=5)
    joint_damping_nms_per_rad: float | None = Field(None, ge=0, le=20)
    fibre_damping_s: float = Field(0.0004, ge=1e-4, le=0.02)  # maximal forces per length a second
    max_activation: float = Field(1.0, ge=0.1, le=5)
    tendon_strain: float = Field(0.12, ge=0.01, le=0.2)  # at the maximal force, `strength` included
    # The prior does not see these two joints. Left loose, they drift to their end stops.
    subtalar_stiffness_nm_per_rad: float = Field(40.0, ge=0, le=1000)
    toe_stiffness_nm_per_rad: float = Field(8.0, ge=0, le=1000)
    # A person's, as a fit found them. They are no edits, and `muscles` changes them further.
    own_muscles: Annotated[dict[str, MuscleChange], MAY_BE_EMPTY] = Field({})
    muscles: Annotated[dict[str, MuscleChange], MAY_BE_EMPTY] = Field({})  # by muscle or group
    loads: Annotated[dict[str, Load], MAY_BE_EMPTY] = Field({})  # by segment
    springs: Annotated[dict[str, Spring], MAY_BE_EMPTY] = Field({})  # by coordinate
    exoskeletons: Annotated[dict[str, Exoskeleton], MAY_BE_EMPTY] = Field({})
    cuffs: Annotated[dict[str, Cuff], MAY_BE_EMPTY] = Field({})  # of those two, by coordinate
    joints: Annotated[dict[str, Joint], MAY_BE_EMPTY] = Field({})  # by coordinate
    # Locks the arms' angles in the model's default pose, but for those that `joints` names. Straps
    # hold bound arms, and the person holds held ones.
    arms: Literal["swinging", "bound", "held"] = "swinging"
    spring_between_feet: SpringBetweenFeet = SpringBetweenFeet()

    @property
    def wears_devices(self) -> bool:
        braced = any(joint.is_limit and joint.held_by == "device" for joint in self.joints.values())
        tied = self.arms == "bound" or self.spring_between_feet != SpringBetweenFeet()
        return bool(self.springs or self.exoskeletons or braced or tied)


class Shoes(Settings):
    both: Shoe = Shoe()
    right: Shoe | None = None
    left: Shoe | None = None

    def worn(self, side: str) -> list[Shoe]:
        return [self.both, (self.right if side == "r" else self.left) or Shoe()]


class Contact(Settings):
    stiffness_n_per_m15: float = Field(90_000.0, ge=1e3, le=1e8)
    damping_s_per_m: float = Field(1.3, ge=0, le=20)
    smoothing_m: float = Field(0.005, ge=1e-5, le=0.05)
    slip_transition_mps: float = Field(0.7, ge=0.01, le=5)
    toe_reach: float = Field(0.8, ge=0, le=2)  # times the toe spheres' distance from their joint
    heel_drop_m: float = Field(0.01, ge=-0.05, le=0.05)  # how much thicker the sole is at the heel
    shoes: Shoes = Shoes()


def side_of(name: str) -> str:
    """The `_r` or `_l` that ends a name, or nothing for a name that stands for both sides."""
    return name.lower().removeprefix(stem(name.lower()))


Edit = TypeVar("Edit")


def by_part(
    edits: Mapping[str, Edit], parts: Collection[str], *, key: str, what: str
) -> Iterator[tuple[str, Edit]]:
    """Each edit with every one of `parts` that it names. `key` and `what` are for the error."""
    for name, edit in edits.items():
        named = [part for part in parts if name.lower() in (part.lower(), stem(part).lower())]
        if not named:
            raise InputError(f"{key}: {unknown(what, name, {*parts, *map(stem, parts)})}")
        yield from ((part, edit) for part in named)
