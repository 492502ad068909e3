"""OpenSim's bodies and joints, as segments joined by elementary moves."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import opensim
from scipy.spatial.transform import Rotation

from gaitprior.body.model import Coordinate, Kind, Move, Segment
from gaitprior.body.osim.posing import Poser, as_tuple, evaluate
from gaitprior.body.osim.tree import parts

_X, _Y, _Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_ROTATION_AXES = {
    "WeldJoint": (),
    "PinJoint": (_Z,),
    "UniversalJoint": (_X, _Y),
    "GimbalJoint": (_X, _Y, _Z),
}
_TOLERANCE = {"rotation": 1e-3, "translation": 5e-5}  # RMS of a curved joint's fit, rad and m
_MAX_ORDER = 9


def unsupported_joints(model: opensim.Model) -> list[str]:
    problems = []
    for joint in parts(model, opensim.Joint):
        kind = joint.getConcreteClassName()
        if kind not in (*_ROTATION_AXES, "CustomJoint"):
            problems.append(f"joint {joint.getName()} is a {kind}")
        elif any(axis.getCoordinateNames().size() > 1 for axis in _custom_axes(joint)):
            problems.append(f"joint {joint.getName()} has an axis with several coordinates")
    for coordinate in parts(model, opensim.Coordinate):
        if coordinate.get_prescribed() and not coordinate.get_locked():
            problems.append(f"coordinate {coordinate.getName()} follows a prescribed motion")
    for constraint in parts(model, opensim.Constraint):
        coupler = opensim.CoordinateCouplerConstraint.safeDownCast(constraint)
        simple = coupler and coupler.getIndependentCoordinateNames().getSize() == 1
        if constraint.get_isEnforced() and not simple:
            problems.append(f"constraint {constraint.getName()} is not a one-to-one coupler")
    return problems


def read_segments(poser: Poser, coordinates: list[Coordinate]) -> list[Segment]:
    free = {coordinate.name: coordinate for coordinate in coordinates}
    segments = []
    for link in poser.tree.links:
        body = poser.tree.bodies[link.outer]
        xx, yy, zz, xy, xz, yz = (body.get_inertia().get(i) for i in range(6))
        moves = [
            *_offset(link.joint.getParentFrame()),
            *_articulation(link.joint, poser, free),
            *_undone(_offset(link.joint.getChildFrame())),
        ]
        moves = [move for move in moves if any(move.polynomial)]
        segments.append(
            Segment(
                name=link.outer,
                parent=link.inner,
                joint=tuple(_undone(moves) if link.is_reversed else moves),
                mass_kg=body.getMass(),
                mass_centre_m=as_tuple(body.getMassCenter()),
                inertia_kgm2=((xx, xy, xz), (xy, yy, yz), (xz, yz, zz)),
            )
        )
    return segments


def _undone(moves: list[Move]) -> list[Move]:
    """The moves that lead back."""
    return [
        move.model_copy(update={"polynomial": tuple(-term for term in move.polynomial)})
        for move in reversed(moves)
    ]


def _offset(frame: Any) -> list[Move]:
    """The fixed moves from a body to a frame on it."""
    transform = frame.findTransformInBaseFrame()
    matrix = [[transform.R().get(i, j) for j in range(3)] for i in range(3)]
    vectors: dict[Kind, Any] = {
        "translation": as_tuple(transform.p()),
        "rotation": Rotation.from_matrix(matrix).as_rotvec(),
    }
    return [
        Move(kind=kind, axis=_unit(vector), polynomial=(float(np.linalg.norm(vector)),))
        for kind, vector in vectors.items()
        if np.linalg.norm(vector) > 1e-12
    ]


def _custom_axes(joint: Any) -> list[Any]:
    """A custom joint's axes, in the order in which they act: translations, then rotations."""
    custom = opensim.CustomJoint.safeDownCast(joint)
    order = (3, 4, 5, 0, 1, 2) if custom else ()
    return [custom.getSpatialTransform().getTransformAxis(i) for i in order]


def _articulation(joint: Any, poser: Poser, free: dict[str, Coordinate]) -> Iterator[Move]:
    def move(kind: Kind, axis: Any, name: str | None, amount: Callable[[float], float]) -> Move:
        driver = free.get(poser.driver(name)) if name else None
        if name is None or driver is None:
            fixed = amount(poser.resolve(name, {}) if name else 0.0)
            return Move(kind=kind, axis=_unit(axis), polynomial=(fixed,))
        x = np.linspace(*driver.range, 101)
        y = np.array([amount(poser.resolve(name, {driver.name: value})) for value in x])
        return Move(
            kind=kind, axis=_unit(axis), coordinate=driver.name, polynomial=_fit(x, y, kind)
        )

    for i, direction in enumerate(_ROTATION_AXES.get(joint.getConcreteClassName(), ())):
        yield move("rotation", direction, joint.get_coordinates(i).getName(), float)
    for i, axis in enumerate(_custom_axes(joint)):
        name = axis.get_coordinates(0) if axis.getCoordinateNames().size() else None
        amount = partial(evaluate, axis.get_function())
        yield move("translation" if i < 3 else "rotation", as_tuple(axis.get_axis()), name, amount)


def _fit(x: np.ndarray, y: np.ndarray, kind: Kind) -> tuple[float, ...]:
    """The polynomial of the lowest order that follows the curve."""
    for order in range(1, _MAX_ORDER + 1):
        coefficients = np.polynomial.polynomial.polyfit(x, y, order)
        if np.std(np.polynomial.polynomial.polyval(x, coefficients) - y) < _TOLERANCE[kind]:
            break
    return tuple(coefficients.round(12).tolist())  # so that a plain hinge is exactly (0, 1)


def _unit(vector: Any) -> tuple[float, float, float]:
    x, y, z = np.divide(vector, np.linalg.norm(vector)).tolist()
    return x, y, z
