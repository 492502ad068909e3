import numpy as np
import pandas as pd
import pytest

from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.base.errors import InputError
from gaitprior.data.references import Stride
from gaitprior.study.experiments.sweep.regression import regress

WAVE = pd.DataFrame({name: np.sin(2 * np.pi * np.arange(100) / 100) for name in SCORED_CHANNELS})


def trial(person, speed_mps, offset=0.0):
    """Curves that grow with the square of the speed, and a cadence that grows in line with it."""
    return [Stride(person, speed_mps, 120 / (140 + 10 * speed_mps), speed_mps**2 * WAVE + offset)]


def runners(**offsets):
    return [trial(name, v, offset) for name, offset in offsets.items() for v in (2, 3, 4, 5)]


def test_a_known_law_is_found_between_the_speeds():
    (prediction,), forms = regress(runners(a=0, b=0, c=0), "run", [3.5])
    assert np.allclose(prediction.mean, 3.5**2 * WAVE) and np.allclose(prediction.sd, 0)
    assert (prediction.cadence_spm, prediction.people) == (pytest.approx(175), ("a", "b", "c"))
    assert forms.query("chosen and quantity == 'curves'")["degree"].tolist() == [2]


def test_more_trials_or_strides_give_a_person_no_more_weight():
    trials = [*runners(a=-1), *(own * 5 for own in runners(b=1) * 3)]
    (prediction,), _ = regress(trials, "run", [2.5])
    assert np.allclose(prediction.mean, 2.5**2 * WAVE)
    # Each is predicted by the other alone.
    assert np.allclose(prediction.sd, 2)


def test_a_lone_trial_near_the_speed_does_not_take_over():
    crowd = runners(**dict.fromkeys("abcdefgh", 0))
    (prediction,), _ = regress([*crowd, trial("odd", 3.5, 1)], "run", [3.5])
    assert 0 < prediction.mean["hip_flexion_r"].mean() < 0.25


def test_one_speed_gives_its_mean_and_no_other_speed():
    predictions, _ = regress([trial("a", 3, 1), trial("b", 3, 3)], "run", [2.5, 3, 3.5])
    assert [prediction.speed_mps for prediction in predictions] == [3]
    assert np.allclose(predictions[0].mean, 9 * WAVE + 2)


def test_one_person_is_refused():
    with pytest.raises(InputError, match="the run needs two people or more, not 1"):
        regress(runners(a=0), "run", [3.5])
