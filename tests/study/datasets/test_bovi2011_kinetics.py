import numpy as np

from gaitprior.study.datasets import bovi2011
from gaitprior.study.datasets.bovi2011 import EMG, bovi2011_kinetics


def test_the_workbooks_units_and_signs_are_physical(unpack):
    bands = bovi2011_kinetics(unpack(bovi2011.FILES))
    assert len(bands) == 5
    extension = {"hip": "hip_flexion_r", "knee": "knee_flexion_r", "ankle": "ankle_angle_r"}
    for band in bands:
        mean, step_s = band.mean, 120 / band.cadence_spm / 100
        for joint, angle in extension.items():
            # Only near: a mean of products is not the product of the means.
            power = mean[f"{joint}_moment"] * -np.gradient(np.radians(mean[angle]), step_s)
            assert power.corr(mean[f"{joint}_power"]) > 0.9
            assert 0.7 < power.std() / mean[f"{joint}_power"].std() < 1.3
        # At its peak the ankle's moment is the ground force on the ball of the foot.
        peak = mean.loc[mean["ankle_moment"].idxmax()]
        assert 0.1 < peak["ankle_moment"] / (9.81 * peak["grf_y_r"]) < 0.16
        assert 0 < mean[list(EMG)].min(axis=None) < mean[list(EMG)].max(axis=None) < 1
        assert 0 < peak.name - mean["soleus"].idxmax() < 12
        assert (band.sd >= 0).all(axis=None)
