"""What a clinician reads, on motions whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest

from gaitprior.analysis.catalogue import measure
from gaitprior.prediction.guess import _pelvis_height_m

NODE = np.arange(50)


@pytest.fixture
def posed(shipped_walk):
    """A second of standing straight, with these columns. The left foot strikes at node 25."""
    force_bw = np.where(NODE < 30, 1.0, 0.0)
    force_bw[0] = 0.1
    loads = {"force/grf_y_r": force_bw, "force/grf_y_l": np.roll(force_bw, 25)}
    weight_n = shipped_walk.model.weight_n
    loads |= {f"ground_force/y_{side}": weight_n * loads[f"force/grf_y_{side}"] for side in "rl"}
    still = (0 * shipped_walk.nodes).assign(half_cycle_s=0.5, speed_mps=1.25, **loads)
    changes = {"solver": {"full_cycle": True}, "contact": {"heel_drop_m": 0}}
    scenario = shipped_walk.scenario.replace(**changes)
    return lambda columns: replace(shipped_walk, scenario=scenario, nodes=still.assign(**columns))


def of_legs(name, gait):
    return [measure(gait, [name], side)[name] for side in "rl"]


def wave_rad(peak_deg, at_node):
    return np.radians(peak_deg) * np.cos(2 * np.pi * (NODE - at_node) / len(NODE))


@pytest.mark.parametrize(
    ("name", "coordinate", "sign"),
    [
        ("contact_hip_flexion_deg", "hip_flexion", 1),
        ("contact_knee_flexion_deg", "knee_angle", -1),
        ("contact_dorsiflexion_deg", "ankle_angle", 1),
        ("contact_foot_pitch_deg", "hip_flexion", 1),
    ],
)
def test_angles_at_contact_are_read_at_each_foots_own_strike(posed, name, coordinate, sign):
    gait = posed({f"position/{coordinate}_{side}": sign * wave_rad(20, 0) for side in "rl"})
    assert of_legs(name, gait) == pytest.approx([20, -20], abs=0.1)


def test_foot_pitch_is_that_of_the_shod_sole(posed):
    gait = posed({})
    heeled = replace(gait, scenario=gait.scenario.replace(contact={"heel_drop_m": 0.01}))
    expected_deg = np.degrees(np.arctan(0.01 / (0.1484 - 0.0019)))
    assert of_legs("contact_foot_pitch_deg", heeled) == pytest.approx([expected_deg] * 2)


def test_the_least_knee_flexion_leaves_swing_out(posed):
    """Both knees are straightest at node 40, when only the left foot is loaded."""
    flexion_rad = np.radians(np.where(abs(NODE - 40) < 5, 5, 30))
    gait = posed({f"position/knee_angle_{side}": -flexion_rad for side in "rl"})
    assert of_legs("least_stance_knee_flexion_deg", gait) == pytest.approx([30, 5])


def test_toe_clearance_is_the_least_height_in_the_middle_of_swing(posed):
    level = of_legs("toe_clearance_mm", posed({"position/pelvis_ty": 1.0}))
    dips_m = np.select([NODE == 31, NODE == 40, NODE == 48], [0.05, 0.01, 0.05])
    dipped = of_legs("toe_clearance_mm", posed({"position/pelvis_ty": 1 - dips_m}))
    assert np.subtract(dipped, level) == pytest.approx([-10, 0])


def test_a_foot_that_rests_on_the_ground_has_no_clearance(posed):
    model = posed({}).model
    touching_m = _pelvis_height_m(model, dict.fromkeys(model.coordinate, 0.0))
    gait = posed({"position/pelvis_ty": touching_m + 0.02})
    assert of_legs("toe_clearance_mm", gait) == pytest.approx([20, 20], abs=2.1)


def test_pelvic_drop_and_trunk_lean_belong_to_the_loaded_leg(posed):
    """A positive turn about the forward axis lowers the right side, and leans to the right."""
    in_right_stance = np.radians(np.where(abs(NODE - 15) < 5, 6, 0))
    dropped = posed({"position/pelvis_obliquity": -in_right_stance})
    leaning = posed({"position/lumbar_bending": in_right_stance})
    assert of_legs("stance_pelvic_drop_deg", dropped) == pytest.approx([6, 0], abs=1e-6)
    assert of_legs("stance_trunk_lean_deg", leaning) == pytest.approx([6, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "coordinate", "expected"),
    [
        ("hip_extension_moment_nm_per_kg", "hip_flexion", 20),
        ("hip_flexion_moment_nm_per_kg", "hip_flexion", 50),
        ("hip_abduction_moment_nm_per_kg", "hip_adduction", 20),
        ("knee_extension_moment_nm_per_kg", "knee_angle", 50),
        ("plantarflexion_moment_nm_per_kg", "ankle_angle", 20),
        ("hip_power_w_per_kg", "hip_flexion", 60),
        ("knee_power_w_per_kg", "knee_angle", 60),
        ("ankle_power_w_per_kg", "ankle_angle", 60),
    ],
)
def test_peak_moments_and_powers_have_their_direction(posed, name, coordinate, expected):
    moment_nm = np.where(NODE < 10, 50, -20)
    gait = posed({f"moment/{coordinate}_l": moment_nm, f"velocity/{coordinate}_l": -3})
    assert of_legs(name, gait) == pytest.approx([0, expected / gait.model.mass_kg])


def test_the_net_cost_is_over_that_of_standing(posed):
    gait = posed({"metabolic_rate/soleus_r": 250})
    [cost] = measure(gait, ["net_cost_of_transport"]).values()
    over_standing = 250 / gait.model.mass_kg - 0.3 * gait.body.basal_w_per_kg
    assert cost == pytest.approx(over_standing / 1.25)


def test_a_foot_that_is_never_loaded_has_no_stance(posed):
    gait = posed({"force/grf_y_l": 0, "ground_force/y_l": 0})
    for name in "least_stance_knee_flexion_deg", "stance_pelvic_drop_deg", "stance_trunk_lean_deg":
        assert of_legs(name, gait) == [pytest.approx(0), None]


def test_power_is_the_rate_of_the_whole_body_with_or_without_that_of_standing(posed):
    gait = posed({"metabolic_rate/soleus_r": 250, "half_cycle_s": 0.4})
    names = "net_metabolic_power_w_per_kg", "metabolic_power_w_per_kg", "stride_frequency_hz"
    basal = gait.body.basal_w_per_kg
    gross = 250 / gait.model.mass_kg + basal
    assert [*measure(gait, names).values()] == pytest.approx([gross - 1.3 * basal, gross, 1.25])


def test_each_peak_of_the_force_is_found_wherever_the_cycle_starts(posed):
    force_bw = np.zeros(len(NODE))
    force_bw[1:11] = 0.3, 0.9, 0.8, 1.2, 0.7, 0.7, 1.0, 1.1, 0.6, 0.2
    gait = posed({"force/grf_y_r": np.roll(force_bw, -4), "force/grf_x_r": -force_bw / 4})
    names = "impact_peak_bw", "first_force_peak_bw", "second_force_peak_bw", "peak_braking_bw"
    assert [*measure(gait, names, "r").values()] == pytest.approx([0.9, 1.2, 1.1, 0.3])


def test_hip_adduction_is_its_peak(posed):
    gait = posed({"position/hip_adduction_l": wave_rad(8, 10) - np.radians(2)})
    assert of_legs("hip_adduction_deg", gait) == pytest.approx([0, 6], abs=0.05)
