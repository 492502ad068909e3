"""Sweeps, with a stand-in for the solver. The notebook's test runs a real one."""

from dataclasses import replace
from functools import cache, partial

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitprior import InputError, Scenario, Solution, scale_model, sweep
from gaitprior.api import sweep as sweeping
from gaitprior.body.model import Model
from gaitprior.ocp.node import HALF_CYCLE
from gaitprior.prediction.sweep import points_of

LOAD = "body.loads.torso.mass_kg"


@pytest.fixture
def solved(shipped_walk, shipped_prior, monkeypatch):
    """The scenarios that were solved. A kilogram adds a step a minute, and 20 kg fail."""
    scenarios, digest = [], shipped_prior.digest

    def simulate(scenario, start=None):
        scenarios.append(scenario)
        load_kg = sum(load.mass_kg for load in scenario.body.loads.values())
        if load_kg == 99:
            raise KeyboardInterrupt
        status = "stalled" if load_kg == 20 else "converged"
        own = {"weights": scenario.cost_weights, "costs": {"pace": 1.2}, "prior_digest": digest}
        own |= {"status": status, "started_from": "afar"}
        record = shipped_walk.record.model_copy(update=own)
        nodes = shipped_walk.nodes.assign(**{HALF_CYCLE: 60 / (100 + load_kg)})
        return replace(shipped_walk, scenario=scenario, record=record, nodes=nodes)

    monkeypatch.setattr(sweeping, "simulate", simulate)
    with joblib.parallel_config(backend="sequential"):
        yield scenarios


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(sweeping, "plot_sweep", lambda *_: None)
    monkeypatch.setattr(sweeping, "save_figure", lambda *_: None)


def starts(result):
    return dict(zip(result.table["name"], result.table["started_from"], strict=True))


@given(*[st.lists(st.integers(1, 9), min_size=1, max_size=4, unique=True)] * 2)
def test_a_grid_is_one_tree_of_nearest_neighbours(loads, slopes):
    points = points_of(Scenario(), {LOAD: loads, "slope_percent": slopes}, lambda _: "walk")
    assert len(points) == len(loads) * len(slopes)
    assert sum(point.neighbour is None for point in points.values()) == 1
    for name, (values, _, neighbour) in points.items():
        ranks = [
            [sorted(loads).index(v[LOAD]), sorted(slopes).index(v["slope_percent"])]
            for v in (values, points[neighbour or name].values)
        ]
        assert abs(np.diff(ranks, axis=0)).sum() == bool(neighbour)
        assert len(list(sweeping._way_in(name, points))) <= 4


def test_a_failure_keeps_its_row_and_starts_nothing(solved):
    result = sweep(vary={LOAD: np.array([30, 0, 5, 10, 20])})
    assert list(result.table["cadence_spm"]) == pytest.approx(
        [130, 100, 105, 110, np.nan], nan_ok=True
    )
    assert list(result.table["status"]) == [*["converged"] * 4, "stalled"]
    assert list(starts(result).values()) == [
        "mass_kg=10",
        "mass_kg=5",
        "mass_kg=10",
        "afar",
        "mass_kg=10",
    ]
    assert result.solutions["mass_kg=30"].scenario.start == "shipped"
    figure = result.plot("cadence_spm")
    np.testing.assert_allclose(figure.axes[0].lines[0].get_ydata(), [100, 105, 110, np.nan, 130])
    assert figure.axes[0].get_xlabel() == "Trunk load: mass (kg)"
    assert figure.get_supxlabel() == "1 of 5 solves did not converge."


def test_only_a_number_makes_neighbours_and_only_within_a_gait():
    vary = {"speed": [1.2, 1.4, 3, 4, "free"], "start": ["generic"], "seed": [1, 2]}
    points = points_of(Scenario(), vary, partial(sweeping._kind_of_gait, load=cache(Model.load)))
    found = {name: point.neighbour for name, point in points.items() if point.neighbour}
    assert found == {
        f"speed={speed}+start=generic+seed={seed}": f"speed={lower}+start=generic+seed={seed}"
        for speed, lower in ((1.4, 1.2), (4, 3))
        for seed in (1, 2)
    }


def test_it_resumes_unless_the_study_has_changed(solved, undrawn, tmp_path):
    def run(loads, **changes):
        solved.clear()
        scenario = Scenario(model=tmp_path / "body.json").replace(**changes)
        result = sweep(scenario, {LOAD: loads}, out=tmp_path / "out")
        return result, [s.body.loads["torso"].mass_kg for s in solved]

    scale_model(mass_kg=70).save(tmp_path / "body.json")
    with pytest.raises(KeyboardInterrupt):
        run([10, 20, 99])
    result, loads = run([0, 10.0, 20])
    assert loads == [0]
    assert starts(result)["mass_kg=0"] == "mass_kg=10"
    written = pd.read_csv(tmp_path / "out/sweep.csv")
    assert Solution.load(tmp_path / "out" / written["file"][0]).stride_s == pytest.approx(1.2)
    assert run([10], speed=1.0)[1] == [10]
    assert run([10])[1] == []
    scale_model(mass_kg=60).save(tmp_path / "body.json")
    assert run([10])[1] == [10]


def test_a_solve_is_kept_only_while_its_own_cost_gives_the_same_value(solved, undrawn, tmp_path):
    for factor, count in (1, 1), (1, 1), (2, 2):

        def pace(node, factor=factor):
            return factor * node.speed_mps

        sweep(Scenario(costs={pace: 1}), {"speed": [1.2]}, out=tmp_path)
        assert len(solved) == count


def test_the_command_gives_each_side_a_row(solved, command, tmp_path):
    vary = "--vary", "body.loads.tibia_r={mass_kg: 1}, {mass_kg: 20}", "--vary", "objective=effort"
    status, printed, _ = command("sweep", *vary, "--measure", "cadence_spm", "--out", "out")
    table = pd.read_csv(tmp_path / "out/sweep.csv")
    assert (status, "stalled" in printed) == (1, True)
    assert list(table["side"]) == ["right", "left"] * 2
    assert list(table["cadence_spm"][:2]) == [101, 101]
    assert {path.suffix for path in (tmp_path / "out").glob("sweep.*")} == {".csv", ".png", ".pdf"}


def test_each_of_a_persons_solves_starts_from_their_gait(solved, undrawn, command, shipped_walk):
    shipped_walk.save("ann/solution.safetensors")
    assert command("sweep", "--person", "ann", "--vary", f"{LOAD}=1,2", "--out", "out")[0] == 0
    assert [scenario.person.name for scenario in solved] == ["ann", "ann"]
    assert list(pd.read_csv("out/sweep.csv")["started_from"]) == ["afar", "afar"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--vary sped=1,2", "unknown key 'sped'; did you mean 'speed'"),
        ("--vary speed=1.2,9", "expected 0.3 to 7"),
        ("--vary speed=1.2,1.20", "speed: 1.2 is given twice"),
        ("--vary speed=1 --vary speed=2", "the key 'speed' is given twice"),
        ("--vary speed", "expected a key and values"),
        ("--vary body.loads.trunk.mass_kg=1,2", "unknown segment 'trunk'"),
        ("--vary seed=1,2", "set start to generic"),
        ("--vary prior=gone.safetensors", "gone.safetensors: no such file"),
        ("--vary speed=1 --measure cadence", "did you mean 'cadence_spm'"),
    ],
)
def test_bad_input_is_refused_before_any_solve(solved, command, tmp_path, arguments, cause):
    status, _, error = command("sweep", *arguments.split(), "--out", "out")
    assert (status, solved, list(tmp_path.iterdir())) == (2, [], [])
    assert cause in error


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ({}, "name a key"),
        ({"speed": 1.2}, "expected a list"),
        ({"speed": []}, "no values"),
        ({LOAD: range(101), "slope_percent": range(100)}, "10,100 solves are over the limit"),
    ],
)
def test_values_that_make_no_sweep_are_refused(vary, cause):
    with pytest.raises(InputError, match=cause):
        sweep(vary=vary)
