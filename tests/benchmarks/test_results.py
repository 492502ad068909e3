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


def test_failures_and_double_steps_count_against_the_suite(load):
    table = pd.DataFrame(
        {
            "start": ["generic"] * 4 + ["neighbour"] * 2,
            "gait": ["walk", "run"] * 3,
            "status": ["converged"] * 3 + ["iteration limit reached"] + ["converged"] * 2,
            "contacts_per_cycle": [1, 2, 1, 1, 1, 1],
            "seconds": [10, 20, 30, 400, 5, 16],
            "iterations": 1,
        }
    )
    found = {result.case: (result.ours, result.met) for result in load("suite").results(table)}
    assert found["converged with one contact, generic start"] == (50, False)
    assert found["gait from the generic guess"] == (25, True)
    assert found["run from a neighbour"] == (16, False)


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
