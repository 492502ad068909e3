"""OpenSim's answers to question.json, written to answer.json. It shares no code with gaitprior."""

import json
from pathlib import Path

import numpy as np
import opensim


def muscle_named(model, name):
    return next(m for m in model.getMuscleList() if name in (m.getName(), path_of(m)))


def path_of(component):
    return component.getAbsolutePathString()[1:].replace("/", "_")


def set_values(model, state, values, i):
    for name, value in values.items():
        model.getCoordinateSet().get(name).setValue(state, value[i], False)
    model.realizePosition(state)


def paths(model, muscles, poses):
    """Each muscle's length, and its moment arm about each coordinate that we say it spans."""
    state = model.initSystem()
    lengths, arms = {m["name"]: [] for m in muscles}, {m["name"]: [] for m in muscles}
    for i in range(len(next(iter(poses.values())))):
        set_values(model, state, poses, i)
        for muscle in muscles:
            path = muscle_named(model, muscle["name"]).getGeometryPath()
            spanned = map(model.getCoordinateSet().get, muscle["path"]["coordinates"])
            lengths[muscle["name"]].append(path.getLength(state))
            arms[muscle["name"]].append([path.computeMomentArm(state, c) for c in spanned])
    return {"length_m": lengths, "moment_arm_m": arms}


def replace_curves(model, segments, poses):
    """Put our polynomials in place of the joints' splines, and return each one's RMS error."""
    errors = {}
    for joint in filter(None, map(opensim.CustomJoint.safeDownCast, model.getJointSet())):
        frames = joint.getParentFrame(), joint.getChildFrame()
        ends = [frame.findBaseFrame().getName() for frame in frames]
        segment = next(s for s in segments if {s["parent"], s["name"]} == {*ends})
        body, moves, sign = (
            segment["name"],
            segment["joint"],
            1 if segment["name"] == ends[1] else -1,
        )
        for i in range(6):
            axis = joint.updSpatialTransform().updTransformAxis(i)
            if axis.get_function().getConcreteClassName() != "SimmSpline":
                continue
            kind = "rotation" if i < 3 else "translation"
            (move,) = (
                move
                for move in moves
                if (move["kind"], move["coordinate"]) == (kind, axis.get_coordinates(0))
                and np.allclose(move["axis"], axis.get_axis().to_numpy())
            )
            fit = opensim.PolynomialFunction(
                opensim.Vector([sign * c for c in move["polynomial"][::-1]])
            )
            points = [opensim.Vector(1, x) for x in poses[move["coordinate"]]]
            gaps = [fit.calcValue(x) - axis.get_function().calcValue(x) for x in points]
            errors[f"{body} {kind} {i % 3}"] = float(np.sqrt(np.mean(np.square(gaps))))
            axis.set_function(fit)
    return errors


def dynamics(model, positions, velocities, accelerations):
    """Each body's pose, and the inverse dynamics with gravity as the only applied force."""
    state = model.initSystem()
    for force in filter(None, map(opensim.Force.safeDownCast, model.getComponentsList())):
        force.setAppliesForce(state, False)
    slot = {}  # Simbody orders the speeds by its own tree
    for name in positions:
        state.updU().setToZero()
        model.getCoordinateSet().get(name).setSpeedValue(state, 1.0)
        slot[name] = int(state.getU().to_numpy().argmax())

    def vector(values, i):
        result = np.zeros(state.getNU())
        result[list(slot.values())] = [values[name][i] for name in slot]
        return opensim.Vector(result.tolist())

    bodies = {body.getName(): body for body in model.getBodySet()}
    for body in model.getBodyList():
        if not path_of(body).startswith("bodyset"):
            bodies[path_of(body) if body.getName() in bodies else body.getName()] = body
    poses = {name: [] for name in bodies}
    forces = {name: [] for name in slot}
    for i in range(len(next(iter(positions.values())))):
        state.setU(vector(velocities, i))
        set_values(model, state, positions, i)
        for name, body in bodies.items():
            rotation = body.getRotationInGround(state)
            axes = [rotation.get(row, column) for column in range(3) for row in range(3)]
            poses[name].append([*body.getPositionInGround(state).to_numpy(), *axes])
        solved = opensim.InverseDynamicsSolver(model).solve(state, vector(accelerations, i))
        for name, index in slot.items():
            forces[name].append(solved.get(index))
    return {"pose": poses, "generalised_force": forces}


if __name__ == "__main__":
    opensim.Logger.setLevelString("off")
    question = json.loads(Path("question.json").read_text())
    ours, theirs = question["model"], opensim.Model(question["osim"])
    answer = paths(theirs, ours["muscles"], question["poses"])
    answer["curve_error"] = replace_curves(theirs, ours["segments"], question["poses"])
    answer |= dynamics(theirs, *question["states"])
    Path("answer.json").write_text(json.dumps(answer))
