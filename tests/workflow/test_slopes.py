"""Experiments over the edits' keys, and the one on slopes against a measured cost."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gaitprior import summarise
from gaitprior.data import lankford2020
from gaitprior.study.config import Study
from gaitprior.study.solves import Solves
from gaitprior.study.steps import slope_cost


def test_a_sweep_over_an_edit_keeps_the_other_edits():
    body = {"muscles": {"soleus_r": {"strength": 0.5}}, "loads": {"torso": {"mass_kg": 9}}}
    vary = {
        "body.muscles.soleus_r.fibre_length": [0.8, 0.9],
        "body.loads.torso.forward_m": [-0.1],
        "body.springs.ankle_angle_r.stiffness_nm_per_rad": [0, 100],
        "body.exoskeletons.ankle_angle.min_nm": [-20],
        "contact.shoes.left.stiffness": [2],
        "costs.mine.weight": [3],
        "slope_percent": [5],
    }
    scenario = {"body": body, "costs": {"mine": {"file": "my/terms.py"}}}
    solves = Solves(Study(name="trial", experiments={"all": {"scenario": scenario, "vary": vary}}))
    names = solves.of_experiment["all"]
    assert len({*names}) == 4
    assert all(len(name) < 200 and name.count("/") == 1 for name in names)
    last = solves.scenarios[names[-1]]
    soleus, pack = last.body.muscles["soleus_r"], last.body.loads["torso"]
    assert (soleus.strength, soleus.fibre_length, pack.mass_kg, pack.forward_m) == (
        0.5,
        0.9,
        9,
        -0.1,
    )
    assert (last.costs["mine"].weight, last.costs["mine"].file.name) == (3, "terms.py")


def test_each_slope_is_set_against_the_cost_measured_on_it(walk, failed_run, tmp_path):
    speed_mps = np.tile(np.linspace(0.5, 1.5, 60), 3)
    grade = np.repeat([0, 10, 40], 60)
    speed_mps[grade == 40] /= 2  # nobody climbed this one at the speed in question
    oxygen = (2 + 0.3 * grade * speed_mps + speed_mps**2) * 60 / 20.2
    sheet = tmp_path / lankford2020.FILES[0]
    sheet.parent.mkdir()
    pd.DataFrame({"VO2": oxygen, "ACT.SPEED": speed_mps / 0.44704, "GRADE": grade}).to_csv(sheet)
    paths = [tmp_path / f"{n}.safetensors" for n in range(3)]
    for path, gait, slope in zip(paths, (walk, failed_run, walk), (10, 0, 40), strict=True):
        replace(gait, scenario=walk.scenario.replace(slope_percent=slope)).save(path)

    slope_cost.run(tmp_path / "cost.csv", tmp_path, paths, [tmp_path / "cost.png"])
    table, level = pd.read_csv(tmp_path / "cost.csv"), 2 / 1.2 + 1.2
    np.testing.assert_allclose(table["measured_cost"], [level + 3, level, np.nan], rtol=1e-3)
    error = 100 * (summarise(walk)["cost_of_transport"] / (level + 3) - 1)
    assert table["error_percent"][0] == pytest.approx(error, abs=0.1)
    assert table["error_percent"][1:].isna().all()
    assert (tmp_path / "cost.png").exists()
