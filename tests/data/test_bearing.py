import numpy as np
import pytest

from gaitprior.data.bearing import bearer

LEFT_SWINGS, BOTH_STAND = [0, 3], [0, 0.2]


@pytest.mark.parametrize(
    ("speeds_mps", "distances_m", "side"),
    [
        ([LEFT_SWINGS, BOTH_STAND], None, 0),
        ([LEFT_SWINGS[::-1], BOTH_STAND], None, 1),
        ([LEFT_SWINGS, LEFT_SWINGS[::-1]], None, None),  # a plate under both feet
        ([BOTH_STAND, BOTH_STAND], None, None),
        ([BOTH_STAND, BOTH_STAND], np.array([0.5, 0.1]), 1),
        ([LEFT_SWINGS, LEFT_SWINGS], np.array([0.5, 0.1]), None),  # the two signs disagree
    ],
)
def test_a_load_is_that_of_the_one_foot_that_can_bear_it(speeds_mps, distances_m, side):
    assert bearer(np.ones(2), np.array(speeds_mps), distances_m) == side
