"""Our body, rebuilt from the OpenSim components that Moco's authors recommend."""

from pathlib import Path

import numpy as np
import opensim
from moco_sparsity import add_pacer, tilt_axes
from moco_task import Task

from gaitprior.base.errors import InputError
from gaitprior.body.model import Coordinate, Model, Muscle
from gaitprior.body.osim.posing import read_osim
from gaitprior.body.polynomial import exponents

_PATH_TOLERANCE_M = 5e-3  # at one pose; enough to tell another model, or misordered terms


def build_model(osim: Path, body: Model, task: Task) -> opensim.Model:
    """The skeleton of `osim`, driven by the forces of `body`."""
    model = read_osim(osim)
    if missing := [m.name for m in body.muscles if not model.getMuscles().contains(m.name)]:
        raise InputError(f"it has no muscle {missing[0]}; is this the imported model?")
    geometric = model.clone()
    model.updForceSet().clearAndDestroy()
    model.updMarkerSet().clearAndDestroy()
    model.finalizeFromProperties()
    _weld_locked_joints(model)
    tilt_axes(model)
    add_pacer(model)
    model.finalizeConnections()

    for name in body.torque_driven:
        motor = opensim.CoordinateActuator(name)
        motor.setName(name)
        motor.setOptimalForce(task.torque_scale_nm)
        motor.setMinControl(-task.max_torque_nm / task.torque_scale_nm)
        motor.setMaxControl(task.max_torque_nm / task.torque_scale_nm)
        model.addForce(motor)
    # Muscles come last, as Moco scales every control by the bounds of the last one.
    for muscle in body.muscles:
        model.addForce(_muscle(muscle, model, task))
    laws = {
        c.name: _passive_moment(c, task)
        for c in body.coordinates
        if c.name not in body.root_coordinates
    }
    laws[body.root_translation(0)] = f"-{task.drag_ns2_per_m2}*qdot*abs(qdot)"
    for name, law in laws.items():
        force = opensim.ExpressionBasedCoordinateForce(name, law)
        force.setName(f"passive_{name}")
        model.addForce(force)
    _add_contact(model, body, task)
    model.finalizeConnections()
    _check_paths(model, geometric, body)
    return model


def _weld_locked_joints(model: opensim.Model) -> None:
    """Moco does not accept locked coordinates."""
    locked = {c.getJoint().getName() for c in model.getCoordinateSet() if c.get_locked()}
    for joint in sorted(locked):
        opensim.ModelFactory.replaceJointWithWeldJoint(model, joint)


def _muscle(muscle: Muscle, model: opensim.Model, task: Task) -> opensim.Muscle:
    result = opensim.DeGrooteFregly2016Muscle()
    result.setName(muscle.name)
    result.set_path(_path(muscle, model))
    result.set_max_isometric_force(task.strength * muscle.max_force_n)
    result.set_optimal_fiber_length(muscle.optimal_length_m)
    result.set_tendon_slack_length(muscle.tendon_slack_length_m)
    result.set_pennation_angle_at_optimal(muscle.pennation_rad)
    result.set_max_contraction_velocity(muscle.max_velocity_lopt_per_s)
    result.set_activation_time_constant(task.activation_time_s)
    result.set_deactivation_time_constant(task.deactivation_time_s)
    result.set_tendon_strain_at_one_norm_force(task.tendon_strain_at_max_force)
    result.set_passive_fiber_strain_at_one_norm_force(task.force_length_width**0.5)
    result.set_tendon_compliance_dynamics_mode("implicit")
    # Both as in Moco's examples. The wider curve is also the nearer to ours.
    result.set_active_force_width_scale(1.5)
    result.set_fiber_damping(0.01)
    return result


def _path(muscle: Muscle, model: opensim.Model) -> opensim.FunctionBasedPath:
    """Our polynomial, with the derivatives that OpenSim's own path fitter would supply."""
    names, order = muscle.path.coordinates, muscle.path.order
    # OpenSim sorts the terms by their exponents.
    terms = sorted(zip(exponents(len(names), order), muscle.path.coefficients_m, strict=True))
    coefficients = opensim.Vector([coefficient for _, coefficient in terms])
    length = opensim.MultivariatePolynomialFunction(coefficients, len(names), order)
    path = opensim.FunctionBasedPath()
    path.setLengthFunction(length)
    path.setLengtheningSpeedFunction(length.generatePartialVelocityFunction())
    for i, name in enumerate(names):
        path.appendCoordinatePath(model.getCoordinateSet().get(name).getAbsolutePathString())
        path.appendMomentArmFunction(length.generateDerivativeFunction(i, True))
    return path


def _passive_moment(coordinate: Coordinate, task: Task) -> str:
    law = f"{task.joint_stiffness_nm_per_rad}*({coordinate.default}-q)"
    law += f"-{task.joint_damping_nms_per_rad}*qdot"
    if coordinate.passive_limits:
        low, high = coordinate.passive_limits
        law += f"+{task.limit_stiffness_nm_per_rad2}*(max(({low})-q,0)^2-max(q-({high}),0)^2)"
    return law


def _add_contact(model: opensim.Model, body: Model, task: Task) -> None:
    floor = opensim.ContactHalfSpace(
        opensim.Vec3(0), opensim.Vec3(0, 0, -np.pi / 2), model.getGround(), "floor"
    )
    model.addContactGeometry(floor)
    for i, sphere in enumerate(body.spheres):
        segment = model.getBodySet().get(sphere.segment)
        ball = opensim.ContactSphere(
            sphere.radius_m, opensim.Vec3(*sphere.centre_m), segment, f"sphere_{i}"
        )
        model.addContactGeometry(ball)
        force = opensim.SmoothSphereHalfSpaceForce(f"contact_{i}", ball, floor)
        # Simbody's Hertz force is (4/3)·√(R/8)·stiffness·depth^1.5.
        force.set_stiffness(
            task.ground_stiffness_n_per_m15 / (4 / 3 * (sphere.radius_m / 8) ** 0.5)
        )
        force.set_dissipation(task.ground_damping_s_per_m)
        force.set_static_friction(task.dry_friction)
        force.set_dynamic_friction(task.dry_friction)
        force.set_viscous_friction(task.viscous_friction_s_per_m)
        force.set_transition_velocity(task.slip_transition_mps)
        model.addForce(force)


def _check_paths(model: opensim.Model, geometric: opensim.Model, body: Model) -> None:
    def lengths_m(model: opensim.Model) -> np.ndarray:
        state = model.initSystem()
        for coordinate in body.coordinates:
            middle = float(np.mean(coordinate.range))
            model.getCoordinateSet().get(coordinate.name).setValue(state, middle, False)
        model.realizePosition(state)
        return np.array([model.getMuscles().get(m.name).getLength(state) for m in body.muscles])

    errors_m = np.abs(lengths_m(model) - lengths_m(geometric))
    if errors_m.max() > _PATH_TOLERANCE_M:
        raise InputError(
            f"{body.muscles[errors_m.argmax()].name}: its length is "
            f"{1e3 * errors_m.max():.0f} mm from the fitted one; is this the imported model?"
        )
