"""The two ways in which actions become torques: through fields, or through joint targets.

A drive's actions are those of the right leg, the same for the left, and the trunk's lean forward
and to the right. Torques are in body weights times leg lengths.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from gaitprior.base.channels import SIDES
from gaitprior.body.model import Vector
from gaitprior.control.crowd import Crowd
from gaitprior.control.fields import Levers, pull
from gaitprior.control.plan import LEG_JOINTS, TRUNK_JOINTS, Plan

# How far an action of 1 moves the centres of a right leg's wells, in leg lengths
_LEG_MOVES: tuple[dict[str, Vector], ...] = (
    {"outer_knee": (0.24, 0, 0), "inner_knee": (0.24, 0, 0)},
    {"outer_knee": (0, 0.07, 0.17), "inner_knee": (0, -0.07, 0.17)},
    {"outer_knee": (0.1, 0, 0), "inner_knee": (-0.1, 0, 0)},
    {"ankle": (0.26, 0, 0)},
    {"ankle": (0, 0.26, 0)},
    {"outer_ball": (0.04, 0.06, 0), "inner_ball": (0.04, 0.06, 0)},
    {"outer_ball": (0, 0.04, 0), "inner_ball": (0, -0.04, 0)},
)
# The wells whose weights an action of 1 multiplies by e
_LEG_WEIGHTS = ("outer_knee", "inner_knee"), ("ankle",), ("outer_ball", "inner_ball")
_NECK_MOVES = (0.17, 0, 0), (0, 0, 0.17)
# About the same reach, as angles
_LEG_TURNS_RAD = dict(
    zip((*LEG_JOINTS, "subtalar_angle"), (0.5, 0.35, 0.5, 0.5, 0.5, 0.35), strict=True)
)
_TRUNK_TURNS_RAD = dict(zip(TRUNK_JOINTS, (-0.35, 0.35), strict=True))


class Drive(Protocol):
    leg_actions: int

    def __init__(self, plans: Sequence[Plan]) -> None: ...

    def targets(self, plan: Plan) -> np.ndarray:
        """By phase."""

    def torques(
        self, crowd: Crowd, targets: np.ndarray, turns_rad: np.ndarray, actions: np.ndarray
    ) -> np.ndarray:
        """Towards the targets, once the joints' `turns_rad` and the actions have moved them."""


class FieldDrive:
    """Actions move the wells' centres and change their weights."""

    leg_actions = len(_LEG_MOVES) + len(_LEG_WEIGHTS)

    def __init__(self, plans: Sequence[Plan]) -> None:
        self.levers = Levers(plans[0].gait.humanoid)
        names = [well.name for well in self.levers.wells]
        self._moves = np.zeros((2 * self.leg_actions + len(_NECK_MOVES), len(names), 3))
        self._weights = np.zeros(self._moves.shape[:2])
        for first, side, outward in zip((0, self.leg_actions), SIDES, (1, -1), strict=True):
            for action, moves in enumerate(_LEG_MOVES, first):
                for name, (x, y, z) in moves.items():
                    self._moves[action, names.index(f"{name}_{side}")] = x, y, outward * z
            for action, wells in enumerate(_LEG_WEIGHTS, first + len(_LEG_MOVES)):
                self._weights[action, [names.index(f"{name}_{side}") for name in wells]] = 1
        self._moves[-len(_NECK_MOVES) :, names.index("neck")] = _NECK_MOVES

    def targets(self, plan: Plan) -> np.ndarray:
        return plan.centres

    def torques(
        self, crowd: Crowd, targets: np.ndarray, turns_rad: np.ndarray, actions: np.ndarray
    ) -> np.ndarray:
        levers, leg_m = self.levers, crowd.leg_m[..., None]
        moved = targets + np.tensordot(actions, self._moves, 1)
        points = crowd.located(levers.segments, leg_m * levers.places) / leg_m
        jacobian = levers.jacobian(points, crowd.axes, crowd.anchors_m / leg_m)
        centres = crowd.located(levers.frames, leg_m * moved) / leg_m
        centres += levers.shifts(jacobian, turns_rad)
        stiffness = levers.stiffness * np.exp(actions @ self._weights)
        return levers.torques(jacobian, stiffness[..., None] * pull(centres - points))


class JointDrive:
    """Proportional control of each joint, as stiff as the fields are. Actions move its targets."""

    leg_actions = len(_LEG_TURNS_RAD)

    def __init__(self, plans: Sequence[Plan]) -> None:
        joints = np.array(plans[0].gait.humanoid.joints)
        legs = {f"{name}_{side}": rad for side in SIDES for name, rad in _LEG_TURNS_RAD.items()}
        turns_rad = legs | _TRUNK_TURNS_RAD
        self._turns_rad = np.array([rad * (joints == name) for name, rad in turns_rad.items()])
        self._stiffness = np.array([plan.joint_stiffness for plan in plans])

    def targets(self, plan: Plan) -> np.ndarray:
        return plan.joint_angles_rad

    def torques(
        self, crowd: Crowd, targets: np.ndarray, turns_rad: np.ndarray, actions: np.ndarray
    ) -> np.ndarray:
        wanted_rad = targets + turns_rad + actions @ self._turns_rad
        return self._stiffness * (wanted_rad - crowd.qpos[:, -targets.shape[1] :])


DRIVES: dict[str, type[Drive]] = {"fields": FieldDrive, "joints": JointDrive}
