from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gaitprior import compare, summarise
from gaitprior.analysis.catalogue import MEASURES, measure, shown_in
from gaitprior.body.energy import cost_of_transport
from gaitprior.cli.compare import describe_effects
from gaitprior.ocp.outputs import muscle_rate_w
from gaitprior.ocp.solution import Reconstruction
from gaitprior.ocp.tracked import Notes, Tracking
from gaitprior.plots.comparison import plot_comparison


@pytest.fixture
def posed(shipped_walk):
    """The walk with all its variables and outputs at zero, but for the given columns."""
    still = (0 * shipped_walk.nodes).assign(half_cycle_s=0.5)
    return lambda columns: replace(shipped_walk, nodes=still.assign(**columns))


@pytest.fixture
def reconstructed(shipped_walk):
    """The walk as a reconstruction of so many strides, with the left hip bent by 5° more."""

    def of(strides):
        cycle = shipped_walk.nodes
        rows = np.arange(round(strides * len(cycle)))
        nodes = cycle.iloc[rows % len(cycle)].reset_index(drop=True)
        nodes = nodes.assign(time_s=3 + rows * shipped_walk.stride_s / len(cycle), floor_m=0.0)
        nodes["position/hip_flexion_l"] += np.radians(5)
        scenario = shipped_walk.scenario.replace(solver={"full_cycle": True})
        parts = scenario, shipped_walk.model, shipped_walk.record, nodes
        return Reconstruction(*parts, Tracking(), Notes())

    return of


def value(name, gait, side=None):
    return measure(gait, [name], side)[name]


def test_the_docs_list_the_catalogue():
    legs = {None: "", "fmean": "mean", "max": "larger", "min": "smaller"}
    rows = [
        f"| `{name}` | {own.unit} | {legs[own.legs and own.legs.__name__]} | "
        f"{', '.join(own.shown_in)} | {' '.join(own.compute.__doc__.split())} |"
        for name, own in MEASURES.items()
    ]
    page = (Path(__file__).parents[2] / "docs/measures.md").read_text(encoding="utf-8")
    section = page.split("## The catalogue")[1].split("\n## ")[0]
    assert [line for line in section.splitlines() if line.startswith("| `")] == rows


def test_the_summary_and_compare_give_the_catalogues_values(shipped_gait):
    summary, table = summarise(shipped_gait), compare(shipped_gait, shipped_gait)
    values = measure(shipped_gait, MEASURES)
    assert all(type(own) in (float, int, bool) for own in values.values())
    assert dict(table[["measure", "a"]].to_numpy()) == {n: values[n] for n in shown_in("compare")}
    assert summary["sides"]["left"] == {name: values[name] for name in shown_in("sides")}
    assert all(summary[name] == values[name] for name in shown_in("summary"))


def test_a_reconstruction_measures_as_the_gait_that_it_repeats(reconstructed, shipped_walk):
    gait, expected = reconstructed(3), measure(shipped_walk, MEASURES)
    assert value("cost_umberger", gait) is None and expected.pop("cost_umberger")
    # Its angles follow straight lines between the nodes, and a prediction's a spline.
    angles = [name for name in MEASURES if name.endswith("_deg")]
    for side, bent_deg in ("r", 0), ("l", 5):
        own = expected | {
            "hip_flexion_deg": expected["hip_flexion_deg"] + bent_deg,
            "contact_hip_flexion_deg": expected["contact_hip_flexion_deg"] + bent_deg,
            "hip_extension_deg": expected["hip_extension_deg"] - bent_deg,
        }
        moved = {"toe_clearance_mm", "contact_foot_pitch_deg"} if bent_deg else set()
        for name, found in measure(gait, expected.keys() - moved, side).items():
            tolerance = {"abs": 1} if name in angles else {"rel": 0.02}
            assert found == pytest.approx(own[name], **tolerance), name
    both = value("hip_flexion_deg", gait) - value("hip_flexion_deg", gait, "r")
    assert both == pytest.approx(2.5, abs=0.1)


def test_what_needs_a_stride_is_missing_without_one(reconstructed, shipped_walk):
    part = reconstructed(0.6)
    known = {name for name, found in measure(part, MEASURES).items() if found is not None}
    whole_motion = {"speed_mps", "cost_of_transport", "prior_surprise"}
    whole_motion |= {"net_cost_of_transport", "forward_lean_deg"}
    assert known == whole_motion | {"prior_value", "peak_force_bw"}
    table = compare(shipped_walk, part)
    assert set(table.dropna()["measure"]) == whole_motion and table["a"].notna().all()
    assert "missing" in describe_effects(table)
    drawn = {
        line.get_label(): line.get_ydata()
        for line in plot_comparison({"A": shipped_walk, "B": part}).axes[0].lines
    }
    assert pd.isna(drawn["B, r"]).all() and pd.notna(drawn["A, r"]).all()


def test_what_needs_muscles_is_missing_without_them(shipped_walk):
    nodes = shipped_walk.nodes.filter(regex="^(?!activation/|metabolic_rate/)")
    names = "cost_of_transport", "triceps_surae_peak", "abductor_saturation"
    assert measure(replace(shipped_walk, nodes=nodes), names) == dict.fromkeys(names)


def test_positive_work_leaves_out_what_net_work_subtracts(posed, shipped_walk):
    """A stride of a second, with half of it at 60 W and half at −20 W."""
    moment_nm = np.repeat([30, -10], len(shipped_walk.nodes) // 2)
    gait = posed({"moment/ankle_angle_r": moment_nm, "velocity/ankle_angle_r": 2})
    found = measure(gait, ["ankle_work_j_per_kg", "ankle_net_work_j_per_kg"]).values()
    assert [gait.model.mass_kg * own for own in found] == pytest.approx([30, 20])


def test_forward_lean_is_not_sideways_lean(posed):
    upright, bowed = posed({}), posed({"position/lumbar_extension": -0.3})
    change_deg = value("forward_lean_deg", bowed) - value("forward_lean_deg", upright)
    assert change_deg == pytest.approx(np.degrees(0.3))


def test_trunk_lean_is_in_the_world(posed):
    [roll] = [n for n in ("pelvis_list", "pelvis_obliquity") if n in posed({}).model.coordinate]
    assert value("trunk_lean_deg", posed({"position/lumbar_extension": -0.3})) == pytest.approx(0)
    bent = posed({"position/lumbar_bending": 0.15, f"position/{roll}": -0.05})
    assert value("trunk_lean_deg", bent) == pytest.approx(np.degrees(0.1))


def test_pelvic_drop_is_the_peak_to_either_side(shipped_walk):
    [roll] = [n for n in ("pelvis_list", "pelvis_obliquity") if n in shipped_walk.model.coordinate]
    nodes = shipped_walk.nodes.assign(
        **{"position/pelvis_tilt": 0, "position/pelvis_rotation": 0, f"position/{roll}": -0.1}
    )
    assert value("pelvic_drop_deg", replace(shipped_walk, nodes=nodes)) == pytest.approx(5.72958)


def test_adduction_narrows_the_steps(posed):
    def width_m(angle_rad):
        both = {f"position/hip_adduction_{side}": angle_rad for side in "rl"}
        return value("step_width_m", posed(both | {"force/grf_y_r": 1, "force/grf_y_l": 1}))

    assert width_m(0) == pytest.approx(2 * 0.0835, abs=0.005)  # the distance between the hips
    assert width_m(0) - width_m(0.05) == pytest.approx(2 * 0.83 * 0.05, rel=0.02)


def test_only_positive_power_of_muscled_joints_counts(posed):
    powers_w = {"hip_flexion_r": 100, "knee_angle_r": -70, "arm_flex_r": 9, "pelvis_tx": 9}
    gait = posed(
        {f"moment/{name}": power for name, power in powers_w.items()}
        | {f"velocity/{name}": 1 for name in powers_w}
    )
    assert value("positive_power_w_per_kg", gait) == pytest.approx(100 / gait.model.mass_kg)


def test_saturation_is_a_share_of_stance(posed, shipped_walk):
    node = np.arange(len(shipped_walk.nodes))
    active = dict.fromkeys(shipped_walk.nodes.filter(like="activation/"), 1.0 * (node % 25 < 5))
    gait = posed(active | {"force/grf_y_r": 1.0 * (node < 20)})
    assert value("abductor_saturation", gait) == 0.25
    assert value("triceps_surae_peak", gait) == 1


def test_the_first_peak_ends_loading_and_the_highest_makes_a_run_plyometric(posed, shipped_walk):
    force_bw = np.zeros(len(shipped_walk.nodes))
    force_bw[:7] = 0.05, 0.5, 1, 2, 1.5, 3, 1
    gait = posed({"force/grf_y_r": np.roll(force_bw, -2)})
    assert value("loading_nodes", gait) == 3 and not value("plyometric", gait)
    assert value("plyometric", posed({"force/grf_y_r": 1.5 * force_bw}))


def recomputed_cost(gait):
    muscles_w_per_kg = muscle_rate_w(gait, gait.scenario.energy_model) / gait.model.mass_kg
    return cost_of_transport(muscles_w_per_kg, gait.body.basal_w_per_kg, gait.speed_mps)


def test_a_gaits_own_energy_model_gives_its_own_cost(shipped_walk, reevaluated):
    walk = reevaluated(shipped_walk)
    own = summarise(walk)["cost_of_transport"]
    assert recomputed_cost(walk) == pytest.approx(own)
    assert 0.02 < abs(value("cost_umberger", walk) / own - 1) < 0.5


def test_the_shipped_gaits_have_the_cost_of_the_present_equations(shipped_gait):
    stored = summarise(shipped_gait)["cost_of_transport"]
    assert recomputed_cost(shipped_gait) == pytest.approx(stored)
