"""What a controller knows of a gait, by phase: its motion, its torques and its wells' centres."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import mujoco
import numpy as np

from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.control.balance import lifting_turns_rad
from gaitprior.control.crowd import TRUNK
from gaitprior.control.fields import Levers
from gaitprior.control.gait import Gait
from gaitprior.control.humanoid import Humanoid

LEG_JOINTS = "hip_flexion", "hip_adduction", "hip_rotation", "knee_angle", "ankle_angle"
TRUNK_JOINTS = "lumbar_extension", "lumbar_bending"
FEET = [f"calcn_{side}" for side in SIDES]
_LEAST_SUPPORT_BW, _FULL_SUPPORT_BW = 0.1, 0.5
_IK_ITERATIONS = 8


class Instant(NamedTuple):
    """A plan at some phases. Vectors are in MuJoCo's world, on a treadmill."""

    qpos: np.ndarray
    qvel: np.ndarray  # over ground
    torques_nm: np.ndarray
    support: np.ndarray  # of each foot, from 0 in the air to 1 under load
    lift_rad: np.ndarray  # what each joint adds in swing, to clear bumps
    centre_m: np.ndarray  # of mass
    centre_mps: np.ndarray  # over ground
    feet_m: np.ndarray  # from the centre of mass
    turns: np.ndarray  # of the pelvis and the trunk, as matrices
    targets: np.ndarray  # what a drive pulls towards


class _Posed(NamedTuple):
    origins_m: np.ndarray
    turns: np.ndarray
    centre_m: np.ndarray
    points: np.ndarray  # each in its well's frame, as is the Jacobian, in leg lengths
    jacobian: np.ndarray


@dataclass(frozen=True, eq=False)
class Plan:
    """A gait, and the wells' centres by phase, well and axis. They need not fit that gait."""

    gait: Gait
    centres: np.ndarray

    @classmethod
    def of(cls, gait: Gait) -> Self:
        """With the centres on the paths of the gait's own points."""
        humanoid = gait.humanoid
        joints = [*(f"{joint}_{side}" for joint in LEG_JOINTS for side in SIDES), *TRUNK_JOINTS]
        limbs = [f"{limb}_{side}" for limb in ("femur", "tibia", "calcn") for side in SIDES]
        has = {*humanoid.joints, *(segment.name for segment in humanoid.body.model.segments)}
        if lacking := [name for name in (*joints, "pelvis", TRUNK, *limbs) if name not in has]:
            raise InputError(f"the controller needs {', '.join(lacking)}, which the body lacks")
        return cls(gait, fitted_centres(humanoid, gait.positions))

    def with_centres(self, centres: np.ndarray) -> Self:
        return replace(self, centres=centres)

    @cached_property
    def cycle(self) -> Instant:
        """Its targets are the centres."""
        gait, model, posed = self.gait, self.gait.humanoid.compiled, self._posed
        forces_bw = gait.cycle[[f"force/grf_y_{side}" for side in SIDES]].to_numpy()
        return Instant(
            qpos=gait.positions,
            qvel=gait.velocities,
            torques_nm=gait.torques_nm,
            support=np.clip(forces_bw / _FULL_SUPPORT_BW, 0, 1),
            lift_rad=lifting_turns_rad(gait.humanoid, forces_bw > _LEAST_SUPPORT_BW),
            centre_m=posed.centre_m,
            centre_mps=gait.rate_of(posed.centre_m) + np.array([gait.speed_mps, 0, 0]),
            feet_m=posed.origins_m[:, [model.body(n).id for n in FEET]] - posed.centre_m[:, None],
            turns=posed.turns[:, [model.body(name).id for name in ("pelvis", TRUNK)]],
            targets=self.centres,
        )

    @cached_property
    def joint_stiffness(self) -> np.ndarray:
        """The wells' mean at each joint, in body weights times leg lengths per radian."""
        return Levers(self.gait.humanoid).joint_stiffness(self._posed.jacobian).mean(axis=0)

    @cached_property
    def joint_angles_rad(self) -> np.ndarray:
        """Inverse kinematics: the angles that bring the points nearest to their centres."""
        levers, qpos = Levers(self.gait.humanoid), self.gait.positions.copy()
        count, roots = len(self.joint_stiffness), np.sqrt(levers.stiffness)[:, None]
        for _ in range(_IK_ITERATIONS):
            *_, points, jacobian = _posed(self.gait.humanoid, qpos)
            columns = [roots * levers.shifts(jacobian, turn[None]) for turn in np.eye(count)]
            matrix = np.stack(columns, axis=-1).reshape(len(qpos), -1, count)
            errors = (roots * (self.centres - points)).reshape(len(qpos), -1, 1)
            qpos[:, -count:] += (np.linalg.pinv(matrix) @ errors)[..., 0]
        return qpos[:, -count:]

    @cached_property
    def _posed(self) -> _Posed:
        return _posed(self.gait.humanoid, self.gait.positions)


def fitted_centres(humanoid: Humanoid, qpos: np.ndarray) -> np.ndarray:
    """Those at which no well pulls in these poses."""
    return _posed(humanoid, qpos).points


def _posed(humanoid: Humanoid, qpos: np.ndarray) -> _Posed:
    model, levers, rows = humanoid.compiled, Levers(humanoid), []
    data = mujoco.MjData(model)
    for data.qpos in qpos:
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        read = data.xpos, data.xmat.reshape(-1, 3, 3), data.subtree_com[1], data.xaxis, data.xanchor
        rows.append([part.copy() for part in read])
    origins_m, turns, centre_m, axes, anchors_m = map(np.array, zip(*rows, strict=True))
    origins, anchors = origins_m / humanoid.leg_m, anchors_m[:, -model.nu :] / humanoid.leg_m
    points = origins[:, levers.segments]
    points += np.einsum("nwij,wj->nwi", turns[:, levers.segments], levers.places)
    jacobian = levers.jacobian(points, axes[:, -model.nu :], anchors)
    frames = turns[:, levers.frames]
    points = np.einsum("nwji,nwj->nwi", frames, points - origins[:, levers.frames])
    jacobian = np.einsum("npji,npj->npi", frames[:, levers.paired_wells], jacobian)
    return _Posed(origins_m, turns, centre_m, points, jacobian)
