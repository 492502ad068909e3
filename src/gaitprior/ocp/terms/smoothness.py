"""Cost terms against motion that alternates from node to node."""

import casadi as ca

from gaitprior.base.channels import FORCES
from gaitprior.nlp.mesh import Tap
from gaitprior.ocp.node import Node, named

# The second derivatives, by the share of the half cycle, that make a roughness of 1.
ROUGH_ANGLE_RAD = 300.0
ROUGH_VERTICAL_BW = 1_000.0
ROUGH_HORIZONTAL_BW = 400.0
_TWITCH_PER_S = 30.0  # the rate of tendon stretch that makes a cost of 1


def roughness(node: Node) -> ca.SX:
    """The squared curvature, by gait phase, of the angles and ground forces.

    A central difference is blind to motion that alternates from node to node, so an unchecked
    solve shakes at no cost in damping. Finer meshes pay the same, and so give the same gait.
    """
    angles = [c.name for c in node.model.coordinates if c.kind == "rotation"]
    scales = {f"position/{name}": ROUGH_ANGLE_RAD for name in angles}
    for name in FORCES:
        scales[f"force/{name}"] = ROUGH_VERTICAL_BW if "_y_" in name else ROUGH_HORIZONTAL_BW
    return sum((node.variable(name, Tap.CURVATURE) / scale) ** 2 for name, scale in scales.items())


def twitching(node: Node) -> ca.SX:
    """The squared rate of the tendons' stretch.

    A lengthening fibre is stronger, so without it a tracking solve shakes its tendons.
    """
    stretches = [named("stretch", muscle.name) for muscle in node.model.muscles]
    steps = ca.vertcat(*(node.variable(n) - node.variable(n, Tap.PREVIOUS) for n in stretches))
    return ca.sumsqr(steps / node.step_s / _TWITCH_PER_S) / len(stretches)
