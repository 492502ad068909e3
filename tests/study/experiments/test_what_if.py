import hashlib
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from gaitprior import InputError, Scenario
from gaitprior.analysis.catalogue import measure
from gaitprior.study.experiments.what_if.benchmark import Benchmark
from gaitprior.study.experiments.what_if.figure import plot_effects
from gaitprior.study.experiments.what_if.tables import effects_table, scores_table

LIST = Path(__file__).parents[3] / "config/what_if.yaml"


@pytest.fixture(scope="module")
def benchmark():
    return Benchmark.load(LIST)


def small(*effects, sealed=()):
    effects = [{"condition": "", "after": {"slope_percent": 5}, "measured": 1} | e for e in effects]
    texts = dict.fromkeys(("source", "url", "seen", "assumed"), "")
    return {"sealed": sealed, "studies": [{"intervention": "slope", "effects": effects} | texts]}


def test_the_seal_is_the_draw_that_the_list_describes(benchmark):
    kinds = {case.kind for case in benchmark.cases()}
    unseen = kinds - {*benchmark.seen_before}
    drawn = sorted(unseen, key=lambda kind: hashlib.sha256(kind.encode()).hexdigest())
    assert [*benchmark.sealed] == drawn[: math.ceil(len(kinds) / 3)]


def test_each_effect_is_between_two_different_bodies_or_tasks_of_the_model(benchmark, walk):
    for case in benchmark.cases():
        before, after = (Scenario().replace(**each.changes) for each in case.conditions)
        assert before != after and before.speed == after.speed
        after.edited(walk.model)


def test_no_sealed_condition_is_planned_until_it_is_unsealed(benchmark, plan_of):
    def planned(**options):
        plan = plan_of(experiments={"what_if": {"options": options}})
        return {*plan.solves.of_experiment["what_if"]}

    afters = {c.conditions[1].solve_name("improved"): c.kind for c in benchmark.cases()}
    unplanned = {afters[name] for name in afters.keys() - planned()}
    assert unplanned == {*benchmark.sealed}
    assert not any(afters.get(name) in benchmark.sealed for name in planned())
    assert afters.keys() <= planned(unseal=True)


def test_a_change_is_in_the_unit_of_its_source_and_a_failure_keeps_its_row(walk, failed_run):
    listed = Benchmark(
        **small(
            {"measure": "cadence_spm", "unit": "%", "sd": 6, "people": 9},
            {"measure": "cadence_spm", "unit": "a minute", "per": 2, "baseline": 50},
            {"measure": "cadence_spm", "unit": "%", "after": {"slope_percent": 9}},
        )
    )
    quicker = replace(walk, nodes=walk.nodes.assign(half_cycle_s=walk.stride_s / 2 / 1.1))
    solutions = {}
    for case, after in zip(listed.cases(), (quicker, quicker, failed_run), strict=True):
        names = (each.solve_name("m") for each in case.conditions)
        solutions |= dict(zip(names, (walk, after), strict=True))
    table = effects_table(listed, ["m"], False, solutions)
    [cadence_spm] = measure(walk, ["cadence_spm"]).values()
    np.testing.assert_allclose(table["predicted"], [10, 0.05 * cadence_spm, np.nan])
    assert [*table["status"]] == ["converged", "converged", "after: too many iterations"]
    assert [*table["to_common_unit"]] == [1, 4, 1] and table["standard_error"][0] == 2


def test_a_sealed_effect_has_a_row_and_no_prediction():
    listed = Benchmark(**small({"measure": "cadence_spm", "unit": "%"}, sealed=["slope"]))
    [row] = effects_table(listed, ["m"], False, {}).to_dict("records")
    assert row["sealed"] and row["status"] == "sealed" and np.isnan(row["predicted"])


@pytest.fixture
def effects():
    power = "metabolic power"
    rows = [
        (power, 10, 6, 1, 1, "converged"),
        (power, 20, 11, np.nan, 1, "converged"),
        (power, 2, 1.05, np.nan, 20, "converged"),
        (power, 50, np.nan, np.nan, 1, "after: failed"),
        (power, 5, np.nan, np.nan, 1, "sealed"),
        ("angle", 0, 1, np.nan, 1, "converged"),
        ("angle", -1, 1, 0.6, 3, "converged"),
        ("cadence", 0.06, -0.01, 0.02, 100, "converged"),
    ]
    columns = "quantity", "measured", "predicted", "standard_error", "to_common_unit", "status"
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(method="improved", sealed=table["status"] == "sealed")


def test_the_scores_count_a_failure_against_the_method(effects):
    scores = scores_table(effects).set_index("score")
    assert scores["value"].to_dict() == pytest.approx(
        {
            "right_sign_percent": 60,
            "power_error_percent": (45 + 47.5) / 2,
            "power_slope": 0.5,
            "angle_error_deg": 3.5,
            "cadence_error_points": 7,
        }
    )
    assert [*scores["failed"]] == [1, 1, 1, 0, 0] and {*scores["set"]} == {"development"}


def test_unsealed_effects_are_scored_apart(effects):
    effects.loc[4, ["predicted", "status"]] = 5.5, "converged"
    scores = scores_table(effects).query("score == 'power_error_percent'").set_index("set")
    assert scores["value"].to_dict() == pytest.approx(
        {"development": 46.25, "sealed": 10, "all": 45}
    )
    assert [*scores["met"]] == [False, True, False]


def test_the_figure_draws_in_common_units_and_says_what_it_lacks(effects):
    figure = plot_effects(effects)
    [marks] = (line for line in figure.axes[0].lines if line.get_label() == "improved")
    np.testing.assert_allclose(marks.get_xydata(), [[10, 6], [20, 11], [40, 21]])
    assert "1 that are sealed, 1 that failed" in " ".join(figure.get_supxlabel().split())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (small({"measure": "cadence", "unit": "%"}), "line .*did you mean 'cadence_spm'"),
        (small({"measure": "speed_mps", "unit": "%", "sd": 1}), "sd: give it with people"),
        (small({"measure": "speed_mps", "unit": "%"}, sealed=["slop"]), "unknown kind 'slop'"),
    ],
)
def test_a_faulty_list_is_refused(tmp_path, content, message):
    (path := tmp_path / "list.yaml").write_text(yaml.safe_dump(content))
    with pytest.raises(InputError, match=f"list.yaml: .*{message}"):
        Benchmark.load(path)
