import numpy as np
import pandas as pd
import pytest

from gaitprior import InputError, assets
from gaitprior.body.electrodes import muscles_under
from gaitprior.body.model import Model
from gaitprior.data.emg import DELAY_S, read_emg

MODEL = Model.load(assets.MODEL)
TIME_S = np.arange(4000) / 2000
BURSTS = 0.05 + np.sin(np.pi * TIME_S) ** 8


def written(tmp_path, **channels):
    pd.DataFrame({"time": TIME_S} | channels).to_csv(tmp_path / "emg.csv", index=False)
    return tmp_path / "emg.csv"


@pytest.mark.parametrize(
    ("name", "muscles"),
    [
        ("Sol_L", "soleus_l"),
        ("R_gastrocnemius_medialis", "med_gas_r"),
        ("gaslat_l_activation", "lat_gas_l"),
        ("lat_gas_r", "lat_gas_r"),
        ("LGAS", "med_gas_l lat_gas_l"),
        ("RMEH", "semimem_r semiten_r"),
        ("RTA", "tib_ant_r"),
        ("LeftRectusFemoris", "rect_fem_l"),
        ("Voltage.R Vastus Lat", "vas_lat_r"),
        ("GMed_R", "glut_med1_r glut_med2_r glut_med3_r"),
        ("glmax2_r", "glut_max2_r"),
        ("bflh_l", "bifemlh_l"),
        ("triceps_surae_r", "med_gas_r lat_gas_r soleus_r"),
        ("lat_gas", ""),  # no side
        ("GM_r", ""),  # a calf or a buttock
        ("EMG7", ""),
    ],
)
def test_a_name_tells_its_muscles(name, muscles):
    assert {*muscles_under(MODEL, name)} == {*muscles.split()}


def test_raw_emg_and_its_envelope_read_alike(tmp_path):
    raw_v = 1e-4 * BURSTS * np.random.default_rng(0).normal(size=len(TIME_S)) + 2e-4
    emg = read_emg(written(tmp_path, soleus_r=raw_v, soleus_l=7 * BURSTS), MODEL)
    assert emg.envelopes.index[0] == DELAY_S
    assert emg.envelopes["soleus_l"].to_numpy() == pytest.approx(BURSTS / BURSTS.max(), abs=0.01)
    assert (emg.envelopes["soleus_r"] - emg.envelopes["soleus_l"]).abs().mean() < 0.03


def test_a_map_names_channels_and_leaves_some_out(tmp_path):
    path = written(tmp_path, A=BURSTS, TA=BURSTS, SOL=BURSTS, RF=0 * BURSTS, sync=BURSTS)
    (tmp_path / "map.yaml").write_text("side: left\na: [vas_lat_r, vas_med_r]\nSOL: none\n")
    emg = read_emg(path, MODEL, tmp_path / "map.yaml")
    assert emg.muscles == {"A": ("vas_lat_r", "vas_med_r"), "TA": ("tib_ant_l",)}
    assert [warning.rpartition(": ")[2] for warning in emg.warnings] == ["sync", "RF"]


@pytest.mark.parametrize(
    ("channels", "message"),
    [
        (None, "emg.csv: no channel's name tells a muscle and its side: TA"),
        ({"TB": "soleus_r"}, "unknown channel 'tb'"),
        ({"TA": "tib_an_r"}, "TA: unknown muscle 'tib_an_r'; did you mean 'tib_ant_r'"),
        ({"side": "both"}, "side: expected right or left"),
    ],
)
def test_a_channel_in_doubt_is_refused(tmp_path, channels, message):
    with pytest.raises(InputError, match=message):
        read_emg(written(tmp_path, TA=BURSTS), MODEL, channels)
