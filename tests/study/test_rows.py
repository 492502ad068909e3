from dataclasses import replace

import pytest

from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.study.rows import chosen, is_emergent


@pytest.fixture
def solve(shipped_walk):
    def solve(energy=0.0, prior=0.0, status="converged", bounds=(), **scenario):
        record = shipped_walk.record
        changes = {
            "status": status,
            "costs": {"energy": energy, "prior": prior},
            "weights": {"energy": 1.0, "prior": 3.0},
            "diagnosis": record.diagnosis.model_copy(update={"active_bounds": dict(bounds)}),
        }
        return replace(
            shipped_walk,
            scenario=shipped_walk.scenario.replace(**scenario),
            record=record.model_copy(update=changes),
        )

    return solve


def test_the_weighted_objective_chooses(solve):
    cheap, likely = solve(energy=0, prior=1), solve(energy=2, prior=0)
    assert chosen([cheap, likely]) == chosen([likely, cheap]) == [likely]


def test_a_failed_solve_is_never_chosen(solve):
    failed, dear = solve(energy=0, status="infeasible"), solve(energy=9)
    assert chosen([failed, dear]) == [dear]
    assert chosen([failed]) == []


def test_other_seeds_and_requested_speeds_do_not_compete(solve):
    solves = [solve(1, seed=1), solve(2, seed=2), solve(3, seed=1, speed="free")]
    assert chosen(iter(solves)) == solves


@pytest.mark.parametrize(
    ("changes", "emergent"),
    [
        ({}, True),
        ({"bounds": {"position/knee_angle_r": 0.1}}, True),
        ({"bounds": {HALF_CYCLE: 1.5}}, False),
        ({"bounds": {SPEED: 0.2}}, False),
        ({"status": "infeasible"}, False),
    ],
)
def test_only_failure_or_a_bound_on_duration_or_speed_denies_emergence(solve, changes, emergent):
    assert is_emergent(solve(**changes)) is emergent


def test_a_fixed_speed_is_no_active_bound(shipped_gait):
    assert is_emergent(shipped_gait)
