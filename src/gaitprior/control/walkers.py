"""A crowd that follows its plans: what a policy sees, does and is rewarded for.

A policy works in units of each body's leg length, weight and gravity, so that it suits any size. In
the second half of a cycle it sees and acts in a mirror, so that it learns one step for both legs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitprior.base.channels import SIDES
from gaitprior.control.balance import Balance, Errors, by_side
from gaitprior.control.crowd import STEP, TRUNK, Crowd
from gaitprior.control.drives import DRIVES
from gaitprior.control.plan import FEET, LEG_JOINTS, TRUNK_JOINTS, Instant, Plan
from gaitprior.control.terrain import Course, Terrain

STEPS_PER_ACTION = 3
OBSERVATIONS = 66
MOST_OBSERVED = 10.0
_SHARED_ACTIONS = 3  # the trunk's two, and the pace at which the phase advances
_PACE = 0.7  # an action of 1 multiplies it by the exponential of this
_EASING = 0.6  # the share of the way to a new action that each step goes
_DAMPING = 0.25  # over stiffness, in units of time
_FULL_CONTACT = 0.012  # the depth of a foot that bears weight
_STEP_AHEAD, _LOOK_AHEAD = 0.36, np.array([0.0, 0.5, 1.0])
_FALLEN_HEIGHT, _FALLEN_TILT_RAD = 0.75, 0.8  # the first as a share of the planned height
_FLAILING = 20.0  # a joint's rate beyond which the simulation would soon diverge
_EFFICIENCIES = 0.25, -1.2  # of muscle that gives and that absorbs work (Margaria 1968)
FALL_PENALTY = 5.0


class Outcome(NamedTuple):
    """Of one action, for each body."""

    reward: np.ndarray
    fallen: np.ndarray
    energy_j: np.ndarray
    deviation_m: np.ndarray  # of the centre of mass from its planned path


class Walkers:
    """A humanoid for each plan. `start` each of them, and then `observe` and `act` in turn."""

    def __init__(self, plans: Sequence[Plan], drive: str = "fields") -> None:
        self.plans, self.drive = plans, DRIVES[drive](plans)
        self._damping = np.array([_damping_nms_per_rad(plan) for plan in plans])
        self.crowd = crowd = Crowd([plan.gait.humanoid for plan in plans], self._damping)
        self.action_count = 2 * self.drive.leg_actions + _SHARED_ACTIONS
        self.action_s = STEPS_PER_ACTION * crowd.step_s.ravel()
        self.phase, self._line_m = np.zeros((2, len(plans)))
        self._actions = np.zeros((len(plans), self.action_count))
        self._centre_mps, self._unit_mps = np.zeros((len(plans), 3)), crowd.leg_m / crowd.unit_s
        self._stride_s = np.array([plan.gait.stride_s for plan in plans])
        self._speed_mps = np.array([plan.gait.speed_mps for plan in plans])
        self._tabulate()
        self._index_joints()
        self._is_sensed = False

    def _tabulate(self) -> None:
        """All the plans in one array, since looking them up one by one would be slow."""
        distinct = list(dict.fromkeys(self.plans))
        cycles = [plan.cycle._replace(targets=self.drive.targets(plan)) for plan in distinct]
        self._table = np.array([np.hstack([p.reshape(len(p), -1) for p in c]) for c in cycles])
        self._rows = np.array([distinct.index(plan) for plan in self.plans])
        self._shapes = [part.shape[1:] for part in cycles[0]]
        self._ends = np.cumsum([np.prod(shape) for shape in self._shapes])

    def _index_joints(self) -> None:
        humanoid = self.plans[0].gait.humanoid
        joints, knee = humanoid.joints, humanoid.body.model.coordinate["knee_angle_r"]

        self._balance = Balance(joints)
        self._legs = by_side(joints, *LEG_JOINTS, "subtalar_angle", "mtp_angle")
        self._leg_joints = np.array([[joints.index(f"{n}_{s}") for n in LEG_JOINTS] for s in SIDES])
        self._leg_signs = np.array([1, 1, 1, knee.flexion_sign, 1])
        self._trunk_joints = np.array([joints.index(name) for name in TRUNK_JOINTS])
        self.feet, self._upright = self.crowd.bodies(FEET), self.crowd.bodies(["pelvis", TRUNK])

    def start(self, i: int, course: Course, random: np.random.Generator) -> None:
        """Put one body on new ground, at any point of its cycle."""
        crowd, cycle = self.crowd, self.plans[i].cycle
        row, payload = random.integers(len(cycle.qpos)), course.payload_percent / 100
        terrain, payload_kg = Terrain.drawn(course, random), payload * crowd.mass_kg[i, 0]
        crowd.place(i, cycle.qpos[row], cycle.qvel[row], terrain, payload_kg)
        self.phase[i], self._centre_mps[i] = row / len(cycle.qpos), cycle.centre_mps[row]
        self._actions[i], self._line_m[i], self._is_sensed = 0, 0, False

    def observe(self) -> np.ndarray:
        """Each number is scaled to about 1."""
        if not self._is_sensed:
            self.crowd.sense()
            self._compare()
        crowd, planned, errors = self.crowd, self._planned, self.errors
        count = errors.joints_rad.shape[1]
        rates = (crowd.qvel - planned.qvel) * crowd.unit_s
        joint_rates, spin = rates[:, -count:], self._spin(rates)
        ends = [sole[[0, -1]] for sole in crowd.soles]  # a heel and a toe
        legs = (
            6 * self._leg_signs * errors.joints_rad[:, self._leg_joints],
            2.5 * self._leg_signs * joint_rates[:, self._leg_joints],
            2 * (self._leg_signs * planned.qpos[:, -count:][:, self._leg_joints])[..., [0, 3]],
            12 * errors.feet * [[1, -1, 1], [1, 1, 1]],
            2 * planned.feet_m[..., :2] / crowd.leg_m[..., None] * [[1, -3], [1, 3]],
            np.tanh(20 * crowd.clearances_m[:, ends] / crowd.leg_m[..., None]),
            np.stack([self.contact(), planned.support], axis=-1),
        )
        ahead_m = crowd.centre_m[:, :1] + _LOOK_AHEAD * crowd.leg_m
        in_step = 2 * self.phase % 1
        unsided = (
            np.cos(2 * np.pi * in_step),
            np.sin(2 * np.pi * in_step),
            2 * in_step - 1,
            10 * crowd.terrain.hills(ahead_m)[1],
            2 * crowd.payload_kg / crowd.mass_kg - 0.5,
            2 * np.log(self._speed_mps[:, None] / self._unit_mps / 0.45),
            self._stride_s[:, None] / crowd.unit_s - 3.8,
            20 * self._deviation_m()[:, 1:] / crowd.leg_m,
            12 * errors.velocity[:, [0, 2]],
            10 * errors.pelvis_rad[:, 1],
            4 * spin[:, 1],
            10 * errors.joints_rad[:, self._trunk_joints[0]],
            4 * joint_rates[:, self._trunk_joints[0]],
        )
        sided = (
            15 * self._deviation_m()[:, :1] / crowd.leg_m,
            15 * errors.velocity[:, 1],
            (10, 5) * errors.pelvis_rad[:, [0, 2]],
            4 * spin[:, [0, 2]],
            10 * errors.joints_rad[:, self._trunk_joints[1]],
            4 * joint_rates[:, self._trunk_joints[1]],
        )
        seen = self._mirrored(np.concatenate(legs, axis=-1), np.column_stack(sided))
        seen = np.column_stack([seen, *unsided])
        return seen.clip(-MOST_OBSERVED, MOST_OBSERVED).astype(np.float32)

    def act(self, actions: np.ndarray) -> Outcome:
        """Walk on for `action_s`. The actions are those of the drive, and then the pace."""
        crowd, actions = self.crowd, actions.clip(-1, 1)
        legs = actions[:, :-_SHARED_ACTIONS].reshape(len(actions), 2, -1)
        wanted = self._mirrored(legs, actions[:, [-2]])
        wanted = np.column_stack([wanted[:, :-1], actions[:, -3], wanted[:, -1], actions[:, -1]])
        count, qvel, energy_j = crowd.torques_nm.shape[1], crowd.qvel, np.zeros(len(actions))
        for _ in range(STEPS_PER_ACTION):
            self._actions += _EASING * (wanted - self._actions)
            self._step()
            powers_w = crowd.torques_nm * crowd.qvel[:, -count:]
            rates_w = np.maximum(*(powers_w / efficiency for efficiency in _EFFICIENCIES))
            energy_j += rates_w.sum(axis=1) * crowd.step_s.ravel()

        accelerations = (crowd.qvel - qvel)[:, -count:] * crowd.unit_s / (STEPS_PER_ACTION * STEP)
        deviation_m = self._deviation_m()
        tilt_rad = np.linalg.norm(self.errors.trunk_rad[:, :2], axis=1)
        sunk = deviation_m[:, 1] < (_FALLEN_HEIGHT - 1) * self._planned.centre_m[:, 2]
        flailing = np.abs(crowd.qvel * crowd.unit_s).max(axis=1) > _FLAILING
        fallen = sunk | flailing | (tilt_rad > _FALLEN_TILT_RAD)
        distance_m = np.linalg.norm(deviation_m, axis=1)
        power = energy_j / self._unit_nm().ravel() / (STEPS_PER_ACTION * STEP)
        reward = self._reward(distance_m, accelerations, actions, power) - FALL_PENALTY * fallen
        return Outcome(reward, fallen, energy_j, distance_m)

    def _reward(
        self,
        deviation_m: np.ndarray,
        accelerations: np.ndarray,
        actions: np.ndarray,
        power: np.ndarray,
    ) -> np.ndarray:
        errors = self.errors
        speed = 1 / (1 + (errors.velocity[:, 0] / 0.06) ** 2)
        swaying = (deviation_m / self.crowd.leg_m.ravel() / 0.08) ** 2
        swaying += ((errors.trunk_rad / (0.2, 0.2, 0.35)) ** 2).sum(axis=1)
        jerking = 0.01 * (accelerations[:, self._leg_joints] ** 2).mean(axis=(1, 2))
        jerking += 0.08 * (actions**2).sum(axis=1)
        return 0.3 + 0.4 * speed + 0.4 / (1 + swaying) - np.minimum(jerking + 0.4 * power, 2)

    def _step(self) -> None:
        crowd, planned, errors = self.crowd, self._planned, self.errors
        support = planned.support * self.contact()
        turns_rad = self._balance.turns_rad(errors, support, planned.lift_rad, crowd.axes)
        pace = np.exp(_PACE * self._actions[:, -1])
        feedback = self.drive.torques(crowd, planned.targets, turns_rad, self._actions[:, :-1])
        # The motors damp each joint's rate, so this leaves them damping its error.
        undamping_nm = self._damping * pace[:, None] * planned.qvel[:, -feedback.shape[1] :]
        carrying = 1 + crowd.payload_kg / crowd.mass_kg * (planned.support @ self._legs)
        before_m = crowd.centre_m
        crowd.step(carrying * planned.torques_nm + self._unit_nm() * feedback + undamping_nm)

        cycles = crowd.step_s.ravel() / self._stride_s
        self.phase = (self.phase + pace * cycles) % 1
        self._centre_mps = (crowd.centre_m - before_m) / crowd.step_s
        self._compare()
        self._line_m += (
            2 * cycles * (crowd.centre_m[:, 1] - self._planned.centre_m[:, 1] - self._line_m)
        )

    def _compare(self) -> None:
        """Look up the plans at the present phases, and how the bodies differ from them."""
        crowd, samples = self.crowd, self._table.shape[1]
        share, row = np.modf(self.phase * samples)
        before, after = (self._table[self._rows, (row.astype(int) + i) % samples] for i in (0, 1))
        parts = np.split(before + share[:, None] * (after - before), self._ends[:-1], axis=1)
        planned = Instant(*(p.reshape(-1, *s) for p, s in zip(parts, self._shapes, strict=True)))
        turned = crowd.turns[:, self._upright] @ planned.turns.swapaxes(-1, -2)
        turns_rad = (turned - turned.swapaxes(-1, -2))[..., [2, 0, 1], [1, 2, 0]] / 2
        feet_m = crowd.origins_m[:, self.feet] - crowd.centre_m[:, None]
        self._planned, self._is_sensed = planned, True
        self.errors = Errors(
            joints_rad=(crowd.qpos - planned.qpos)[:, -crowd.axes.shape[1] :],
            pelvis_rad=turns_rad[:, 0],
            trunk_rad=turns_rad[:, 1],
            velocity=(self._centre_mps - planned.centre_mps) / self._unit_mps,
            feet=(feet_m - planned.feet_m) / crowd.leg_m[..., None],
            grade=crowd.terrain.hills(crowd.centre_m[:, :1] + _STEP_AHEAD * crowd.leg_m)[1],
        )

    def _deviation_m(self) -> np.ndarray:
        """To the left and upwards. The path follows the hills, and lags a step behind a drift."""
        centre_m = self.crowd.centre_m
        path_m = np.column_stack([self._line_m, self.crowd.terrain.hills(centre_m[:, :1])[0]])
        return (centre_m - self._planned.centre_m)[:, 1:] - path_m

    def contact(self) -> np.ndarray:
        """Of each foot, from 0 in the air to 1 under load."""
        crowd = self.crowd
        lowest_m = np.column_stack(
            [crowd.clearances_m[:, sole].min(axis=1) for sole in crowd.soles]
        )
        return np.clip(-lowest_m / (_FULL_CONTACT * crowd.leg_m), 0, 1)

    def _spin(self, rates: np.ndarray) -> np.ndarray:
        """The pelvis's angular velocity at these rates of the coordinates."""
        axes = self.crowd.root_axes
        return np.einsum("nj,nji->ni", rates[:, : axes.shape[1]], axes)

    def _unit_nm(self) -> np.ndarray:
        """The weight, with the payload, times the leg length."""
        crowd = self.crowd
        return (crowd.mass_kg + crowd.payload_kg) * crowd.gravity_mps2 * crowd.leg_m

    def _mirrored(self, legs: np.ndarray, sided: np.ndarray) -> np.ndarray:
        """In the second half of the cycle, the legs swap places and `sided` changes its sign."""
        late = (self.phase >= 0.5)[:, None]
        legs = np.where(late[..., None], legs[:, ::-1], legs).reshape(len(legs), -1)
        return np.column_stack([legs, np.where(late, -sided, sided)])


def _damping_nms_per_rad(plan: Plan) -> np.ndarray:
    humanoid = plan.gait.humanoid
    unit_nms = humanoid.body.model.weight_n * humanoid.leg_m * humanoid.unit_s
    return _DAMPING * unit_nms * plan.joint_stiffness
