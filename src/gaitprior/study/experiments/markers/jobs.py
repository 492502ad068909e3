"""The jobs of the config's `reconstruction` block."""

from itertools import product
from pathlib import Path
from typing import Any

from gaitprior.data.trials import read_trials
from gaitprior.study.datasets import nitschke2023
from gaitprior.study.experiments.markers.accuracy import accuracy_table, plot_accuracy
from gaitprior.study.experiments.markers.known_cost import add_known_costs
from gaitprior.study.experiments.markers.outside import add_outside
from gaitprior.study.experiments.markers.residuals import gap_table, plot_gap
from gaitprior.study.experiments.markers.tracks import (
    choice_table,
    reconstruct_trial,
    track_virtual,
)
from gaitprior.study.files import TRIALS
from gaitprior.study.marker_cases import MarkerStudy
from gaitprior.study.plan import Plan


def add_markers(plan: Plan, markers: MarkerStudy) -> None:
    raw = plan.add_data("markers", nitschke2023.FILES)
    model = plan.import_body("participant", "markers", nitschke2023.MODEL_FILE)
    given = {"raw": raw, "model": model, "choice": _add_choice_of_weights(plan, markers, model)}
    for name, (method, trial, case) in (markers.solves | markers.gap_solves).items():
        own = {"name": trial, "case": case, "weighted_as": markers.variants.get(method, method)}
        plan.track(name, reconstruct_trial, **given, **own, **_of_method(plan, method))
    given = {"raw": raw, "markers": markers}
    results = {name: plan.reconstruction(name) for name in markers.solves}
    table = plan.default.table("reconstruction", accuracy_table, **given, results=results)
    plan.default.figure("reconstruction", plot_accuracy, **given, results=results, table=table)
    results = {name: plan.reconstruction(name) for name in markers.gap_solves}
    table = plan.extras.table("residuals", gap_table, **given, results=results, model=model)
    plan.extras.figure("residuals", plot_gap, table=table)
    add_outside(plan, model, plan.priors[markers.extras_method])
    add_known_costs(plan)


def _add_choice_of_weights(plan: Plan, markers: MarkerStudy, model: Path) -> Path:
    by_file = {trial.angle_file: trial for trial in read_trials(TRIALS)}
    trials = enumerate(by_file[file] for file in markers.chosen_on)
    given, tries, results = {"raw": plan.raw("corpus"), "model": model}, [], []
    for method, (candidate, weights), (seed, trial), seen in product(
        markers.methods, markers.candidates.items(), trials, nitschke2023.MARKER_SETS
    ):
        name = f"choice-of-weights/{method}/{candidate}+seed={seed}+{seen}"
        own = {"trial": trial, "seed": seed, "markers": seen, "weights": weights}
        results.append(plan.track(name, track_virtual, **given, **own, **_of_method(plan, method)))
        tries.append((method, trial, seen))
    name = "reconstruction_weights"
    return plan.default.table(name, choice_table, **given, tries=tries, results=results)


def _of_method(plan: Plan, method: str) -> dict[str, Any]:
    return {"scenario": plan.study.methods[method].scenario, "prior": plan.priors[method]}
