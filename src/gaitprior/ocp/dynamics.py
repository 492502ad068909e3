"""The skeleton's equations at a node. Parts that name the same row add up to its residual."""

from collections import defaultdict
from collections.abc import Iterator

import casadi as ca

from gaitprior.base.channels import FORCES, SIDES
from gaitprior.body.contact import DRAG_NS2_PER_M2, Ground, drag_wrench, sphere_wrench
from gaitprior.body.edited import SLOPE, EditedBody
from gaitprior.body.model import Sphere
from gaitprior.body.skeleton import Wrench, branches, passive_moment_nm
from gaitprior.nlp.kernels import Trace
from gaitprior.nlp.mesh import Quantity
from gaitprior.ocp.devices import band_moments_nm, joint_device_moments_nm
from gaitprior.ocp.formulas import Formula
from gaitprior.ocp.node import METABOLIC_RATE, Names, Node, named

# In body weights. A smooth gait lies well within it, so the row binds only one that shakes.
IMPULSE = Quantity("impulse", -0.002, 0.002, per_node=False)


def ground_wrenches(node: Node) -> Iterator[tuple[Sphere, Wrench]]:
    """The ground's wrench at each sphere, in the frame of the sphere's segment."""
    for i, sphere in enumerate(node.body.spheres):
        ground = Ground(*(node.parameter(f"ground_{sphere.side}/{n}") for n in Ground._fields))
        centre_m, radius_m = (
            node.vector(f"sphere/{i}/centre_m"),
            node.parameter(f"sphere/{i}/radius_m"),
        )
        yield (
            sphere,
            sphere_wrench(centre_m, radius_m, node.skeleton.frames[sphere.segment], ground),
        )


def load_wrenches(node: Node) -> Iterator[tuple[str, Wrench]]:
    """Each load's weight and inertia, as a wrench on the segment that carries it."""
    for i, load in enumerate(node.body.loads):
        point_m, frame = node.vector(f"load/{i}/place_m"), node.skeleton.frames[load.segment]
        force_n = -node.parameter(f"load/{i}/mass_kg") * frame.acceleration_at(point_m)
        yield load.segment, Wrench(force_n, ca.cross(point_m, force_n))


def skeleton_formulas(body: EditedBody) -> Iterator[Formula]:
    """Inverse dynamics and contact, a limb at a time, and then what drives the joints."""
    node = Node(body)
    model, skeleton, contacts = node.model, node.skeleton, list(ground_wrenches(node))
    weight_n = node.number("weight_n")
    for limb in branches(model):
        rows: dict[Names, ca.SX] = defaultdict(float)
        external = []
        if limb[0] is model.segments[0]:
            external.append((limb[0].name, drag_wrench(skeleton.frames[limb[0].name])))
        for sphere, wrench in contacts:
            if sphere.segment in {segment.name for segment in limb}:
                external.append((sphere.segment, wrench))
                force_bw = skeleton.frames[sphere.segment].rotation @ wrench.force_n / weight_n
                for i, axis in enumerate("xyz"):
                    rows[f"contact/grf_{axis}_{sphere.side}"] += force_bw[i]
        yield node.formula(rows | _balances(node, skeleton.rnea(limb, external)))

    rows = {named("contact", name): -node.ground_force_bw(name) for name in FORCES}
    rows |= _balances(node, {name: -moment for name, moment in _joint_moments_nm(node)})
    yield node.formula(rows | {METABOLIC_RATE: -node.variable(METABOLIC_RATE)})

    # Each device is a kernel of its own, so that a body that wears nothing pays nothing.
    for load in load_wrenches(node):
        yield node.formula(_balances(node, skeleton.rnea((), [load])))
    for name, moment in joint_device_moments_nm(node).items():
        yield node.formula(_balances(node, {name: -moment}))
    if band := band_moments_nm(node):
        yield node.formula(_balances(node, {name: -moment for name, moment in band.items()}))


def _joint_moments_nm(node: Node) -> Iterator[tuple[str, ca.SX]]:
    """What soft tissue gives each joint, and a torque where no muscle does."""
    model, torque_driven = node.model, node.model.torque_driven
    for name, coordinate in model.coordinate.items():
        if name not in model.root_coordinates:
            position, velocity, _ = (part[name] for part in node.motion)
            moment = passive_moment_nm(coordinate, position)
            moment -= node.parameter(f"{name}/damping_nms_per_rad") * velocity
            if name in node.body.joint_stiffness_nm_per_rad:
                moment -= node.parameter(f"{name}/stiffness_nm_per_rad") * position
            yield name, moment + (node.torque_nm(name) if name in torque_driven else 0)


def _balances(node: Node, needs: dict[str, ca.SX]) -> dict[Names, ca.SX]:
    """Generalised forces that the motion needs, as shares of the rows `balance/…`."""
    return {
        named("balance", name): force / node.number(named("unit", name))
        for name, force in needs.items()
    }


def impulse_trace(node: Node) -> Trace:
    """Over a cycle, the mean force along the ground equals what gravity and the air take.

    The equations of motion imply it, but only as far as differences resolve the motion. On a steep
    slope a solve would shake from node to node, and be carried uphill by the error.
    """
    model = node.model
    masses = [f"{segment.name}/mass_kg" for segment in model.segments]
    masses += [f"load/{i}/mass_kg" for i in range(len(node.body.loads))]
    weight_bw = sum(map(node.parameter, masses)) / node.constant(model.mass_kg)
    downhill_bw = weight_bw * ca.sin(node.parameter(SLOPE))
    drag_bw = node.constant(DRAG_NS2_PER_M2 / model.weight_n) * node.speed_mps**2
    push_bw = sum(node.ground_force_bw(f"grf_x_{side}") for side in SIDES)
    return node.trace({IMPULSE.name: push_bw - downhill_bw - drag_bw})
