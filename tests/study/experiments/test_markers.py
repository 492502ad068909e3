import pandas as pd
import pytest

from gaitprior import InputError, Scenario, assets
from gaitprior.data.trials import read_trials
from gaitprior.ocp.tracked import Weights
from gaitprior.prior.density import Prior
from gaitprior.study.claims.findings import Evidence, NotRunError
from gaitprior.study.claims.hypotheses import CLAIMS
from gaitprior.study.experiments.markers.tracks import chosen_weights, track_virtual, with_choice
from gaitprior.study.marker_cases import MarkerStudy, trial_weights


def judged(claim, status="converged", **with_prior_mm):
    rows = [
        {"method": "m", "markers": markers, "prior": prior, "mpjpe_mm": mm if prior else 100}
        for markers, mm in with_prior_mm.items()
        for prior in (True, False)
    ]
    table = pd.DataFrame(rows).assign(status=[status, *["converged"] * (len(rows) - 1)])
    return CLAIMS[claim].judge(Evidence("m", {"markers": table}))


def test_the_verdicts():
    found = judged(13, leg=84, distal=50)
    assert (found.ours, found.verdict, found.solves) == (
        "MPJPE 100.0 → 84.0 mm (leg set), 100.0 → 50.0 mm (distal set)",
        "reproduced",
        "4 of 4 converged",
    )
    assert judged(13, leg=90, distal=50).verdict == "partly"
    assert judged(13, "stalled", leg=50, distal=50).verdict == "partly"
    assert judged(13, leg=101, distal=120).verdict == "not reproduced"
    assert judged(14, full=96).verdict == "reproduced"
    assert judged(14, full=90).verdict == "not reproduced"


def test_without_the_data_a_claim_says_how_to_get_them():
    with pytest.raises(NotRunError, match=r"nitschke2023.*GAITPRIOR_DATA_MIRROR"):
        CLAIMS[13].judge(Evidence("m", {}))


def test_each_side_gets_its_best_weights_by_the_geometric_mean():
    errors_mm = {(1, 1): (4, 40), (3, 1): (8, 30), (0, 1): (5, 90), (0, 3): (5, 80)}
    rows = [("m", *weights, mm) for weights, own in errors_mm.items() for mm in own]
    table = with_choice(
        pd.DataFrame(rows, columns=["method", "prior_weight", "effort_weight", "mpjpe_mm"])
    )
    assert chosen_weights(table, "m", prior=True) == trial_weights(prior=1, effort=1)
    assert chosen_weights(table, "m", prior=False) == trial_weights(prior=0, effort=3)


def test_weights_are_not_chosen_on_someone_the_prior_trained_on(walk, request):
    model, prior = walk.model, Prior.load(assets.PRIOR)
    trials = read_trials(request.config.rootpath / "config/trials.csv")
    seen = [trial for trial in trials if trial.person in prior.trained_on]
    with pytest.raises(InputError, match="the prior was trained on"):
        track_virtual(None, seen[0], 0, "full", model, Weights(), Scenario(), prior)
    usual = MarkerStudy(methods=["improved"]).chosen_on
    assert not {trial.angle_file for trial in seen} & {*usual}


def test_the_default_weight_of_the_prior_is_the_one_that_the_published_run_chose(request):
    table = pd.read_csv(request.config.rootpath / "results/published/reconstruction_weights.csv")
    assert chosen_weights(table, "improved", prior=True).prior == Weights().prior
