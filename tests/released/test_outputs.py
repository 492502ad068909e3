"""The files, keys and columns that the manual of 0.1.0 shows. See test_python.py."""

import json
from pathlib import Path

import pandas as pd
import pytest

import gaitprior

ROOT = Path(__file__).parents[2]
GAIT = ROOT / "tests/stored/solution-1.safetensors"
MOTION = ROOT / "tests/stored/reconstruction-1.safetensors"
TABLES = {
    "cycle.csv": "time pelvis_tx knee_angle_r grf_x_r grf_y_r grf_z_r grf_x_l grf_y_l grf_z_l",
    "joint_moments.csv": "time knee_angle_r",
    "joint_powers.csv": "time knee_angle_r",
    "activations.csv": "time soleus_r",
    "muscle_forces.csv": "time soleus_r",
    "motion.mot": "time pelvis_tx knee_angle_r",
    "grf.mot": "time ground_force_r_vx ground_force_l_pz ground_torque_r_y",
}
SUMMARY = """
    status gait speed_mps cadence_spm duty_factor contacts_per_cycle peak_force_bw cost_of_transport
    full_cycle sides devices iterations solve_seconds objective cost_terms max_constraint_violation
    worst_constraints active_bounds saturated_muscles prior_surprise started_from stages compiled
    scenario versions
"""
SCORES = """
    status gait emergent r_min r_knee_flexion_r shape_error_deg force_error_bw angle_error_deg
    shift_percent reference reference_speed_mps cadence_spm measured_cadence_spm duty_factor
    cadence_error_percent measured_duty_factor contacts_per_cycle peak_force_bw cost_of_transport
    prior_surprise objective_value iterations max_constraint_violation inputs solve
"""
PUBLISHED = {
    "speeds": f"method speed_mps speed seed start_gait parent chosen {SCORES}",
    "weakness": f"""method case speed_mps seed nodes refined {SCORES} push_off_bw trunk_lean_deg
        measured_push_off_bw triceps_surae_peak positive_power_w_per_kg pelvic_drop_deg plyometric
        abductor_saturation step_width_m cost_umberger prior_value loading_nodes""",
    "transition": "transition_mps transition_note energy_transition_mps free_speed_mps left_gait",
    "claims": "paper ours verdict solves prior_minutes criterion",
    "prior_weight": "base changed effect share",
    "targets": "value met",
    "realism": """r_min r_min_sd w2_angle_deg w2_force_bw w2_angle_floor_deg w2_force_floor_bw
        cadence_spm duty_factor cost_of_transport reference_gait seeds seeds_emergent solves_tried
        solves_converged reference leg_length_m inputs cadence_error_percent cost_error_percent""",
    "kinetics": """quantity unit r rms_error peak peak_ratio timing_error_percent seeds_tried
        seeds_scored seeds_silent reference_speed_mps""",
    "reconstruction": """mpjpe_mm pelvis_error_deg leg_error_deg trunk_error_deg arm_error_deg
        forward_lean_deg forward_lean_error_deg marker_error_mm force_error_bw status iterations
        cpu_seconds prior_surprise prior_weight effort_weight""",
    "prior_sizes": """weights best_step training_loss validation_loss validation_nll training_s
        hessian_ms""",
    "withheld": """status people minutes walking_minutes commonest_recorded_mps speed speed_mps
        commonest_weighted_mps validation_people emergent""",
}


def assert_has(found, names):
    assert {*names.split()} - {*found} == set()


def exported(result, folder, tables):
    """Check the folder's files and their columns, and give its summary."""
    gaitprior.export(result, folder)
    assert_has([path.name for path in folder.iterdir()], "report.png solution.safetensors")
    for name, columns in tables.items():
        header = (folder / name).read_text().split("endheader\n")[-1].splitlines()[0]
        assert_has(header.replace(",", " ").split(), columns)
    summary = json.loads((folder / "summary.json").read_text())
    assert summary.keys() == gaitprior.summarise(result).keys()
    assert_has(summary, SUMMARY)
    assert_has(gaitprior.gait_cycle(result), TABLES["cycle.csv"].removeprefix("time"))
    return summary


def test_the_results_of_a_prediction(tmp_path):
    tables = TABLES | {"device_moments.csv": "time ankle_angle_r"}
    summary = exported(gaitprior.Solution.load(GAIT), tmp_path, tables)
    for side in "right", "left":
        names = "duty_factor contacts_per_cycle peak_force_bw step_time_s step_length_m"
        assert_has(summary["sides"][side], names)
    assert_has(summary["devices"]["ankle_angle_r"], "peak_moment_nm peak_at_percent net_power_w")
    assert_has(summary["cost_terms"], "prior energy arm_torque recruitment roughness quiet_steps")
    assert_has(summary["cost_terms"]["quiet_steps"], "value weight")
    assert_has(summary["stages"][0], "name nodes iterations seconds evaluation_seconds")
    assert len(pd.read_csv(tmp_path / "cycle.csv")) == 100
    assert_has(
        gaitprior.Solution.load(tmp_path).nodes,
        """position/knee_angle_r velocity/knee_angle_r moment/knee_angle_r torque/arm_flex_r
        exoskeleton/ankle_angle_r device_moment/ankle_angle_r activation/soleus_r stretch/soleus_r
        muscle_force/soleus_r fibre_length/soleus_r metabolic_rate/soleus_r force/grf_x_r
        ground_force/x_r ground_moment/x_r speed_mps half_cycle_s metabolic_rate_w_per_kg""",
    )


def test_the_results_of_a_reconstruction(tmp_path):
    tables = TABLES | {"tracking_error.csv": "time RASI_mm"}
    summary = exported(gaitprior.Reconstruction.load(MOTION), tmp_path, tables)
    assert_has(
        summary,
        """start_s end_s axes belt_mps floor_m marker_error_mm marker_errors_mm force_error_bw
        is_like_gait unmatched_markers warnings tracking cpu_seconds""",
    )
    nodes = gaitprior.Reconstruction.load(tmp_path).nodes
    assert_has(nodes, "time_s floor_m heading_rad measured/RASI_x")


def test_the_results_of_a_comparison(tmp_path):
    table = gaitprior.compare(GAIT, gaitprior.Solution.load(GAIT), out=tmp_path)
    assert_has([path.name for path in tmp_path.iterdir()], "comparison.csv comparison.png")
    written = pd.read_csv(tmp_path / "comparison.csv")
    assert_has(written, "measure side a b effect")
    assert len(table) == len(written)
    assert_has(
        written["measure"],
        """speed_mps cadence_spm cost_of_transport prior_surprise duty_factor step_length_m
        peak_force_bw push_off_bw hip_flexion_deg hip_extension_deg knee_flexion_deg
        dorsiflexion_deg plantarflexion_deg ankle_work_j_per_kg""",
    )


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_columns_of_a_published_table(name):
    assert_has(pd.read_csv(ROOT / f"results/published/{name}.csv"), PUBLISHED[name])
