"""Rows that only some scenarios have: a step width, a motor's limits, a cuff, a stretch reflex."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import casadi as ca
import numpy as np

from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.body.edited import LEVER_M
from gaitprior.body.model import stem
from gaitprior.body.muscle import activation_after, reflex_excitation
from gaitprior.nlp.kernels import Trace
from gaitprior.nlp.mesh import HalfMesh, Quantity, Tap
from gaitprior.ocp.devices import cuff_imbalance_nm, device_motion, spring_moment_nm
from gaitprior.ocp.muscles import muscle_states
from gaitprior.ocp.node import TORQUE_UNIT_NM, Names, Node, named

ANKLES = "talus_r", "talus_l"
_CLUTCH_GAIN_W_PER_KG = 1e-3  # above zero, so that a spring that does nothing is within its bound


class Condition(NamedTuple):
    rows: list[Quantity]
    trace: Trace


def body_conditions(node: Node) -> Iterator[Condition]:
    """Those that the body's edits bring."""
    yield from _reflexes(node)
    yield from _motor_limits(node)
    yield from _cuffs(node)
    if node.mesh.is_periodic:
        yield from _motor_means(node)
        yield from _passive_clutches(node)


def step_width(node: Node, width_m: float) -> Iterator[Condition]:
    """Weighted by its load, each ankle is on average half the width from the midline."""
    if {*ANKLES} - {segment.name for segment in node.model.segments}:
        raise InputError(f"step_width_m: the model lacks the segments {' and '.join(ANKLES)}")
    misses = {}
    for side, ankle, outwards in zip(SIDES, ANKLES, (1, -1), strict=True):
        miss_m = outwards * node.point_m(ankle)[2] - node.constant(width_m / 2)
        misses[f"step_width/ankle_{side}"] = (
            node.ground_force_bw(f"grf_y_{side}") * miss_m / LEVER_M
        )
    return _cycle_means(node, misses, 0, 0)


def _reflexes(node: Node) -> Iterator[Condition]:
    """A spastic muscle's activation rises at least as its reflex alone would raise it."""
    body = node.body
    for state in muscle_states(body, only=body.reflexes):
        own, names = state.node, state.names
        gain_s, threshold = map(own.constant, np.transpose([body.reflexes[n] for n in names]))
        cap = own.constant([body.activation_cap(name) for name in names])
        excitation = reflex_excitation(state.fibre.velocity_per_s, gain_s, threshold, cap)
        least = activation_after(own.activation(names, Tap.PREVIOUS), excitation, own.step_s)
        formula = own.formula({named("reflex", names): state.fibre.activation - least})
        yield Condition([Quantity(f"reflex/{n}", 0) for n in names], formula.on(body, node.mesh))


def _cuffs(node: Node) -> Iterator[Condition]:
    for name in node.body.devices.cuffs:
        imbalance = cuff_imbalance_nm(node, name) / node.number(named("unit", name))
        yield Condition([Quantity(f"cuff/{name}", 0, 0)], node.trace({f"cuff/{name}": imbalance}))


def _motor_limits(node: Node) -> Iterator[Condition]:
    """Each row is a share of its limit."""
    shares: dict[Names, ca.SX] = {}
    for name, motor in node.body.devices.motors.items():
        if motor.max_power_w:
            shares[f"motor_power/{name}"] = _power_w(node, name) / node.constant(motor.max_power_w)
        if motor.max_rate_nm_per_s:
            before_nm = TORQUE_UNIT_NM * node.variable(f"exoskeleton/{name}", Tap.PREVIOUS)
            rate = (node.exoskeleton_nm(name) - before_nm) / node.step_s
            shares[f"motor_rate/{name}"] = rate / node.constant(motor.max_rate_nm_per_s)
    if shares:
        yield Condition([Quantity(str(name), -1, 1) for name in shares], node.trace(shares))


def _motor_means(node: Node) -> Iterator[Condition]:
    """The rows are per kilogram of the body."""
    misses = {}
    for name, motor in node.body.devices.motors.items():
        if motor.net_power_w is not None:
            miss_w = _power_w(node, name) - node.constant(motor.net_power_w)
            misses[f"motor_net_power/{name}"] = miss_w / node.number("mass_kg")
        if motor.mean_nm is not None:
            miss_nm = node.exoskeleton_nm(name) - node.constant(motor.mean_nm)
            misses[f"motor_mean/{name}"] = miss_nm / node.number("mass_kg")
    return _cycle_means(node, misses, 0, 0)


def _power_w(node: Node, motor: str) -> ca.SX:
    return node.exoskeleton_nm(motor) * device_motion(node, motor)[1]


def _passive_clutches(node: Node) -> Iterator[Condition]:
    """Clutched springs do no net work. A solve would engage them when stretched, for free."""
    powers: dict[str, ca.SX] = defaultdict(float)
    for i, spring in enumerate(node.body.devices.springs):
        if spring.clutch != "none":
            power_w = spring_moment_nm(node, i) * device_motion(node, spring.coordinate)[1]
            powers[f"clutch_power/{spring.coordinate}"] += power_w / node.number("mass_kg")
    return _cycle_means(node, powers, -np.inf, _CLUTCH_GAIN_W_PER_KG)


def _cycle_means(
    node: Node, values: dict[str, ca.SX], lower: float, upper: float
) -> Iterator[Condition]:
    """On half a cycle, the other side stands for the other half, so the two share a row."""
    means: dict[Names, ca.SX] = defaultdict(float)
    for name, value in values.items():
        is_shared = isinstance(node.mesh, HalfMesh) and stem(name) != name
        means[stem(name) if is_shared else name] += value / 2 if is_shared else value
    if means:
        rows = [Quantity(str(name), lower, upper, per_node=False) for name in means]
        yield Condition(rows, node.trace(means))
