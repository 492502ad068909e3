import json
from dataclasses import replace

import numpy as np
import pytest

from gaitprior import InputError, Scenario, assets, summarise
from gaitprior.analysis.cycle import measured_cycle, of_kind
from gaitprior.analysis.summary import score_solution
from gaitprior.data.references import load_references, reference_at
from gaitprior.ocp.node import HALF_CYCLE, SPEED


def with_columns(solution, columns):
    return replace(solution, nodes=solution.nodes.assign(**columns))


@pytest.fixture(scope="module")
def reference(shipped_walk):
    return reference_at(load_references(assets.REFERENCES), shipped_walk.speed_mps, gait="walk")


def test_cadence_and_cost_follow_their_definitions(shipped_walk):
    muscles = of_kind(shipped_walk.nodes, "metabolic_rate").columns
    share_w = 3 * shipped_walk.model.mass_kg / len(muscles)
    rates = {f"metabolic_rate/{name}": share_w for name in muscles}
    summary = summarise(with_columns(shipped_walk, {HALF_CYCLE: 0.5, SPEED: 2.0, **rates}))
    assert summary["cadence_spm"] == 120
    assert summary["cost_of_transport"] == pytest.approx((3 + shipped_walk.body.basal_w_per_kg) / 2)


@pytest.mark.parametrize(
    ("contacts", "duty", "gait"), [(1, 0.6, "walk"), (1, 0.3, "run"), (2, 0.6, "walk")]
)
def test_contacts_are_counted_and_timed_around_the_cycle(shipped_walk, contacts, duty, gait):
    phase = np.linspace(0, 2 * np.pi * contacts, len(shipped_walk.nodes), endpoint=False)
    force_bw = 0.1 + np.cos(phase) - np.cos(np.pi * duty)
    summary = summarise(with_columns(shipped_walk, {"force/grf_y_r": force_bw}))
    assert (summary["contacts_per_cycle"], summary["gait"]) == (contacts, gait)
    assert summary["duty_factor"] == pytest.approx(duty, abs=0.01)
    assert summary["peak_force_bw"] == force_bw[0]


def test_the_summary_is_json_and_its_scenario_can_be_run_again(shipped_walk, tmp_path):
    summary = summarise(shipped_walk)
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary
    (tmp_path / "again.yaml").write_text(json.dumps(summary["scenario"]))
    weights = summary["scenario"]["weights"]
    scenario = shipped_walk.scenario
    resolved = scenario.replace(weights=weights, solver={"nodes": scenario.nodes})
    assert Scenario.load(tmp_path / "again.yaml") == resolved
    assert None not in weights.values()


def test_a_gait_matches_a_reference_made_of_itself(shipped_walk, reference):
    itself = replace(reference, mean=measured_cycle(shipped_walk)[reference.mean.columns])
    scores = score_solution(shipped_walk, itself)
    assert (scores["r_min"], scores["angle_error_deg"]) == pytest.approx((1, 0))


def test_scoring_refuses_people_who_shaped_the_prior(shipped_walk, reference):
    person = shipped_walk.record.prior_people[0]
    with pytest.raises(InputError, match=f"trained or selected on {person};"):
        score_solution(shipped_walk, replace(reference, people=("a stranger", person)))
