import json
from functools import partial

import pandas as pd
import pytest

import gaitprior
from gaitprior import InputError, assets
from gaitprior.control import training
from gaitprior.control.policy import Policy
from gaitprior.control.terrain import Course
from gaitprior.control.trials import run_trials

WALK = assets.nearest_gait("walk", 1.2)
BRIEF = "--trials", 2, "--seconds", 1


@pytest.fixture(scope="module")
def too_hard(tmp_path_factory):
    out = tmp_path_factory.mktemp("challenge")
    course = {"roughness_m": 0.2, "slope_percent": 30, "payload_percent": 200}
    return gaitprior.challenge(WALK, out, trials=3, seconds=8, **course), out


def test_the_shipped_policy_walks_rough_hills_at_the_asked_speed(plan):
    course = Course(roughness_m=0.03, slope_percent=5, payload_percent=20)
    table, _ = run_trials(plan, Policy.load(assets.POLICY), [course] * 8, seconds=6)
    assert table["fell"].sum() <= 1
    assert table["speed_mps"].median() == pytest.approx(plan.gait.speed_mps, abs=0.15)


def test_it_says_how_often_and_where_the_body_falls(too_hard):
    table, out = too_hard
    summary = json.loads((out / "challenge.json").read_text())
    assert summary["falls"] == sum(summary["fall_places"].values()) == 3
    assert summary["speed_mps"] is None and (table["seconds"] < 8).all()
    assert summary["median_fall_m"] == pytest.approx(table["distance_m"].median())
    assert pd.read_csv(out / "challenge.csv")["fall_direction"].equals(table["fall_direction"])


def test_the_page_plays_a_walk_on_its_terrain(too_hard, open_page):
    table, out = too_hard
    page = open_page(out / "challenge.html")
    pane = "document.querySelector('.gp-player').player.panes[0]"
    page.wait_for_function(f"{pane}.terrain")
    assert "not by muscles" in page.inner_text("body")
    moved_m = page.evaluate(f"{pane}.cycles = 0.999, {pane}.draw(), -{pane}.terrain.position.x")
    assert moved_m == pytest.approx(table["distance_m"][0], abs=0.4)


def test_each_option_changes_the_walks(command, tmp_path):
    def walked(*options):
        status, said, _ = command("challenge", WALK, "--out", "out", *BRIEF, *options)
        assert status == 0 and "driven by torques" in said and "of 2 trials" in said
        return tuple(pd.read_csv(tmp_path / "out/challenge.csv")["distance_m"])

    options = (), ("--roughness", 0.05), ("--slope", 9), ("--payload", 30), ("--seed", 1)
    assert len({walked(*own) for own in options}) == len(options)


def test_it_trains_further_and_a_later_challenge_keeps_that_policy(command, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "train_policy", partial(training.train_policy, walkers=2))
    asked, trained = (
        ("challenge", WALK, "--out", "out", *BRIEF),
        tmp_path / "out/policy.safetensors",
    )
    assert command(*asked, "--train", 48)[0] == 0
    status, _, error = command(*asked, "--train", 48, "--policy", trained)
    assert status == 2 and "an input, which would be lost" in error
    assert command(*asked, "--policy", trained)[0] == 0
    steps = json.loads((tmp_path / "out/challenge.json").read_text())["policy_steps"]
    assert steps == Policy.load(assets.POLICY).progress.steps_taken + 48
    assert Policy.load(trained).progress.steps_taken == steps


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"roughness_m": 3}, "roughness_m: .* 0.2, not 3"),
        ({"slope_percent": float("nan")}, "slope_percent: .* finite"),
        ({"payload_percent": -1}, "payload_percent: .* not -1"),
        ({"trials": 0}, "trials: .* not 0"),
        ({"policy": WALK}, "not a gaitprior policy file"),
        ({"train_steps": 10}, "train_steps: give out"),
    ],
)
def test_what_cannot_be_built_gets_one_message(changes, cause):
    with pytest.raises(InputError, match=cause):
        gaitprior.challenge(WALK, **changes)
