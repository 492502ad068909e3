"""Each example, solved on a coarse mesh. tests/ocp/test_edits.py checks their equations."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gaitprior import Scenario, Solution, compare, export, simulate, summarise
from gaitprior.analysis.catalogue import step_width_m
from gaitprior.body.points import joints_m
from gaitprior.cli.text import describe_gait
from gaitprior.plots.report import plot_report
from gaitprior.study.archive import Archive
from gaitprior.study.experiments.cuffs import Recordings, recovery_table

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
        scenario = Scenario.load(EXAMPLES / f"{name}.yaml").replace(solver=ROUGHLY)
        solution = simulate(scenario, speed=1.2, start=start, **changes)
        assert solution.converged
        return solution

    return solve


@pytest.fixture(scope="module")
def one_motor(solved):
    """The example's exoskeleton on the left ankle only."""
    motors = {"ankle_angle": None, "ankle_angle_l": {"min_nm": -30}}
    return solved("exoskeleton", body={"exoskeletons": motors}, solver={"tolerance": 0.05})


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
        ("stiff_tendon", push_off_bw, -0.04),
        ("backpack", cost, 0.1),
        ("soft_shoes", pelvis_height_m, -0.005),
        ("drop_foot", shin_force_n, -0.5),
    ],
)
def test_an_edit_moves_the_gait_in_the_known_direction(usual, solved, name, measure, least_change):
    change = measure(solved(name)) / measure(usual) - 1
    assert change / least_change > 1


@pytest.mark.parametrize(
    ("name", "measure", "least_change"),
    [
        ("contracture", lambda gait: ankle_rad(gait).max(), -0.04),
        ("orthosis", lambda gait: np.ptp(ankle_rad(gait)), -0.05),
        ("wide_steps", cost, 0.02),
    ],
)
def test_an_effect_that_ten_nodes_miss_shows_on_the_usual_mesh(name, measure, least_change):
    gait = simulate(EXAMPLES / f"{name}.yaml", speed=1.2)
    assert gait.converged and not gait.scenario.full_cycle
    assert (measure(gait) / measure(gait.baseline) - 1) / least_change > 1


def test_a_soft_cuff_is_found_again_in_a_recording_of_its_walk(solved):
    recordings = Recordings(strides=4, draws=3, noises=[(0.2, 0.2)])
    (row,) = recovery_table([solved("soft_cuff")], recordings).to_dict("records")
    assert (row["data"], row["device"], row["refused"]) == ("synthetic", "spring", 0)
    assert row["stiffness_rms_percent"] < 3
    assert row["damping_rms_percent"] < 30  # on ten nodes, differences miss some of the rate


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
    assert calves["activation/soleus_l"] < 0.95 * calves["activation/soleus_r"]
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


def test_a_given_cadence_is_kept(solved):
    assert summarise(solved("quick_steps"))["cadence_spm"] == pytest.approx(130)


@pytest.mark.parametrize("body", [{}, {"loads": {"tibia_r": {"mass_kg": 1}}}], ids=["even", "not"])
def test_wide_steps_have_their_width(solved, body):
    wide = solved("wide_steps", body=body)
    assert step_width_m(wide) == pytest.approx(0.3, abs=0.003)


def test_a_brace_locks_one_knee_by_its_own_moment_into_a_less_likely_gait(usual, solved):
    braced = solved("knee_brace")
    np.testing.assert_allclose(braced.nodes["position/knee_angle_r"], np.radians(-5))
    assert np.ptp(braced.nodes["position/knee_angle_l"]) > 0.5
    assert braced.nodes["device_moment/knee_angle_r"].abs().max() > 5
    assert braced.record.prior_surprise > usual.record.prior_surprise


def test_a_stop_keeps_the_ankle_from_plantarflexing(usual, solved):
    stopped = solved("restricted_push_off")
    assert ankle_rad(usual).min() < np.radians(-4) < np.radians(-1.5) < ankle_rad(stopped).min()
    assert stopped.nodes["device_moment/ankle_angle_r"].max() > 2


def test_held_arms_take_the_torque_that_straps_give_bound_ones(solved):
    bound, held = solved("bound_arms").nodes, solved("bound_arms", body={"arms": "held"}).nodes
    assert not bound["position/arm_flex_r"].any()
    assert not held["position/arm_flex_r"].any()
    assert bound["torque/arm_flex_r"].abs().max() < 0.1 * held["torque/arm_flex_r"].abs().max()


def test_paralysed_muscles_stay_silent_and_the_foot_drops(usual, solved):
    weak = solved("paralysis")
    assert not weak.nodes[["activation/tib_ant_r", "muscle_force/flex_dig_r"]].any(axis=None)
    assert weak.nodes["activation/glut_med1_r"].max() <= 0.2 + 1e-6
    assert "tib_ant_r" not in weak.record.diagnosis.saturated_muscles
    assert ankle_rad(weak).mean() < ankle_rad(usual).mean()


def test_a_reflex_makes_the_calves_work_more(solved):
    calm = solved("spastic_calf", body={"muscles": {"triceps_surae": {"reflex_gain_s": 0}}})
    spastic = solved("spastic_calf")
    assert spastic.nodes["activation/med_gas_r"].mean() > calm.nodes["activation/med_gas_r"].mean()


def test_a_clutched_spring_unloads_the_calf_without_doing_work(usual, solved):
    sprung = solved("clutched_spring")
    assert summarise(sprung)["devices"]["ankle_angle_r"]["net_power_w"] < 0.1
    force = "muscle_force/soleus_r"
    assert sprung.nodes[force].mean() < usual.nodes[force].mean()


def test_a_band_between_the_feet_shortens_the_steps(usual, solved):
    assert solved("exotendon").stride_s < usual.stride_s


def test_a_real_motor_keeps_its_limits_and_gives_its_net_power(usual, solved):
    helped = solved("real_motor")
    torque_nm = helped.nodes["device_moment/ankle_angle_r"]
    power_w = torque_nm * helped.nodes["velocity/ankle_angle_r"]
    assert power_w.mean() == pytest.approx(10, abs=0.2)
    assert power_w.abs().max() < 101
    assert torque_nm.diff().abs().max() / helped.elapsed_s[1] < 303
    assert cost(helped) < cost(usual)


def test_a_chosen_spring_beats_others_and_is_stored(solved, tmp_path):
    plain = {"curvature": 1}  # anchored, ten nodes have several optima
    best = solved("best_orthosis", anchor=plain)
    best.save(tmp_path / "best.safetensors")
    summary = summarise(Solution.load(tmp_path / "best.safetensors"))
    stiffness = summary["chosen"]["body.springs.ankle_angle.stiffness_nm_per_rad"]
    assert f"stiffness_nm_per_rad: {stiffness:.4g}" in describe_gait(summary)
    for factor in 0.3, 3:
        spring = {"ankle_angle": {"stiffness_nm_per_rad": factor * stiffness}}
        other = solved("best_orthosis", body={"springs": spring}, anchor=plain)
        assert summarise(other)["objective"] > summary["objective"]


def test_a_term_on_the_toes_height_lifts_them(usual, solved):
    def height_m(gait):
        return joints_m(gait.model, gait.positions, ["toes_r"])[:, 0, 1].mean()

    assert height_m(solved("high_steps")) > height_m(usual) + 0.001
