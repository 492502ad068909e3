"""The moments of springs, stops, braces, motors and cuffs at a node."""

from collections import defaultdict
from collections.abc import Iterator

import casadi as ca

from gaitprior.body.devices import BAND, FEET, Band
from gaitprior.body.edits import side_of
from gaitprior.body.skeleton import Wrench
from gaitprior.body.smooth import step, taut
from gaitprior.nlp.mesh import Tap
from gaitprior.ocp.node import TORQUE_UNIT_NM, Node

_SLACK_SMOOTHING_RAD = 0.02
_SLACK_SMOOTHING_M = 0.01
_CLUTCH_LOAD_BW = 0.15  # at which a clutch has switched by three quarters


def joint_device_moments_nm(node: Node) -> dict[str, ca.SX]:
    """Of all the devices that cross one joint, by coordinate."""
    devices, moments = node.body.devices, defaultdict[str, ca.SX](float)
    for i, spring in enumerate(devices.springs):
        moments[spring.coordinate] += spring_moment_nm(node, i)
    for name in devices.motors:
        moments[name] += node.exoskeleton_nm(name)
    for name in devices.braced:
        moments[name] += TORQUE_UNIT_NM * node.variable(f"brace/{name}")
    return moments


def device_motion(node: Node, name: str) -> tuple[ca.SX, ca.SX]:
    """The angle and rate of a joint's springs and motor: the joint's, plus what a cuff gives."""
    angle, rate = node.motion.position[name], node.motion.velocity[name]
    if name not in node.body.devices.cuffs:
        return angle, rate
    give_rad, give_radps = _give(node, name)
    return angle + give_rad, rate + give_radps


def cuff_imbalance_nm(node: Node, name: str) -> ca.SX:
    """What the devices put into a soft cuff, less what it passes on. They have no inertia."""
    devices, (give_rad, give_radps) = node.body.devices, _give(node, name)
    moment = node.exoskeleton_nm(name) if name in devices.motors else 0
    for i, spring in enumerate(devices.springs):
        if spring.coordinate == name and not spring.is_stop:
            moment += spring_moment_nm(node, i)
    moment -= node.parameter(f"cuff/{name}/stiffness_nm_per_rad") * give_rad
    return moment - node.parameter(f"cuff/{name}/damping_nms_per_rad") * give_radps


def _give(node: Node, name: str) -> tuple[ca.SX, ca.SX]:
    slope = node.variable(f"cuff/{name}", Tap.SLOPE)
    return node.variable(f"cuff/{name}"), slope / node.half_cycle_s


def spring_moment_nm(node: Node, i: int) -> ca.SX:
    """Of the body's spring of that number."""
    name, direction, clutch, *_, is_stop = node.body.devices.springs[i]
    angle, rate = node.motion.position[name], node.motion.velocity[name]
    if not is_stop:
        angle, rate = device_motion(node, name)
    deflection = angle - node.parameter(f"spring/{i}/neutral_rad")
    if direction:
        rate *= step(direction * deflection, 2 * _SLACK_SMOOTHING_RAD)
        deflection = direction * taut(direction * deflection, _SLACK_SMOOTHING_RAD)
    moment = -node.parameter(f"spring/{i}/stiffness_nm_per_rad") * deflection
    moment -= node.parameter(f"spring/{i}/damping_nms_per_rad") * rate
    if clutch == "none":
        return moment
    stance = ca.tanh((node.ground_force_bw(f"grf_y{side_of(name)}") / _CLUTCH_LOAD_BW) ** 2)
    return moment * (stance if clutch == "stance" else 1 - stance)


def band_moments_nm(node: Node) -> dict[str, ca.SX]:
    """Of the spring between the feet, if there is one, by coordinate."""
    needs, model = node.skeleton.rnea((), band_wrenches(node)), node.model
    # On the body as a whole, the two pulls cancel.
    return {
        n: -needs[n] for n in model.coordinate if n in needs and n not in model.root_coordinates
    }


def band_wrenches(node: Node) -> Iterator[tuple[str, Wrench]]:
    """That spring's pull on each foot."""
    if not node.body.devices.band:
        return
    band = Band(*(node.parameter(f"{BAND}/{field}") for field in Band._fields))
    ends = [(node.skeleton.frames[foot], node.vector(f"{foot}/mass_centre_m")) for foot in FEET]
    right_m, left_m = (frame.point_m(place) for frame, place in ends)
    right_mps, left_mps = (frame.rotation @ frame.velocity_at(place) for frame, place in ends)
    length_m = ca.norm_2(left_m - right_m)
    along, stretch_m = (left_m - right_m) / length_m, length_m - band.slack_length_m
    rate_mps = ca.dot(along, left_mps - right_mps) * step(stretch_m, 2 * _SLACK_SMOOTHING_M)
    tension_n = band.stiffness_n_per_m * taut(stretch_m, _SLACK_SMOOTHING_M)
    tension_n += band.damping_ns_per_m * rate_mps

    for foot, (frame, place_m), sign in zip(FEET, ends, (1, -1), strict=True):
        force_n = frame.rotation.T @ (sign * tension_n * along)
        yield foot, Wrench(force_n, ca.cross(place_m, force_n))
