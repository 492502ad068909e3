"""A body of another size and the same proportions. docs/extras.md lists what does not scale."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from gaitprior.body.model import Coordinate, Model, Move, Muscle, Segment
from gaitprior.body.polynomial import exponents
from gaitprior.settings import Settings

Part = TypeVar("Part", bound=Settings)


def scaled(model: Model, *, length: float, mass: float, strength: float = 1.0) -> Model:
    """The model with every length, every mass, and its muscles' share of the mass, multiplied.

    A muscle's force follows its cross-section, its volume over its length, so at a `strength` of 1
    the joints' greatest moments per kilogram stay as they were.
    """
    # A sliding coordinate is a length too, so the polynomials that take it see it enlarged.
    growth = {c.name: length if c.kind == "translation" else 1.0 for c in model.coordinates}
    parts = {
        "coordinates": [_coordinate(c, growth[c.name]) for c in model.coordinates],
        "segments": [_segment(s, length, mass, growth) for s in model.segments],
        "muscles": [_muscle(m, length, strength * mass / length, growth) for m in model.muscles],
        "spheres": [_times(s, centre_m=length, radius_m=length) for s in model.spheres],
        "markers": [_times(marker, location_m=length) for marker in model.markers],
    }
    return Model.model_validate(dict(model) | parts)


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
