"""The body that a recording is replayed on: the person's legs, at one standard size.

Bodies of one shape move alike if lengths go with their size, and times with its square root. So
the network needs to know only one size, and a child's walk is an adult's to it.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from gaitprior import assets
from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.body.anatomy import KNEE
from gaitprior.body.model import GROUND, Model, Move, Segment, stem
from gaitprior.body.scaling import leg_length_m, scaled

JOINTS = ("hip_flexion", "hip_adduction", "hip_rotation", KNEE, "ankle_angle")
LEG_COORDINATES = tuple(f"{joint}_{side}" for side in SIDES for joint in JOINTS)
SAGITTAL = tuple(name for name in LEG_COORDINATES if stem(name) in (JOINTS[0], *JOINTS[3:]))
TRANSLATIONS = ("pelvis_tx", "pelvis_ty", "pelvis_tz")
_LOWER_BODY = ("pelvis", "femur", "tibia", "talus", "calcn", "toes")


@dataclass(frozen=True)
class Body:
    """A person: a skeleton of the standard size, and by what their lengths exceed its."""

    skeleton: Model
    size: float
    mass_kg: float

    @property
    def weight_n(self) -> float:
        return self.mass_kg * self.skeleton.gravity_mps2

    @property
    def tempo(self) -> float:
        """The standard body's seconds in one of the person's."""
        return float(self.size**-0.5)

    def standardised(self, positions: pd.DataFrame) -> pd.DataFrame:
        """The person's coordinates, by time, as the standard body would go through them."""
        own = positions.filter(list(self.skeleton.coordinate))
        is_length = [self.skeleton.coordinate[name].kind == "translation" for name in own.columns]
        return own.div(np.where(is_length, self.size, 1)).set_axis(own.index * self.tempo)


@cache
def standard() -> Model:
    """The shipped body's bones."""
    return Model.load(assets.MODEL).with_parts(muscles=(), spheres=(), markers=())


def body_of(model: Model) -> Body:
    """A model's pelvis and legs, with our trunk, arms and spread of mass.

    So the network sees the same kind of body whether or not the model has a trunk or arms.
    """
    names = {*model.coordinate, *(segment.name for segment in model.segments)}
    lower = [segment for segment in standard().segments if stem(segment.name) in _LOWER_BODY]
    needed = [*(segment.name for segment in lower), *TRANSLATIONS[:2], *SAGITTAL]
    if lacking := [name for name in needed if name not in names]:
        raise InputError(f"the model lacks {', '.join(lacking)}")
    size = leg_length_m(model) / leg_length_m(standard())
    own = scaled(model.with_parts(muscles=()), length=1 / size, mass=1)
    segments = [
        s.model_copy(update={"joint": _moves_to(own, s)}) if s in lower else s
        for s in standard().segments
    ]
    coordinates = {
        move.coordinate: (own if stem(s.name) in _LOWER_BODY else standard()).coordinate[name]
        for s in segments
        for move in s.joint
        if (name := move.coordinate)
    }
    skeleton = standard().with_parts(segments=segments, coordinates=[*coordinates.values()])
    return Body(skeleton, size, model.mass_kg)


def _moves_to(model: Model, segment: Segment) -> tuple[Move, ...]:
    """The model's way from the segment's parent to it, through any segments in between."""
    segments, name, moves = {own.name: own for own in model.segments}, segment.name, []
    while name != segment.parent:
        if name == GROUND:
            raise InputError(f"the model's {segment.name} does not hang from {segment.parent}")
        moves.append(segments[name].joint)
        name = segments[name].parent
    return tuple(move for joint in reversed(moves) for move in joint)


@lru_cache
def generic_skeleton(knee_flexion_sign: int, *, has_obliquity: bool = False) -> Model:
    """The shipped bones, with the coordinates that a file of some other model has.

    OpenSim's usual models turn the pelvis by tilt, list and rotation. Ours, whose files have a
    `pelvis_obliquity`, does so in the opposite order.
    """
    model = standard()
    coordinates, segments = dict(model.coordinate), list(model.segments)
    if not has_obliquity:
        renamed = {"pelvis_obliquity": "pelvis_list"}
        moves = [
            move.model_copy(update={"coordinate": renamed.get(str(move.coordinate), name)})
            for move in segments[0].joint
            for name in [move.coordinate]
        ]
        segments[0] = segments[0].model_copy(update={"joint": (*moves[:3], *moves[:2:-1])})
        for old, new in renamed.items():
            coordinates[old] = coordinates[old].model_copy(update={"name": new})
    for name in (f"{KNEE}_{side}" for side in SIDES):
        if coordinates[name].flexion_sign != knee_flexion_sign:
            axis = tuple(-part for part in coordinates[name].axis)
            coordinates[name] = coordinates[name].model_copy(update={"axis": axis})
            segments = [_reversed(segment, name) for segment in segments]
    return model.with_parts(segments=segments, coordinates=[*coordinates.values()])


def _reversed(segment: Segment, coordinate: str) -> Segment:
    """The segment, if a coordinate were counted the other way."""

    def of(move: Move) -> Move:
        terms = tuple(term * (-1) ** power for power, term in enumerate(move.polynomial))
        is_moved = move.coordinate == coordinate
        return move.model_copy(update={"polynomial": terms}) if is_moved else move

    return segment.model_copy(update={"joint": tuple(map(of, segment.joint))})


def joint_signs(skeleton: Model) -> dict[str, float]:
    """For each of `LEG_COORDINATES` that it has, whether it counts as the standard body does."""
    return {
        name: float(np.sign(np.dot(own.axis, standard().coordinate[name].axis)))
        for name in LEG_COORDINATES
        if (own := skeleton.coordinate.get(name))
    }
