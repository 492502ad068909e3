import numpy as np
import pandas as pd
import pytest

from gaitprior.analysis.measures import ensemble, score, score_angles, w2
from gaitprior.base.channels import SCORED_ANGLES, SCORED_CHANNELS
from gaitprior.data.references import Stride, pool

PHASE = 2 * np.pi * np.arange(100) / 100
CYCLE = pd.DataFrame({name: 10 * np.sin(PHASE) for name in SCORED_CHANNELS})
SD = np.array([4, 4, 4, 0.04, 0.04])


def three(mean, sd):
    """Cycles with this mean and this sample SD."""
    return [mean - sd, mean, mean + sd]


def band(sd):
    strides = [Stride(name, 1.2, 1.0, c) for name, c in zip("abc", three(CYCLE, sd), strict=True)]
    return pool(strides, name="lab", gait="walk")


def distances(cycles, sd=SD):
    scores = w2(*ensemble(cycles), band(sd))
    return scores["w2_angle_deg"], scores["w2_force_bw"]


def test_the_mean_alone_scores_the_floor():
    assert w2(*ensemble([CYCLE]), band(SD)) == pytest.approx(
        {"w2_angle_deg": 4, "w2_angle_floor_deg": 4, "w2_force_bw": 0.04, "w2_force_floor_bw": 0.04}
    )


def test_copies_are_no_ensemble():
    assert distances([CYCLE] * 3) == pytest.approx((4, 0.04))


@pytest.mark.parametrize(("spread", "expected"), [(0.5, 2), (1, 0), (2, 4)])
def test_too_little_spread_costs_as_too_much_does(spread, expected):
    assert distances(three(CYCLE, spread * SD)) == pytest.approx((expected, expected / 100))


def test_an_offset_and_a_missing_spread_add_in_squares():
    assert distances([CYCLE + 0.75 * SD]) == pytest.approx((5, 0.05))


def test_one_shift_moves_mean_and_spread():
    sd = np.outer(1 + np.cos(PHASE), SD)
    late = [cycle.apply(np.roll, shift=17) for cycle in three(CYCLE, sd)]
    assert distances(late, sd) == pytest.approx((0, 0), abs=1e-9)


def test_angles_alone_score_as_they_do_with_forces():
    cycle = (CYCLE**2 / 20 + CYCLE).apply(np.roll, shift=5)
    angles = cycle[list(SCORED_ANGLES)]
    assert score_angles(angles, band(SD)).items() < score(cycle, band(SD)).items()
    assert w2(angles, 0 * angles, band(SD)).items() < w2(*ensemble([cycle]), band(SD)).items()
