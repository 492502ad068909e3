"""The muscles' equations at a node."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import casadi as ca

from gaitprior.body import energy, polynomial
from gaitprior.body.edited import EditedBody
from gaitprior.body.model import Muscle
from gaitprior.body.muscle import (
    Fibre,
    Properties,
    activation_after,
    excitation_for,
    fibre_geometry,
    fibre_velocity,
    tendon_force,
)
from gaitprior.nlp.mesh import Tap
from gaitprior.ocp.formulas import Formula
from gaitprior.ocp.node import METABOLIC_RATE, Names, Node, named

_STRETCH_LEAD = 0.55  # just over a half, which damps the ringing of a stiff tendon


class MuscleState(NamedTuple):
    """A family of muscles at a node."""

    node: Node
    names: tuple[str, ...]
    properties: Properties
    fibre: Fibre
    cos_pennation: ca.SX
    tendon_force: ca.SX
    moment_arms_m: dict[tuple[str, ...], ca.SX]


def muscle_states(body: EditedBody, only: Collection[str] | None = None) -> Iterator[MuscleState]:
    """The muscles, or `only` some, in families whose paths are polynomials of one shape."""
    families = defaultdict(list)
    for muscle in body.model.muscles:
        if only is None or muscle.name in only:
            families[len(muscle.path.coordinates), muscle.path.order].append(muscle)
    for family in families.values():
        yield _muscle_state(Node(body, members=len(family)), family)


def _muscle_state(node: Node, family: Sequence[Muscle]) -> MuscleState:
    names, path = tuple(muscle.name for muscle in family), family[0].path

    def parameter(key: str) -> ca.SX:
        return node.parameter(tuple(f"{name}/{key}" for name in names))

    spanned = list(zip(*(muscle.path.coordinates for muscle in family), strict=True))
    properties = Properties(*map(parameter, Properties._fields))
    coefficients = [parameter(f"path_m/{i}") for i in range(len(path.coefficients_m))]

    positions = [named("position", coordinates) for coordinates in spanned]
    angles = [node.variable(name) for name in positions]
    rates = ca.vertcat(*(node.variable(name, Tap.SLOPE) for name in positions)) / node.half_cycle_s
    path_m = polynomial.evaluate(coefficients, angles, path.order)
    slopes_m = ca.gradient(path_m, ca.vertcat(*angles))

    # Stretch lives between the nodes, so its mean and its difference both fall on a node.
    after, before = (node.variable(named("stretch", names), t) for t in (Tap.VALUE, Tap.PREVIOUS))
    stretch = _stretch(node, names)
    length, cos_pennation = fibre_geometry(properties, path_m, stretch)
    stretch_rate = (after - before) / node.step_s
    velocity = fibre_velocity(properties, ca.dot(slopes_m, rates), stretch_rate, cos_pennation)
    now, earlier = node.activation(names), node.activation(names, Tap.PREVIOUS)
    excitation = excitation_for((now + earlier) / 2, (now - earlier) / node.step_s)
    fibre = Fibre(now, length, velocity, excitation)
    moment_arms_m = ca.vertsplit(-slopes_m)
    arms = dict(zip(spanned, moment_arms_m, strict=True))
    return MuscleState(node, names, properties, fibre, cos_pennation, tendon_force(stretch), arms)


def _stretch(node: Node, names: Names) -> ca.SX:
    after, before = (node.variable(named("stretch", names), t) for t in (Tap.VALUE, Tap.PREVIOUS))
    return _STRETCH_LEAD * after + (1 - _STRETCH_LEAD) * before


def muscle_force_n(node: Node, muscle: str) -> ca.SX:
    """The force of one muscle's tendon."""
    return node.parameter(f"{muscle}/max_force_n") * tendon_force(_stretch(node, muscle))


def muscle_formulas(body: EditedBody) -> Iterator[Formula]:
    """Each muscle's force balance, activation dynamics, joint moments and metabolic rate."""
    rate_w = energy.MODELS[body.energy_model]
    for state in muscle_states(body):
        node, names, muscle, fibre = state.node, state.names, state.properties, state.fibre
        before = node.activation(names, Tap.PREVIOUS)
        lowest = activation_after(before, 0, node.step_s)
        highest = activation_after(before, node.number("max_activation"), node.step_s)
        rows: dict[Names, ca.SX] = {
            named("tendon", names): fibre.force(muscle) * state.cos_pennation - state.tendon_force,
            # From 0, for no excitation during the step, to 1, for full excitation.
            named("excitation", names): (fibre.activation - lowest) / (highest - lowest),
            METABOLIC_RATE: rate_w(fibre, muscle, 1) / node.number("mass_kg"),
        }
        for coordinates, arm_m in state.moment_arms_m.items():
            unit = node.number(named("unit", coordinates))
            moment_nm = muscle.max_force_n * state.tendon_force * arm_m
            rows[named("balance", coordinates)] = -moment_nm / unit
        yield node.formula(rows)
