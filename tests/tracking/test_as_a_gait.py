"""`compare`, `view` and a scenario's `start` take a reconstruction like any gait."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gaitprior
from gaitprior import InputError, Scenario, Solution, assets
from gaitprior.api import predicting
from gaitprior.viewer import player_html

WALK = assets.nearest_gait("walk", 1.2)
BRIEFLY = {"nodes": 10, "max_iterations": 1}


@pytest.fixture(scope="module")
def strides(perfect, shipped_walk):
    return perfect(shipped_walk, strides=2.3)


@pytest.fixture(scope="module")
def half_a_stride(perfect, shipped_walk):
    return perfect(shipped_walk, strides=0.5)


@pytest.fixture(scope="module")
def folder(strides, tmp_path_factory):
    gaitprior.export(strides, folder := tmp_path_factory.mktemp("lab") / "tracked")
    return folder


def test_it_does_not_differ_from_the_gait_that_it_follows(strides, shipped_walk):
    table = gaitprior.compare(shipped_walk, strides)
    assert table.notna().all(axis=None)
    # These two pass close to zero, so a share of them is no tolerance.
    slacks = {"contact_dorsiflexion_deg": 0.2, "toe_clearance_mm": 1.5}
    slacks["knee_power_w_per_kg"] = 0.03  # its narrow peak falls between two samples
    slack = table["measure"].map(slacks)
    np.testing.assert_array_less(abs(table["effect"]), 0.06 * abs(table["a"]) + slack.fillna(0.01))


def test_without_a_stride_it_is_compared_in_what_it_has(half_a_stride, strides, tmp_path):
    table = gaitprior.compare(half_a_stride, strides, out=tmp_path).set_index("measure")
    assert table.loc["speed_mps", "effect"] == 0
    assert np.isnan(table.loc["cadence_spm", "a"])
    assert (tmp_path / "comparison.png").exists()


def test_the_commands_compare_and_view_its_folder(command, folder, strides, shipped_walk):
    assert command("compare", folder, WALK, "--out", "both")[0] == 0
    effects = pd.read_csv("both/comparison.csv")["effect"]
    np.testing.assert_allclose(effects, gaitprior.compare(strides, shipped_walk).effect, atol=1e-4)
    assert command("view", folder, WALK, "--out", "both.html", "--no-open")[0] == 0
    assert "/tracked" in Path("both.html").read_text(encoding="utf-8")


def test_the_player_takes_it_with_or_without_a_stride(strides, half_a_stride):
    page = player_html({"long_trial": strides, "short_trial": half_a_stride})
    assert "long_trial" in page
    assert "short_trial" in page


def test_a_robust_comparison_refuses_it_before_any_solve(command, folder):
    status, _, errors = command("compare", WALK, folder, "--robust", "--out", "both")
    assert status == 2
    assert "tracked: a robust comparison predicts the gaits again" in errors
    assert not Path("both").exists()


@pytest.mark.parametrize("kind", ["object", "folder", "text"])
def test_its_first_stride_is_a_start(strides, folder, shipped_walk, monkeypatch, kind):
    monkeypatch.setattr(predicting, "solve", lambda scenario, model, prior, start: start)
    given = {"object": strides, "folder": folder, "text": str(folder)}[kind]
    start = gaitprior.simulate(Scenario(start=given), model=shipped_walk.model)
    assert start.is_periodic
    assert start.stride_s == pytest.approx(shipped_walk.stride_s, rel=0.01)
    knees = [gait.positions["knee_angle_r"].agg(["min", "max"]) for gait in (start, shipped_walk)]
    np.testing.assert_allclose(*knees, atol=0.02)


def test_a_scenario_file_starts_a_solve_from_it(command, folder):
    Path("next.yaml").write_text(f"speed: 1.3\nstart: {folder}\nsolver: {BRIEFLY}")
    status, printed, _ = command("simulate", "next.yaml", "--out", "next")
    assert (status, "iteration limit reached" in printed) == (1, True)
    predicted = Solution.load("next")
    assert (predicted.record.started_from, predicted.tracking) == ("a gait at 1.2 m/s", None)


def test_less_than_a_stride_is_no_start(half_a_stride):
    with pytest.raises(InputError, match="start: the reconstruction holds no whole stride"):
        gaitprior.simulate(start=half_a_stride)
