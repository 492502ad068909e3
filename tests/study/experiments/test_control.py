"""The experiment on learned control: its plan, one of its trials, its table and its verdicts."""

import numpy as np
import pandas as pd
import pytest

from gaitprior import assets
from gaitprior.control.policy import Policy, Progress
from gaitprior.control.terrain import Course
from gaitprior.study.claims.control import control_claims
from gaitprior.study.experiments.control import design, steps
from gaitprior.study.experiments.control.figure import plot_control
from gaitprior.study.experiments.control.table import control_table

SEEDS = [1, 2]
LEARNERS = [name for name, method in design.METHODS.items() if method.learns]


def policy(slope):
    """Its reward rises by `slope` at each update of 10 steps."""
    updates = range(1, 21)
    return Policy(
        {}, Progress(steps=[10 * n for n in updates], rewards=[slope * n for n in updates])
    )


def trials(method, seed):
    """On each of two courses: on speed, too slow, a fall, and one that only `full` ends."""
    full = method == "full"
    own = {
        "fell": [False, False, True, not full],
        "speed_mps": [1.3, 1.0, 1.3, 1.2],
        "centre_error_mm": [19 if full else 20] * 2 + [500, 19 if full else 500],
        "work_over_energy": 1.0 if full else 1.2,
    }
    shared = {"method": method, "seed": seed, "planned_speed_mps": 1.3, "seconds": 10}
    courses = Course(roughness_m=0.03), Course(roughness_m=0.03, payload_percent=50)
    return pd.concat(
        pd.DataFrame(own | shared | dict(course)).assign(r_hip=np.nan, r_knee=np.nan)
        for course in courses
    )


@pytest.fixture(scope="module")
def results():
    policies = {name: [policy(0.1 if name == "full" else 0.01)] * 2 for name in LEARNERS}
    every = pd.concat(
        [trials(name, seed) for name in design.METHODS for seed in SEEDS], ignore_index=True
    )
    starts = pd.DataFrame(
        [(start, seed, 5.0) for start in ("gan", "nearest", "random") for seed in SEEDS],
        columns=["start", "seed", "error_mm"],
    )
    return control_table(every, starts, policies, SEEDS, reward=0.75), policies


def test_no_other_target_has_its_results_and_all_its_trainings_have_one_budget(plan_of):
    plan = plan_of("config")
    own = {path.name for path in plan.apart["control"]}
    assert {"control.csv", "control.png", "control_claims.csv"} <= own
    assert not own & {path.name for path in plan.default.results + plan.extras.results}
    budgets = [job.arguments["steps"] for job in plan.jobs.values() if job.step is steps.learn]
    assert len(budgets) == 4 * 3 and len(set(budgets)) == 1


def test_the_table_counts_every_trial_and_averages_those_that_end_upright(results):
    rows = results[0].set_index(["method", "seed", "payload_percent"])
    columns = ["trials", "upright", "upright_on_speed", "centre_error_mm", "steps_to_reward"]
    assert rows.loc[("full", 1, 50), columns].tolist() == [4, 3, 2, 19, 100]
    assert rows.loc[("ik_pd", 2, 0), columns[:4]].tolist() == [4, 2, 1, 20]
    assert rows.loc[["ik_pd", "random_start"], "steps_to_reward"].isna().all()


def test_each_claim_is_judged_by_its_own_figure(results):
    claims = control_claims(results[0])
    assert [ours.split()[3] for ours in claims["ours"]] == ["+100", "+50", "+5", "-17"]
    assert claims["verdict"].tolist() == ["reproduced", "reproduced", "partly", "not reproduced"]


def test_no_verdict_comes_of_trainings_that_never_reach_the_reward(results):
    claims = control_claims(results[0].assign(steps_to_reward=np.nan))
    assert claims["verdict"][1] == "not comparable"


def test_the_figure_has_a_line_for_each_method(results):
    rough, heavy, learning, *_ = plot_control(*results, reward=0.75).axes
    assert len(rough.lines) == len(design.METHODS) and len(learning.lines) == len(LEARNERS) + 1
    assert np.array(heavy.lines[0].get_data()).tolist() == [[0, 50], [75, 75]]


def test_the_shipped_policys_level_gait_is_like_measured_gait(shipped_walk):
    test = design.Test(trials=1, seconds=5)
    (trial,) = steps.try_shipped(
        shipped_walk, Policy.load(assets.POLICY), [Course()], test
    ).itertuples()
    assert trial.r_hip > 0.9 and trial.r_knee > 0.8
