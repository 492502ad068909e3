"""The MuJoCo model against the project's own skeleton."""

from dataclasses import replace

import casadi as ca
import mujoco
import numpy as np
import pandas as pd
import pytest

import gaitprior
from gaitprior import InputError, Scenario
from gaitprior.body.contact import Ground, sphere_force_n
from gaitprior.body.points import joints_m
from gaitprior.body.skeleton import Motion, Skeleton, Wrench
from gaitprior.control.gait import Gait
from gaitprior.control.humanoid import TO_WORLD, Humanoid

LOADS = {"torso": {"mass_kg": 20, "forward_m": -0.15}, "tibia_l": {"mass_kg": 3, "up_m": -0.1}}


def humanoid_of(model, **scenario):
    return Humanoid(Scenario().replace(**scenario).edited(model))


def with_joint(model, segment, change):
    segments = [
        s.model_copy(update={"joint": tuple(map(change, s.joint))}) if segment in s.name else s
        for s in model.segments
    ]
    return model.with_parts(segments=segments)


@pytest.fixture(scope="module")
def hinged(shipped_walk):
    """A small person with loads on a slope, whose knees do not glide, so that all is exact."""

    def fixed(move):
        glides = move.kind == "translation"
        return move.model_copy(update={"polynomial": move.polynomial[:1]}) if glides else move

    model = gaitprior.scale_model(with_joint(shipped_walk.model, "tibia", fixed), height_m=1.5)
    return humanoid_of(model, body={"loads": LOADS}, slope_percent=10)


def skeletons_forces(humanoid, qpos, qvel, qacc):
    body = humanoid.body
    rest = {n: humanoid.welded_rad.get(n, c.default) for n, c in body.model.coordinate.items()}
    still = dict.fromkeys(rest, 0.0)
    parts = zip((rest, still, still), (qpos, qvel, qacc), strict=True)
    motion = Motion(
        *(base | dict(zip(humanoid.coordinates, own, strict=True)) for base, own in parts)
    )
    skeleton, loads = Skeleton(body.model, motion, body.slope_rad), []
    for segment, mass_kg, place_m in body.loads:
        force_n = -mass_kg * skeleton.frames[segment].acceleration_at(ca.DM(place_m))
        loads.append((segment, Wrench(force_n, ca.cross(ca.DM(place_m), force_n))))
    forces = skeleton.rnea(body.model.segments, loads)
    return np.array([float(forces[name]) for name in humanoid.coordinates])


def mujocos_forces(humanoid, qpos, qvel, qacc):
    model, forces = humanoid.compiled, np.zeros(len(qpos))
    data = mujoco.MjData(model)
    data.qpos, data.qvel = qpos, qvel
    mujoco.mj_forward(model, data)
    data.qacc = qacc
    mujoco.mj_rne(model, data, 1, forces)
    return forces


def passive_nm(humanoid, **angles_rad):
    data = mujoco.MjData(humanoid.compiled)
    for name, angle_rad in angles_rad.items():
        data.joint(name).qpos = angle_rad
    mujoco.mj_forward(humanoid.compiled, data)
    return pd.Series(data.qfrc_passive, humanoid.coordinates)


def test_it_has_28_degrees_of_freedom_and_no_motor_at_the_pelvis(gait):
    humanoid = gait.humanoid
    assert (humanoid.compiled.nv, humanoid.compiled.nu) == (28, 22)
    assert humanoid.coordinates == [*humanoid.body.model.root_coordinates, *humanoid.joints]


def test_its_mass_is_the_bodys_with_the_loads(hinged):
    assert hinged.compiled.body_mass.sum() == pytest.approx(hinged.body.model.mass_kg + 23)


def test_its_joints_stay_within_2_mm_of_the_skeletons_through_a_walk(gait):
    model, compiled = gait.humanoid.body.model, gait.humanoid.compiled
    poses = pd.DataFrame(gait.positions, columns=gait.humanoid.coordinates)
    poses = poses.assign(**{n: q for n, q in gait.humanoid.welded_rad.items() if n not in poses})
    names = [s.name for s in model.segments]
    data = mujoco.MjData(compiled)
    for data.qpos, expected_m in zip(gait.positions, joints_m(model, poses, names), strict=True):
        mujoco.mj_kinematics(compiled, data)
        found_m = np.array([data.body(name).xpos for name in names])
        assert np.abs(found_m - expected_m @ TO_WORLD.T).max() < 0.002


@pytest.mark.parametrize("seed", range(3))
def test_its_inverse_dynamics_are_the_skeletons(hinged, seed):
    motion = np.random.default_rng(seed).normal(size=(3, 28)) * [[0.4], [2], [10]]
    expected = skeletons_forces(hinged, *motion)
    assert mujocos_forces(hinged, *motion) == pytest.approx(expected, abs=1e-4)


def test_a_hinge_in_place_of_a_gliding_knee_changes_a_walks_moments_by_under_1_nm(gait):
    accelerations = gait.rate_of(gait.velocities)
    for row in 5, 45, 72:
        motion = gait.humanoid, gait.positions[row], gait.velocities[row], accelerations[row]
        assert mujocos_forces(*motion)[3:] == pytest.approx(skeletons_forces(*motion)[3:], abs=1)


def test_a_sphere_sinks_as_deep_as_ours_and_deeper_in_a_soft_shoe(shipped_walk):
    humanoid = humanoid_of(shipped_walk.model, contact={"shoes": {"left": {"stiffness": 0.3}}})
    model, body = humanoid.compiled, humanoid.body
    data = mujoco.MjData(model)
    data.joint("pelvis_ty").qpos = 0.9
    mujoco.mj_inverse(model, data)
    assert data.ncon == len(body.spheres)
    for contact in data.contact:
        side = body.spheres[int(model.geom(contact.geom2).name.removeprefix("sphere"))].side
        depth_m = -contact.dist * body.model.weight_n / 3 / data.efc_force[contact.efc_address]
        ours_n = sphere_force_n(depth_m, ca.DM.zeros(3), Ground(*body.grounds[side]))[1]
        assert float(ours_n) == pytest.approx(body.model.weight_n / 3, rel=0.02)


def test_weak_muscles_lower_a_torque_limit_and_an_exoskeleton_raises_it(shipped_walk):
    edits = {
        "muscles": {
            "plantarflexors_r": {"strength": 0.25},
            "dorsiflexors_l": {"max_activation": 0},
        },
        "exoskeletons": {"knee_angle_l": {"max_nm": 30}},
    }
    model, mass_kg = (
        humanoid_of(shipped_walk.model, body=edits).compiled,
        shipped_walk.model.mass_kg,
    )
    expected_nm = {
        "ankle_angle_r": (-0.25 * 2.8 * mass_kg, 0.7 * mass_kg),
        "ankle_angle_l": (-2.8 * mass_kg, 0),
        "knee_angle_l": (-1.8 * mass_kg, 3.2 * mass_kg + 30),  # this knee's extension is positive
    }
    for name, limits_nm in expected_nm.items():
        assert model.actuator(name).forcerange == pytest.approx(limits_nm)


def test_springs_stops_and_locks_act(shipped_walk):
    edits = {
        "springs": {"ankle_angle_r": {"stiffness_nm_per_rad": 100, "neutral_deg": 10}},
        "joints": {"hip_flexion_l": {"max_deg": 10}, "subtalar_angle_r": {"locked_deg": 0}},
    }
    plain, edited = humanoid_of(shipped_walk.model), humanoid_of(shipped_walk.model, body=edits)
    for hip_deg, stop_nm in (5, 0), (12, -3000 * np.radians(2)):
        pose = {"hip_flexion_l": np.radians(hip_deg)}
        added_nm = passive_nm(edited, **pose) - passive_nm(plain, **pose)
        assert added_nm["hip_flexion_l"] == pytest.approx(stop_nm)
        assert added_nm["ankle_angle_r"] == pytest.approx(100 * np.radians(10))
    assert edited.compiled.joint("subtalar_angle_r").range == pytest.approx([0, 0], abs=1e-5)


def test_a_band_between_the_feet_pulls_only_when_taut(shipped_walk):
    band = {"spring_between_feet": {"stiffness_n_per_m": 100, "slack_length_m": 0.3}}
    plain, tied = humanoid_of(shipped_walk.model), humanoid_of(shipped_walk.model, body=band)
    assert passive_nm(tied).equals(passive_nm(plain))
    added_nm = passive_nm(tied, hip_flexion_r=0.6) - passive_nm(plain, hip_flexion_r=0.6)
    assert added_nm["hip_flexion_r"] < -10 and added_nm["hip_flexion_l"] > 10


def test_a_free_key_takes_the_value_that_the_solve_chose(shipped_walk):
    springs = {"ankle_angle": {"stiffness_nm_per_rad": "free"}}
    solution = replace(
        shipped_walk,
        scenario=shipped_walk.scenario.replace(body={"springs": springs}),
        nodes=shipped_walk.nodes.assign(
            **{"chosen/body.springs.ankle_angle.stiffness_nm_per_rad": 37}
        ),
    )
    assert Gait.of(solution).humanoid.compiled.tendon_stiffness.tolist() == [37, 37]


def test_a_joint_that_is_no_hinge_is_refused(shipped_walk):
    def doubled(move):
        return move.model_copy(update={"polynomial": (0, 2)}) if move.kind == "rotation" else move

    with pytest.raises(InputError, match=r"ankle_angle_r: MuJoCo needs a plain hinge"):
        humanoid_of(with_joint(shipped_walk.model, "talus", doubled)).tree()


def test_a_clutch_is_refused(shipped_walk):
    springs = {"hip_flexion": {"stiffness_nm_per_rad": 10, "clutch": "swing"}}
    with pytest.raises(InputError, match=r"body.springs: hip_flexion_r: .* clutch"):
        humanoid_of(shipped_walk.model, body={"springs": springs}).tree()
