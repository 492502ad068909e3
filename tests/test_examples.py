"""Each example, solved on a coarse mesh. tests/ocp/test_edits.py checks their equations."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gaitprior import Scenario, Solution, compare, export, simulate, summarise
from gaitprior.plots.report import plot_report
from gaitprior.study.archive import Archive

EXAMPLES = Path(__file__).parents[1] / "examples"
ROUGHLY = {"nodes": 10, "tolerance": 1, "constraint_tolerance": 1e-2, "barrier": 1e-3}


@pytest.fixture(scope="module")
def usual():
    return simulate(speed=1.2, solver=ROUGHLY)


@pytest.fixture(scope="module")
def solved(usual, tmp_path_factory):
    start = tmp_path_factory.mktemp("usual") / "solution.safetensors"
    usual.save(start)

    def solve(name, **changes):
        scenario = Scenario.load(EXAMPLES / f"{name}.yaml").replace(**changes)
        solution = simulate(scenario, speed=1.2, solver=ROUGHLY, start=start)
        assert solution.converged
        return solution

    return solve


@pytest.fixture(scope="module")
def one_motor(solved):
    """The example's exoskeleton on the left ankle only."""
    motors = {"ankle_angle": None, "ankle_angle_l": {"min_nm": -30}}
    return solved("exoskeleton", body={"exoskeletons": motors})


def ankle_rad(gait):
    return gait.nodes["position/ankle_angle_r"]


def push_off_bw(gait):
    return gait.nodes["force/grf_x_r"].max()


def cost(gait):
    return summarise(gait)["cost_of_transport"]


def calf_force_n(gait):
    return gait.nodes.filter(regex="muscle_force/(soleus|..._gas)_r").sum(axis=1).max()


def pelvis_height_m(gait):
    return gait.nodes["position/pelvis_ty"].mean()


def shin_force_n(gait):
    return gait.nodes["muscle_force/tib_ant_l"].max()


@pytest.mark.parametrize(
    ("name", "measure", "least_change"),
    [
        ("weak_calf", calf_force_n, -0.1),
        ("contracture", lambda gait: ankle_rad(gait).max(), -0.04),
        ("stiff_tendon", push_off_bw, -0.04),
        ("backpack", cost, 0.1),
        ("orthosis", lambda gait: np.ptp(ankle_rad(gait)), -0.1),
        ("soft_shoes", pelvis_height_m, -0.005),
        ("drop_foot", shin_force_n, -0.5),
    ],
)
def test_an_edit_moves_the_gait_in_the_known_direction(usual, solved, name, measure, least_change):
    change = measure(solved(name)) / measure(usual) - 1
    assert change / least_change > 1


def test_an_exoskeleton_pushes_off_within_its_limit_and_saves_energy(usual, one_motor):
    summary = summarise(one_motor)
    motor = summary["devices"]["ankle_angle_l"]
    assert motor["peak_moment_nm"] == pytest.approx(-30, abs=0.5)
    assert 40 < motor["peak_at_percent"] < 62
    assert motor["net_power_w"] > 0
    assert summary["cost_of_transport"] < 0.97 * summarise(usual)["cost_of_transport"]


def test_a_one_sided_edit_gives_a_gait_with_two_sides(usual, one_motor):
    summary, calves = summarise(one_motor), one_motor.nodes.filter(like="activation/soleus").mean()
    right, left = summary["sides"]["right"], summary["sides"]["left"]
    assert summary["full_cycle"] and not summarise(usual)["full_cycle"]
    assert calves["activation/soleus_l"] < 0.9 * calves["activation/soleus_r"]
    assert right != left
    assert right["step_time_s"] + left["step_time_s"] == pytest.approx(one_motor.stride_s)
    assert right["step_length_m"] + left["step_length_m"] == pytest.approx(1.2 * one_motor.stride_s)
    assert {*compare(usual, one_motor)["side"]} == {"both", "right", "left"}

    drawn = {axes.get_ylabel(): axes.lines for axes in plot_report(one_motor, None).axes}
    bare, driven = (line.get_ydata() for line in drawn["ankle_angle (N·m)"])
    assert (bare.min(), driven.min()) == pytest.approx((0, -30), abs=0.5)
    assert len(drawn["Knee flexion (°)"]) == 2


def test_a_full_cycle_is_stored_and_archived_whole(one_motor, tmp_path):
    cold = one_motor.scenario.replace(start="generic")
    export(Solution(cold, one_motor.model, one_motor.record, one_motor.nodes), tmp_path)
    assert Solution.load(tmp_path).nodes.equals(one_motor.nodes)
    assert pd.read_csv(tmp_path / "device_moments.csv")["ankle_angle_l"].min() < -29
    Archive.of({}, {"a/b": tmp_path / "solution.safetensors"}).save(tmp_path / "archive")
    stored = Archive.load(tmp_path / "archive").variables["a/b"]
    np.testing.assert_allclose(stored, one_motor.nodes[stored.columns], atol=1e-6)
    assert "exoskeleton/ankle_angle_l" in stored


def test_climbing_costs_more_than_the_work_that_it_takes(usual, solved):
    level, uphill = (summarise(s) for s in (usual, solved("uphill", slope_percent=5)))
    assert uphill["cost_of_transport"] > level["cost_of_transport"] + 9.81 * 0.05


def test_a_cost_term_from_a_file_lowers_what_it_charges_for(usual, solved):
    summary = summarise(solved("own_cost"))
    before = (usual.nodes[["force/grf_y_r", "force/grf_y_l"]] ** 4).sum(axis=1).mean()
    assert summary["cost_terms"]["quiet_steps"]["weight"] == 2
    assert summary["cost_terms"]["quiet_steps"]["value"] < 0.98 * before
    assert not summary["full_cycle"]
