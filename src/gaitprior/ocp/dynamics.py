"""The body's equations at a node. Parts that name the same row add up to its residual."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import casadi as ca
import numpy as np

from gaitprior.body import energy, polynomial
from gaitprior.body.anatomy import MUSCLE_GROUPS, SUBTALAR, TOES, muscles_named, shod
from gaitprior.body.contact import Ground, drag_wrench, sphere_wrench
from gaitprior.body.model import Model, Muscle, Sphere, stem
from gaitprior.body.muscle import (
    Fibre,
    Properties,
    activation_after,
    excitation_for,
    fibre_geometry,
    fibre_velocity,
    tendon_force,
)
from gaitprior.body.skeleton import Skeleton, Wrench, branches, passive_moment_nm
from gaitprior.data.channels import FORCES, SIDES
from gaitprior.edits import side_of
from gaitprior.errors import InputError
from gaitprior.ocp.devices import device_moments_nm, load_wrenches
from gaitprior.ocp.mesh import Mesh, Tap
from gaitprior.ocp.node import METABOLIC_RATE, Names, Node, Trace, named
from gaitprior.scenario import Body, Contact, Scenario
from gaitprior.settings import unknown

LEVER_M = 0.1  # residual forces are in body weights, and moments in body weights times this
_STRETCH_LEAD = 0.55  # just over a half, which damps the ringing of a stiff tendon


def residual_unit(model: Model, coordinate: str) -> float:
    turns = model.coordinate[coordinate].kind == "rotation"
    return model.weight_n * (LEVER_M if turns else 1.0)


def ground_wrenches(
    node: Node, skeleton: Skeleton, contact: Contact
) -> list[tuple[Sphere, Wrench]]:
    """The ground's wrench at each sphere, in the frame of the sphere's segment."""
    grounds = {side: Ground(*map(node.constant, ground_under(side, contact))) for side in SIDES}
    wrenches = []
    for sphere in shod(node.model.spheres, contact.toe_reach, contact.heel_drop_m):
        centre_m, frame = (
            ca.vertcat(*map(node.constant, sphere.centre_m)),
            skeleton.frames[sphere.segment],
        )
        wrench = sphere_wrench(centre_m, sphere.radius_m, frame, grounds[sphere.side])
        wrenches.append((sphere, wrench))
    return wrenches


def ground_under(side: str, contact: Contact) -> Ground:
    values = {name: getattr(contact, name) for name in Ground._fields}
    for shoe in contact.shoes.worn(side):
        values["stiffness_n_per_m15"] *= shoe.stiffness
        values["damping_s_per_m"] *= shoe.damping
    return Ground(**values)


def skeleton_traces(model: Model, mesh: Mesh, scenario: Scenario) -> Iterator[Trace]:
    """Inverse dynamics and contact, a limb at a time, and then what drives the joints."""
    node = Node(model, mesh)
    skeleton = Skeleton(model, node.motion, node.constant(scenario.slope_rad))
    contacts = ground_wrenches(node, skeleton, scenario.contact)
    for limb in branches(model):
        rows: dict[Names, ca.SX] = defaultdict(float)
        external = []
        if limb[0] is model.segments[0]:
            external.append((limb[0].name, drag_wrench(skeleton.frames[limb[0].name])))
        for sphere, wrench in contacts:
            if sphere.segment in {segment.name for segment in limb}:
                external.append((sphere.segment, wrench))
                force_bw = (
                    skeleton.frames[sphere.segment].rotation @ wrench.force_n / model.weight_n
                )
                for i, axis in enumerate("xyz"):
                    rows[f"contact/grf_{axis}_{sphere.side}"] += force_bw[i]
        for name, force in skeleton.rnea(limb, external).items():
            rows[named("balance", name)] = force / residual_unit(model, name)
        yield node.trace(rows)

    body = scenario.body
    springs = {SUBTALAR: body.subtalar_stiffness_nm_per_rad, TOES: body.toe_stiffness_nm_per_rad}
    rows = {named("contact", name): -node.ground_force_bw(name) for name in FORCES}
    for name, coordinate in model.coordinate.items():
        if name not in model.root_coordinates:
            position, velocity, _ = (part[name] for part in node.motion)
            moment = passive_moment_nm(coordinate, position, velocity)
            if stem(name) in springs:
                moment -= node.constant(springs[stem(name)]) * position
            moment += node.torque_nm(name) if name in model.torque_driven else 0
            rows[named("balance", name)] = -moment / residual_unit(model, name)
    rows[METABOLIC_RATE] = -node.variable(METABOLIC_RATE)
    yield node.trace(rows)
    yield from _device_traces(node, skeleton, body)


def _device_traces(node: Node, skeleton: Skeleton, body: Body) -> Iterator[Trace]:
    """Kernels of their own, so that a body that wears nothing pays nothing."""
    needs = [skeleton.rnea((), [load]) for load in load_wrenches(node, skeleton, body)]
    needs += [{name: -moment} for name, moment in device_moments_nm(node, body).items()]
    for forces in needs:
        units = {name: node.constant(residual_unit(node.model, name)) for name in forces}
        yield node.trace({named("balance", name): forces[name] / units[name] for name in forces})


class MuscleState(NamedTuple):
    """A family of muscles at a node."""

    node: Node
    names: tuple[str, ...]
    properties: Properties
    fibre: Fibre
    cos_pennation: ca.SX
    tendon_force: ca.SX
    moment_arms_m: dict[tuple[str, ...], ca.SX]


def muscle_states(model: Model, mesh: Mesh, scenario: Scenario) -> Iterator[MuscleState]:
    """The muscles, in families whose paths are polynomials of one shape."""
    families = defaultdict(list)
    for muscle in model.muscles:
        families[len(muscle.path.coordinates), muscle.path.order].append(muscle)
    properties = muscle_properties(model, scenario.body)
    for family in families.values():
        yield _muscle_state(Node(model, mesh, len(family)), family, properties)


def muscle_properties(model: Model, body: Body) -> dict[str, Properties]:
    """By muscle, with the body's changes. Those that name the same muscle multiply."""
    properties = {
        m.name: Properties.of(
            m, strength=body.strength, mass=body.muscle_mass, tendon_strain=body.tendon_strain
        )
        for m in model.muscles
    }
    for name, change in body.muscles.items():
        for muscle in _muscles_of(model, name):
            old = properties[muscle]
            properties[muscle] = old._replace(
                max_force_n=old.max_force_n * change.strength,
                mass_kg=old.mass_kg * (change.mass or change.strength),
                optimal_length_m=old.optimal_length_m * (change.fibre_length or 1),
                tendon_strain=old.tendon_strain / (change.tendon_stiffness or 1),
            )
    return properties


def _muscles_of(model: Model, name: str) -> list[str]:
    """Those of a muscle's or a group's name, which may end in a side."""
    side = side_of(name)
    muscles = [m.name for m in muscles_named(model, stem(name.lower())) if m.name.endswith(side)]
    if not muscles:
        stems = {*MUSCLE_GROUPS, *(stem(muscle.name) for muscle in model.muscles)}
        valid = {known + side for known in stems} - {name}
        raise InputError(f"body.muscles: {unknown('muscle or group', name, valid)}")
    return muscles


def _muscle_state(
    node: Node, family: Sequence[Muscle], by_muscle: Mapping[str, Properties]
) -> MuscleState:
    def constants(table: Sequence[Sequence[float]]) -> list[ca.SX]:
        return [node.constant(column) for column in np.transpose(table)]

    names = tuple(muscle.name for muscle in family)
    spanned = list(zip(*(muscle.path.coordinates for muscle in family), strict=True))
    properties = Properties(*constants([by_muscle[name] for name in names]))
    coefficients = constants([muscle.path.coefficients_m for muscle in family])

    positions = [named("position", coordinates) for coordinates in spanned]
    angles = [node.variable(name) for name in positions]
    rates = ca.vertcat(*(node.variable(name, Tap.SLOPE) for name in positions)) / node.half_cycle_s
    path_m = polynomial.evaluate(coefficients, angles, family[0].path.order)
    slopes_m = ca.gradient(path_m, ca.vertcat(*angles))

    # Stretch lives between the nodes, so its mean and its difference both fall on a node.
    after, before = (node.variable(named("stretch", names), t) for t in (Tap.VALUE, Tap.PREVIOUS))
    stretch = _STRETCH_LEAD * after + (1 - _STRETCH_LEAD) * before
    length, cos_pennation = fibre_geometry(properties, path_m, stretch)
    stretch_rate = (after - before) / node.step_s
    velocity = fibre_velocity(properties, ca.dot(slopes_m, rates), stretch_rate, cos_pennation)
    now, earlier = node.activation(names), node.activation(names, Tap.PREVIOUS)
    excitation = excitation_for((now + earlier) / 2, (now - earlier) / node.step_s)
    fibre = Fibre(now, length, velocity, excitation)
    moment_arms_m = ca.vertsplit(-slopes_m)
    arms = dict(zip(spanned, moment_arms_m, strict=True))
    return MuscleState(node, names, properties, fibre, cos_pennation, tendon_force(stretch), arms)


def muscle_traces(model: Model, mesh: Mesh, scenario: Scenario) -> Iterator[Trace]:
    """Each muscle's force balance, activation dynamics, joint moments and metabolic rate."""
    rate_w = energy.MODELS[scenario.energy_model]
    for state in muscle_states(model, mesh, scenario):
        node, names, muscle, fibre = state.node, state.names, state.properties, state.fibre
        before = node.activation(names, Tap.PREVIOUS)
        lowest = activation_after(before, 0, node.step_s)
        highest = activation_after(before, node.constant(scenario.body.max_activation), node.step_s)
        rows: dict[Names, ca.SX] = {
            named("tendon", names): fibre.force(muscle) * state.cos_pennation - state.tendon_force,
            # From 0, for no excitation during the step, to 1, for full excitation.
            named("excitation", names): (fibre.activation - lowest) / (highest - lowest),
            METABOLIC_RATE: rate_w(fibre, muscle, 1) / node.constant(model.mass_kg),
        }
        for coordinates, arm_m in state.moment_arms_m.items():
            unit = node.constant([residual_unit(model, name) for name in coordinates])
            moment_nm = muscle.max_force_n * state.tendon_force * arm_m
            rows[named("balance", coordinates)] = -moment_nm / unit
        yield node.trace(rows)
