from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.base.settings import validate
from gaitprior.ocp.node import SPEED
from gaitprior.scenario import Scenario
from gaitprior.study.config import Study
from gaitprior.study.experiments.sweep.speeds import speeds_table, transition_table
from gaitprior.study.solves import Solves
from gaitprior.study.steps.solve import solve

SWEEP = {
    "methods": ["a", "b"],
    "seeds": [4, 5],
    "walk": {"speeds_mps": ["free", 1.4, 0.8, 1, 1.2], "cold_mps": 1.2},
    "run": {"speeds_mps": [2.5, 3.5, 4.5], "cold_mps": 2.5},
    "transition": {"methods": ["a"], "speeds_mps": [1.8, 2.2]},
    "skip": {"b": [3.5, "free"]},
}


def solves_of(blocks=(), **changes):
    given = {"name": "trial", "methods": {"a": {}, "b": {}, "c": {}}, "sweep": SWEEP | changes}
    return Solves(validate(Study, given | dict(blocks), source="study.yaml"))


def lines(solves, method, gait):
    """Each speed of the first seed's chain, and those of its ancestors."""
    scenarios = {name: solve.scenario for name, solve in solves.items()}
    return {
        scenarios[name].speed: [scenarios[other].speed for other in solves.ancestors(name)]
        for name in solves.of_sweep
        if name.startswith(method) and f"gait={gait}+seed=4" in name
    }


def test_chains_run_outwards_from_the_cold_start_and_overlap_in_the_transition():
    assert lines(solves_of(), "a", "walk") == {
        **{0.8: [1.0, 1.2], 1.0: [1.2], 1.2: [], "free": [1.2]},
        **{1.4: [1.2], 1.8: [1.4, 1.2], 2.2: [1.8, 1.4, 1.2]},
    }
    expected = {1.8: [2.2, 2.5], 2.2: [2.5], 2.5: [], 3.5: [2.5], 4.5: [3.5, 2.5]}
    assert lines(solves_of(), "a", "run") == expected


def test_a_method_may_lack_the_transition_and_skip_speeds():
    assert list(lines(solves_of(), "b", "walk")) == [0.8, 1.0, 1.2, 1.4]
    assert lines(solves_of(), "b", "run") == {2.5: [], 4.5: [2.5]}


def test_no_chain_crosses_to_another_method_seed_or_gait():
    solves = solves_of()
    chain = {name: (name[0], s.scenario.seed, s.scenario.gait) for name, s in solves.items()}
    assert len(set(solves.of_sweep)) == 2 * (12 + 6)
    assert all(chain[other] == chain[name] for name in chain for other in solves.ancestors(name))
    cold = [chain[name] for name in chain if not solves.ancestors(name)]
    assert len(cold) == len(set(cold)) == 2 * 2 * 2


def test_an_experiment_shares_the_cold_start_and_no_warm_one():
    cold = {"methods": ["a"], "scenario": {"gait": "walk", "seed": 4}, "vary": {"speed": [1.2, 1]}}
    solves = solves_of({"experiments": {"cold": cold}})
    assert [name in solves.of_sweep for name in solves.of_experiment["cold"]] == [True, False]
    assert not any(map(solves.ancestors, solves.of_experiment["cold"]))


def test_the_headline_shares_the_first_seed_where_there_is_one_gait():
    solves = solves_of({"headline": {"method": "a", "speeds_mps": [3.5, 2.2, 3]}})
    expected = ["a/speed=3.5+gait=run+seed=4+from=2.5", "a/speed=2.2", "a/speed=3.0"]
    assert solves.of_headline == expected


def test_the_longest_branch_gives_a_solve_its_priority():
    solves = solves_of(methods=["a"], seeds=[1], skip={})
    walks = solves.of_sweep[:7]  # 0.8, 1.0, 1.2, 1.4, 1.8, 2.2 and free
    assert list(map(solves.generations, walks)) == [1, 2, 4, 3, 2, 1, 1]


def test_the_papers_grid_can_be_stated():
    grid = np.r_[0.73:3.54:0.1, 3.73:5.54:0.2].round(2).tolist()
    solves = solves_of(
        walk={"speeds_mps": [*(v for v in grid if v < 2.5), "free"], "cold_mps": 1.23},
        run={"speeds_mps": [v for v in grid if v > 1.7], "cold_mps": 2.53},
        transition=None,
        skip={},
    )
    walks, runs = lines(solves, "a", "walk"), lines(solves, "a", "run")
    assert {*walks, *runs} == {*grid, "free"}
    assert (walks[0.73], runs[5.53][:2]) == ([0.83, 0.93, 1.03, 1.13, 1.23], [5.33, 5.13])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": ["a", "b", "cc"]}, "sweep.methods: unknown method 'cc'; did you mean 'c'?"),
        ({"seeds": [1, 1]}, "sweep.seeds: 1 is given twice"),
        ({"seeds": [-1]}, "sweep.seeds.0: Input should be greater than or equal to 0, not -1"),
        ({"seeds": [True]}, "sweep.seeds.0: Input should be a valid integer, not True"),
        ({"seeds": 3}, "sweep.seeds: Input should be a valid list, not 3"),
        ({"seeds": []}, "sweep.seeds: List should have at least 1 item"),
        ({"walk": {"speeds_mps": [1], "cold_mps": 2}}, "sweep.walk: cold_mps: 2 is not one of"),
        ({"walk": {"speeds_mps": [1, 1.0], "cold_mps": 1}}, "speeds_mps: 1.0 is given twice"),
        ({"run": {"speeds_mps": [3, 40], "cold_mps": 3}}, "run.speeds_mps.1: speed: expected 0.3"),
        ({"run": {"speeds_mps": [3, "free"], "cold_mps": 3}}, "only the walk has a free speed"),
        ({"run": None}, "sweep: transition: needs both a 'walk' block and a 'run' block"),
        ({"walk": None, "run": None}, "sweep: expected a 'walk' block, a 'run' block or both"),
        ({"transition": {"methods": ["c"], "speeds_mps": [2]}}, "unknown swept method 'c'"),
        ({"skip": {"c": [1]}}, "sweep: skip: unknown swept method 'c'"),
        ({"skip": {"b": [2.5]}}, "skip.b: a chain starts at 2.5"),
        ({"skip": {"b": [1.8]}}, "skip.b: 1.8 is not one of its speeds"),
    ],
)
def test_a_mistake_is_refused_with_its_place(changes, message):
    with pytest.raises(InputError, match=r"^study\.yaml: ") as refusal:
        solves_of(**changes)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("ancestors", "expected"),
    [(["run", "walk"], "run"), (["failed", "walk", "run"], "walk"), (["failed"], "generic")],
)
def test_a_solve_starts_from_its_nearest_converged_ancestor_and_records_it(
    ancestors, expected, walk, run, failed_run, tmp_path, monkeypatch
):
    for name, solution in {"walk": walk, "run": run, "failed": failed_run}.items():
        solution.save(tmp_path / name)
    monkeypatch.setattr(
        "gaitprior.api.predicting.solve",
        lambda scenario, model, prior, start: replace(start or failed_run, scenario=scenario),
    )
    scenario, paths = Scenario(start="generic"), [tmp_path / name for name in ancestors]

    child = solve(assets.MODEL, assets.PRIOR, scenario, paths)

    assert Path(child.scenario.start).name == expected


def test_the_tables_follow_from_the_solutions(walk, run, failed_run, shipped_bands):
    def solved(solution, speed, objective, **scenario):
        costs = {"costs": {"prior": objective}, "weights": {"prior": 1.0}}
        return replace(
            solution,
            scenario=Scenario(speed=speed, seed=7, **{"start": "generic"} | scenario),
            record=solution.record.model_copy(update=costs),
            nodes=solution.nodes.assign(**{SPEED: 1.25 if speed == "free" else speed}),
        )

    cold = Path("a/cold.safetensors")
    first = {
        "cold": solved(walk, 2.0, 1.0, gait="walk"),
        "warm": solved(walk, 2.4, 5.0, gait="walk", start=cold),
        "free": solved(walk, "free", 0.0, gait="walk", start=cold),
        "slow": solved(run, 2.0, 2.0, gait="run"),
        "fast": solved(run, 2.4, 2.0, gait="run"),
    }
    second = {
        "dear": solved(run, 2.0, 9.0, gait="walk"),
        "failed": solved(failed_run, 2.0, 0.0, gait="run"),
    }
    speeds = speeds_table({"a": first, "b": second}, shipped_bands, "shipped")
    table = speeds.set_index("solve")
    assert table.index[table["chosen"]].tolist() == ["cold", "free", "fast", "dear"]
    assert table.index[~table["emergent"]].tolist() == ["failed"]
    assert table["parent"].tolist() == ["generic", "cold", "cold", *["generic"] * 4]

    table = transition_table(speeds).set_index("method")
    found = table.loc["a", ["seed", "transition_mps", "free_speed_mps"]].tolist()
    assert found == pytest.approx([7, 2.1, 1.25])
    assert table.loc["b", "left_gait"] == "the walk chain gave a run at 2 m/s"
