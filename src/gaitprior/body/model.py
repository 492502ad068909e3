"""The model file: what a body is made of, as plain validated data."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    ValidationInfo,
    field_validator,
    model_validator,
)

from gaitprior.assets import MODEL as SHIPPED
from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, unknown, validate
from gaitprior.base.storage import (
    Migrations,
    blank_seal,
    is_sealed,
    migrate,
    require_file,
    require_format,
    sealed,
    write_own,
)
from gaitprior.body.polynomial import MAX_ORDER, MAX_VARIABLES, exponents
from gaitprior.body.pulls import LEG_JOINTS, borrowed_pulls

FORMAT_VERSION = 3
# Solutions, reconstructions and archives hold a model too, so their versions rise with this one.
# Version 2 has no `pulls`. `Model` itself fills them in, whichever of those files it comes from.
MIGRATIONS: Migrations = {1: lambda content: content.setdefault("markers", [])}
MAX_MODEL_BYTES = 20_000_000
GROUND = "ground"

Vector = tuple[float, float, float]
Kind = Literal["rotation", "translation"]


def opposite(name: str) -> str:
    """The name of the same thing on the other side of the body."""
    return name[:-2] + {"_r": "_l", "_l": "_r"}.get(name[-2:], name[-2:])


def stem(name: str) -> str:
    """A name without its side."""
    return name if opposite(name) == name else name[:-2]


class Coordinate(Settings):
    """A degree of freedom, in radians or metres."""

    name: str
    kind: Kind
    axis: Vector  # in the world, in the default pose
    default: float
    range: tuple[float, float]  # of gait: paths are fitted over it, and solves stay inside it
    passive_limits: tuple[float, float] | None = None

    @property
    def flexion_sign(self) -> float:
        """The factor that makes flexion positive: a shank swings backwards, and toes curl down."""
        return -1.0 if self.axis[2] > 0 else 1.0

    def mirror_sign(self, other: "Coordinate") -> float:
        """The factor that turns this coordinate into `other` in the body's mirror image."""
        reflection = (-1, -1, 1) if self.kind == "rotation" else (1, 1, -1)
        return 1.0 if np.multiply(self.axis, reflection) @ other.axis > 0 else -1.0


class Move(Settings):
    """A rotation about, or translation along, one axis, by a polynomial of one coordinate."""

    kind: Kind
    axis: Vector
    coordinate: str | None = None  # None for a fixed offset
    polynomial: Annotated[tuple[float, ...], Field(min_length=1)]  # constant term first


class Segment(Settings):
    name: str
    parent: str
    joint: tuple[Move, ...]  # from the parent's frame to this one
    mass_kg: NonNegativeFloat
    mass_centre_m: Vector
    inertia_kgm2: tuple[Vector, Vector, Vector]  # about the mass centre


class MusclePath(Settings):
    """Muscle-tendon length as a polynomial of the coordinates that it spans."""

    coordinates: Annotated[tuple[str, ...], Field(min_length=1, max_length=MAX_VARIABLES)]
    order: Annotated[int, Field(ge=1, le=MAX_ORDER)]
    coefficients_m: tuple[float, ...]
    length_error_m: NonNegativeFloat  # RMS, the worse of the fitted and the held-out poses
    moment_arm_error_m: NonNegativeFloat

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        _require_terms(len(self.coefficients_m), len(self.coordinates), self.order)
        return self


class Pull(Settings):
    """What a newton of a muscle's tension puts on all that lies beyond a joint that it crosses.

    It is a force in the axes of the joint's outer segment, and a polynomial of some angles.
    """

    joint: str  # one of the model's `leg_joints`
    coordinates: Annotated[tuple[str, ...], Field(max_length=MAX_VARIABLES)]
    order: Annotated[int, Field(ge=0, le=MAX_ORDER)]
    coefficients: tuple[Vector, ...]
    error: NonNegativeFloat | None  # RMS. None if it is borrowed from a muscle with another path

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        _require_terms(len(self.coefficients), len(self.coordinates), self.order)
        return self


def _require_terms(found: int, variables: int, order: int) -> None:
    if found != (expected := len(exponents(variables, order))):
        raise ValueError(f"expected {expected} coefficients, not {found}")


class Muscle(Settings):
    name: str
    max_force_n: PositiveFloat
    optimal_length_m: PositiveFloat
    tendon_slack_length_m: PositiveFloat
    pennation_rad: Annotated[float, Field(ge=0, lt=1.5)]  # at the optimal length
    max_velocity_lopt_per_s: PositiveFloat
    fast_twitch_share: Annotated[float, Field(ge=0, le=1)]
    path: MusclePath
    pulls: tuple[Pull, ...] | None = None  # without any, a model borrows the shipped body's


class Sphere(Settings):
    """A contact sphere of a foot."""

    segment: str
    side: Literal["r", "l"]
    centre_m: Vector
    radius_m: PositiveFloat


class Marker(Settings):
    """Where a motion-capture marker sits on its segment."""

    name: str
    segment: str
    location_m: Vector


@dataclass(frozen=True)
class _Origin:
    """The files that a model was made from. Models that differ only in these are equal."""

    files: tuple[Path, ...] = field(default=(), compare=False)


class Model(Settings):
    """A musculoskeletal model. Parents precede their children in `segments`."""

    name: str
    credits: str
    gravity_mps2: PositiveFloat  # along −y
    coordinates: tuple[Coordinate, ...]
    segments: Annotated[tuple[Segment, ...], Field(min_length=1)]
    muscles: tuple[Muscle, ...]
    spheres: tuple[Sphere, ...]
    markers: tuple[Marker, ...] = ()
    strength: PositiveFloat | None = None  # the default of `body.strength`; None works it out
    _origin: _Origin = _Origin()

    @field_validator("muscles")
    @classmethod
    def _borrow_pulls(cls, muscles: tuple[Muscle, ...], known: ValidationInfo) -> object:
        coordinates = {c.name: c for c in known.data.get("coordinates", ())}

        def completed(muscle: Muscle) -> Muscle:
            pulls = borrowed_pulls(muscle, coordinates, _shipped())
            return muscle.model_copy(update={"pulls": pulls})

        return tuple(completed(m) if m.pulls is None else m for m in muscles)

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for parts in (self.coordinates, self.segments, self.muscles, self.markers):
            names = [part.name for part in parts]
            if repeated := {name for name in names if names.count(name) > 1}:
                raise ValueError(f"the name {min(repeated)!r} is used twice")
        frames = [GROUND]
        for segment in self.segments:
            if segment.parent not in frames:
                raise ValueError(f"{segment.name}: {unknown('parent', segment.parent, frames)}")
            frames.append(segment.name)
            for move in segment.joint:
                if abs(np.linalg.norm(move.axis) - 1) > 1e-6:
                    raise ValueError(f"{segment.name}: the axis {move.axis} is not of length 1")
        for sphere in self.spheres:
            if sphere.segment not in frames:
                raise ValueError(f"spheres: {unknown('segment', sphere.segment, frames)}")
        for marker in self.markers:
            if marker.segment not in frames:
                raise ValueError(f"{marker.name}: {unknown('segment', marker.segment, frames)}")
        used = [(s.name, move.coordinate) for s in self.segments for move in s.joint]
        used += [(m.name, name) for m in self.muscles for name in m.path.coordinates]
        pulls = [(muscle.name, pull) for muscle in self.muscles for pull in muscle.pulls or ()]
        used += [(muscle, name) for muscle, pull in pulls for name in pull.coordinates]
        coordinates, joints = self.coordinate, [f"{j}_{side}" for j in LEG_JOINTS for side in "rl"]
        for user, name in used:
            if name is not None and name not in coordinates:
                raise ValueError(f"{user}: {unknown('coordinate', name, coordinates)}")
        for muscle, pull in pulls:
            if pull.joint not in joints:
                raise ValueError(f"{muscle}: {unknown('joint', pull.joint, joints)}")
        for coordinate in self.coordinates:
            if coordinate.range[0] >= coordinate.range[1]:
                raise ValueError(f"{coordinate.name}: the range {coordinate.range} is empty")
        if self.mass_kg == 0:
            raise ValueError("the body has no mass")
        return self

    @property
    def coordinate(self) -> dict[str, Coordinate]:
        return {coordinate.name: coordinate for coordinate in self.coordinates}

    @property
    def mass_kg(self) -> float:
        return sum(segment.mass_kg for segment in self.segments)

    @property
    def weight_n(self) -> float:
        return self.mass_kg * self.gravity_mps2

    @property
    def root_coordinates(self) -> list[str]:
        """The coordinates that place the body in the world. Nothing actuates them."""
        return [move.coordinate for move in self.segments[0].joint if move.coordinate]

    @property
    def torque_driven(self) -> list[str]:
        """The joint coordinates that no muscle spans."""
        spanned = {name for muscle in self.muscles for name in muscle.path.coordinates}
        return [name for name in self.coordinate if name not in {*spanned, *self.root_coordinates}]

    @property
    def leg_joints(self) -> dict[str, list[str]]:
        """The hips, knees and ankles that it has, as `knee_r`, each with the segments beyond it."""
        beyond = {segment.name: [segment.name] for segment in self.segments}
        for segment in reversed(self.segments[1:]):
            beyond.get(segment.parent, []).extend(beyond[segment.name])
        # A patella turns with the knee's angle too, but carries no foot.
        return {
            f"{joint}_{side}": beyond[segment.name]
            for side in "rl"
            for joint, angle in LEG_JOINTS.items()
            for segment in self.segments
            if f"calcn_{side}" in beyond[segment.name]
            and any(move.coordinate == f"{angle}_{side}" for move in segment.joint)
        }

    @property
    def borrows_pulls(self) -> bool:
        """Whether some are another body's, so that its joint forces are approximate."""
        return any(pull.error is None for muscle in self.muscles for pull in muscle.pulls or ())

    @property
    def root_translations(self) -> list[str]:
        """Those along x, y and z."""
        return [self.root_translation(axis) for axis in range(3)]

    def root_translation(self, axis: int) -> str:
        """The coordinate that moves the body along the world's x (0), y (1) or z (2)."""
        for name in self.root_coordinates:
            coordinate = self.coordinate[name]
            if coordinate.kind == "translation" and coordinate.axis[axis] > 0.999:
                return name
        raise ValueError(f"no coordinate moves {self.segments[0].name} along {'xyz'[axis]}")

    def with_parts(self, **parts: object) -> Self:
        """A validated copy with other parts, which is made from the same files."""
        model = self.model_validate(dict(self) | parts)
        model._origin = self._origin
        return model

    def save(self, path: str | Path) -> None:
        """Write the model as JSON.

        Args:
            path: The file. An existing one is replaced only if it is a model that nobody has
                edited, and not the one that this model was made from.
        """
        path, header = Path(path), {"format": "gaitprior-model", "version": FORMAT_VERSION}
        unstated = {"strength"} if self.strength is None else None
        text = _one_part_a_line(
            header | self.model_dump(exclude=unstated) | {"seal": blank_seal("model")}
        )
        # As gaitprior 0.1.0 wrote this very model, with no seal.
        older = self.model_dump(exclude={"muscles": {"__all__": {"pulls"}}, "strength": True})
        unsealed = _one_part_a_line(header | {"version": 2} | older).encode()

        def is_own(found: Path) -> bool:
            return is_sealed(found, "model") or found.read_bytes() == unsealed

        write_own(path, sealed(text.encode(), "model"), is_own, self._origin.files)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        path = Path(path)
        require_file(path, max_bytes=MAX_MODEL_BYTES)
        if path.suffix.lower() == ".osim":
            raise InputError(f"{path}: an OpenSim model; convert it with 'gaitprior import-model'")
        try:
            content = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: damaged, or not a gaitprior model file ({error})") from None
        require_format(path, content, kind="model", version=FORMAT_VERSION)
        migrate(path, content["version"], MIGRATIONS, content)
        del content["format"], content["version"]
        content.pop("seal", None)
        model = validate(cls, content, source=path)
        model._origin = _Origin((path.absolute(),))
        return model


@cache
def _shipped() -> Model:
    return Model.load(SHIPPED)


def _one_part_a_line(content: dict[str, object]) -> str:
    """JSON in which a changed muscle is a changed line."""

    def entry(value: object) -> str:
        if isinstance(value, tuple) and value:
            return "[\n" + ",\n".join(f"  {json.dumps(part)}" for part in value) + "\n ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f' "{key}": {entry(v)}' for key, v in content.items()) + "\n}\n"
