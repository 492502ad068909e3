"""Experiments over the edits' keys, and the one on slopes against a measured cost."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gaitprior import summarise
from gaitprior.study.config import Study
from gaitprior.study.datasets.trends import LANKFORD_FILE
from gaitprior.study.solves import Solves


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
    last = solves[names[-1]].scenario
    soleus, pack = last.body.muscles["soleus_r"], last.body.loads["torso"]
    assert (soleus.strength, soleus.fibre_length, pack.mass_kg, pack.forward_m) == (
        0.5,
        0.9,
        9,
        -0.1,
    )
    assert (last.costs["mine"].weight, last.costs["mine"].file.name) == (3, "terms.py")


def test_each_slope_is_set_against_the_cost_measured_on_it(walk, failed_run, tmp_path, plan_of):
    speed_mps = np.tile(np.linspace(0.5, 1.5, 60), 3)
    grade = np.repeat([0, 10, 40], 60)
    speed_mps[grade == 40] /= 2  # nobody climbed this one at the speed in question
    oxygen = (2 + 0.3 * grade * speed_mps + speed_mps**2) * 60 / 20.2
    sheet = tmp_path / LANKFORD_FILE
    sheet.parent.mkdir()
    pd.DataFrame({"VO2": oxygen, "ACT.SPEED": speed_mps / 0.44704, "GRADE": grade}).to_csv(sheet)
    block = {"scenario": {"speed": 1.2}, "vary": {"slope_percent": [10, 0, 40]}}
    plan = plan_of(experiments={"slopes": block})
    names = plan.solves.of_experiment["slopes"]
    for name, gait in zip(names, (walk, failed_run, walk), strict=True):
        replace(gait, scenario=plan.solves[name].scenario).save(plan.solution(name))

    job = plan.maker(tmp_path / "slope_cost.csv")
    replace(job, arguments=job.arguments | {"raw": tmp_path}).run()
    plan.maker(tmp_path / "slope_cost.png").run()
    table, level = pd.read_csv(tmp_path / "slope_cost.csv"), 2 / 1.2 + 1.2
    np.testing.assert_allclose(table["measured_cost"], [level + 3, level, np.nan], rtol=1e-3)
    error = 100 * (summarise(walk)["cost_of_transport"] / (level + 3) - 1)
    assert table["error_percent"][0] == pytest.approx(error, abs=0.1)
    assert table["error_percent"][1:].isna().all()
    assert (tmp_path / "slope_cost.pdf").exists()


def test_each_method_s_slopes_start_from_its_own_level_walk():
    block = {"methods": ["improved", "other"], "vary": {"slope_percent": [0, 5, 10]}}
    experiments = {"warm": block | {"from_first": True}, "cold": block}
    solves = Solves(Study(name="a", methods={"improved": {}, "other": {}}, experiments=experiments))
    warm, cold = ([solves[name].start for name in solves.of_experiment[e]] for e in experiments)
    assert warm == [None, *2 * ["improved/speed=1.3"], None, *2 * ["other/speed=1.3"]]
    assert cold == 6 * [None]
