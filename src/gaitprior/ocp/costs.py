"""Cost terms. Each is a function of a node, and the objective holds its mean over the nodes."""

from collections.abc import Callable

import casadi as ca
import numpy as np

from gaitprior.body.energy import cost_of_transport
from gaitprior.data.channels import FORCES
from gaitprior.ocp.mesh import Tap
from gaitprior.ocp.node import METABOLIC_RATE, Node

ARM_TORQUE_SCALE_NM = 10.0
# The second derivatives, by the share of the half cycle, that make a roughness of 1.
ROUGH_ANGLE_RAD = 300.0
ROUGH_VERTICAL_BW = 1_000.0
ROUGH_HORIZONTAL_BW = 400.0


def energy(node: Node) -> ca.SX:
    """ln(cost of transport). The mean rate is a variable, or the Hessian would be dense."""
    return ca.log(cost_of_transport(node.variable(METABOLIC_RATE), node.speed_mps))


def effort(node: Node) -> ca.SX:
    """Cubed activation, weighted by muscle volume, over cubed speed."""
    return _mean_activation(node, power=3) / node.speed_mps**3


def recruitment(node: Node) -> ca.SX:
    """Squared activation, weighted by muscle volume.

    Energy alone is concave at high activation, so it drives one muscle fully and rests its
    neighbour, and which one is a matter of chance.
    """
    return _mean_activation(node, power=2)


def _mean_activation(node: Node, *, power: int) -> ca.SX:
    muscles = node.model.muscles
    volumes = np.array([muscle.max_force_n * muscle.optimal_length_m for muscle in muscles])
    activations = ca.vertcat(*(node.activation(muscle.name) for muscle in muscles))
    return ca.dot(volumes / volumes.sum(), activations**power)


def arm_torque(node: Node) -> ca.SX:
    """The mean squared torque of the joints without muscles, over squared speed."""
    torques = [node.torque_nm(name) / ARM_TORQUE_SCALE_NM for name in node.model.torque_driven]
    return sum(torque**2 for torque in torques) / max(len(torques), 1) / node.speed_mps**2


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


TERMS: dict[str, Callable[[Node], ca.SX]] = {
    term.__name__: term for term in (energy, effort, recruitment, arm_torque, roughness)
}
