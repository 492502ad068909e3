"""A cost term for the risk of catching a foot on the ground."""

import casadi as ca

from gaitprior.body.model import stem
from gaitprior.ocp.node import Node

_BUMP_M = 0.008  # the risk falls by e for each such height
_SWING_PER_SPEED = 3.0  # a foot in mid-swing is about this much faster than the body


def tripping(node: Node) -> ca.SX:
    """How low the toes pass while they move fast. Without it, they skim the ground."""
    risk = ca.SX(0)
    for i, sphere in enumerate(node.body.spheres):
        if stem(sphere.segment) == "toes":
            frame, centre_m = (
                node.skeleton.frames[sphere.segment],
                node.vector(f"sphere/{i}/centre_m"),
            )
            height_m = frame.point_m(centre_m)[1] - node.parameter(f"sphere/{i}/radius_m")
            forward_mps = (frame.rotation @ frame.velocity_at(centre_m))[0]
            swing = forward_mps / (_SWING_PER_SPEED * node.speed_mps)
            risk += swing**4 / (1 + ca.exp(height_m / _BUMP_M))
    return risk
