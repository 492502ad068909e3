import numpy as np
import pandas as pd
import pytest

from gaitprior.base.errors import InputError
from gaitprior.data.references import LEG_SHARE_OF_STATURE
from gaitprior.formats.sheet import read_sheet
from gaitprior.study.datasets import fukuchi2017, predsim, trends
from gaitprior.study.experiments.sweep.speeds import measured_at


def write(folder, source, columns):
    path = folder / source
    path.parent.mkdir()
    pd.DataFrame(columns).to_csv(path, index=False)
    return folder


def test_walkers_of_any_size_give_one_cadence(tmp_path):
    scale, speed_mps = np.array([1, 1, 4, 4, 0.25]), np.array([0.5, 1.0, 0.8, 1.5, 1.2])
    columns = {"Speed": speed_mps * scale**0.5, "Cadence": (60 + 40 * speed_mps) / scale**0.5}
    raw = write(tmp_path, trends.FUKUCHI_FILE, columns | {"Height": 1.7 * scale})
    cadence = trends.fukuchi2018_cadence(raw, 1.7 * LEG_SHARE_OF_STATURE)
    assert np.allclose(cadence["mean"], 60 + 40 * cadence["speed_mps"])
    assert cadence["speed_mps"].iloc[[0, -1]].tolist() == pytest.approx([0.5, 1.5])


def test_the_cost_of_walking_comes_from_level_trials_in_mph(tmp_path):
    speed_mps = np.array([0.5, 1.0, 1.5, np.nan, 2.0])
    oxygen = (2 + speed_mps**2) * 60 / 20.2 * [1, 1, 1, 1, 3]
    columns = {"VO2": oxygen, "ACT.SPEED ": speed_mps / 0.44704, "GRADE": [0, 0, 0, 0, 10]}
    cost = trends.lankford2020_cost(write(tmp_path, trends.LANKFORD_FILE, columns))
    assert np.allclose(cost["mean"], 2 / cost["speed_mps"] + cost["speed_mps"])
    assert cost["speed_mps"].max() == pytest.approx(1.5)


def test_the_group_that_spans_the_speeds_gives_the_cost_of_running(tmp_path):
    columns = {"speed_kmh": [9, 10, 9, 18], "energy_kcal_kg_km": [2, 2, 1, 1]}
    columns |= {"sd_lower": 0.5, "sd_upper": 1.5, "category": ["a", "a", "b", "b"]}
    cost = trends.black2018_cost(write(tmp_path, trends.BLACK_FILE, columns))
    assert measured_at(cost, "cost_of_transport", "run", 2.6) == pytest.approx(4.184)
    assert np.allclose(cost["sd"], 2.092)


def test_a_runner_is_found_by_number(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("Subject,Height\n2,180\n2,180\n4,160\n")
    assert fukuchi2017.read_statures_m(path, ["a/RBDS04", "a/RBDS002"]) == [1.6, 1.8]
    with pytest.raises(InputError, match="no height for subject 9"):
        fukuchi2017.read_statures_m(path, ["a/RBDS09"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Sped,Cost\n1,2\n", "line 1: .*did you mean 'Sped'"),
        ("Speed,Cost\n1,2\n3\n", "line 3: 1 cells for 2 columns"),
        ("Speed,Cost\nfast,2\n", "line 2: 'fast' in column Speed is not a number"),
        ("Speed,Cost\nNA,2\n", "no row has all of Speed, Cost"),
    ],
)
def test_a_broken_sheet_is_refused(tmp_path, text, message):
    (tmp_path / "sheet.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_sheet(tmp_path / "sheet.csv", ["Speed", "Cost"])


def test_a_predsim_file_is_one_cycle_twice(lab):
    time_s = np.arange(200) / 100
    leg = lab.leg(time_s).add_suffix("_r")
    table = leg.assign(knee_angle_r=-leg["knee_flexion_r"], pelvis_tx=1.3 * time_s)
    lab.write("walk.mot", table)
    walk = predsim.read_walk(lab.folder / "walk.mot", "theirs")
    assert (walk.speed_mps, walk.cadence_spm) == pytest.approx((1.3, 120))
    assert np.allclose(walk.mean, leg[walk.mean.columns].iloc[:100])
    lab.write("cut.mot", table.iloc[:150])
    with pytest.raises(InputError, match=r"cut\.mot: the second half .* does not repeat"):
        predsim.read_walk(lab.folder / "cut.mot", "theirs")


def test_the_public_files(unpack):
    sheets = [trends.FUKUCHI_FILE, trends.LANKFORD_FILE, trends.BLACK_FILE]
    raw = unpack([*sheets, *predsim.FILES.values()])
    cadence = trends.fukuchi2018_cadence(raw, 0.85)
    assert 108 < measured_at(cadence, "cadence_spm", "walk", 1.2) < 122
    costs = pd.concat([trends.lankford2020_cost(raw), trends.black2018_cost(raw)])
    assert 3 < measured_at(costs, "cost_of_transport", "walk", 1.3) < 3.8
    assert 3.5 < measured_at(costs, "cost_of_transport", "run", 4.5) < 4.2
    for walk in predsim.predsim_walks(raw):
        assert walk.speed_mps == 1.33 and 65 < walk.mean["knee_flexion_r"].idxmax() < 80
