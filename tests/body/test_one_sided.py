"""A body that lacks a muscle on one side."""

from dataclasses import replace

import pytest

from gaitprior import export, simulate, summarise
from gaitprior.body.anatomy import gait_obstacles, one_sided_drives
from gaitprior.plots.report import plot_report

ROUGHLY = {"nodes": 12, "tolerance": 1, "constraint_tolerance": 1e-2, "barrier": 1e-3}


def without(model, *names):
    return model.model_copy(
        update={"muscles": tuple(m for m in model.muscles if m.name not in names)}
    )


def test_a_lone_muscle_is_found_and_is_no_obstacle(shipped):
    model = without(shipped, "per_tert_l", "gem_r")
    assert one_sided_drives(shipped) == []
    assert one_sided_drives(model) == ["gem_l", "per_tert_r"]
    assert gait_obstacles(model) == []


def test_a_muscle_without_a_side_can_leave_the_other_sides_torque_alone(shipped):
    muscle = next(m for m in shipped.muscles if len(m.path.coordinates) == 1)
    path = muscle.path.model_copy(update={"coordinates": ("elbow_flex_r",)})
    biceps = muscle.model_copy(update={"name": "biceps", "path": path})
    model = shipped.model_copy(update={"muscles": (*shipped.muscles, biceps)})
    assert one_sided_drives(model) == ["elbow_flex_l"]


def test_it_walks_a_full_cycle(shipped, tmp_path):
    without(shipped, "per_tert_l", "gem_r").save(tmp_path / "own.json")
    walk = simulate(model=tmp_path / "own.json", solver=ROUGHLY)
    summary = summarise(walk)
    assert (summary["status"], summary["gait"], summary["full_cycle"]) == (
        "converged",
        "walk",
        True,
    )
    export(walk, tmp_path / "walk")
    muscles = (tmp_path / "walk/activations.csv").read_text().splitlines()[0].split(",")
    assert "per_tert_r" in muscles and "per_tert_l" not in muscles


@pytest.mark.parametrize("lost", ["soleus_r", "soleus_l"])
def test_the_report_draws_the_side_that_has_the_muscle(shipped_walk, lost):
    nodes = shipped_walk.nodes.filter(regex=f"^(?!.*/{lost}$)").copy()
    nodes[nodes.filter(like="metabolic_rate/soleus").columns] = 1000.0
    scenario = shipped_walk.scenario.replace(solver={"full_cycle": True})
    gait = replace(
        shipped_walk, scenario=scenario, model=without(shipped_walk.model, lost), nodes=nodes
    )
    [panel] = (a for a in plot_report(gait, None).axes if a.get_ylabel().startswith("soleus"))
    assert [line.is_dashed() for line in panel.lines] == [lost == "soleus_r"]
