from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gaitprior.analysis.size import leg_length_m
from gaitprior.body.muscle import DEACTIVATION_TIME_S
from gaitprior.data.references import Reference
from gaitprior.study.experiments.sweep.kinetics import (
    COLUMNS,
    UNITS,
    as_activation,
    compare_kinetics,
    kinetics_table,
    measured_kinetics,
    predicted_kinetics,
    timing_error_percent,
)

PHASE = 2 * np.pi * np.arange(100) / 100
BURST = pd.Series(np.exp(4 * np.cos(PHASE) - 4))


def band(curves, *, speed_mps=1.2, leg_length_m=None):
    return Reference(
        name="lab",
        gait="walk",
        speed_mps=speed_mps,
        mean=curves,
        sd=curves.abs() / 10,
        n_people=9,
        cadence_spm=120.0,
        duty_factor=0.6,
        leg_length_m=leg_length_m,
    )


def changed(solution, *, status="converged", columns=None, **scenario):
    return replace(
        solution,
        scenario=solution.scenario.replace(**scenario),
        record=solution.record.model_copy(update={"status": status}),
        nodes=solution.nodes.assign(**columns or {}),
    )


@pytest.mark.parametrize("lag", [0, 7, -7, 49, -45])
def test_timing_is_circular_and_blind_to_size_and_offset(lag):
    assert timing_error_percent(pd.Series(3 * np.roll(BURST, lag) - 5), BURST + 2) == lag


def test_known_errors():
    measured = pd.DataFrame({"hip_moment": np.sin(PHASE), "knee_power": -BURST, "soleus": BURST})
    predicted = pd.DataFrame(
        {"hip_moment": -np.cos(PHASE), "knee_power": 1.5 - 2 * BURST, "soleus": 0 * BURST}
    )
    hip, knee, soleus = compare_kinetics(predicted, measured).itertuples()
    assert (hip.r, hip.rms_error, hip.timing_error_percent) == pytest.approx((0, 1, 25))
    assert (knee.r, knee.peak, knee.peak_ratio) == pytest.approx((1, -0.5, 0.5))
    assert soleus.r == 0
    assert np.isnan([soleus.timing_error_percent, soleus.rms_error, soleus.peak_ratio]).all()


@pytest.mark.parametrize("stride_s", [0.5, 2.0])
def test_weak_emg_passes_through_a_first_order_lag(stride_s):
    emg = pd.DataFrame({"soleus": 1e-4 * (1 + np.cos(PHASE))})
    harmonic = np.fft.rfft(as_activation(emg, stride_s)["soleus"])[1] / np.fft.rfft(emg.soleus)[1]
    expected = 1 / (1 + 2j * np.pi * DEACTIVATION_TIME_S / stride_s)
    assert harmonic == pytest.approx(expected, abs=5e-3)


def test_a_walk_has_the_signs_and_units_of_gait_laboratories(shipped_walk):
    curves = predicted_kinetics(shipped_walk)
    assert curves["hip_moment"][:10].mean() > 0 > curves["hip_moment"][45:55].mean()
    assert curves["knee_moment"][85:95].mean() < 0 < curves["knee_moment"][10:20].mean()
    assert 1 < curves["ankle_moment"].max() < 2
    assert 1 < curves["ankle_power"][45:62].max() < 6
    assert 30 < curves["soleus"].argmax() < 58


def test_longer_legs_have_larger_moments_and_powers(shipped_walk):
    ones = pd.DataFrame(dict.fromkeys(UNITS, np.ones(100)))
    giant = band(ones, speed_mps=2.4, leg_length_m=4 * leg_length_m(shipped_walk.model))
    restated = measured_kinetics(shipped_walk, [giant])
    assert restated.speed_mps == pytest.approx(1.2)
    assert restated.mean.loc[0, ["hip_moment", "hip_power", "soleus"]].tolist() == [0.25, 0.5, 1]
    assert restated.sd.loc[0, "hip_moment"] == pytest.approx(0.025)


def test_the_table_averages_seeds_and_counts_those_it_cannot_score(shipped_walk, shipped_run):
    nodes = shipped_walk.nodes
    other = {
        "moment/ankle_angle_r": 2 * nodes["moment/ankle_angle_r"],
        "activation/soleus_r": 0.001,
    }
    sweep = {
        "a": [
            changed(shipped_walk, seed=1),
            changed(shipped_walk, seed=2, columns=other),
            changed(shipped_run, seed=3, speed=1.2),
            changed(shipped_walk, seed=1, speed="free"),
            shipped_run,
        ],
        "b": [changed(shipped_walk, status="failed")],
    }
    table = kinetics_table(sweep, [band(predicted_kinetics(shipped_walk))])
    assert (tuple(table), len(table)) == (COLUMNS, 2 * len(UNITS))
    a, b = (own.set_index("quantity") for _, own in table.groupby("method"))
    ankle = a.loc["ankle_moment", ["r", "peak_ratio", "timing_error_percent"]]
    assert ankle.tolist() == pytest.approx([1, 1.5, 0])
    assert a.loc["soleus", ["seeds_tried", "seeds_scored", "seeds_silent"]].tolist() == [3, 2, 1]
    assert a.loc["soleus", "timing_error_percent"] < 0  # the same curve, as EMG, is delayed
    assert b["r"].isna().all()
    assert (b["seeds_tried"] - b["seeds_scored"] == 1).all()


def test_lags_on_either_side_of_half_a_cycle_do_not_cancel(shipped_walk):
    moment = shipped_walk.nodes["moment/ankle_angle_r"]
    half = len(moment) // 2
    seeds = [
        changed(shipped_walk, seed=n, columns={moment.name: np.roll(moment, half + 2 * n - 3)})
        for n in (1, 2)
    ]
    table = kinetics_table({"a": seeds}, [band(predicted_kinetics(shipped_walk))])
    assert abs(table.set_index("quantity").loc["ankle_moment", "timing_error_percent"]) > 48
