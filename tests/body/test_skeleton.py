import casadi as ca
import numpy as np
import pytest

from gaitprior.body import skeleton
from gaitprior.body.model import Coordinate, Model, Move, Segment
from gaitprior.body.skeleton import Wrench, branches, passive_moment_nm

MASS_KG, LENGTH_M, INERTIA_KGM2, GRAVITY_MPS2 = 3.0, 0.7, 0.2, 9.81
X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def one_body(joint, mass_centre_m):
    drivers = {move.coordinate: move for move in reversed(joint)}
    return Model(
        name="test",
        credits="",
        gravity_mps2=GRAVITY_MPS2,
        coordinates=[
            Coordinate(name=name, kind=move.kind, axis=move.axis, default=0, range=(-2, 2))
            for name, move in drivers.items()
        ],
        segments=[
            Segment(
                name="bob",
                parent="ground",
                joint=joint,
                mass_kg=MASS_KG,
                mass_centre_m=mass_centre_m,
                inertia_kgm2=(INERTIA_KGM2 * np.eye(3)).tolist(),
            )
        ],
        muscles=[],
        spheres=[],
    )


SWING = Move(kind="rotation", axis=Z, coordinate="angle", polynomial=(0, 1))
PENDULUM = one_body([SWING], (0, -LENGTH_M, 0))


def test_pendulum(random_states, measure):
    states = random_states(PENDULUM, 5)
    angle, _, acceleration = (part["angle"] for part in states)
    moment = measure(PENDULUM, states, lambda s: s.rnea(PENDULUM.segments))["angle"][0]
    inertial = (INERTIA_KGM2 + MASS_KG * LENGTH_M**2) * acceleration
    assert moment == pytest.approx(inertial + MASS_KG * GRAVITY_MPS2 * LENGTH_M * np.sin(angle))


def test_a_push_on_the_bob_relieves_the_joint(random_states, measure):
    push = Wrench(ca.SX(ca.DM([10, 0, 0])), ca.SX(ca.DM([0, 0, 10 * LENGTH_M])))

    def relief(s):
        pushed = s.rnea(PENDULUM.segments, [("bob", push)])
        return {"relief": s.rnea(PENDULUM.segments)["angle"] - pushed["angle"]}

    found = measure(PENDULUM, random_states(PENDULUM, 5), relief)
    assert found["relief"] == pytest.approx(10 * LENGTH_M)


def test_telescoping_pendulum_has_coriolis_and_centripetal_terms(random_states, measure):
    slide = Move(kind="translation", axis=(0, -1, 0), coordinate="length", polynomial=(0, 1))
    model = one_body([SWING, slide], (0, 0, 0))
    states = random_states(model, 5)
    (q, r), (dq, dr), (ddq, ddr) = ((part["angle"], part["length"]) for part in states)
    forces = measure(model, states, lambda s: s.rnea(model.segments))
    assert forces["length"][0] == pytest.approx(
        MASS_KG * (ddr - r * dq**2 - GRAVITY_MPS2 * np.cos(q))
    )
    assert forces["angle"][0] == pytest.approx(
        INERTIA_KGM2 * ddq + MASS_KG * r * (r * ddq + 2 * dr * dq + GRAVITY_MPS2 * np.sin(q))
    )


def test_bead_on_a_parabola(random_states, measure):
    along = Move(kind="translation", axis=X, coordinate="x", polynomial=(0, 1))
    up = Move(kind="translation", axis=Y, coordinate="x", polynomial=(0, 0, 0.5))
    model = one_body([along, up], (0, 0, 0))
    states = random_states(model, 5)
    x, dx, ddx = (part["x"] for part in states)
    force = measure(model, states, lambda s: s.rnea(model.segments))["x"][0]
    assert force == pytest.approx(MASS_KG * ((1 + x**2) * ddx + x * dx**2 + GRAVITY_MPS2 * x))


def test_branches_sum_to_the_whole(shipped, random_states, measure):
    chains = branches(shipped)
    assert [segment for chain in chains for segment in chain] == list(shipped.segments)
    assert ["femur_r", "tibia_r", "talus_r", "calcn_r", "toes_r"] in [
        [segment.name for segment in chain] for chain in chains
    ]

    def remainder(s):
        parts = [s.rnea(chain) for chain in chains]
        whole = s.rnea(shipped.segments)
        return {name: whole[name] - sum(part.get(name, 0) for part in parts) for name in whole}

    for name, left_over in measure(shipped, random_states(shipped, 3), remainder).items():
        assert left_over == pytest.approx(0, abs=1e-9), name


def test_standing_still_takes_the_body_weight(shipped, measure):
    still = {name: [0.0] for name in shipped.coordinate}
    forces = measure(shipped, [still] * 3, lambda s: s.rnea(shipped.segments))
    support = [forces[shipped.root_translation(axis)].item() for axis in range(3)]
    assert support == pytest.approx([0, shipped.weight_n, 0])


@pytest.mark.parametrize(("angle", "excess"), [(-0.8, -0.3), (0.2, 0), (1.2, 0.2)])
def test_passive_moment(angle, excess):
    joint = Coordinate(
        name="q", kind="rotation", axis=Z, default=0.1, range=(-1, 2), passive_limits=(-0.5, 1)
    )
    expected = -skeleton.JOINT_STIFFNESS_NM_PER_RAD * (
        angle - 0.1
    ) - skeleton.LIMIT_STIFFNESS_NM_PER_RAD2 * excess * abs(excess)
    rounding = skeleton.LIMIT_STIFFNESS_NM_PER_RAD2 * skeleton._LIMIT_SMOOTHING_RAD**2
    tolerance = rounding if excess else rounding / 100
    assert passive_moment_nm(joint, angle) == pytest.approx(expected, abs=tolerance)
