from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gaitprior import InputError
from gaitprior.study.experiments import running_emg
from gaitprior.study.experiments.running_emg import CYCLES_FILE, EMG_FILE, emg_table


@pytest.fixture
def raw(tmp_path, run):
    """The run's own activations, a tenth of a cycle early, in a stride too slow to delay them."""
    (tmp_path / EMG_FILE).parent.mkdir(parents=True)
    early = running_emg._predicted(run).apply(np.roll, shift=-10)
    early = early.set_axis(list(running_emg._ELECTRODES), axis=1).rename_axis("phase_pct")
    emg = early.reset_index().melt("phase_pct", var_name="muscle", value_name="emg_norm")
    emg.assign(speed_m_s=run.scenario.speed).to_csv(tmp_path / EMG_FILE)
    cycles = pd.DataFrame({"speed_m_s": [run.scenario.speed], "duration_s": [30]})
    cycles.to_csv(tmp_path / CYCLES_FILE)
    return tmp_path


def test_a_late_muscle_is_late_and_a_failure_has_no_score(raw, run, failed_run):
    table = emg_table([run, failed_run], raw)
    scored, failed = table[:11].set_index("muscle"), table[11:]
    assert scored.loc["soleus", "timing_error_percent"] == pytest.approx(10, abs=1)
    assert scored.loc["soleus", "r"] < 0.9
    assert len(failed) == 11 and failed["r"].isna().all()


def test_a_speed_that_he_did_not_run_is_refused(raw, run):
    with pytest.raises(InputError, match=r"has runs at 3\.5 m/s, and none at 6"):
        emg_table([replace(run, scenario=run.scenario.replace(speed=6))], raw)
