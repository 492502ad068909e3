"""Cost terms for the load on a joint: its squared force in body weights, as a mean of both legs."""

from collections.abc import Iterator
from functools import partial

import casadi as ca

from gaitprior.base.channels import SIDES
from gaitprior.body.pulls import LEG_JOINTS
from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.joint_forces import joint_force_bw
from gaitprior.ocp.node import Node
from gaitprior.ocp.terms import Term


def _joint_force(node: Node, joint: str) -> Iterator[Kernel]:
    for side in SIDES:
        force_bw = joint_force_bw(node, f"{joint}_{side}")
        yield node.squares(f"{joint}_joint_force", ca.vertsplit(force_bw / len(SIDES) ** 0.5))


JOINT_TERMS: dict[str, Term] = {
    f"{joint}_joint_force": partial(_joint_force, joint=joint) for joint in LEG_JOINTS
}
