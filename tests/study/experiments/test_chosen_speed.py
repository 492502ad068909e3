from dataclasses import replace

import pandas as pd
import pytest

from gaitprior import InputError
from gaitprior.analysis.size import stature_m
from gaitprior.study.datasets.chosen_speeds import SCHWARTZ_FILE, schwartz2008_pace
from gaitprior.study.datasets.trends import FUKUCHI_FILE
from gaitprior.study.experiments.chosen_speed import pace_table, plot_paces


@pytest.fixture
def raw(tmp_path, walk, monkeypatch):
    """Adults of a quarter of the model's height, and children at a Froude speed of 0.4."""
    for name in FUKUCHI_FILE, SCHWARTZ_FILE:
        (tmp_path / name).parent.mkdir()
    adults = {"SpeedCat": ["V4", "V5"], "Speed": [0.1, 0.6], "Cadence": [50, 240 / walk.stride_s]}
    pd.DataFrame(adults).assign(Height=stature_m(walk.model) / 4).to_csv(tmp_path / FUKUCHI_FILE)
    (tmp_path / SCHWARTZ_FILE).write_text("no workbook")
    rows = [["Dimensionless Speed", "Slow", 9, 0.2], [None, "Free", 9, 0.4]]
    rows += [["Dimensionless Cadence", "Slow", 9, 0.3], [None, "Free", 9, 0.5]]
    with pytest.raises(InputError, match="not the workbook of Schwartz"):
        schwartz2008_pace(tmp_path, 1)
    monkeypatch.setattr(pd, "read_excel", lambda *_, **__: pd.DataFrame(rows))
    return tmp_path


def test_the_children_s_pace_is_in_units_of_their_legs(raw):
    assert schwartz2008_pace(raw, 1 / 0.53) == pytest.approx((1.2526, 93.95), rel=1e-4)


def test_each_body_is_set_against_people_of_its_size(raw, walk, failed_run, shipped_bands):
    own = replace(shipped_bands[0], speed_mps=walk.speed_mps / 1.2, cadence_spm=120 / walk.stride_s)
    table = pace_table(walk, {"ann": walk, "bo": failed_run}, {"ann": [own]}, raw)
    assert [*table["source"]] == ["fukuchi2018", "schwartz2008", "own trial", "schwartz2008"]
    errors = table[["speed_error_percent", "cadence_error_percent"]].to_numpy()
    assert [*errors[0], *errors[2]] == pytest.approx([0, 0, 20, 0], abs=1e-6)
    assert [*table["within_limit"][[0, 2, 3]]] == [True, False, False]
    assert len(plot_paces(table).axes) == 2


def test_every_body_chooses_its_speed(plan_of):
    options = {"trials": ["liu2008/GIL01_free4"], "sizes": {"small": {"height_m": 1.2}}}
    solves = plan_of(experiments={"chosen_speed": {"options": options}}).solves
    own = [solves[name] for name in solves.of_experiment["chosen_speed"]]
    assert len({solve.body for solve in own}) == 3
    assert {solve.scenario.speed for solve in own} == {"free"}
