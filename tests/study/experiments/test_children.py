import numpy as np
import pandas as pd
import pytest

from gaitprior.analysis.cycle import measured_cycle
from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.data.lab_sheet import Loaded
from gaitprior.data.recording import Recording
from gaitprior.data.trials import Trial
from gaitprior.study.experiments.children import own_stride


def test_a_trial_that_lacks_a_double_support_gives_the_whole_cycle(shipped_walk):
    cycle, stride_s = measured_cycle(shipped_walk), shipped_walk.stride_s
    time_s = np.arange(round(120 * stride_s), round(990 * stride_s)) / 1000
    phase_s = stride_s * np.arange(100) / 100
    record = pd.DataFrame(
        {name: np.interp(time_s, phase_s, cycle[name], period=stride_s) for name in cycle}, time_s
    )
    angles = np.radians(record.filter(regex="^(hip|knee|ankle)"))
    cells = {"dataset": "lab", "person": "ann", "gait": "walk", "speed_mps": 1.2, "valid_s": (0, 2)}
    trial = Trial(**cells, mass_from_grf_kg=40, angle_file="a.mot", knee_flexion_sign=1)
    found = own_stride(
        Loaded(trial, Recording(angles, angles, record.filter(like="grf"), []), {}, [])
    )
    assert found.cadence_spm == pytest.approx(120 / stride_s, rel=0.005)
    expected = cycle[list(SCORED_CHANNELS)]
    assert ((found.mean - expected).abs().max() < 0.05 * (expected.max() - expected.min())).all()
