"""Writes toy.osim, a small body with every supported part, and two that are refused."""

import numpy as np
import opensim
from opensim import Vec3


def attach(
    model, kind, name, parent, location, coordinates=(), transform=(), *, owner=None, reverse=False
):
    """A lopsided body, on a joint with shifted and turned frames. Both go in Sets, or `owner`."""
    inertia = opensim.Inertia(0.05, 0.04, 0.06, 0.004, -0.003, 0.002)
    body = opensim.Body(name, 2.0, Vec3(0.01, -0.1, 0.02), inertia)
    frames = parent, Vec3(*location), Vec3(0.1, -0.2, 0.15), body, Vec3(0.01), Vec3(0.2, 0.1, -0.1)
    if reverse:
        frames = *frames[3:], *frames[:3]
    joint = kind(f"to_{name}", *frames, *transform)
    joint.finalizeFromProperties()  # a custom joint makes its coordinates here
    for i, coordinate in enumerate(coordinates):
        joint.upd_coordinates(i).setName(coordinate)
        joint.upd_coordinates(i).setRangeMin(-1.0)
        joint.upd_coordinates(i).setRangeMax(1.0)
    (owner.addComponent if owner else model.addBody)(body)
    (owner.addComponent if owner else model.addJoint)(joint)
    return body


def spatial_transform(axes):
    transform = opensim.SpatialTransform()
    for i, (coordinate, function) in axes.items():
        transform.updTransformAxis(i).append_coordinates(coordinate)
        transform.updTransformAxis(i).set_function(function)
    return [transform]


def add_leg(model, pelvis, side):
    hip, knee, cap = f"hip_flexion_{side}", f"knee_angle_{side}", f"cap_angle_{side}"
    femur = attach(model, opensim.PinJoint, f"femur_{side}", pelvis, (0, -0.1, 0), [hip])
    rolling = opensim.SimmSpline()
    for angle in np.linspace(-1, 1, 9):
        rolling.addPoint(angle, 0.01 * np.sin(2 * angle))
    curved = spatial_transform({2: (knee, opensim.LinearFunction(1, 0)), 3: (knee, rolling)})
    shank = f"tibia_{side}", femur, (0, -0.4, 0), [knee], curved
    tibia = attach(model, opensim.CustomJoint, *shank, reverse=side == "l")
    attach(model, opensim.PinJoint, f"patella_{side}", femur, (0.04, -0.4, 0), [cap])
    heel = attach(model, opensim.WeldJoint, f"calcn_{side}", tibia, (0, -0.4, 0))
    attach(model, opensim.PinJoint, f"toes_{side}", heel, (0.2, 0, 0), [f"mtp_angle_{side}"])

    coupler = opensim.CoordinateCouplerConstraint()
    coupler.setName(f"cap_{side}")
    coupler.setIndependentCoordinateNames(opensim.ArrayStr(knee, 1))
    coupler.setDependentCoordinateName(cap)
    coupler.setFunction(opensim.LinearFunction(0.25, 0.05))
    opensim.PropertyHelper.setValueDouble(2.0, coupler.updPropertyByName("scale_factor"))
    (model.addConstraint if side == "r" else model.addComponent)(coupler)

    muscle = add_muscle(model, f"bifemlh_{side}", "pelvis", f"tibia_{side}")
    condyle = opensim.WrapCylinder()
    condyle.setName(f"condyle_{side}")
    condyle.set_radius(0.05)
    condyle.set_length(1.0)
    condyle.set_translation(Vec3(0, -0.35, 0))
    condyle.set_quadrant("-x")
    femur.addWrapObject(condyle)
    muscle.updGeometryPath().addPathWrap(condyle)


def add_muscle(model, name, origin, insertion, owner=None):
    muscle = opensim.Millard2012EquilibriumMuscle(name, 900, 0.11, 0.33, 0.2)
    muscle.addNewPathPoint("origin", model.getBodySet().get(origin), Vec3(-0.06, -0.1, 0))
    muscle.addNewPathPoint("insertion", model.getBodySet().get(insertion), Vec3(-0.03, -0.04, 0))
    (owner.addComponent if owner else model.addForce)(muscle)
    return muscle


def add_outside_the_sets(model, torso):
    """Loose parts, and a pack within a kit. Its `head` and `idle` have namesakes in the Sets."""
    attach(model, opensim.WeldJoint, "belt", torso, (0, 0, 0.1), reverse=True)
    add_muscle(model, "neck_r", "torso", "head", owner=model)
    kit, pack = opensim.Body("kit", 1, Vec3(0), opensim.Inertia(1)), opensim.PhysicalOffsetFrame()
    model.addComponent(kit)
    model.addComponent(opensim.WeldJoint("to_kit", torso, kit))
    pack.setName("pack")
    pack.setParentFrame(kit)
    kit.addComponent(pack)
    lid = attach(model, opensim.PinJoint, "head", kit, (0, 0, 0), ["lid"], owner=pack, reverse=True)
    add_muscle(model, "idle", "torso", "head", owner=pack)
    pack.addComponent(opensim.Marker("tag", lid, Vec3(0.1, 0.2, 0.3)))
    pack.addComponent(opensim.ContactSphere(0.1, Vec3(0), lid, "bumper"))
    spring = opensim.PointToPointSpring(torso, Vec3(0), lid, Vec3(0.1), 100, 0.1)
    spring.setName("strap")
    pack.addComponent(spring)


def toy():
    model = opensim.Model()
    model.setName("toy")
    root = ["roll", "yaw", "pitch", "tx", "ty", "tz"]
    free = spatial_transform({i: (c, opensim.LinearFunction(1, 0)) for i, c in enumerate(root)})
    pelvis = attach(model, opensim.CustomJoint, "pelvis", model.getGround(), (0, 1, 0), root, free)
    torso = attach(model, opensim.GimbalJoint, "torso", pelvis, (0, 0.1, 0), ["a", "b", "c"])
    head = attach(model, opensim.UniversalJoint, "head", torso, (0, 0.5, 0), ["nod", "turn"])
    attach(model, opensim.PinJoint, "jaw", head, (0.1, 0, 0), ["bite"])
    for side in "rl":
        add_leg(model, pelvis, side)
    for name, bodies, enabled in (
        ("idle", ("pelvis",) * 2, True),
        ("off", ("pelvis", "head"), False),
    ):
        add_muscle(model, name, *bodies).set_appliesForce(enabled)
    motor = opensim.CoordinateActuator("nod")
    motor.setName("motor")
    model.addForce(motor)
    add_outside_the_sets(model, torso)
    model.finalizeConnections()
    model.getCoordinateSet().get("turn").setRangeMax(np.inf)
    model.getCoordinateSet().get("hip_flexion_r").set_default_value(0.4)
    model.getCoordinateSet().get("bite").set_default_value(0.3)
    model.getCoordinateSet().get("bite").set_locked(True)
    return model


def unsupported():
    model = opensim.Model()
    model.setGravity(Vec3(0, 0, -9.81))
    body = attach(model, opensim.BallJoint, "pelvis", model.getGround(), (0, 1, 0), owner=model)
    body = attach(model, opensim.WeldJoint, "base", body, (0, 0, 0))
    for link in "abc":
        body = attach(
            model, opensim.GimbalJoint, link, body, (0, 0.1, 0), [link + i for i in "123"]
        )
    add_muscle(model, "long", "base", "c", owner=model)
    attach(model, opensim.PinJoint, "tail", body, (0, 0.1, 0), ["wag"])
    tie = opensim.ConstantDistanceConstraint(model.getGround(), Vec3(0), body, Vec3(0), 1.0)
    tie.setName("tie")
    model.addComponent(tie)
    model.finalizeConnections()
    model.getCoordinateSet().get("wag").setPrescribedFunction(opensim.Constant(0.1))
    model.getCoordinateSet().get("wag").set_prescribed(True)
    return model


def tangled():
    model = opensim.Model()
    pelvis = attach(model, opensim.PinJoint, "pelvis", model.getGround(), (0, 1, 0), ["q"])
    attach(model, opensim.WeldJoint, "floor", model.getGround(), (0, 0, 0))
    attach(model, opensim.PinJoint, "tail", pelvis, (0, 0, 0), ["q"], owner=model)
    bar = opensim.Body("bar", 1, Vec3(0), opensim.Inertia(1))
    model.addBody(bar)
    model.addJoint(opensim.PinJoint("first", pelvis, bar))
    model.addComponent(opensim.PinJoint("second", pelvis, bar))
    model.finalizeConnections()
    return model


if __name__ == "__main__":
    opensim.Logger.setLevelString("off")
    toy().printToXML("toy.osim")
    unsupported().printToXML("unsupported.osim")
    tangled().printToXML("tangled.osim")
