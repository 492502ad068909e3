"""The fields, and that they act through the motors alone."""

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitprior.control.drives import FieldDrive
from gaitprior.control.fields import WIDTHS, potential, pull
from gaitprior.control.plan import fitted_centres
from gaitprior.control.terrain import Course, Terrain
from gaitprior.control.walkers import Walkers


def started(plan, drive="fields", count=1):
    walkers = Walkers([plan] * count, drive)
    for i in range(count):
        walkers.start(i, Course(), np.random.default_rng(0))
    walkers.observe()
    return walkers


@given(st.tuples(*[st.floats(-1, 1)] * 3))
def test_a_well_pulls_down_the_slope_of_its_potential(offset):
    slopes = (potential(offset + 1e-6 * np.eye(3)) - potential(offset - 1e-6 * np.eye(3))) / 2e-6
    assert pull(np.array(offset)) == pytest.approx(slopes, abs=1e-8)  # the point is at minus it


def test_the_wide_gaussian_pulls_where_the_narrow_one_has_let_go():
    assert pull(np.array([5 * WIDTHS[0], 0, 0]))[0] > pull(np.array([WIDTHS[0], 0, 0]))[0]


def test_the_torques_are_the_slope_of_the_potential_with_the_joints(plan):
    crowd, drive, humanoid = started(plan).crowd, FieldDrive([plan]), plan.gait.humanoid
    centres = plan.centres[[30]]
    torques = drive.torques(crowd, centres, np.zeros((1, 22)), np.zeros((1, 22)))[0]

    def energies(qpos):
        return potential(centres - fitted_centres(humanoid, qpos)) @ drive.levers.stiffness

    steps = 1e-6 * np.eye(28)
    slopes = (energies(crowd.qpos + steps) - energies(crowd.qpos - steps)) / 2e-6
    assert np.abs(torques).max() > 0.05
    assert np.append(np.zeros(6), torques) == pytest.approx(-slopes, abs=1e-7)


@pytest.mark.parametrize("drive", ["fields", "joints"])
def test_nothing_pushes_on_the_body_from_outside(plan, drive):
    """High above the ground, whatever it does, it falls freely and keeps its angular momentum."""
    walkers = started(plan, drive)
    crowd, random = walkers.crowd, np.random.default_rng(1)
    model, data = crowd.models[0], crowd.datas[0]
    model.opt.timestep = 2e-4
    crowd.place(0, plan.cycle.qpos[0] + 50 * np.eye(28)[1], np.zeros(28), Terrain.level(1), 0.0)
    crowd.sense()
    for _ in range(40):
        walkers.act(random.uniform(-1, 1, (1, walkers.action_count)))
        assert not (
            data.qfrc_actuator[:6].any() or data.qfrc_applied.any() or data.xfrc_applied.any()
        )
    mujoco.mj_subtreeVel(model, data)
    assert np.abs(crowd.torques_nm).max() > 20 and np.abs(data.qvel[:6]).max() > 0.3
    assert data.subtree_linvel[1] == pytest.approx(model.opt.gravity * data.time, abs=2e-3)
    assert data.subtree_angmom[1] == pytest.approx(np.zeros(3), abs=0.02)


def test_no_motor_is_asked_for_more_than_its_limit(plan):
    crowd = started(plan).crowd
    for side, asked_nm in enumerate((-1e4, 1e4)):
        damping_nm = crowd.models[0].actuator_biasprm[:, 2] * crowd.qvel[0, 6:]
        crowd.step(np.full((1, 22), asked_nm))
        limits_nm = plan.gait.humanoid.compiled.actuator_forcerange[:, side]
        assert crowd.datas[0].ctrl + damping_nm == pytest.approx(limits_nm)


@pytest.mark.parametrize(("drive", "count"), [("fields", 23), ("joints", 15)])
def test_every_action_changes_the_motion(plan, drive, count):
    walkers = started(plan, drive, count + 1)
    walkers.act(0.5 * np.eye(count + 1, count))
    *acted, idle = walkers.crowd.qpos
    assert np.abs(acted - idle).max(axis=1).min() > 1e-5


def test_inverse_kinematics_finds_the_angles_that_the_centres_came_from(plan):
    later = plan.with_centres(np.roll(plan.centres, 10, axis=0))
    expected_rad = np.roll(plan.gait.positions[:, 6:], 10, axis=0)
    has_well = plan.joint_stiffness > 0
    assert later.joint_angles_rad[:, has_well] == pytest.approx(expected_rad[:, has_well], abs=1e-6)
