"""Many humanoids that are stepped together, each on its own ground. It knows no controller.

Every array's first axis counts the humanoids. Vectors are in MuJoCo's world: forward, left, up.
"""

import copy
from collections.abc import Sequence
from functools import cache
from itertools import compress

import mujoco
import numpy as np

from gaitprior.base.channels import SIDES
from gaitprior.control.humanoid import Humanoid
from gaitprior.control.terrain import Terrain

TRUNK = "torso"
STEP = 0.046  # in units of √(leg length / g): 13 ms for an adult
_SOLVER_TOLERANCE = 1e-3
_READ = "qpos", "qvel", "xpos", "xmat", "xaxis", "xanchor", "subtree_com"
_WRITTEN = "ctrl", "mocap_pos", "mocap_quat"


class Crowd:
    """The humanoids may differ in size, mass and edits, but not in their segments and joints.

    The terrain is a plane under each contact sphere, which is laid on its surface at every step.
    """

    def __init__(self, humanoids: Sequence[Humanoid], damping_nms_per_rad: np.ndarray) -> None:
        """Each motor takes its damping off the torque that it is asked for."""
        prepared = cache(_prepared)
        self._damping = damping_nms_per_rad
        self.models = [
            copy.copy(prepared(humanoid, tuple(damping)))
            for humanoid, damping in zip(humanoids, self._damping, strict=True)
        ]
        self.leg_m = np.array([[h.leg_m] for h in humanoids])
        self.mass_kg = np.array([[h.body.model.mass_kg] for h in humanoids])
        self.gravity_mps2 = np.array([[h.body.model.gravity_mps2] for h in humanoids])
        self.unit_s = np.array([[h.unit_s] for h in humanoids])
        self.step_s = STEP * self.unit_s
        self.payload_kg = np.zeros_like(self.mass_kg)
        self.moving = np.ones(len(humanoids), bool)  # the others stay as they are
        self.terrain = Terrain.level(len(humanoids))
        self.limits_nm = np.stack([model.actuator_forcerange.T for model in self.models], axis=1)
        self.torques_nm = np.zeros_like(self._damping)
        self.datas = list(map(mujoco.MjData, self.models))
        self._views = {name: [getattr(d, name) for d in self.datas] for name in _READ + _WRITTEN}

        spheres = [humanoid.body.spheres for humanoid in humanoids]
        self._sphere_bodies = self.bodies([sphere.segment for sphere in spheres[0]])
        self._centres_m = np.array([[sphere.centre_m for sphere in own] for own in spheres])
        self._radii_m = np.array([[sphere.radius_m for sphere in own] for own in spheres])
        self.soles = [np.flatnonzero([s.side == side for s in spheres[0]]) for side in SIDES]
        kinds = self.models[0].jnt_type[: -self.models[0].nu, None]
        self._root_turns = kinds == mujoco.mjtJoint.mjJNT_HINGE.value
        self.trunk = self.bodies([TRUNK])
        self._trunk_kg = np.array([model.body_mass[self.trunk] for model in self.models])
        self._trunk_centre_m = np.array([model.body_ipos[self.trunk] for model in self.models])

    def bodies(self, segments: Sequence[str]) -> np.ndarray:
        return np.array([self.models[0].body(name).id for name in segments])

    def place(
        self, i: int, qpos: np.ndarray, qvel: np.ndarray, terrain: Terrain, payload_kg: float
    ) -> None:
        """Start one humanoid anew, on level ground. Call `sense` once all are placed."""
        model, data = self.models[i], self.datas[i]
        if payload_kg != self.payload_kg[i]:
            self.payload_kg[i] = payload_kg
            model.body_mass[self.trunk] = self._trunk_kg[i] + payload_kg
            mujoco.mj_setConst(model, data)
        for everyones, own in zip(self.terrain, terrain, strict=True):
            everyones[i] = own[0]
        mujoco.mj_resetData(model, data)
        data.qpos, data.qvel = qpos, qvel
        mujoco.mj_step1(model, data)

    def step(self, torques_nm: np.ndarray) -> None:
        """The motors' torques are all that acts, besides gravity and the ground.

        Their limits hold at the start of the step, through which their damping goes on acting.
        MuJoCo's own limits would switch it off, and a light foot would then shake.
        """
        count = torques_nm.shape[1]
        controls_nm = torques_nm.clip(*(self.limits_nm + self._damping * self.qvel[:, -count:]))
        for name, values in zip(_WRITTEN, (controls_nm, *self._tiles), strict=True):
            for view, own in zip(self._views[name], values, strict=True):
                view[:] = own
        for model, data in compress(zip(self.models, self.datas, strict=True), self.moving):
            mujoco.mj_step2(model, data)
            mujoco.mj_step1(model, data)
        self.sense()
        self.torques_nm = controls_nm - self._damping * self.qvel[:, -count:]

    def sense(self) -> None:
        """Read every humanoid's state, and find the ground under its feet."""
        read = (np.array(self._views[name]) for name in _READ)
        self.qpos, self.qvel, self.origins_m, turns, axes, anchors_m, centres_m = read
        self.turns, count = turns.reshape(*turns.shape[:2], 3, 3), self.torques_nm.shape[1]
        self.axes, self.anchors_m = axes[:, -count:], anchors_m[:, -count:]
        self.root_axes = axes[:, :-count] * self._root_turns  # zero for a slide
        # The body's own, without the payload
        away_m = centres_m[:, 1] - self.located(self.trunk, self._trunk_centre_m)[:, 0]
        self.centre_m = centres_m[:, 1] + away_m * self.payload_kg / self.mass_kg

        x_m, y_m, z_m = self.located(self._sphere_bodies, self._centres_m).transpose(2, 0, 1)
        ground_m, along, across = self.terrain.surface(x_m, y_m)
        secant = np.sqrt(1 + along**2 + across**2)
        self.clearances_m = (z_m - ground_m) / secant - self._radii_m
        upright = np.stack([1 + secant, across, -along, 0 * along], axis=-1)  # MuJoCo normalises it
        self._tiles = np.stack([x_m, y_m, ground_m], axis=-1), upright

    def located(self, bodies: np.ndarray, places_m: np.ndarray) -> np.ndarray:
        """In the world, a place in each of these bodies' frames."""
        turned_m = np.einsum("nbij,nbj->nbi", self.turns.take(bodies, axis=1), places_m)
        return self.origins_m.take(bodies, axis=1) + turned_m


def _prepared(humanoid: Humanoid, damping_nms_per_rad: tuple[float, ...]) -> mujoco.MjModel:
    model = humanoid.compile(humanoid.tree(tiled=True))
    model.opt.timestep, model.opt.tolerance = STEP * humanoid.unit_s, _SOLVER_TOLERANCE
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    model.opt.jacobian = mujoco.mjtJacobian.mjJAC_SPARSE
    model.actuator_biastype = mujoco.mjtBias.mjBIAS_AFFINE
    model.actuator_biasprm[:, 2] = np.negative(damping_nms_per_rad)
    model.actuator_forcelimited = False  # `Crowd.step` keeps the limits
    model.pair_solref = humanoid.matched_solref(model)
    return model
