from pathlib import Path

import pandas as pd
import pytest

from gaitprior import InputError, Scenario, Solution
from gaitprior.study.jobs import Job, Needs


def describe(
    gaits: dict[str, list[Solution]], table: pd.DataFrame, scenario: Scenario, folder: Path | None
):
    speeds_mps = {name: [gait.speed_mps for gait in own] for name, own in gaits.items()}
    return table, {"gaits": speeds_mps, "seed": scenario.seed, "folder": folder.name}


def test_arguments_are_read_by_their_annotations_and_results_saved(tmp_path, walk):
    gait, first, second, receipt = (tmp_path / name for name in ("gait", "a.csv", "b.csv", "ok"))
    walk.save(gait)
    first.write_text("x\n1\n")
    second.write_text("x\n2\n")
    arguments = {"gaits": {"mine": [gait]}, "table": [first, second], "scenario": Scenario(seed=4)}
    outputs = tmp_path / "out.csv", tmp_path / "out.json"
    job = Job("rule", describe, outputs, arguments | {"folder": Needs(Path("raw"), [receipt])})
    assert job.inputs == [gait, first, second, receipt]
    job.run()
    assert outputs[0].read_text() == "x\n1\n2\n"
    found = pd.read_json(outputs[1], typ="series").to_dict()
    assert found == {"gaits": {"mine": [pytest.approx(1.2)]}, "seed": 4, "folder": "raw"}


def count(out: Path, number: int):
    out.write_text(str(number))


def test_a_misnamed_argument_is_refused_when_planned_and_a_wrong_one_when_run(tmp_path):
    with pytest.raises(InputError, match=r"count: missing a required argument: 'number'"):
        Job("rule", count, [tmp_path / "out"], {"nunber": 3})
    with pytest.raises(InputError, match="count: number: Input should be a valid integer"):
        Job("rule", count, [tmp_path / "out"], {"number": "many"}).run()
    Job("rule", count, [tmp_path / "out"], {"number": 3}).run()
    assert (tmp_path / "out").read_text() == "3"
