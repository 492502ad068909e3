"""The loads and devices that a body carries, as hulls of balls. Their shapes are schematic."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from gaitprior.analysis.words import part_in_words
from gaitprior.body.devices import FEET, STOP_STIFFNESS_NM_PER_RAD
from gaitprior.body.edited import EditedBody
from gaitprior.body.edits import side_of
from gaitprior.body.model import Model, Vector, stem
from gaitprior.plots.body import Ball, size_of

COLORS = {"Load": "#5b4a3a", "Spring": "#009E73", "Motor": "#7b4fb0", "Brace": "#30363d"}
_WATER_KG_PER_M3 = 1000
_ROD_M, _HUB_M = 0.011, 0.028
_OUTSIDE_M = {"pelvis": 0.17, "torso": 0.17, "femur": 0.09, "tibia": 0.07}  # of each one's flesh
_OUTSIDE_OTHERS_M = 0.06


class Gear(NamedTuple):
    kind: str  # one of `COLORS`
    name: str
    hulls: list[list[Ball]]


def gear(body: EditedBody) -> Iterator[Gear]:
    """A load is a ball of water of its mass, and a device a hinge beside its joint."""
    model, devices = body.model, body.devices
    for segment, mass_kg, place_m in body.loads:
        if mass_kg:
            radius_m = math.cbrt(mass_kg / _WATER_KG_PER_M3 / (4 / 3 * math.pi))
            name = f"Load of {mass_kg:g} kg on the {part_in_words(segment)}"
            yield Gear("Load", name, [[Ball(segment, radius_m, place_m)]])
    stops = [s for s in devices.springs if s.stiffness_nm_per_rad == STOP_STIFFNESS_NM_PER_RAD]
    at_joints = {
        "Spring": [spring.coordinate for spring in devices.springs if spring not in stops],
        "Motor": list(devices.motors),
        "Brace": [*devices.braced, *(stop.coordinate for stop in stops)],
    }
    for layer, (kind, coordinates) in enumerate(at_joints.items()):
        for name in dict.fromkeys(coordinates):
            hinge = _hinge(model, name, further_m=layer * _ROD_M)
            yield Gear(kind, f"{kind} at the {part_in_words(name)}", hinge)
    if devices.band:
        ends = [Ball(s.name, _ROD_M, s.mass_centre_m) for s in model.segments if s.name in FEET]
        yield Gear("Spring", "Spring between the feet", [ends])


def _hinge(model: Model, coordinate: str, further_m: float) -> list[list[Ball]]:
    """A hub, and a rod along the segment on either side of it."""
    scale, outward = size_of(model), -1 if side_of(coordinate) == "_l" else 1

    def beside(segment: str, place_m: Vector, radius_m: float = _ROD_M) -> Ball:
        z_m = scale * (_OUTSIDE_M.get(stem(segment), _OUTSIDE_OTHERS_M) + further_m)
        return Ball(segment, scale * radius_m, (place_m[0], place_m[1], outward * z_m))

    moved = next(s for s in model.segments if any(m.coordinate == coordinate for m in s.joint))
    above = next(s for s in model.segments if s.name == moved.parent)
    # The talus has no length, so the ankle's rod runs along the foot.
    children = (s for s in model.segments if s.parent == moved.name)
    below = moved if any(moved.mass_centre_m) else next(children, moved)
    joint = beside(moved.name, (0, 0, 0))
    rods = [[joint, beside(s.name, s.mass_centre_m)] for s in (above, below)]
    return [[beside(moved.name, (0, 0, 0), _HUB_M)], *rods]
