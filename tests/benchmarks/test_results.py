"""How measurements become verdicts. The measurements themselves take minutes."""

import importlib
import math
from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module


def test_a_target_is_on_the_ratio_if_there_is_a_baseline(load):
    result = load("common").Result
    assert result("case", 2, "s", "them", 100, at_least=50).met is True
    assert result("case", 2, "s", "them", 99, at_least=50).met is False
    assert result("case", 7, "s", at_most=6).met is False
    assert result("case", 7, "s").met is None


def test_a_failed_measurement_meets_no_target(load):
    result = load("common").Result
    assert result("case", math.nan, "s", at_most=6).met is False
    assert result("case", math.inf, "s", "them", 100, at_least=1).met is False


def test_the_suite_compares_medians_and_counts_failures_and_double_steps(load):
    groups = ["symmetric", "one-sided", "generic", "generic", "neighbour", "reconstruction"]
    rows = pd.DataFrame({"group": groups, "name": list("abcdef"), "iterations": 1})
    release = rows.assign(version="59776c5", seconds=60, status="converged", contacts_per_cycle=1)
    today = rows.assign(
        version="today",
        seconds=[4, 21, 10, 400, 5, 19],
        status=["converged"] * 3 + ["iteration limit reached"] + ["converged"] * 2,
        contacts_per_cycle=[2, 1, 2, 1, 1, 1],
    )
    results = load("suite").results(pd.concat([release, today], ignore_index=True))
    found = {(r.case, bool(r.baseline)): (r.ours, r.met) for r in results}
    assert found["a what-if", True] == (12.5, True)
    assert found["a one-sided what-if", False] == (21, False)
    assert found["gait from the generic guess", True] == (205, False)
    assert found["converged, over both suites", True] == (60, False)


def test_a_third_of_at_least_twenty_what_ifs_are_one_sided(load):
    groups = [process[0].group for process in load("suite").processes("trc", "mot", "json")]
    assert 2 * groups.count("one-sided") >= groups.count("symmetric") >= 14


def test_growth_tells_linear_from_quadratic(load):
    nodes = pd.Series([25, 50, 100, 250])
    parts = dict.fromkeys(("evaluation_s", "factorisation_s", "rest_s"), 1)
    table = pd.DataFrame(
        {"nodes": nodes, "iteration_s": nodes, "problem_memory_mb": nodes**2, **parts}
    )
    time, memory, *_ = load("growth").results(table)
    assert (time.ours, memory.ours) == pytest.approx((1, 2))
    assert (time.met, memory.met) == (True, False)


def test_the_recipes_standing_pose_bears_the_bodys_weight(load):
    scenario = load("baselines").mocos_task()
    problem = load("common").problem_of(scenario)
    values = problem.assembly.values(load("baselines")._standing(scenario, problem))
    assert values[problem.rows.index["balance/pelvis_ty"]] == pytest.approx(0, abs=1e-6)


def test_the_suite_names_no_objective_that_the_release_lacks(load):
    calls = [call for own in load("suite").processes(*map(Path, "abc")) for call in own]
    assert {call.keywords.get("objective") for call in calls} == {None, "effort"}
    assert sum(call.group == "generic" for call in calls) == 42


def test_a_generated_corpus_is_read_and_measured(load, tmp_path):
    corpus = load("corpus")
    corpus.generate(tmp_path, 4 * corpus.TRIAL_FRAMES)
    row = corpus._measured(corpus.read, tmp_path, 1)
    assert {"read_s", "read_peak_mb"} < row.keys()
    assert (tmp_path / "corpus.safetensors").exists()
