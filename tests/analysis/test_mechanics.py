from dataclasses import replace

import numpy as np
import pytest

from gaitprior import summarise
from gaitprior.analysis import mechanics
from gaitprior.body.energy import cost_of_transport
from gaitprior.ocp.outputs import muscle_rate_w


@pytest.fixture
def posed(shipped_walk):
    """The walk with all its variables and outputs at zero, but for the given columns."""
    return lambda columns: replace(shipped_walk, nodes=(0 * shipped_walk.nodes).assign(**columns))


def test_trunk_lean_is_in_the_world(posed):
    [roll] = [n for n in ("pelvis_list", "pelvis_obliquity") if n in posed({}).model.coordinate]
    assert mechanics.trunk_lean_deg(posed({"position/lumbar_extension": -0.3})) == pytest.approx(0)
    bent = posed({"position/lumbar_bending": 0.15, f"position/{roll}": -0.05})
    assert mechanics.trunk_lean_deg(bent) == pytest.approx(np.degrees(0.1))


def test_pelvic_drop_is_the_peak_to_either_side(shipped_walk):
    [roll] = [n for n in ("pelvis_list", "pelvis_obliquity") if n in shipped_walk.model.coordinate]
    nodes = shipped_walk.nodes.assign(
        **{"position/pelvis_tilt": 0, "position/pelvis_rotation": 0, f"position/{roll}": -0.1}
    )
    assert mechanics.pelvic_drop_deg(replace(shipped_walk, nodes=nodes)) == pytest.approx(5.72958)


def test_adduction_narrows_the_steps(posed):
    def width_m(angle_rad):
        both = {f"position/hip_adduction_{side}": angle_rad for side in "rl"}
        return mechanics.step_width_m(posed(both | {"force/grf_y_r": 1, "force/grf_y_l": 1}))

    assert width_m(0) == pytest.approx(2 * 0.0835, abs=0.005)  # the distance between the hips
    assert width_m(0) - width_m(0.05) == pytest.approx(2 * 0.83 * 0.05, rel=0.02)


def test_only_positive_power_of_muscled_joints_counts(posed):
    powers_w = {"hip_flexion_r": 100, "knee_angle_r": -70, "arm_flex_r": 9, "pelvis_tx": 9}
    gait = posed(
        {f"moment/{name}": power for name, power in powers_w.items()}
        | {f"velocity/{name}": 1 for name in powers_w}
    )
    assert mechanics.positive_power_w_per_kg(gait) == pytest.approx(100 / gait.model.mass_kg)


def test_saturation_is_a_share_of_stance(posed, shipped_walk):
    node = np.arange(len(shipped_walk.nodes))
    active = dict.fromkeys(shipped_walk.nodes.filter(like="activation/"), 1.0 * (node % 25 < 5))
    gait = posed(active | {"force/grf_y_r": 1.0 * (node < 20)})
    assert mechanics.abductor_saturation(gait) == 0.25
    assert mechanics.triceps_surae_peak(gait) == 1


def test_the_first_peak_ends_loading_and_the_highest_makes_a_run_plyometric(posed, shipped_walk):
    force_bw = np.zeros(len(shipped_walk.nodes))
    force_bw[:7] = 0.05, 0.5, 1, 2, 1.5, 3, 1
    gait = posed({"force/grf_y_r": np.roll(force_bw, -2)})
    assert mechanics.loading_nodes(gait) == 3 and not mechanics.plyometric(gait)
    assert mechanics.plyometric(posed({"force/grf_y_r": 1.5 * force_bw}))


def bhargava_cost(gait):
    return cost_of_transport(muscle_rate_w(gait, "bhargava") / gait.model.mass_kg, gait.speed_mps)


def test_a_gaits_own_energy_model_gives_its_own_cost(shipped_walk, reevaluated):
    walk = reevaluated(shipped_walk)
    own = summarise(walk)["cost_of_transport"]
    assert bhargava_cost(walk) == pytest.approx(own)
    assert 0.02 < abs(mechanics.cost_umberger(walk) / own - 1) < 0.5


@pytest.mark.xfail(strict=True, reason="they were solved with Bhargava's lengthening heat added")
def test_the_shipped_gaits_have_the_cost_of_the_present_equations(shipped_gait):
    stored = summarise(shipped_gait)["cost_of_transport"]
    assert bhargava_cost(shipped_gait) == pytest.approx(stored)
