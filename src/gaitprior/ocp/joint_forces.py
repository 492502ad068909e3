"""The forces between the bones at the hips, knees and ankles. See docs/joint-loads.md."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

import casadi as ca
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.body import polynomial
from gaitprior.body.edited import EditedBody
from gaitprior.body.model import Muscle, Pull
from gaitprior.nlp.mesh import Quantity
from gaitprior.ocp.devices import band_wrenches
from gaitprior.ocp.dynamics import load_wrenches
from gaitprior.ocp.formulas import Formula
from gaitprior.ocp.muscles import muscle_force_n
from gaitprior.ocp.node import Node, named
from gaitprior.ocp.outputs import replayed
from gaitprior.ocp.solution import Solution


def joint_force_bw(
    node: Node, joint: str, tension_n: Callable[[Node, str], ca.SX] = muscle_force_n
) -> ca.SX:
    """The force of a joint on the segment beyond it, in that segment's axes, in body weights.

    It is what moves all that lies beyond the joint, less what the ground, the muscles that cross
    the joint, and any load or band give it.

    Args:
        node: The instant.
        joint: `hip_r`, `knee_r`, `ankle_r`, or one of the left.
        tension_n: Gives a muscle's force at the node, by its name.
    """
    model, skeleton, weight_n = node.model, node.skeleton, node.number("weight_n")
    if not (beyond := model.leg_joints.get(joint)):
        raise InputError(unknown("joint", joint, model.leg_joints))
    needed_n = -weight_n * ca.vertcat(
        *(node.ground_force_bw(f"grf_{a}{joint[-2:]}") for a in "xyz")
    )
    for segment in model.segments:
        if segment.name in beyond:
            inertial_n = skeleton.inertial_wrench(segment).force_n
            needed_n += skeleton.frames[segment.name].rotation @ inertial_n
    for name, wrench in *load_wrenches(node), *band_wrenches(node):
        if name in beyond:
            needed_n -= skeleton.frames[name].rotation @ wrench.force_n
    force_n = skeleton.frames[beyond[0]].rotation.T @ needed_n
    for muscle, pull in _crossing(node, joint):
        angles = [node.motion.position[name] for name in pull.coordinates]
        direction = polynomial.evaluate([*map(ca.DM, pull.coefficients)], angles, pull.order)
        force_n -= tension_n(node, muscle.name) * direction
    return force_n / weight_n


def _crossing(node: Node, joint: str) -> Iterator[tuple[Muscle, Pull]]:
    for muscle in node.model.muscles:
        yield from ((muscle, pull) for pull in muscle.pulls or () if pull.joint == joint)


@lru_cache(maxsize=4)  # a report and a summary each read them several times
def joint_forces_bw(solution: Solution) -> pd.DataFrame:
    """At each node, `joint_force/knee_x_r` and so on, and their size as `joint_force/knee_r`.

    They follow from the muscle forces that the solution holds. A joint that no muscle crosses has
    no columns, as its force is mostly that of the muscles.
    """
    tensions = [Quantity(_tension(name)) for name in solution.body.muscles]
    forces_bw = replayed(_joint_forces, solution.body, solution, tensions)
    return forces_bw.reindex(range(len(solution.nodes))).set_axis(solution.nodes.index)


def with_joint_forces(solution: Solution) -> Solution:
    """A copy whose nodes have those columns too."""
    return replace(solution, nodes=solution.nodes.join(joint_forces_bw(solution)))


def _tension(muscle: str) -> str:
    return f"muscle_force/{muscle}"


def _joint_forces(body: EditedBody) -> Iterator[Formula]:
    node = Node(body)
    for joint in body.model.leg_joints:
        if any(_crossing(node, joint)):
            force_bw = joint_force_bw(node, joint, lambda at, m: at.variable(_tension(m)))
            parts = {f"{joint[:-2]}_{a}{joint[-2:]}": force_bw[i] for i, a in enumerate("xyz")}
            parts[joint] = ca.norm_2(force_bw)
            yield node.formula({named("joint_force", name): v for name, v in parts.items()})
