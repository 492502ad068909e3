"""Rigid-body kinematics and inverse dynamics, by recursive Newton–Euler over elementary moves."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import casadi as ca
import numpy as np

from gaitprior.body import polynomial
from gaitprior.body.model import GROUND, Coordinate, Model, Move, Segment
from gaitprior.body.smooth import positive

JOINT_STIFFNESS_NM_PER_RAD = 1.0
LIMIT_STIFFNESS_NM_PER_RAD2 = 5000.0
_LIMIT_SMOOTHING_RAD = 0.01


class Motion(NamedTuple):
    """One instant of the coordinates, by name."""

    position: Mapping[str, ca.SX]
    velocity: Mapping[str, ca.SX]
    acceleration: Mapping[str, ca.SX]


class Wrench(NamedTuple):
    """A force, and a moment about a frame's origin, both in that frame."""

    force_n: ca.SX
    moment_nm: ca.SX

    def plus(self, other: "Wrench", factor: float = 1.0) -> "Wrench":
        return Wrench(*(mine + factor * its for mine, its in zip(self, other, strict=True)))


NO_WRENCH = Wrench(ca.SX.zeros(3), ca.SX.zeros(3))


@dataclass(frozen=True)
class Frame:
    """A frame's pose in the world, and its motion in its own axes."""

    rotation: ca.SX
    origin_m: ca.SX
    velocity_mps: ca.SX
    spin_radps: ca.SX
    acceleration_mps2: ca.SX  # includes the upward acceleration that stands in for gravity
    spin_rate_radps2: ca.SX

    def point_m(self, local_m: ca.SX) -> ca.SX:
        return self.origin_m + self.rotation @ local_m

    def velocity_at(self, local_m: ca.SX) -> ca.SX:
        return self.velocity_mps + ca.cross(self.spin_radps, local_m)

    def acceleration_at(self, local_m: ca.SX) -> ca.SX:
        centripetal = ca.cross(self.spin_radps, ca.cross(self.spin_radps, local_m))
        return self.acceleration_mps2 + ca.cross(self.spin_rate_radps2, local_m) + centripetal


# Turns the name and value of one of `segment_parameters` into what the equations use for it.
Reader = Callable[[str, float], ca.SX | float]


def segment_parameters(segment: Segment) -> Iterator[tuple[str, float]]:
    """The numbers of a segment that change with a body's size, by name."""
    yield f"{segment.name}/mass_kg", segment.mass_kg
    yield from numbered(f"{segment.name}/mass_centre_m", segment.mass_centre_m)
    yield from numbered(f"{segment.name}/inertia_kgm2", np.ravel(segment.inertia_kgm2))
    for i, move in enumerate(segment.joint):
        if move.kind == "translation":
            yield from numbered(f"{segment.name}/joint_m/{i}", move.polynomial)


def numbered(name: str, values: Iterable[float]) -> list[tuple[str, float]]:
    return [(f"{name}/{i}", float(value)) for i, value in enumerate(values)]


class _Link:
    """A move at one instant: it carries motion outwards and wrenches inwards."""

    def __init__(self, move: Move, coefficients: list[ca.SX | float], motion: Motion) -> None:
        self.move = move
        self.axis = ca.SX(ca.DM(move.axis))
        q, dq, ddq = (ca.SX(part[move.coordinate] if move.coordinate else 0) for part in motion)
        derivatives = []
        for _ in range(3):
            derivatives.append(ca.SX(polynomial.evaluate(coefficients, [q], len(coefficients) - 1)))
            coefficients = [power * c for power, c in enumerate(coefficients)][1:] or [0.0]
        self.amount, self.slope, curvature = derivatives
        self.rate = self.axis * (self.slope * dq)
        self.rate_of_rate = self.axis * (self.slope * ddq + curvature * dq**2)
        if move.kind == "rotation":
            along = self.axis @ self.axis.T
            across = ca.cos(self.amount) * (ca.SX.eye(3) - along)
            self.turn = along + across + ca.sin(self.amount) * ca.skew(self.axis)

    def outward(self, frame: Frame) -> Frame:
        if self.move.kind == "translation":
            offset = self.axis * self.amount
            coriolis = 2 * ca.cross(frame.spin_radps, self.rate)
            return replace(
                frame,
                origin_m=frame.point_m(offset),
                velocity_mps=frame.velocity_at(offset) + self.rate,
                acceleration_mps2=frame.acceleration_at(offset) + coriolis + self.rate_of_rate,
            )
        back = self.turn.T
        spin = back @ frame.spin_radps
        spin_rate = back @ frame.spin_rate_radps2 + ca.cross(spin, self.rate) + self.rate_of_rate
        return Frame(
            rotation=frame.rotation @ self.turn,
            origin_m=frame.origin_m,
            velocity_mps=back @ frame.velocity_mps,
            spin_radps=spin + self.rate,
            acceleration_mps2=back @ frame.acceleration_mps2,
            spin_rate_radps2=spin_rate,
        )

    def inward(self, wrench: Wrench) -> tuple[Wrench, ca.SX]:
        """The wrench in the frame before the move, and its share on the move's coordinate."""
        force, moment = wrench
        if self.move.kind == "translation":
            moved = Wrench(force, moment + ca.cross(self.axis * self.amount, force))
            return moved, self.slope * ca.dot(self.axis, force)
        return Wrench(self.turn @ force, self.turn @ moment), self.slope * ca.dot(self.axis, moment)


class _Frames(Mapping[str, Frame]):
    """Each frame is worked out when it is first read, as most users need only a few."""

    def __init__(self, names: Iterable[str], work_out: Callable[[str], Frame]) -> None:
        self._names, self._work_out = tuple(names), cache(work_out)

    def __getitem__(self, name: str) -> Frame:
        return self._work_out(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Skeleton:
    """A model's segments at one instant of a motion.

    On a slope the axes stay with the ground, x along it and y across it, and gravity is tilted.
    """

    def __init__(
        self,
        model: Model,
        motion: Motion,
        slope_rad: ca.SX | float = 0.0,
        read: Reader = lambda _, value: value,
    ) -> None:
        zero, up = ca.SX.zeros(3), model.gravity_mps2 * levelling(slope_rad)[1, :].T
        self.model, self._motion, self._read = model, motion, read
        self._segments = {segment.name: segment for segment in model.segments}
        self._links = cache(self._joint)
        self._ground = Frame(ca.SX(ca.DM(np.eye(3))), zero, zero, zero, up, zero)
        self.frames = _Frames([GROUND, *self._segments], self._frame)

    def _frame(self, name: str) -> Frame:
        if name == GROUND:
            return self._ground
        frame = self.frames[self._segments[name].parent]
        for link in self._links(name):
            frame = link.outward(frame)
        return frame

    def _joint(self, name: str) -> list[_Link]:
        links = []
        for i, move in enumerate(self._segments[name].joint):
            coefficients: list[ca.SX | float] = list(move.polynomial)
            if move.kind == "translation":
                coefficients = self._numbers(f"{name}/joint_m/{i}", move.polynomial)
            links.append(_Link(move, coefficients, self._motion))
        return links

    def _numbers(self, name: str, values: Iterable[float]) -> list[ca.SX | float]:
        return [self._read(*number) for number in numbered(name, values)]

    def inertial_wrench(self, segment: Segment) -> Wrench:
        """What it takes to move a segment as it moves, against gravity."""
        name, frame = segment.name, self.frames[segment.name]
        centre = ca.SX(ca.vertcat(*self._numbers(f"{name}/mass_centre_m", segment.mass_centre_m)))
        moments = self._numbers(f"{name}/inertia_kgm2", np.ravel(segment.inertia_kgm2))
        inertia = ca.vertcat(*moments).reshape((3, 3)).T
        force = self._read(f"{name}/mass_kg", segment.mass_kg) * frame.acceleration_at(centre)
        gyroscopic = ca.cross(frame.spin_radps, inertia @ frame.spin_radps)
        moment = inertia @ frame.spin_rate_radps2 + gyroscopic + ca.cross(centre, force)
        return Wrench(force, moment)

    def rnea(
        self, segments: Iterable[Segment], external: Iterable[tuple[str, Wrench]] = ()
    ) -> dict[str, ca.SX]:
        """The generalised forces that move `segments`, given the wrenches applied to them.

        They add up: the results for the parts of a body sum to its inverse dynamics.
        """
        wrenches = {segment.name: self.inertial_wrench(segment) for segment in segments}
        for name, wrench in external:
            wrenches[name] = wrenches.get(name, NO_WRENCH).plus(wrench, -1.0)
        forces: dict[str, ca.SX] = defaultdict(float)
        for segment in reversed(self.model.segments):
            if segment.name not in wrenches:
                continue
            wrench = wrenches[segment.name]
            for link in reversed(self._links(segment.name)):
                wrench, share = link.inward(wrench)
                if link.move.coordinate:
                    forces[link.move.coordinate] += share
            wrenches[segment.parent] = wrenches.get(segment.parent, NO_WRENCH).plus(wrench)
        return dict(forces)


def levelling(slope_rad: ca.SX | float) -> ca.SX:
    """The rotation from the axes of ground that rises along x to axes whose y is vertical."""
    cos, sin = ca.cos(ca.SX(slope_rad)), ca.sin(ca.SX(slope_rad))
    return ca.blockcat([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def pelvis_angles(turn: ca.SX) -> dict[str, ca.SX]:
    """Tilt, list and rotation in that order, as recordings have them, whatever the model's own."""
    return {
        "pelvis_tilt": ca.atan2(-turn[0, 1], turn[1, 1]),
        "pelvis_list": ca.asin(turn[2, 1]),
        "pelvis_rotation": ca.atan2(-turn[2, 0], turn[2, 2]),
    }


def passive_moment_nm(coordinate: Coordinate, angle: ca.SX) -> ca.SX:
    """Soft tissue at a joint: a weak spring, and stiff end stops."""
    moment = JOINT_STIFFNESS_NM_PER_RAD * (coordinate.default - angle)
    if coordinate.passive_limits:
        low, high = coordinate.passive_limits
        below = positive(low - angle, _LIMIT_SMOOTHING_RAD)
        above = positive(angle - high, _LIMIT_SMOOTHING_RAD)
        moment += LIMIT_STIFFNESS_NM_PER_RAD2 * (below**2 - above**2)
    return moment


def branches(model: Model) -> list[list[Segment]]:
    """The segments in unbranched chains, such as a leg, whose dynamics are small to derive."""
    parents = [segment.parent for segment in model.segments]
    chains: list[list[Segment]] = []
    for segment in model.segments:
        if chains and chains[-1][-1].name == segment.parent and parents.count(segment.parent) == 1:
            chains[-1].append(segment)
        else:
            chains.append([segment])
    return chains
