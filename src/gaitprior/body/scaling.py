"""A body of another size and the same proportions. docs/body.md lists what does not scale."""

import math
from collections.abc import Iterator, Mapping
from typing import TypeVar

import numpy as np
from numpy.polynomial.polynomial import polyval
from pydantic import Field

from gaitprior.base.settings import Settings
from gaitprior.body import typical
from gaitprior.body.model import Coordinate, Model, Move, Muscle, Segment
from gaitprior.body.polynomial import exponents

Part = TypeVar("Part", bound=Settings)

_ALIKE = 1e-4  # far above the rounding of an import on another machine
# The joints that lie at the far ends of the thigh and of the shank.
_KNEE_AND_ANKLE = {"knee_angle_r", "ankle_angle_r"}


class Size(Settings):
    """None leaves it as the model has it."""

    height_m: float | None = Field(None, ge=0.8, le=2.5)
    mass_kg: float | None = Field(None, ge=10, le=300)


def leg_length_m(model: Model) -> float:
    """Thigh plus shank, between the centres of the joints, with the knee straight."""
    bearing = {segment.parent for segment in model.segments}  # a kneecap follows the knee too
    offsets_m = [
        sum(
            polyval(0.0, move.polynomial) * np.array(move.axis)
            for move in segment.joint
            if move.kind == "translation"
        )
        for segment in model.segments
        if segment.name in bearing and _KNEE_AND_ANKLE & {move.coordinate for move in segment.joint}
    ]
    return float(sum(map(np.linalg.norm, offsets_m)))


def scaled(model: Model, *, length: float, mass: float, strength: float = 1.0) -> Model:
    """The model with every length, every mass, and its muscles' share of the mass, multiplied.

    A muscle's force follows its cross-section, its volume over its length, so at a `strength` of 1
    the joints' greatest moments per kilogram stay as they were.
    """
    # A sliding coordinate is a length too, so the polynomials that take it see it enlarged.
    growth = {c.name: length if c.kind == "translation" else 1.0 for c in model.coordinates}
    return model.with_parts(
        # The default, which is the same at any size, would undo a change of strength.
        strength=model.strength if strength == 1 else typical.strength(model),
        coordinates=[_coordinate(c, growth[c.name]) for c in model.coordinates],
        segments=[_segment(s, length, mass, growth) for s in model.segments],
        muscles=[_muscle(m, length, strength * mass / length, growth) for m in model.muscles],
        spheres=[_times(s, centre_m=length, radius_m=length) for s in model.spheres],
        markers=[_times(marker, location_m=length) for marker in model.markers],
    )


def proportions(model: Model, original: Model) -> tuple[float, float] | None:
    """The `length` and `mass` that scale `original`'s segments to those of `model`, if any do."""
    if model.segments == original.segments:
        return 1.0, 1.0
    own_m, its_m = (
        float(np.linalg.norm([s.mass_centre_m for s in body.segments]))
        for body in (model, original)
    )
    length, mass = own_m / its_m if own_m and its_m else 1.0, model.mass_kg / original.mass_kg
    own, expected = (
        list(_leaves([segment.model_dump() for segment in body.segments]))
        for body in (model, scaled(original, length=length, mass=mass))
    )
    alike = len(own) == len(expected) and all(map(_alike, own, expected))
    return (length, mass) if alike else None


def _leaves(content: object) -> Iterator[object]:
    if isinstance(content, dict | list | tuple):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _leaves(part)
    else:
        yield content


def _alike(first: object, second: object) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=_ALIKE, abs_tol=_ALIKE)
    return first == second


def _coordinate(coordinate: Coordinate, growth: float) -> Coordinate:
    limits = {"passive_limits": growth} if coordinate.passive_limits else {}
    return _times(coordinate, default=growth, range=growth, **limits)


def _segment(segment: Segment, length: float, mass: float, growth: Mapping[str, float]) -> Segment:
    def move_of(move: Move) -> Move:
        powers = (growth[move.coordinate] if move.coordinate else 1) ** np.arange(
            len(move.polynomial)
        )
        return _times(move, polynomial=(length if move.kind == "translation" else 1) / powers)

    resized = _times(segment, mass_kg=mass, mass_centre_m=length, inertia_kgm2=mass * length**2)
    return resized.model_copy(update={"joint": tuple(map(move_of, segment.joint))})


def _muscle(muscle: Muscle, length: float, force: float, growth: Mapping[str, float]) -> Muscle:
    path = muscle.path
    terms = exponents(len(path.coordinates), path.order)
    powers = np.power([growth[name] for name in path.coordinates], terms).prod(axis=1)
    path = _times(
        path, coefficients_m=length / powers, length_error_m=length, moment_arm_error_m=length
    )
    resized = _times(
        muscle, max_force_n=force, optimal_length_m=length, tendon_slack_length_m=length
    )
    return resized.model_copy(update={"path": path})


def _times(part: Part, **factors: float | np.ndarray) -> Part:
    """A validated copy, with the named fields multiplied."""
    products = {name: np.multiply(getattr(part, name), by).tolist() for name, by in factors.items()}
    return part.model_validate(dict(part) | products)
