import numpy as np
import pandas as pd
import pytest

from gaitprior.base.channels import FORCES
from gaitprior.formats.table import xyz
from gaitprior.study.datasets.worn import Worn
from gaitprior.study.experiments.real_sensors import CASES, Case, cases_of, errors, visible
from gaitprior.tracking.measurements import Measurements

ANGLES = ["hip_flexion_r", "knee_angle_r", "ankle_angle_r"]


def zeros(columns):
    return pd.DataFrame(0.0, [0.0, 0.1], list(columns))


ALL = Measurements(
    zeros(xyz(["RIAS", "RFCC", "RFLE"])),
    zeros(FORCES),
    zeros(xyz(f"{name}/spin" for name in ("pelvis", "tibia_r", "calcn_r", "calcn_l"))),
    zeros(ANGLES),
)


@pytest.mark.parametrize("name", [name for name in CASES if "orientations" not in name])
def test_a_case_sees_only_what_its_name_says(name):
    seen = visible(Worn(None, ALL, (0, 0.1)), CASES[name])
    assert len(seen.sensors) == {"2": 2, "3": 3, "all": 4}[name.split()[0].rstrip(",")]
    assert seen.markers == (["RIAS", "RFCC"] if "markers" in name else [])
    assert seen.forces_bw.empty != ("forces" in name)
    assert list(seen.angles_rad) == (["knee_angle_r"] if "knee" in name else [])


def test_what_was_tracked_is_not_scored():
    positions = zeros(ANGLES) + np.radians([[3, 4, 0], [3, -4, 0]])
    free = errors(positions, zeros(FORCES) + 0.1, ALL, Case())
    assert free["sagittal_error_deg"] == pytest.approx(np.sqrt(25 / 3))
    assert free["shape_error_deg"] == pytest.approx(np.sqrt(16 / 3))
    assert free["vertical_error_bw"] == pytest.approx(0.1)
    tracked = errors(positions, zeros(FORCES), ALL, Case(extra=("knees", "forces")))
    scored = {name for name, error in tracked.items() if error is not None}
    assert scored == {"hip_error_deg", "ankle_error_deg"}


def test_a_trial_has_only_the_cases_that_its_data_allow():
    assert all(name.startswith("2 sensors") for name in cases_of("li2020/S04/Slow_105"))
    assert not any("marker" in name for name in cases_of("dorschky2019/P01/walking"))
