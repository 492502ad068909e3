"""Cost terms for how hard the body works."""

import casadi as ca
import numpy as np

from gaitprior.body.energy import cost_of_transport
from gaitprior.body.model import Model
from gaitprior.ocp.node import METABOLIC_RATE, Node

ARM_TORQUE_SCALE_NM = 10.0
_FASTEST_WALK_MPS = 2.0
_FULL_TORQUE_NM = 100.0  # of a joint without muscles
_TORQUE_EFFORT = 3.0  # a joint's muscles pull against each other too


def energy(node: Node) -> ca.SX:
    """ln(cost of transport). The mean rate is a variable, or the Hessian would be dense."""
    basal = node.constant(node.body.basal_w_per_kg)
    return ca.log(cost_of_transport(node.variable(METABOLIC_RATE), basal, node.speed_mps))


def effort(node: Node) -> ca.SX:
    """Cubed activation, weighted by muscle volume, over cubed speed."""
    return _mean_activation(node, power=3) / node.speed_mps**3


def recruitment(node: Node) -> ca.SX:
    """Squared activation, weighted by muscle volume.

    Energy alone is concave at high activation, so it drives one muscle fully and rests its
    neighbour, and which one is a matter of chance.
    """
    return _mean_activation(node, power=2)


def fatigue(node: Node) -> ca.SX:
    """The mean squared activation, for each metre. A small muscle tires as a large one does.

    It fades beyond walking speeds, where it would outweigh all else and shorten the stride.
    """
    muscles, fading = node.model.muscles, ca.fmin(_FASTEST_WALK_MPS / node.speed_mps, 1) ** 2
    return fading * haste(node) * sum(node.activation(m.name) ** 2 for m in muscles) / len(muscles)


def haste(node: Node) -> ca.SX:
    """The seconds that a metre takes. People walk faster than their least fatigue would have it."""
    return 1 / node.speed_mps


def _mean_activation(node: Node, *, power: int) -> ca.SX:
    muscles = node.model.muscles
    volumes = np.array([muscle.max_force_n * muscle.optimal_length_m for muscle in muscles])
    activations = ca.vertcat(*(node.activation(muscle.name) for muscle in muscles))
    shares = ca.vertcat(*map(node.constant, volumes / volumes.sum()))
    return ca.dot(shares, activations**power)


def arm_torque(node: Node) -> ca.SX:
    """The mean squared torque of the joints without muscles, over squared speed."""
    torques = [node.torque_nm(name) / ARM_TORQUE_SCALE_NM for name in node.model.torque_driven]
    return sum(torque**2 for torque in torques) / max(len(torques), 1) / node.speed_mps**2


def exertion(node: Node) -> ca.SX:
    """The effort of a motion whose speed is no choice."""
    torques = arm_torque(node) * (ARM_TORQUE_SCALE_NM / _FULL_TORQUE_NM) ** 2
    return ca.substitute(effort(node) + torques, node.speed_mps, 1)


def skeleton_exertion(node: Node, muscled: Model) -> ca.SX:
    """The effort of a skeleton's torques, each as a share of what its muscles could give."""
    strengths_nm = dict.fromkeys(node.model.torque_driven, 0.0)
    for muscle in muscled.muscles:
        arms_m = muscle.path.coefficients_m[1:]  # the linear terms come first
        for name, arm_m in zip(muscle.path.coordinates, arms_m, strict=False):
            if name in strengths_nm:
                strengths_nm[name] += muscle.max_force_n * abs(arm_m)
    shares = [
        node.torque_nm(name) / node.constant(strength_nm or _FULL_TORQUE_NM)
        for name, strength_nm in strengths_nm.items()
    ]
    return _TORQUE_EFFORT * ca.sumsqr(ca.vertcat(*shares)) / len(shares)
