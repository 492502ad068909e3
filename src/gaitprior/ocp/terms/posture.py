"""How far the body is from a pose."""

from collections.abc import Iterator, Mapping

import numpy as np

from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.node import Node


def posture(node: Node, pose: Mapping[str, float | np.ndarray]) -> Iterator[Kernel]:
    """The squared distance of some coordinates from their values, in radians and metres.

    A coordinate may have a value for each node, and is free where that is NaN.
    """
    values = {name: np.broadcast_to(q, node.mesh.nodes) for name, q in pose.items()}
    if misses := [node.miss(node.motion.position[name], q, 1) for name, q in values.items()]:
        yield node.squares("posture", misses)
