from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.study import claims as all_claims
from gaitprior.study.experiments.sweep.realism import targets_table
from gaitprior.study.rows import SCORED_SPEEDS_MPS

R = ["r_min", *(f"r_{channel}" for channel in SCORED_CHANNELS)]
ERRORS = {"shape_error_deg": 2.0, "force_error_bw": 0.04, "w2_angle_deg": 6.0, "w2_force_bw": 0.1}
SCORES = [*R, *ERRORS, "cadence_error_percent", "cost_error_percent"]
OURS, RUNS = "method == 'ours'", " and speed_mps > 2"


@pytest.fixture
def realism():
    """A method that does all that the paper claims, and meets every target."""
    factors = {"ours": 1, "ours_no_prior": 3, "ours_no_task": 2.5, "regression": 1}
    rows = [
        {"method": method, "speed_mps": speed, "reference_gait": gait}
        | {name: factor * value for name, value in ERRORS.items()}
        for method, factor in factors.items()
        for gait, speeds in SCORED_SPEEDS_MPS.items()
        for speed in speeds
    ]
    for name, w2 in (("predsim_falisse2022", 9), ("predsim_dhondt2024", 8)):
        rows.append(rows[0] | {"method": name, "speed_mps": 1.33, "w2_angle_deg": w2})
    table = pd.DataFrame(rows)
    return table.assign(
        **dict.fromkeys(R, np.where(table["method"] == "ours_no_prior", 0.8, 0.97)),
        w2_angle_floor_deg=5.0,
        cadence_error_percent=-4.0,
        cost_error_percent=10.0,
        seeds=3,
        seeds_emergent=3,
        solves_tried=3,
        solves_converged=2,
    )


def seeds(transition_mps=(2.0, 2.1, np.nan), free_speed_mps=(1.2, 1.25, 1.3), note=""):
    speeds = {"transition_mps": transition_mps, "free_speed_mps": free_speed_mps}
    return pd.DataFrame(speeds).assign(method="ours", free_speed_note=note)


def claims_table(methods, realism, transition):
    claims = all_claims.claims_table(
        dict.fromkeys(methods, SimpleNamespace(minutes=5.0)), realism, transition, {}
    )
    assert claims["claim"].tolist() == list(range(1, 16))
    return claims[~claims["claim"].between(7, 14)]


def shortfalls(realism, transition):
    claims = claims_table(["ours"], realism, transition).query("verdict != 'reproduced'")
    return dict(zip(claims["claim"], claims["verdict"], strict=True))


def test_a_method_that_does_it_all(realism):
    claims = claims_table(["ours"], realism, seeds()).set_index("claim")
    assert claims["verdict"].to_dict() == dict.fromkeys([1, 2, 3, 4, 5, 6, 15], "reproduced")
    assert "6.00° against 8.00 to 9.00°" in claims["ours"][2]
    assert "2.00 to 2.10 m/s in 2 of 3 seeds" in claims["ours"][3]
    assert "shape error × 3.00 (walk), × 3.00 (run)" in claims["ours"][5]
    assert claims["solves"][5] == "32 of 48 converged"
    targets = targets_table("ours", realism, seeds())
    assert len(targets) == 5 * 8 + 1 and targets["met"].all()


@pytest.mark.parametrize(
    ("rows", "columns", "value", "expected"),
    [
        (OURS + RUNS, R, 0.93, {1: "partly"}),
        (OURS, R, 0.93, {1: "not reproduced"}),
        (OURS, "w2_angle_deg", 8.5, {2: "partly"}),
        (OURS, "w2_angle_deg", 9.5, {2: "not reproduced"}),
        (OURS + RUNS, "cadence_error_percent", -11, {3: "partly"}),
        (OURS + RUNS, "seeds_emergent", 2, {3: "partly"}),
        ("method == 'ours_no_prior'" + RUNS, "shape_error_deg", 5, {5: "partly"}),
        ("method == 'ours_no_prior'", "shape_error_deg", 2.2, {5: "not reproduced"}),
        ("method == 'ours_no_task'", "force_error_bw", 0.06, {6: "partly"}),
        ("method == 'ours_no_task'" + RUNS, SCORES, np.nan, {6: "partly"}),
        ("method == 'ours_no_task'", SCORES, np.nan, {6: "not comparable"}),
        ("method == 'regression'", "shape_error_deg", 1.5, {15: "partly"}),
        ("method == 'regression'", list(ERRORS), 0.01, {15: "not reproduced"}),
        (OURS + " and speed_mps == 4.5", SCORES, np.nan, dict.fromkeys([1, 3, 15], "partly")),
    ],
)
def test_each_score_moves_its_own_claim(realism, rows, columns, value, expected):
    realism.loc[realism.eval(rows), columns] = value
    assert shortfalls(realism, seeds()) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"transition_mps": 2.6}, {3: "partly"}),
        ({"transition_mps": (2.0, np.nan, np.nan)}, {3: "partly"}),
        ({"free_speed_mps": 1.4}, {4: "partly"}),
        ({"free_speed_mps": np.nan, "note": "failed"}, {4: "not reproduced"}),
        ({"free_speed_mps": np.nan, "note": "not solved"}, {4: "not run"}),
    ],
)
def test_the_speeds_that_must_emerge(realism, given, expected):
    assert shortfalls(realism, seeds(**given)) == expected


def test_what_the_method_does_without_its_prior_too_is_no_finding(realism):
    realism.loc[realism["method"] == "ours_no_prior", R] = 0.97
    control = seeds(free_speed_mps=1.22).assign(method="ours_no_prior")
    both = pd.concat([seeds(), control])
    assert shortfalls(realism, both) == {
        1: "not comparable",
        3: "not comparable",
        4: "not reproduced",
    }
    claims = claims_table(["ours"], realism, both).set_index("claim")
    assert claims["control"][1] == "ours_no_prior: reproduced"
    assert claims["missed"][4] == "ours_no_prior came as near"


def test_what_was_not_run_is_not_judged(realism):
    alone = realism.query(OURS)
    assert shortfalls(alone, seeds()) == dict.fromkeys([2, 5, 6, 15], "not run")
    claims = claims_table(["ours"], alone.query("speed_mps != 1"), seeds())
    assert claims["ours"][0] == "ours was not run at 1 m/s"


def test_targets_differ_by_gait_and_a_failure_meets_none(realism):
    realism["shape_error_deg"] = 3.0
    realism.loc[realism["speed_mps"] == 4.5, SCORES] = np.nan
    missed = targets_table("ours", realism, seeds(transition_mps=2.35)).query("not met")
    assert missed.query("target == 'shape_error_deg'")["speed_mps"].tolist() == [
        *SCORED_SPEEDS_MPS["walk"],
        4.5,
    ]
    assert len(missed) == 5 + 5 + 1 and missed["target"].iloc[-1] == "transition_mps"
