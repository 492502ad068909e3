"""Virtual constraint fields: wells of Gaussian potential that pull points of the body.

A well's centre moves with the gait's phase, in the frame of a segment nearer to the pelvis. Its
force reaches the body only as torques of the joints in between. Lengths are in leg lengths, and
forces in body weights.
"""

from typing import NamedTuple

import numpy as np

from gaitprior.base.channels import SIDES
from gaitprior.body.model import Vector
from gaitprior.control.crowd import TRUNK
from gaitprior.control.humanoid import Humanoid

WIDTHS = np.array([0.1, 0.5])  # far from its centre a Gaussian pulls no more, so each well has two


class Well(NamedTuple):
    name: str
    segment: str
    place: Vector  # of the point that it pulls, in the segment's frame
    frame: str
    stiffness: float  # at its centre


_OF_A_SIDE = (
    Well("outer_knee", "femur", (0, -0.48, 0.2), "pelvis", 2.2),
    Well("inner_knee", "femur", (0, -0.48, -0.2), "pelvis", 2.2),
    Well("ankle", "tibia", (0, -0.52, 0), "femur", 2.2),
    Well("outer_ball", "calcn", (0.15, -0.03, 0.12), "tibia", 15.0),
    Well("inner_ball", "calcn", (0.15, -0.03, -0.12), "tibia", 15.0),
    Well("elbow", "humerus", (0, -0.35, 0), TRUNK, 0.4),
    Well("wrist", "ulna", (0, -0.3, 0), "humerus", 0.3),
)


def wells_of(humanoid: Humanoid) -> list[Well]:
    """Those for which the body has the segments."""
    wells = [Well("neck", TRUNK, (0, 0.5, 0), "pelvis", 4.0)]
    for side, outward in zip(SIDES, (1, -1), strict=True):
        for name, segment, (x, y, z), frame, stiffness in _OF_A_SIDE:
            frame = frame if frame in ("pelvis", TRUNK) else f"{frame}_{side}"
            place = x, y, outward * z
            wells.append(Well(f"{name}_{side}", f"{segment}_{side}", place, frame, stiffness))
    segments = {segment.name for segment in humanoid.body.model.segments}
    return [well for well in wells if {well.segment, well.frame} <= segments]


def potential(offsets: np.ndarray) -> np.ndarray:
    """Of a well of unit stiffness, whose centre lies at these offsets from its point."""
    squares = (offsets**2).sum(axis=-1, keepdims=True)
    return -(WIDTHS**2 * np.exp(-squares / (2 * WIDTHS**2))).mean(axis=-1)


def pull(offsets: np.ndarray) -> np.ndarray:
    """The force on the point: minus the gradient of `potential` with its position."""
    squares = np.einsum("...i,...i", offsets, offsets)[..., None]
    return offsets * sum(np.exp(-squares / (2 * width**2)) for width in WIDTHS) / len(WIDTHS)


class Levers:
    """How a humanoid's joints move the wells' points. It pairs each well with its own joints."""

    def __init__(self, humanoid: Humanoid) -> None:
        model, self.wells = humanoid.compiled, wells_of(humanoid)
        self.segments = np.array([model.body(well.segment).id for well in self.wells])
        self.frames = np.array([model.body(well.frame).id for well in self.wells])
        self.places = np.array([well.place for well in self.wells])
        self.stiffness = np.array([well.stiffness for well in self.wells])
        carriers, pairs = model.jnt_bodyid[-model.nu :], []
        for i, (body, frame) in enumerate(zip(self.segments, self.frames, strict=True)):
            while body not in (frame, 0):
                pairs += [(i, joint) for joint in np.flatnonzero(carriers == body)]
                body = model.body_parentid[body]
        self.paired_wells, self._joints = np.array(pairs).T
        self._by_well = np.eye(len(self.wells))[self.paired_wells].T
        self._by_joint = np.eye(model.nu)[self._joints]

    def jacobian(self, points: np.ndarray, axes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """Its entries that are not zero, by pose, pair and axis."""
        return np.cross(
            axes[:, self._joints], points[:, self.paired_wells] - anchors[:, self._joints]
        )

    def torques(self, jacobian: np.ndarray, forces: np.ndarray) -> np.ndarray:
        """Jᵀ·F."""
        return np.einsum("npi,npi->np", jacobian, forces[:, self.paired_wells]) @ self._by_joint

    def shifts(self, jacobian: np.ndarray, turns_rad: np.ndarray) -> np.ndarray:
        """J·Δq."""
        return self._by_well @ (jacobian * turns_rad[:, self._joints, None])

    def joint_stiffness(self, jacobian: np.ndarray) -> np.ndarray:
        """What the wells give each joint at their centres: the diagonal of Jᵀ·k·J."""
        return ((jacobian**2).sum(axis=-1) * self.stiffness[self.paired_wells]) @ self._by_joint
