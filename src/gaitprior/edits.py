"""Edits of named parts of the body, on one side or both. See docs/scenarios.md.

With its defaults, each edit changes nothing.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import TypeVar

from pydantic import Field

from gaitprior.body.model import stem
from gaitprior.errors import InputError
from gaitprior.settings import Settings, unknown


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
