import numpy as np
import pandas as pd
import pytest

from gaitprior.study.experiments.sweep.speeds import transition_table

GRID_MPS = (1.8, 2.0, 2.2, 2.4)


def sweep(objective_mps=2.05, energy_mps=2.35, **labels):
    """Both gaits at each speed. Their measures are straight lines that cross at these speeds."""
    rows = [
        {
            **{"method": "m", "seed": 1, "speed": str(speed), "speed_mps": speed},
            **{"start_gait": gait, "gait": gait, "status": "converged", "emergent": True},
            "objective_value": slope * (speed - objective_mps),
            "cost_of_transport": 4 + slope * (speed - energy_mps),
        }
        for gait, slope in (("walk", 2.0), ("run", -0.5))
        for speed in GRID_MPS
    ]
    return pd.DataFrame(rows).assign(**labels)


def change(table, start_gait, speed_mps, **values):
    row = (table["start_gait"] == start_gait) & (table["speed_mps"] == speed_mps)
    table.loc[row, list(values)] = list(values.values())
    return table


def transitions(table):
    return transition_table(table.assign(inputs="rebuilt"))


def result(table):
    [row] = transitions(table).to_dict("records")
    return row


FAILED = {"status": "infeasible", "emergent": False} | dict.fromkeys(
    ("gait", "objective_value", "cost_of_transport"), np.nan
)


def test_the_objective_and_the_energy_each_cross_where_their_lines_do():
    row = result(sweep().sample(frac=1, random_state=0))
    assert (row["transition_mps"], row["energy_transition_mps"]) == pytest.approx((2.05, 2.35))
    assert row["transition_note"] == "walk lower at 1.8, 2 m/s; run lower at 2.2, 2.4 m/s"
    assert (row["left_gait"], row["free_speed_note"]) == ("", "not solved")


def test_each_method_and_seed_has_its_own_row():
    table = transitions(pd.concat([sweep(2.0, method="z"), sweep(2.1), sweep(2.3, seed=2)]))
    assert table[["method", "seed"]].to_numpy().tolist() == [["z", 1], ["m", 1], ["m", 2]]
    assert table["transition_mps"].tolist() == pytest.approx([2.0, 2.1, 2.3])


@pytest.mark.parametrize(("speed_mps", "lower"), [(1.5, "run"), (2.6, "walk")])
def test_nothing_is_extrapolated(speed_mps, lower):
    row = result(sweep(speed_mps))
    assert np.isnan(row["transition_mps"])
    note = f"no crossing in the grid: {lower} lower at 1.8, 2, 2.2, 2.4 m/s"
    assert row["transition_note"] == note


def test_passing_from_run_to_walk_is_no_transition():
    table = sweep()
    assert np.isnan(
        result(table.assign(objective_value=-table["objective_value"]))["transition_mps"]
    )


def test_a_second_change_shows_in_the_note():
    row = result(change(sweep(), "walk", 2.4, objective_value=-9))
    assert row["transition_mps"] == pytest.approx(2.05)
    assert row["transition_note"] == "walk lower at 1.8, 2, 2.4 m/s; run lower at 2.2 m/s"


def test_a_failed_solve_widens_the_interval():
    row = result(change(sweep(), "run", 2.0, **FAILED))
    assert row["transition_mps"] == pytest.approx(2.05)
    assert row["transition_note"] == "walk lower at 1.8 m/s; run lower at 2.2, 2.4 m/s"
    assert row["left_gait"] == ""


def test_a_solve_counts_as_the_gait_that_it_turned_out_to_be():
    row = result(change(sweep(2.3), "walk", 2.4, gait="run"))
    assert np.isnan(row["transition_mps"])
    assert row["transition_note"] == "no crossing in the grid: walk lower at 1.8, 2, 2.2 m/s"
    assert row["left_gait"] == "the walk chain gave a run at 2.4 m/s"


@pytest.mark.parametrize("changes", [{"gait": "walk"}, FAILED])
def test_without_both_gaits_there_is_nothing_to_compare(changes):
    row = result(sweep(**changes))
    assert np.isnan(row["transition_mps"])
    assert row["transition_note"] == "no speed has both a walk and a run"


@pytest.mark.parametrize(("gait", "speed_mps"), [("walk", 2.0), ("run", 2.0), ("walk", 2.2)])
def test_a_bound_beside_a_crossing_denies_it_and_no_other(gait, speed_mps):
    row = result(change(sweep(2.1, 1.9), gait, speed_mps, emergent=False))
    assert np.isnan(row["transition_mps"])
    assert row["transition_note"].startswith("not emergent")
    assert np.isnan(row["energy_transition_mps"]) == (speed_mps == 2.0)


@pytest.mark.parametrize(
    ("changes", "speed_mps", "note"),
    [
        ({}, 1.8, ""),
        ({"emergent": False}, np.nan, "a bound on duration or speed is active at 1.8 m/s"),
        (FAILED, np.nan, "failed: infeasible"),
    ],
)
def test_the_free_speed_is_given_only_if_it_emerged(changes, speed_mps, note):
    row = result(change(sweep(), "walk", 1.8, speed="free", **changes))
    assert row["free_speed_mps"] == pytest.approx(speed_mps, nan_ok=True)
    assert row["free_speed_note"].removeprefix("not emergent, as ") == note
    assert row["transition_note"].startswith("walk lower at 2 m/s;")
