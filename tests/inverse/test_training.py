from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from gaitprior import InputError, dynamics, train_dynamics
from gaitprior.analysis.cycle import sampled
from gaitprior.inverse.body import LEG_COORDINATES
from gaitprior.inverse.equations import ROOT
from gaitprior.inverse.examples import late_people
from gaitprior.inverse.features import views
from gaitprior.inverse.module import Estimator
from gaitprior.inverse.network import COVERAGE, Network, decoded
from gaitprior.inverse.scores import errors, normalised, pooled, truth_of
from gaitprior.inverse.settings import DynamicsSettings
from gaitprior.inverse.training import train_network
from gaitprior.study.experiments.inverse_dynamics.newton import Newton

TINY = DynamicsSettings(width=8, dilations=(1, 3), steps=3, pretraining_share=0.3)


def test_the_equations_give_a_solutions_own_moments_and_no_residual(walk, shipped_walk):
    true = sampled(shipped_walk)[[f"moment/{name}" for name in LEG_COORDINATES]]
    own = truth_of(walk)[list(LEG_COORDINATES)].iloc[100:200]
    assert np.std(own.to_numpy() - true.to_numpy() / walk.body.mass_kg, axis=0).max() < 0.08
    unloaded, by_load = walk.equations
    residuals = unloaded + np.einsum("tij,tj->ti", by_load, walk.smoothed_loads(12).reshape(-1, 12))
    assert np.abs(residuals[100:200, :ROOT]).mean(axis=0).max() < 0.02


@pytest.mark.parametrize("kind", ["convolutional", "recurrent"])
def test_numpy_evaluates_what_torch_trains(walk, kind):
    features, settings = walk.seen.features[:50], TINY.model_copy(update={"kind": kind})
    module = Estimator(settings, features.mean(axis=0), features.std(axis=0) + 1)
    both = torch.tensor(views(features))[:, None]
    expected = decoded(module(both, torch.ones(1, 50, 1)), both, torch)
    arrays = {name: tensor.numpy() for name, tensor in module.state_dict().items()}
    found = Network(arrays | {"widths": 1}, settings)(features)
    for own, its in zip(found, expected, strict=True):
        np.testing.assert_allclose(own, its.detach()[:, 0], atol=1e-5)


@pytest.fixture(scope="module")
def tiny(walk, run):
    return train_network([walk], [run], [walk], TINY)[0]


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"seed": 1},
        {"physics_weight": 0},
        {"weight_decay": 0},
        {"learning_rate": 0.01},
        {"pretraining_share": 0},
        {"simulated_share": 0.5},
    ],
    ids=str,
)
def test_training_repeats_unless_a_setting_changes(walk, run, tiny, change):
    again = train_network([walk], [run], [], TINY.model_copy(update=change))[0]
    assert np.array_equal(again.arrays["first.weight"], tiny.arrays["first.weight"]) == (not change)


def test_the_intervals_cover_the_people_who_calibrate_them(walk, model, tiny, tmp_path):
    tiny.save(tmp_path / "tiny.safetensors")
    result = dynamics(walk.positions, model=model, network=tmp_path / "tiny.safetensors")
    own, widths = normalised(result, model.mass_kg)
    scores = pooled([errors(own, truth_of(walk), widths)])
    assert scores.filter(like="coverage").tolist() == pytest.approx([COVERAGE] * 2, abs=0.04)


def test_the_scores_of_a_known_error(walk):
    true = truth_of(walk)
    scores = pooled([errors(1.1 * true, true), errors(0.9 * true, true)])
    assert scores["peak_error_percent"] == pytest.approx(10)
    assert scores["vertical_bw"] == pytest.approx(
        0.1 * np.sqrt((true.filter(like="grf_y") ** 2).mean(axis=None))
    )


def test_late_plates_are_found(walk):
    late = replace(walk, person="late", wrenches=walk.wrenches.set_axis(walk.wrenches.index + 0.05))
    assert late_people([walk, late]) == {"late": pytest.approx(0.05, abs=0.006)}


def test_the_baseline_is_no_straw_man(walk):
    result = Newton.fitted("walk", [walk]).estimate(walk.body, walk.positions)
    scores = pooled([errors(normalised(result, walk.body.mass_kg)[0], truth_of(walk))])
    assert scores["vertical_bw"] < 0.03 and scores["ankle_nm_per_kg"] < 0.15


@pytest.fixture
def sheet(tmp_path, walk, as_opensim, write_mot):
    """A laboratory whose centres of pressure lie 5 cm further back than the network expects."""
    columns = {}
    for side in "rl":
        force = walk.wrenches.filter(like=f"force_{side}").to_numpy()
        moment = walk.wrenches.filter(like=f"moment_{side}").to_numpy()
        centre = np.cross([0, 1, 0], moment) / force[:, [1]].clip(1) - [0.05, 0, 0]
        for kind, values in ("v", force), ("p", centre):
            columns |= {f"ground_force_{side}_{kind}{a}": values[:, i] for i, a in enumerate("xyz")}
    write_mot(tmp_path / "grf.mot", pd.DataFrame(columns, walk.wrenches.index))
    rows = ["person,angle_file,force_file,speed_mps"]
    for person in "ann", "bob":
        write_mot(tmp_path / f"{person}.mot", as_opensim(walk.positions, knee_flexion_sign=1))
        rows.append(f"{person},{person}.mot,grf.mot,1.2")
    (tmp_path / "trials.csv").write_text("\n".join(rows))
    return tmp_path / "trials.csv"


def test_fine_tuning_learns_a_laboratorys_habit(command, sheet):
    status, out, _ = command("train-dynamics", sheet, "--out=a", "--hold-out=bob", "--steps=25")
    assert status == 0 and "--network" in out
    scores = pd.read_csv("a/scores.csv").set_index(["person", "network"])["ankle_nm_per_kg"]
    assert scores["bob", "tuned"] < 0.8 * scores["bob", "start"]
    people = Network.load("a/dynamics.safetensors").trained_on
    assert "ann" in people and "bob" not in people


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"hold_out": ["bop"]}, "hold_out: unknown person 'bop'"),
        ({"hold_out": ["bob"], "calibrate_on": ["bob"]}, "bob is held out too"),
        ({"hold_out": ["ann"], "calibrate_on": ["bob"]}, "no trial with forces is left"),
        ({"width": 32}, "unknown setting 'width'"),
    ],
)
def test_faulty_fine_tuning_is_refused(sheet, given, cause):
    with pytest.raises(InputError, match=cause):
        train_dynamics(sheet, sheet.with_name("out"), **given)
    assert not sheet.with_name("out").exists()
