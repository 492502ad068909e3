from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.summary import summarise
from gaitprior.base.channels import SCORED_ANGLES
from gaitprior.base.errors import InputError
from gaitprior.data.references import Stride, pool
from gaitprior.study.datasets.trends import trend
from gaitprior.study.experiments.sweep.realism import COLUMNS, realism_table
from gaitprior.study.experiments.sweep.speeds import measured_at

TRENDS = pd.concat(
    [
        trend("walkers", "walk", "cost_of_transport", [1.4, 1.0], [4.0, 2.0]),
        trend("fast", "run", "cost_of_transport", [3.0, 5.0], [4.0, 4.0]),
        trend("slow", "run", "cost_of_transport", [2.0, 4.0], [5.0, 5.0]),
    ]
)


def itself(solution, gait):
    """People who move as the solution does, in strides that last a tenth longer."""
    stride = solution.speed_mps, 1.1 * solution.stride_s, measured_cycle(solution)
    return pool([Stride(person, *stride) for person in "ab"], name=f"{gait}ers", gait=gait)


@pytest.fixture(scope="module")
def references(shipped_walk, shipped_run):
    return [itself(shipped_walk, "walk"), itself(shipped_run, "run")]


def variant(solution, seed, hip_offset_deg=0.0, **record):
    nodes = solution.nodes.copy()
    nodes["position/hip_flexion_r"] += np.radians(hip_offset_deg)
    return replace(
        solution,
        scenario=solution.scenario.replace(seed=seed),
        record=solution.record.model_copy(update=record),
        nodes=nodes,
    )


def only_row(solutions, references):
    (row,) = realism_table({"ours": solutions}, [], references, TRENDS).itertuples()
    return row


def test_seeds_are_scored_one_by_one_and_as_an_ensemble(shipped_walk, references):
    dearer = {name: value + 1 for name, value in shipped_walk.record.costs.items()}
    solutions = [
        variant(shipped_walk, 1, 3),
        variant(shipped_walk, 1, 40, costs=dearer),
        variant(shipped_walk, 2, -3),
        variant(shipped_walk, 3, 40, status="too many iterations"),
    ]
    row = only_row(solutions, references)
    assert (row.seeds, row.solves_converged, row.solves_tried) == (2, 3, 4)
    assert (row.r_min, row.shape_error_deg, row.r_min_sd) == pytest.approx((1, 0, 0), abs=1e-9)
    assert (row.angle_error_deg, row.w2_angle_deg) == pytest.approx((3**0.5, 6**0.5))
    assert row.cadence_error_percent == pytest.approx(10)
    gross = summarise(shipped_walk)["cost_of_transport"]
    assert row.cost_error_percent == pytest.approx(100 * (gross / 3 - 1))


def test_the_cost_of_running_is_gross_and_its_error_is_of_the_net_cost(shipped_run, references):
    row = only_row([shipped_run], references)
    gross = summarise(shipped_run)["cost_of_transport"]
    assert (row.cost_of_transport, row.comparable_cost) == (gross, gross - 1 / 3.5)
    assert row.measured_cost_of_transport == 4
    assert row.cost_error_percent == pytest.approx(100 * (row.comparable_cost / 4 - 1))


def test_a_speed_whose_solves_all_failed_keeps_its_row(shipped_run, references):
    failed = variant(shipped_run, 1, status="too many iterations")
    table = realism_table({"ours": [failed]}, [], references, TRENDS)
    assert tuple(table) == (*COLUMNS, "inputs") and table["r_min"].isna().all()
    assert table[["speed_mps", "solves_tried", "seeds"]].to_numpy().tolist() == [[3.5, 1, 0]]


def test_a_run_at_a_walking_speed_is_scored_against_walkers(shipped_run, references):
    scenario, nodes = shipped_run.scenario, shipped_run.nodes
    speeds = dict.fromkeys(nodes.filter(regex="speed"), 1.2)
    slow = replace(shipped_run, scenario=scenario.replace(speed=1.2), nodes=nodes.assign(**speeds))
    row = only_row([slow], references)
    assert (row.gait, row.reference) == ("run", "walkers") and row.r_min < 0.5


def test_running_references_alone_give_only_running_rows(shipped_walk, shipped_run, references):
    assert only_row([shipped_walk, shipped_run], references[1:]).speed_mps == 3.5


def test_a_baseline_without_forces_has_no_worst_of_five(references):
    angles = references[0].mean[list(SCORED_ANGLES)] + 2
    baseline = replace(references[0], name="other", mean=angles, sd=0 * angles, people=())
    (row,) = realism_table({}, [baseline], references, TRENDS).itertuples()
    assert (row.angle_error_deg, row.w2_angle_deg, row.r_knee_flexion_r) == pytest.approx((2, 2, 1))
    assert np.isnan([row.r_min, row.force_error_bw, row.w2_force_bw]).all()


def test_a_baseline_is_not_scored_against_its_own_people(references):
    with pytest.raises(InputError, match="score it against other people"):
        realism_table({}, references[:1], references, TRENDS)


@pytest.mark.parametrize(("speed_mps", "cost"), [(3.5, 4), (2.5, 5), (1.2, np.nan), (5.1, np.nan)])
def test_the_first_source_that_covers_a_speed_gives_the_cost(speed_mps, cost):
    found = measured_at(TRENDS, "cost_of_transport", "run", speed_mps)
    assert found == pytest.approx(cost, nan_ok=True)
