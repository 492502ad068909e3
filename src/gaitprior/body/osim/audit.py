"""What an OpenSim model holds that ours cannot, and what the import leaves out of it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from gaitprior.body.model import Coordinate, MusclePath
from gaitprior.body.osim.joints import unsupported_joints
from gaitprior.body.osim.paths import DISPUTED_M, disputed, spans
from gaitprior.body.osim.posing import Poser, as_tuple
from gaitprior.body.polynomial import MAX_VARIABLES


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
    if missing := [name for name in feet if not poser.model.getBodySet().contains(name)]:
        yield f"no body named {', '.join(missing)} to carry the contact spheres"
        return
    for side in "rl":
        ahead_m, up_m, across_m = poser.toe_joint_m(side)
        if ahead_m <= np.hypot(up_m, across_m):
            yield f"toes_{side} does not lie along the x axis of calcn_{side}"


def differences(
    poser: Poser, coordinates: list[Coordinate], fitted: dict[str, MusclePath]
) -> list[str]:
    """A sentence for each way in which the converted model is not OpenSim's."""
    model = poser.model
    muscles = {muscle.getName(): muscle.getName() in poser.muscles for muscle in model.getMuscles()}
    others = Counter(
        force.getConcreteClassName()
        for force in model.getForceSet()
        if force.get_appliesForce() and force.getName() not in muscles
    )
    lists = {
        "Locked in the file, and so fixed": [
            name for name, coordinate in poser.coordinates.items() if coordinate.get_locked()
        ],
        "Muscles left out, as the file disables them": [n for n, on in muscles.items() if not on],
        "Muscles left out, as they move no joint": [n for n in poser.muscles if n not in fitted],
        "Other forces left out": [f"{count} {kind}" for kind, count in others.items()],
        f"Moment arms in places over {1e3 * DISPUTED_M:g} mm from those that OpenSim reports": (
            disputed(poser, coordinates, fitted)
        ),
    }
    return [f"{what}: {', '.join(names)}." for what, names in lists.items() if names]
