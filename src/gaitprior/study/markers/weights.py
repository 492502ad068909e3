"""The choice of weights, on noisy virtual markers of people that the prior did not train on."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gaitprior.analysis.tracking import accuracy
from gaitprior.base.errors import InputError
from gaitprior.body.model import Model
from gaitprior.data.cycles import foot_strikes
from gaitprior.data.nitschke2023 import MARKER_SETS
from gaitprior.data.recording import load_recording
from gaitprior.data.settings import SignalSettings
from gaitprior.data.trials import Trial
from gaitprior.ocp.tracked import Tracking, Weights
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.study.markers.trials import visible
from gaitprior.study.markers.virtual import noisy_markers_m, read_positions
from gaitprior.tracking.measurements import Measurements, interpolated
from gaitprior.tracking.solver import track

_LEAD_S = 0.06  # before the foot strike, as in the paper's trials
_SETTLED_S = 0.5  # into the record


def tries(
    raw: Path,
    trials: Sequence[Trial],
    model: Model,
    weights: Weights,
    scenario: Scenario,
    prior: Prior,
) -> Iterator[dict[str, Any]]:
    """A row for each trial and marker set. To save time, the solves stop short of the muscles."""
    for seed, trial in enumerate(trials):
        if trial.person in prior.trained_on:
            raise InputError(f"chosen_on: the prior was trained on {trial.person}")
        true = read_positions(raw / trial.angle_file, trial.knee_flexion_sign, model)
        forces_bw = load_recording(trial, raw, SignalSettings()).forces
        strikes_s = foot_strikes(forces_bw.index, forces_bw["grf_y_r"])
        start_s, end_s = strikes_s[strikes_s > trial.valid_s[0] + _SETTLED_S][:2]
        measured = Measurements(noisy_markers_m(model, true, seed), forces_bw)
        for markers in MARKER_SETS:
            seen, span_s = visible(measured, markers), (start_s - _LEAD_S, end_s)
            result = track(
                model, seen, span_s, Tracking(weights=weights), scenario, prior, muscles=False
            )
            positions = result.positions
            scores = accuracy(model, positions, interpolated(true, positions.index.to_numpy()))
            yield {
                "prior_weight": weights.prior,
                "effort_weight": weights.effort,
                "trial": trial.name,
                "markers": markers,
                "status": result.record.status,
                "mpjpe_mm": scores["mpjpe_mm"],
            }


def with_choice(table: pd.DataFrame) -> pd.DataFrame:
    """Mark each method's best weights with the prior and without, by the geometric mean MPJPE.

    A solve that failed counts with its last iterate.
    """
    candidate = table.groupby(["method", "prior_weight", "effort_weight"])["mpjpe_mm"]
    score_mm = candidate.transform(lambda errors_mm: np.exp(np.log(errors_mm).mean()))
    best_mm = score_mm.groupby([table["method"], table["prior_weight"] > 0]).transform("min")
    return table.assign(score_mm=score_mm, chosen=score_mm == best_mm)


def chosen_weights(table: pd.DataFrame, method: str, *, prior: bool) -> Weights:
    is_own = (table["method"] == method) & ((table["prior_weight"] > 0) == prior)
    best = table[is_own & table["chosen"]].iloc[0]
    return Weights(prior=best["prior_weight"], effort=best["effort_weight"])
