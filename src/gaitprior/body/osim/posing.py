"""An OpenSim model that can be put in a pose and measured."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import opensim

from gaitprior.base.errors import InputError
from gaitprior.body.anatomy import rests_at_zero
from gaitprior.body.model import Coordinate, Kind, Vector
from gaitprior.body.osim.tree import Link, Tree, named, parts

# How far from its default a coordinate may go, in radians and metres. A file may set no limit.
_REACH: dict[Kind, float] = {"rotation": np.pi, "translation": 100.0}


def read_osim(path: Path) -> opensim.Model:
    """A model whose parts are known to connect. The caller names the file in an error."""
    try:
        model = opensim.Model(str(path))
        model.initSystem()
    except RuntimeError as error:
        cause = " ".join(str(error).split("': ", 1)[-1].split("Thrown at")[0].split())
        raise InputError(f"OpenSim cannot read it: {cause}") from None
    return model


def as_tuple(vector: Any) -> Vector:
    return (vector.get(0), vector.get(1), vector.get(2))


def evaluate(function: Any, x: float) -> float:
    return function.calcValue(opensim.Vector(1, float(x)))


class Poser:
    def __init__(self, model: opensim.Model) -> None:
        self.model = model
        # A scaled model may be saved as its person stood in the lab. Axes, and so the knee's sign,
        # are read in the default pose, and the joints' passive moments pull towards it.
        for coordinate in parts(model, opensim.Coordinate):
            if rests_at_zero(coordinate.getName()) and not coordinate.get_locked():
                upright = np.clip(0, coordinate.getRangeMin(), coordinate.getRangeMax())
                coordinate.setDefaultValue(float(upright))
        self.state = model.initSystem()
        self.tree = Tree(model)
        self.coordinates = named(model, opensim.Coordinate)
        self.muscles = {
            name: muscle.getPath()
            for name, muscle in named(model, opensim.Muscle).items()
            if muscle.get_appliesForce()
        }
        # Coupled coordinate -> (the coordinate that drives it, the coupling function).
        self.couplers = {}
        for coupler in parts(model, opensim.CoordinateCouplerConstraint):
            if coupler.get_isEnforced():
                driver = coupler.getIndependentCoordinateNames().get(0)
                self.couplers[coupler.getDependentCoordinateName()] = driver, coupler

    def resolve(self, name: str, pose: Mapping[str, float]) -> float:
        """A coordinate's value in `pose`: coupled to another, given, or its default."""
        if name in self.couplers:
            driver, coupler = self.couplers[name]
            scale = opensim.PropertyHelper.getValueDouble(coupler.getPropertyByName("scale_factor"))
            return scale * evaluate(coupler.getFunction(), self.resolve(driver, pose))
        return pose.get(name, self.coordinates[name].getDefaultValue())

    def driver(self, name: str) -> str:
        return self.driver(self.couplers[name][0]) if name in self.couplers else name

    def set_pose(self, pose: Mapping[str, float]) -> None:
        for name, coordinate in self.coordinates.items():
            if not coordinate.get_locked():
                coordinate.setValue(self.state, self.resolve(name, pose), False)
        self.model.realizePosition(self.state)

    def lengths_m(self, pose: Mapping[str, float], muscles: list[str]) -> np.ndarray:
        self.set_pose(pose)
        return np.array([self.muscles[name].getLength(self.state) for name in muscles])

    def moment_arm_m(self, muscle: str, coordinate: str) -> float:
        """OpenSim's own, from the forces along the path, in the pose that was last set."""
        return self.muscles[muscle].computeMomentArm(self.state, self.coordinates[coordinate])

    def toe_joint_m(self, side: str) -> Vector:
        """From the heel, in the calcaneus's axes."""
        self.set_pose({})
        bodies = self.tree.bodies
        origin = bodies[f"toes_{side}"].findStationLocationInAnotherFrame(
            self.state, opensim.Vec3(0), bodies[f"calcn_{side}"]
        )
        return as_tuple(origin)

    def free_coordinates(self) -> list[Coordinate]:
        """The coordinates that are neither locked nor coupled, with their axes in the world."""
        self.set_pose({})
        links = {link.joint.getAbsolutePathString(): link for link in self.tree.links}
        return [
            self._describe(coordinate, links[coordinate.getJoint().getAbsolutePathString()])
            for name, coordinate in self.coordinates.items()
            if not coordinate.get_locked() and name not in self.couplers
        ]

    def _describe(self, coordinate: Any, link: Link) -> Coordinate:
        coordinate.setSpeedValue(self.state, 1.0)
        self.model.realizeVelocity(self.state)
        frame = link.outer_frame
        turning = np.array(as_tuple(frame.getAngularVelocityInGround(self.state)))
        sliding = np.array(as_tuple(frame.getLinearVelocityInGround(self.state)))
        coordinate.setSpeedValue(self.state, 0.0)
        axis = turning if turning.any() else sliding
        if not axis.any():
            raise InputError(f"the coordinate {coordinate.getName()} moves nothing; lock it")
        kind: Kind = "rotation" if turning.any() else "translation"
        default = coordinate.getDefaultValue()
        return Coordinate(
            name=coordinate.getName(),
            kind=kind,
            axis=tuple((axis / np.linalg.norm(axis)).round(6).tolist()),
            default=default,
            range=(
                max(coordinate.getRangeMin(), default - _REACH[kind]),
                min(coordinate.getRangeMax(), default + _REACH[kind]),
            ),
        )
