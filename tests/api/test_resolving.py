"""A stored gait runs no code, and is solved again only with the terms and prior that it had."""

from dataclasses import replace
from pathlib import Path

import pytest

from gaitprior import InputError, Scenario, Solution, assets, simulate, summarise
from gaitprior.api import compare as comparison
from gaitprior.api.resolving import solvable
from gaitprior.base.storage import save_arrays
from gaitprior.ocp.solution import FORMAT_VERSION
from gaitprior.prior.density import Prior
from gaitprior.study.archive import Solve

TERM = "open('ran', 'w').close()\ndef mine(node):\n    return node.speed_mps**{}\n"


@pytest.fixture
def store(shipped_walk, tmp_path, monkeypatch):
    """A gait with a term of its own, stored with the path of its code, as version 0.1.0 did."""
    monkeypatch.chdir(tmp_path)
    Path("term.txt").write_text(TERM.format(2))

    def write(weight):
        scenario = shipped_walk.scenario.replace(costs={"mine": {"file": "term.txt"}})
        record = shipped_walk.record.model_dump(mode="json", exclude={"prior_digest"})
        record["costs"]["mine"], record["weights"]["mine"] = shipped_walk.speed_mps**2, weight
        meta = {
            "scenario": scenario.model_dump(mode="json"),
            "model": shipped_walk.model.model_dump(mode="json"),
            "record": record,
            "columns": list(shipped_walk.nodes),
        }
        arrays = {"nodes": shipped_walk.nodes.to_numpy()}
        save_arrays(Path("gait"), arrays, meta, kind="solution", version=FORMAT_VERSION)
        return Solution.load("gait")

    return write


def test_no_route_runs_the_file_that_a_stored_gait_names(store, command):
    stored = store(weight=1)
    assert summarise(stored)["scenario"]["costs"]["mine"]["file"] is None
    with pytest.raises(InputError, match=r"costs\.mine: give its file"):
        simulate(stored.scenario.replace(speed=1))
    status, _, errors = command("compare", "gait", "gait", "--robust")
    assert status == 2 and "--scenario" in errors
    assert not Path("ran").exists()


def test_an_archive_names_no_code(shipped_walk):
    scenario = {"costs": {"mine": {"file": "term.txt", "weight": 2}}}
    solve = Solve(scenario=scenario, record=shipped_walk.record, parent=None, prior_sha256="")
    assert solve.scenario.costs == Scenario(costs={"mine": {"weight": 2}}).costs


def test_a_term_without_weight_needs_no_code(store):
    solution, _ = solvable(store(weight=0), ())
    assert not any(scenario.costs for scenario in comparison.variations(solution).values())
    assert not Path("ran").exists()


def test_the_user_s_scenario_supplies_the_term_that_was_solved_for(store):
    def mine(node):
        return node.speed_mps**3

    stored, other = store(weight=2), Scenario(costs={mine: 2})
    with pytest.raises(InputError, match="does not give the value that was solved for"):
        solvable(stored, [other])
    solution, _ = solvable(stored, [other, Scenario(costs={"mine": {"file": "term.txt"}})])
    cost = comparison.variations(solution)["prior_x2"].costs["mine"]
    assert (cost.file, cost.weight) == (Path("term.txt"), 2)


@pytest.mark.parametrize("recorded", [True, False], ids=["by its digest", "by its cost"])
def test_a_changed_prior_is_noticed(shipped_walk, tmp_path, recorded):
    path, prior = tmp_path / "prior", Prior.load(assets.PRIOR)
    record = shipped_walk.record.model_copy(
        update={"prior_digest": prior.digest if recorded else None}
    )
    solved = replace(
        shipped_walk, scenario=shipped_walk.scenario.replace(prior=path), record=record
    )
    replace(prior, scale=1.01 * prior.scale).save(path)
    with pytest.raises(InputError, match="prior: the prior has changed since the solve"):
        solvable(solved, ())
    prior.save(moved := tmp_path / "moved")
    assert solvable(solved, [Scenario(prior=moved)])[0].scenario.prior == moved
