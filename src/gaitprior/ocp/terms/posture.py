"""How far the body is from a pose."""

from collections.abc import Iterator, Mapping

from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.node import Node


def posture(node: Node, pose: Mapping[str, float]) -> Iterator[Kernel]:
    """The squared distance of some coordinates from their values, in radians and metres."""
    if misses := [node.motion.position[name] - node.constant(q) for name, q in pose.items()]:
        yield node.squares("posture", misses)
