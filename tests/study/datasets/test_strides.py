import numpy as np
import pytest

from gaitprior.data.recording import load_recording
from gaitprior.data.settings import CorpusSettings
from gaitprior.data.trials import read_trials
from gaitprior.study.datasets.walkers import trial_strides


@pytest.mark.parametrize(
    ("cells", "count"),
    [
        ({}, 4),
        ({"exclude_s": "1.2:1.3"}, 2),
        ({"force_valid_s": "0:1.8"}, 2),
        ({"valid_s": "1.1:1.6"}, 1),
        ({"valid_s": "1.1:1.3"}, 0),
        ({"force_file": ""}, 0),
        ({"knee_flexion_sign": -1}, 0),
    ],
)
def test_a_trial_gives_its_unbroken_strides_or_else_its_step(lab, cells, count):
    lab.add(*lab.record(), **cells)
    (trial,) = read_trials(lab.sheet)
    strides = trial_strides(trial, load_recording(trial, lab.folder, CorpusSettings()))
    assert [stride.duration_s for stride in strides] == pytest.approx([1] * count, abs=0.002)
    for stride in strides:
        expected = lab.leg(0.015 + np.arange(100) / 100)["knee_flexion"]
        assert np.allclose(stride.cycle["knee_flexion_r"], expected, atol=0.5)
