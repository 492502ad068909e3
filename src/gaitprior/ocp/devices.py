"""What a body wears: loads on its segments, and springs and motors across its joints."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import casadi as ca
import numpy as np

from gaitprior.body.model import Model
from gaitprior.body.skeleton import Skeleton, Wrench
from gaitprior.edits import Edit, Load, by_part
from gaitprior.ocp.node import Node
from gaitprior.scenario import Body


def load_wrenches(node: Node, skeleton: Skeleton, body: Body) -> Iterator[tuple[str, Wrench]]:
    """Each load's weight and inertia, as a wrench on the segment that carries it."""
    centres_m = {segment.name: segment.mass_centre_m for segment in node.model.segments}
    for name, load in _loads(node.model, body):
        place_m = np.add(centres_m[name], (load.forward_m, load.up_m, 0))
        point_m = ca.vertcat(*map(node.constant, place_m))
        force_n = -node.constant(load.mass_kg) * skeleton.frames[name].acceleration_at(point_m)
        yield name, Wrench(force_n, ca.cross(point_m, force_n))


def load_kg(model: Model, body: Body) -> float:
    return sum(load.mass_kg for _, load in _loads(model, body))


def device_moments_nm(node: Node, body: Body) -> dict[str, ca.SX]:
    """Of the springs and exoskeletons together, by coordinate."""
    moments: dict[str, ca.SX] = defaultdict(float)
    for name, spring in _by_joint(node.model, body.springs, "body.springs"):
        deflection = node.motion.position[name] - node.constant(np.radians(spring.neutral_deg))
        moments[name] -= node.constant(spring.stiffness_nm_per_rad) * deflection
    for name in exoskeleton_limits_nm(node.model, body):
        moments[name] += node.exoskeleton_nm(name)
    return moments


def exoskeleton_limits_nm(model: Model, body: Body) -> dict[str, np.ndarray]:
    """The lowest and highest torque, by coordinate. Motors on the same one add up."""
    limits: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for name, motor in _by_joint(model, body.exoskeletons, "body.exoskeletons"):
        limits[name] += motor.min_nm, motor.max_nm
    return dict(limits)


def _loads(model: Model, body: Body) -> Iterator[tuple[str, Load]]:
    segments = [segment.name for segment in model.segments]
    return by_part(body.loads, segments, key="body.loads", what="segment")


def _by_joint(model: Model, edits: Mapping[str, Edit], key: str) -> Iterator[tuple[str, Edit]]:
    angles = (c.name for c in model.coordinates if c.kind == "rotation")
    joints = [name for name in angles if name not in model.root_coordinates]
    return by_part(edits, joints, key=key, what="joint angle")
