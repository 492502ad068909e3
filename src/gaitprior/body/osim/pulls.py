"""Polynomials fitted to the force that each of OpenSim's muscles puts across the leg's joints."""

from collections import defaultdict

import numpy as np
import opensim

from gaitprior.base.progress import progress
from gaitprior.body.model import Model, Muscle, Pull
from gaitprior.body.osim.paths import symmetric_poses
from gaitprior.body.osim.posing import Poser, as_tuple
from gaitprior.body.polynomial import design_matrices

TOLERANCE = 0.02  # RMS, as a share of the tension; the order rises until it is met
_MAX_ORDER = 4
_POSES = 512
_DECIMALS = 4
_NO_PULL = 1e-6  # the forces along a path that stays on one side of a joint cancel


def with_pulls(poser: Poser, model: Model) -> Model:
    """The model with each muscle's `pulls`."""
    poses = symmetric_poses(list(model.coordinates))[:_POSES]
    by_name = dict(zip(model.coordinate, poses.T, strict=True))
    measured = _measure(poser, model, poses)

    def pulls(muscle: Muscle) -> list[Pull]:
        angles = {
            name: by_name[name]
            for name in muscle.path.coordinates
            if model.coordinate[name].kind == "rotation"  # so that no pull changes with size
        }
        forces = measured[muscle.name].items()
        return [_fit(joint, angles, own) for joint, own in forces if abs(own).max() > _NO_PULL]

    return model.with_parts(muscles=[dict(m) | {"pulls": pulls(m)} for m in model.muscles])


def _measure(poser: Poser, model: Model, poses: np.ndarray) -> dict[str, dict[str, np.ndarray]]:
    """By muscle and joint, the force of a unit of tension on all beyond the joint, at each pose."""
    joints, bodies, state = model.leg_joints, poser.tree.bodies, poser.state
    index = {name: body.getMobilizedBodyIndex() for name, body in bodies.items()}
    nothing = opensim.SpatialVec(opensim.Vec3(0), opensim.Vec3(0))
    on_coordinates = opensim.Vector(state.getNU(), 0.0)
    near = {
        muscle.name: [joint for joint in joints if _may_cross(muscle, joints[joint], model)]
        for muscle in model.muscles
    }
    forces: dict[tuple[str, str], list[np.ndarray]] = defaultdict(list)
    for values in progress(poses, "Measuring lines of action"):
        poser.set_pose(dict(zip(model.coordinate, values, strict=True)))
        axes = {joint: _axes(bodies[beyond[0]], state) for joint, beyond in joints.items()}
        for muscle, own in near.items():
            on_bodies = opensim.VectorOfSpatialVec(max(index.values()) + 1, nothing)
            poser.muscles[muscle].addInEquivalentForces(state, 1.0, on_bodies, on_coordinates)
            for joint in own:
                parts = [as_tuple(on_bodies.get(index[name]).get(1)) for name in joints[joint]]
                forces[muscle, joint].append([*map(sum, zip(*parts, strict=True))] @ axes[joint])
    return {m: {joint: np.array(forces[m, joint]) for joint in own} for m, own in near.items()}


def _may_cross(muscle: Muscle, beyond: list[str], model: Model) -> bool:
    (segment,) = (segment for segment in model.segments if segment.name == beyond[0])
    turns = [move.coordinate for move in segment.joint if move.kind == "rotation"]
    return any(name in turns for name in muscle.path.coordinates)


def _axes(body: opensim.Body, state: opensim.State) -> np.ndarray:
    rotation = body.getRotationInGround(state)
    return np.array([[rotation.get(i, j) for j in range(3)] for i in range(3)])


def _fit(joint: str, angles: dict[str, np.ndarray], forces: np.ndarray) -> Pull:
    points = np.column_stack(list(angles.values()))
    for order in range(1, _MAX_ORDER + 1):
        values = design_matrices(points, order)[0]
        coefficients = np.linalg.lstsq(values, forces)[0].round(_DECIMALS) + 0.0  # never -0.0
        error = np.linalg.norm(values @ coefficients - forces) / np.sqrt(len(forces))
        if error < TOLERANCE:
            break
    return Pull(
        joint=joint,
        coordinates=tuple(angles),
        order=order,
        coefficients=coefficients.tolist(),
        error=round(error, _DECIMALS),
    )
