import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitprior.analysis.measures import score
from gaitprior.base.channels import SCORED_CHANNELS, SCORED_FORCES
from gaitprior.base.errors import InputError
from gaitprior.data.references import Stride, pool

PHASE = 2 * np.pi * np.arange(100) / 100
AMPLITUDES = dict(zip(SCORED_CHANNELS, (20, 30, 10, 0.2, 1.0), strict=True))
CYCLE = pd.DataFrame({name: size * np.sin(PHASE) for name, size in AMPLITUDES.items()})
REFERENCE = pool([Stride(person, 1.2, 1.0, CYCLE) for person in "ab"], name="lab", gait="walk")


@given(st.integers(-49, 49), st.floats(-30, 30))
def test_a_shift_costs_nothing_and_an_offset_only_where_it_is_kept(shift, offset_deg):
    cycle = CYCLE.apply(np.roll, shift=-shift)
    cycle["knee_flexion_r"] += offset_deg
    assert score(cycle, REFERENCE) == pytest.approx(
        {f"r_{name}": 1 for name in SCORED_CHANNELS}
        | {
            "r_min": 1,
            "shape_error_deg": 0,
            "angle_error_deg": abs(offset_deg) / np.sqrt(3),
            "force_error_bw": 0,
            "shift_percent": shift,
        },
        abs=1e-9,
    )


def test_an_added_harmonic_gives_the_known_correlation_and_error():
    cycle = CYCLE.assign(ankle_angle_r=CYCLE["ankle_angle_r"] + 7.5 * np.sin(3 * PHASE))
    scores = score(cycle, REFERENCE)
    assert scores["r_min"] == scores["r_ankle_angle_r"] == pytest.approx(10 / 12.5)
    assert scores["shape_error_deg"] == pytest.approx(7.5 / np.sqrt(6))


def test_forces_get_no_shift_or_offset_of_their_own():
    late = CYCLE.assign(**{name: np.roll(CYCLE[name], 10) for name in SCORED_FORCES})
    assert score(late, REFERENCE)["r_grf_y_r"] == pytest.approx(np.cos(2 * np.pi / 10))
    raised = CYCLE.assign(grf_y_r=CYCLE["grf_y_r"] + 0.1)
    assert score(raised, REFERENCE)["force_error_bw"] == pytest.approx(0.1 / np.sqrt(2))


def test_a_flat_curve_scores_zero_and_stays_valid_json():
    scores = score(CYCLE.assign(grf_x_r=0.1), REFERENCE)
    assert json.loads(json.dumps(scores, allow_nan=False))["r_min"] == 0


def test_other_columns_their_order_and_the_index_do_not_matter():
    other = CYCLE.iloc[:, ::-1].assign(label="a").set_axis(PHASE)
    assert score(other, REFERENCE) == score(CYCLE, REFERENCE)


@pytest.mark.parametrize(
    ("cycle", "message"),
    [
        (CYCLE[:99], "100 rows, not 99"),
        (CYCLE.drop(columns="knee_flexion_r"), "no column 'knee_flexion_r'"),
        (CYCLE.drop(index=7).reindex(range(100)), "hip_flexion_r has no value at 7 %"),
    ],
)
def test_a_broken_cycle_is_refused(cycle, message):
    with pytest.raises(InputError, match=message):
        score(cycle, REFERENCE)
