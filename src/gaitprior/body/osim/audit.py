"""What an OpenSim model holds that ours cannot, and what the import leaves out of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import opensim

from gaitprior.body.model import GROUND, Coordinate, MusclePath
from gaitprior.body.osim import Report
from gaitprior.body.osim.joints import unsupported_joints
from gaitprior.body.osim.paths import DISPUTED_M, disputed, spans
from gaitprior.body.osim.posing import Poser, as_tuple
from gaitprior.body.osim.tree import Tree, named, parts
from gaitprior.body.polynomial import MAX_VARIABLES

# The import reads these, or they only serve one that it reads, or they are only for the eye.
_READ = (
    *(opensim.Frame, opensim.Joint, opensim.Coordinate, opensim.Constraint, opensim.Marker),
    *(opensim.WrapObject, opensim.Geometry),
)


def unsupported_structure(model: opensim.Model) -> Iterator[str]:
    """Why the model is not one tree of bodies whose coordinates have names of their own."""
    tree = Tree(model)
    for joint in tree.closing_loops:
        yield f"joint {joint.getName()} closes a loop"
    if len(roots := [link.outer for link in tree.links if link.inner == GROUND]) > 1:
        yield f"only one body may be joined to the ground, not {' and '.join(roots)}"
    uses = Counter(coordinate.getName() for coordinate in parts(model, opensim.Coordinate))
    for name, count in uses.items():
        if count > 1:
            yield f"{count} coordinates are named {name}"


def unsupported(poser: Poser, coordinates: list[Coordinate]) -> Iterator[str]:
    yield from unsupported_joints(poser.model)
    yield from _unsupported_feet(poser)
    gravity = as_tuple(poser.model.getGravity())
    if gravity[0] or gravity[2] or gravity[1] >= 0:
        yield f"gravity {gravity} does not point along -y"
    if not coordinates:
        yield "no coordinate is free"
        return
    for muscle, count in zip(poser.muscles, spans(poser, coordinates).sum(axis=0), strict=True):
        if count > MAX_VARIABLES:
            yield f"muscle {muscle} spans {count} coordinates, and the limit is {MAX_VARIABLES}"


def _unsupported_feet(poser: Poser) -> Iterator[str]:
    feet = [f"{part}_{side}" for part in ("calcn", "toes") for side in "rl"]
    if missing := [name for name in feet if name not in poser.tree.bodies]:
        yield f"no body named {', '.join(missing)} to carry the contact spheres"
        return
    for side in "rl":
        ahead_m, up_m, across_m = poser.toe_joint_m(side)
        if ahead_m <= np.hypot(up_m, across_m):
            yield f"toes_{side} does not lie along the x axis of calcn_{side}"


def report(poser: Poser, coordinates: list[Coordinate], fitted: dict[str, MusclePath]) -> Report:
    model = poser.model
    disabled = [name for name in named(model, opensim.Muscle) if name not in poser.muscles]
    idle = [name for name in poser.muscles if name not in fitted]
    forces = [force for force in parts(model, opensim.Force) if force.get_appliesForce()]
    lists = {
        "Locked in the file, and so fixed": [
            name for name, coordinate in poser.coordinates.items() if coordinate.get_locked()
        ],
        "Named by their paths, as they have namesakes": [
            name
            for kind in (opensim.Body, opensim.Muscle, opensim.Marker)
            for name, part in named(model, kind).items()
            if name != part.getName()
        ],
        "Muscles left out, as the file disables them": disabled,
        "Muscles left out, as they move no joint": idle,
        "Other forces left out": _by_class(f for f in forces if not opensim.Muscle.safeDownCast(f)),
        "Other parts left out": _by_class(_unread(model)),
        f"Moment arms in places over {1e3 * DISPUTED_M:g} mm from those that OpenSim reports": (
            disputed(poser, coordinates, fitted)
        ),
    }
    return Report(
        mass_kg=model.getTotalMass(poser.state),
        muscles=sum(1 for _ in model.getMuscleList()),
        muscles_left_out=len(disabled) + len(idle),
        notes=tuple(f"{what}: {', '.join(names)}." for what, names in lists.items() if names),
    )


def _unread(model: opensim.Model) -> Iterator[Any]:
    """Contact geometry, controllers, sensors and whatever else is neither read nor a force."""
    components = list(model.getComponentsList())
    owners = {component.getOwner().getAbsolutePathString() for component in components}
    forces = tuple(f"{force.getAbsolutePathString()}/" for force in parts(model, opensim.Force))
    for component in components:
        path = component.getAbsolutePathString()
        is_container = path in owners or component.getConcreteClassName().endswith("Set")
        is_read = any(kind.safeDownCast(component) for kind in _READ)
        if not (is_container or is_read or f"{path}/".startswith(forces)):
            yield component


def _by_class(components: Iterable[Any]) -> list[str]:
    names = defaultdict(list)
    for component in components:
        names[component.getConcreteClassName()].append(component.getName())
    return [f"{len(own)} {kind} ({', '.join(own)})" for kind, own in names.items()]
