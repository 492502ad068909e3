"""Real solves, judged by mechanics."""

import numpy as np
import pytest

from gaitprior import assets, simulate, summarise
from gaitprior.analysis.cycle import of_kind
from gaitprior.body.contact import DRAG_NS2_PER_M2
from gaitprior.body.muscle import activation_after
from gaitprior.data.cycles import STRIKE_BW


@pytest.fixture(scope="module")
def walk():
    return simulate(speed=1.2, start="generic")


@pytest.fixture(scope="module")
def run(shipped_run):
    speed_mps = shipped_run.speed_mps
    return simulate(speed=speed_mps + 0.1, start=assets.nearest_gait("run", speed_mps))


@pytest.fixture(params=["walk", "run"])
def solution(request):
    return request.getfixturevalue(request.param)


def feet_down(solution):
    return (solution.nodes[["force/grf_y_r", "force/grf_y_l"]] > STRIKE_BW).sum(axis=1)


def test_it_converges_with_one_contact_a_cycle(solution):
    summary = summarise(solution)
    assert summary["status"] == "converged"
    assert summary["max_constraint_violation"] <= 1e-4
    assert summary["contacts_per_cycle"] == 1
    assert summary["speed_mps"] == solution.scenario.speed


def test_the_generic_guess_becomes_a_human_walk(walk):
    summary = summarise(walk)
    assert (summary["started_from"], summary["gait"]) == ("the generic guess", "walk")
    assert {*feet_down(walk)} == {1, 2}
    assert 85 < summary["cadence_spm"] < 130
    assert 2 < summary["cost_of_transport"] < 5


def test_a_run_from_a_shipped_gait_has_a_flight_phase(run, shipped_run):
    assert f"{shipped_run.speed_mps:.3g} m/s" in run.record.started_from
    assert summarise(run)["gait"] == "run"
    assert {*feet_down(run)} == {0, 1}


def test_the_ground_carries_the_weight_and_overcomes_the_drag(solution):
    force_bw = of_kind(solution.nodes, "ground_force").mean() / solution.model.weight_n
    drag_bw = DRAG_NS2_PER_M2 * solution.speed_mps**2 / solution.model.weight_n
    assert force_bw["y_r"] + force_bw["y_l"] == pytest.approx(1, abs=0.005)
    assert force_bw["x_r"] + force_bw["x_l"] == pytest.approx(drag_bw, abs=0.002)


def test_nothing_pushes_the_pelvis(solution):
    residuals = of_kind(solution.nodes, "moment")[solution.model.root_coordinates]
    tolerance = solution.scenario.solver.constraint_tolerance
    assert residuals.abs().max(axis=None) <= tolerance * solution.model.weight_n


def test_activations_change_no_faster_than_excitation_allows(solution):
    activations = of_kind(solution.nodes, "activation").to_numpy()
    before, step_s = np.roll(activations, 1, axis=0), solution.stride_s / len(activations)
    lowest = activation_after(before.ravel(), 0, step_s)
    highest = activation_after(before.ravel(), solution.scenario.body.max_activation, step_s)
    np.testing.assert_array_less(np.ravel(lowest) - 1e-4, activations.ravel())
    np.testing.assert_array_less(activations.ravel(), np.ravel(highest) + 1e-4)
