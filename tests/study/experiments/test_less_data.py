from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gaitprior.base.errors import InputError
from gaitprior.base.storage import write_table
from gaitprior.data.corpus import RATE_HZ, SIGNAL_COLUMNS, Corpus
from gaitprior.ocp.node import SPEED
from gaitprior.prior.settings import PriorSettings
from gaitprior.study.blocks import Extras, Gap
from gaitprior.study.experiments.less_data import (
    PAPER_MINUTES,
    Draw,
    commonest_speed_mps,
    less_data_table,
    plot_data_amount,
    plot_withheld,
    reduced,
    train_reduced,
)

TRIALS = [  # person, gait, speed, seconds
    *((f"walker{i}", "walk", 1.4, 3) for i in range(7)),
    *((f"runner{i}", "run", speed_mps, 1) for i in range(4) for speed_mps in (2.0, 3.0)),
    ("stroller", "walk", 0.9, 60),
    ("both", "walk", 1.1, 1),
    ("both", "walk", 2.0, 1),
    ("both", "run", 4.0, 1),
    ("judge/walks", "walk", 1.2, 2),
    ("judge/runs", "run", 3.0, 2),
    ("judge/runs", "run", 4.0, 2),
]
JUDGES = ("judge/walks", "judge/runs")
SETTINGS = PriorSettings(validation_people=JUDGES, person_cap_s=10, epochs=1, steps_per_epoch=2)


@pytest.fixture(scope="module")
def corpus():
    """Each signal is the trial's speed and a little noise, which ties the two tables together."""
    random, trials = np.random.default_rng(0), []
    for trial, (person, gait, speed_mps, seconds) in enumerate(TRIALS):
        noise = random.uniform(0, 0.01, (RATE_HZ * seconds, len(SIGNAL_COLUMNS)))
        labels = {"dataset": "lab", "person": person, "gait": gait, "speed_mps": speed_mps}
        signals = pd.DataFrame(noise + speed_mps, columns=SIGNAL_COLUMNS)
        trials.append((signals, labels | {"trial": str(trial)}))
    return Corpus.gather(trials, images=False)


def people(corpus, **draw):
    return set(reduced(corpus, SETTINGS, Draw(**draw))[0].frames["person"])


@pytest.mark.parametrize(
    ("gap", "left"),
    [
        (Gap(from_mps=1.1, to_mps=1.4), {"walk": {0.9, 2.0}, "run": {2.0, 3.0, 4.0}}),
        (Gap(from_mps=2, to_mps=3), {"walk": {0.9, 1.1, 1.2, 1.4}, "run": {4.0}}),
        (Gap(from_mps=1.2, gait="walk"), {"walk": {0.9, 1.1}, "run": {2.0, 3.0, 4.0}}),
    ],
)
def test_a_gap_takes_its_speeds_from_everyone(corpus, gap, left):
    part = reduced(corpus, SETTINGS, gap)[0]
    assert part.frames.groupby("gait")["speed_mps"].agg(set).to_dict() == left
    assert np.allclose(part.signals["grf_y_r"], part.frames["speed_mps"], atol=0.01)


def test_a_gait_that_loses_its_validation_people_gets_another(corpus):
    assert reduced(corpus, SETTINGS, Gap(from_mps=2.5, to_mps=3.6))[1] == SETTINGS
    settings = reduced(corpus, SETTINGS, Gap(from_mps=1.1, to_mps=1.4))[1]
    assert settings.validation_people == ("judge/runs", "both")


@pytest.mark.parametrize(
    ("gap", "cause"),
    [
        (Gap(from_mps=5, to_mps=6), "5 to 6 m/s: the corpus has no such recording"),
        (Gap(from_mps=1, gait="walk"), "fewer than two people are left who walk"),
    ],
)
def test_a_gap_that_takes_nothing_or_too_much_is_refused(corpus, gap, cause):
    with pytest.raises(InputError, match=cause):
        reduced(corpus, SETTINGS, gap)


def test_draws_are_nested_and_keep_both_gaits_and_the_validation_people(corpus):
    tiny, half, most = (people(corpus, share=share, seed=0) for share in (0.01, 0.5, 0.75))
    assert {*JUDGES, "both"} < tiny < half < most
    assert [len(own) - len(JUDGES) for own in (tiny, half, most)] == [3, 4 + 2 + 1, 6 + 3 + 1]
    assert half == people(corpus, share=0.5, seed=0) != people(corpus, share=0.5, seed=1)


def test_neighbouring_speeds_outweigh_a_lone_heavier_one():
    assert commonest_speed_mps(pd.Series({0.8: 3, 1.28: 2, 1.32: 2})) == 1.3
    assert commonest_speed_mps(pd.Series({0.8: 5, 1.28: 2, 1.32: 2})) == 0.8


def test_the_prior_knows_nobody_who_was_withheld(corpus):
    prior, _ = train_reduced(corpus, SETTINGS, Gap(from_mps=1.1, to_mps=1.4))
    assert prior.trained_on == (*(f"runner{i}" for i in range(4)), "stroller")
    assert prior.minutes == pytest.approx(68 / 60)


@pytest.fixture
def tabulate(corpus, shipped_bands, tmp_path):
    def table_of(solutions):
        draws = {f"share={share}+seed=0": Draw(share=share, seed=0) for share in (0.1, 0.5)}
        gaits = {name: [own for n, own in solutions if n == name] for name, _ in solutions}
        rules = {name: rule for name, rule in (Extras().withheld | draws).items() if name in gaits}
        table = less_data_table(corpus, SETTINGS, rules, gaits, shipped_bands)
        write_table(tmp_path / "table.csv", table)
        return pd.read_csv(tmp_path / "table.csv")

    return table_of


def test_withheld_table_and_figure(tabulate, walk, run, failed_run):
    free = replace(walk, scenario=walk.scenario.replace(speed="free"))
    diagnosis = walk.record.diagnosis.model_copy(update={"active_bounds": {SPEED: 1.8}})
    bounded = replace(free, record=walk.record.model_copy(update={"diagnosis": diagnosis}))
    gap = "no_usual_walking"
    table = tabulate([("baseline", run), ("baseline", free), (gap, failed_run), (gap, bounded)])

    assert table["emergent"].tolist() == [True, True, False, False]
    assert table["shape_error_deg"].notna().tolist() == [True, True, False, True]
    assert table["minutes"].tolist() == pytest.approx(np.repeat([92, 68], 2) / 60, abs=1e-4)
    # The stroller has most of the seconds, but training caps each person's.
    assert table.loc[0, ["commonest_recorded_mps", "commonest_weighted_mps"]].tolist() == [0.9, 1.4]

    figure = plot_withheld(table)
    chosen = next(line for line in figure.axes[-1].lines if line.get_label() == "chosen")
    assert chosen.get_xydata().tolist() == [[1.2, 0]]
    assert f"Not converged: {gap} at speed 3.5" in figure.get_supxlabel()
    assert "a bound is active" in figure.get_supxlabel()


def test_data_amount_table_and_figure(tabulate, run, failed_run):
    table = tabulate(
        [("baseline", run), ("share=0.1+seed=0", failed_run), ("share=0.5+seed=0", run)]
    )
    assert table["people"].tolist() == [13, 3, 7]
    axes = plot_data_amount(table).axes[0]
    draw, paper = axes.lines
    assert draw.get_xdata().tolist() == sorted(table["minutes"])
    assert np.isnan(draw.get_ydata()).tolist() == [True, False, False]
    assert paper.get_xdata()[0] == PAPER_MINUTES < axes.get_xlim()[1]
