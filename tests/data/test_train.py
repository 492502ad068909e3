import shutil
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import typer

from gaitprior import assets
from gaitprior.api import train as recordings
from gaitprior.api.train import train
from gaitprior.base.errors import InputError
from gaitprior.cli.train import train as command
from gaitprior.prediction.problem import gait_problem
from gaitprior.prior.density import Prior

BRIEF = {"epochs": 1, "steps_per_epoch": 30}


@pytest.fixture(scope="module", autouse=True)
def small_excerpts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gaitprior.prior.sampling.EXCERPT_FRAMES", 2000)
        patch.setattr("gaitprior.prior.scores.SCORED_FRAMES", 1000)
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory, write_b3d, overground):
    """Three people without arms, whose trunk moves in one plane only."""
    folder = tmp_path_factory.mktemp("lab")
    for person in "ann", "bob", "cat":
        write_b3d(folder / f"{person}.b3d", overground())
    return folder


@pytest.fixture(scope="module")
def tuned(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("tuned")
    (out / "brief.yaml").write_text(str(BRIEF))
    app = typer.Typer()
    app.command()(command)
    arguments = folder, "--out", out, "--hold-out", "cat", "--settings", out / "brief.yaml"
    app(list(map(str, arguments)), standalone_mode=False)
    return out


def test_fine_tuning_fits_a_held_out_person_better(tuned):
    scores = pd.read_csv(tuned / "scores.csv", index_col=["role", "person", "prior"])
    assert scores["nll"]["held out", "cat", "trained"] < scores["nll"]["held out", "cat", "start"]
    prior, shipped = Prior.load(tuned / "prior.safetensors"), Prior.load(assets.PRIOR)
    people = {*prior.trained_on, *prior.validated_on}
    assert people == {"ann", "bob", *shipped.trained_on, *shipped.validated_on}
    assert [path.name for path in tuned.glob(".*")] == [".gaitprior-training.json"]


def test_a_solve_takes_the_tuned_prior_which_kept_the_arms(tuned, shipped_walk):
    prior = Prior.load(tuned / "prior.safetensors")
    assert "arm_flex_r" in prior.channels and "lumbar_bending" not in prior.channels
    problem = gait_problem(shipped_walk.scenario, shipped_walk.body, prior)
    nodes = shipped_walk.nodes
    raised = nodes.assign(**(nodes.filter(like="position/arm_flex") + 1))
    usual, odd = (problem.costs(problem.variables(each))["prior"] for each in (nodes, raised))
    assert np.isfinite(usual) and odd > usual + 0.5


def test_a_new_prior_sees_only_what_was_recorded(folder, tmp_path):
    prior = Prior.load(train(folder, tmp_path, start="new", validation_people=["bob"], **BRIEF))
    assert (prior.trained_on, prior.validated_on) == (("ann", "cat"), ("bob",))
    assert len(prior.channels) == 56 - 20 - 4


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"hold_out": ["anne"]}, "hold_out: unknown person 'anne'; did you mean 'ann'"),
        ({"hold_out": ["ann", "bob"]}, "needs two people or more"),
        ({"hold_out": ["ann"], "validation_people": ["ann"]}, "among the validation_people"),
        ({"latents": 3}, "latents: fine-tuning cannot change it"),
        ({"without": ["grf_y_r"]}, "needs its mirror image, grf_y_l"),
        ({"corpus": {"max_speed_mps": 1}}, "no frame .* faster than 1 m/s"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_prior(folder, tmp_path, given, message):
    with pytest.raises(InputError, match=message):
        train(folder, tmp_path, **given)
    assert {path.name for path in tmp_path.iterdir()} <= {"corpus.csv", ".gaitprior-training.json"}


def test_someone_whom_the_start_has_seen_cannot_be_held_out(folder, tuned, tmp_path):
    with pytest.raises(InputError, match="has already seen ann"):
        train(folder, tmp_path, start=tuned / "prior.safetensors", hold_out=["ann"])


def test_the_prior_to_start_from_is_not_replaced(folder, tuned):
    with pytest.raises(InputError, match=r"prior\.safetensors: an input"):
        train(folder, tuned, start=tuned / "prior.safetensors")


@pytest.mark.usefixtures("usual_interrupts")
@pytest.mark.parametrize(
    ("sent", "raised"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, SystemExit)]
)
def test_a_stopped_training_keeps_the_earlier_result(
    folder, tuned, tmp_path, monkeypatch, sent, raised
):
    out = shutil.copytree(tuned, tmp_path / "out")
    (out / ".gaitprior-training.json").unlink()  # as version 0.1.0 left it
    before = {path: path.read_bytes() for path in out.iterdir()}
    hook = "gaitprior.prior.training._History.on_train_batch_end"
    monkeypatch.setattr(hook, lambda *_: signal.raise_signal(sent))
    with pytest.raises(raised) as stopped:
        train(folder, out, **BRIEF)
    assert getattr(stopped.value, "code", 143) == 143
    assert {path: path.read_bytes() for path in out.iterdir()} == before
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_torch_is_asked_for_by_name(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(recordings, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"needs PyTorch.*\[train\]"):
        train(folder, tmp_path)


def test_the_message_needs_no_torch():
    code = "import sys, gaitprior.api.train; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
