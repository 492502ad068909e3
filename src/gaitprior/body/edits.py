"""What a scenario can say of the body and the ground. See docs/scenarios.md.

With its defaults, each edit of a named part changes nothing.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, TypeVar

from pydantic import Field

from gaitprior.base.errors import InputError
from gaitprior.base.settings import MAY_BE_EMPTY, Settings, WithDicts, unknown
from gaitprior.body.model import stem


class MuscleChange(Settings):
    """Factors on top of the whole body's."""

    strength: float = Field(1.0, ge=0.01, le=10)
    mass: float | None = Field(None, ge=0.01, le=10)  # None follows strength, as in atrophy
    fibre_length: float | None = Field(None, ge=0.3, le=2)
    tendon_stiffness: float | None = Field(None, ge=0.5, le=10)


class Load(Settings):
    """A point mass on a segment, placed from that segment's mass centre along its own axes."""

    mass_kg: float = Field(0.0, ge=0, le=100)
    forward_m: float = Field(0.0, ge=-1, le=1)
    up_m: float = Field(0.0, ge=-1, le=1)


class Spring(Settings):
    """A linear spring across a joint, such as an ankle-foot orthosis."""

    stiffness_nm_per_rad: float = Field(0.0, ge=0, le=2000)
    neutral_deg: float = Field(0.0, ge=-180, le=180)


class Exoskeleton(Settings):
    """The limits of a motor across a joint. Its torque at each instant is part of the solution."""

    min_nm: float = Field(0.0, ge=-300, le=0)
    max_nm: float = Field(0.0, ge=0, le=300)


class Shoe(Settings):
    """Factors on the contact's own values."""

    stiffness: float = Field(1.0, ge=0.05, le=20)
    damping: float = Field(1.0, ge=0, le=10)


class Body(WithDicts):
    strength: float = Field(2.0, gt=0, le=10)  # times each muscle's maximal force in the model
    muscle_mass: float = Field(2.0, gt=0, le=10)  # the same for its mass, which sets only its heat
    max_activation: float = Field(1.0, ge=0.1, le=5)
    tendon_strain: float = Field(0.15, ge=0.01, le=0.2)  # at the maximal force, `strength` included
    # The prior does not see these two joints. Left loose, they drift to their end stops.
    subtalar_stiffness_nm_per_rad: float = Field(25.0, ge=0, le=1000)
    toe_stiffness_nm_per_rad: float = Field(20.0, ge=0, le=1000)
    muscles: Annotated[dict[str, MuscleChange], MAY_BE_EMPTY] = Field({})  # by muscle or group
    loads: Annotated[dict[str, Load], MAY_BE_EMPTY] = Field({})  # by segment
    springs: Annotated[dict[str, Spring], MAY_BE_EMPTY] = Field({})  # by coordinate
    exoskeletons: Annotated[dict[str, Exoskeleton], MAY_BE_EMPTY] = Field({})


class Shoes(Settings):
    both: Shoe = Shoe()
    right: Shoe | None = None
    left: Shoe | None = None

    def worn(self, side: str) -> list[Shoe]:
        return [self.both, (self.right if side == "r" else self.left) or Shoe()]


class Contact(Settings):
    stiffness_n_per_m15: float = Field(150_000.0, ge=1e3, le=1e8)
    damping_s_per_m: float = Field(1.5, ge=0, le=20)
    smoothing_m: float = Field(0.005, ge=1e-5, le=0.05)
    slip_transition_mps: float = Field(0.5, ge=0.01, le=5)
    toe_reach: float = Field(0.85, ge=0, le=2)  # times the toe spheres' distance from their joint
    heel_drop_m: float = Field(0.008, ge=-0.05, le=0.05)  # how much thicker the sole is at the heel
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
