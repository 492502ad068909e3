"""Forces from outside the body: Hunt–Crossley spheres on the ground, and air drag."""

from typing import NamedTuple

import casadi as ca

from gaitprior.body.skeleton import Frame, Wrench
from gaitprior.body.smooth import positive

DRAG_NS2_PER_M2 = 0.2128
DRY_FRICTION = 0.8
VISCOUS_FRICTION_S_PER_M = 0.5
_ADHESION_SMOOTHING = 0.1
_LEAST_DEPTH_M = 1e-9  # at a depth of zero the force has no second derivative


class Ground(NamedTuple):
    stiffness_n_per_m15: ca.SX
    damping_s_per_m: ca.SX
    smoothing_m: ca.SX
    slip_transition_mps: ca.SX  # dry friction is at full strength from this slip on


def sphere_force_n(depth_m: ca.SX, velocity_mps: ca.SX, ground: Ground) -> ca.SX:
    """The ground's force on a sphere, from the depth and velocity of its lowest point."""
    # With a 2-norm, the force would fade so slowly with height that it drags a swinging foot.
    depth = (depth_m + _norm4(depth_m**2, ground.smoothing_m)) / 2 + _LEAST_DEPTH_M
    rebound = positive(1 - 1.5 * ground.damping_s_per_m * velocity_mps[1], _ADHESION_SMOOTHING)
    normal = ground.stiffness_n_per_m15 * depth * ca.sqrt(depth) * rebound
    sliding_mps = _norm4(velocity_mps[0] ** 2 + velocity_mps[2] ** 2, ground.slip_transition_mps)
    friction = normal * (DRY_FRICTION / sliding_mps + VISCOUS_FRICTION_S_PER_M)
    return ca.vertcat(-friction * velocity_mps[0], normal, -friction * velocity_mps[2])


def _norm4(square: ca.SX, floor: ca.SX) -> ca.SX:
    """A smooth max(√square, floor)."""
    return ca.sqrt(ca.sqrt(square**2 + floor**4))


def sphere_wrench(centre_m: ca.SX, radius_m: ca.SX, frame: Frame, ground: Ground) -> Wrench:
    """The ground's wrench on the segment that carries a sphere."""
    lowest = centre_m - radius_m * frame.rotation[1, :].T
    depth = radius_m - frame.point_m(centre_m)[1]
    velocity = frame.rotation @ frame.velocity_at(lowest)
    force = frame.rotation.T @ sphere_force_n(depth, velocity, ground)
    return Wrench(force, ca.cross(lowest, force))


def drag_wrench(frame: Frame) -> Wrench:
    """Still air's drag at a frame's origin."""
    speed = ca.sqrt(ca.sumsqr(frame.velocity_mps) + 1e-6)
    return Wrench(-DRAG_NS2_PER_M2 * speed * frame.velocity_mps, ca.SX.zeros(3))
