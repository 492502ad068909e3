"""Tracking the paper's trials, with weights that are chosen on other people's virtual markers.

Virtual measurements are synthesised from a recording's joint angles, with noise.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from gaitprior.analysis.tracking import accuracy
from gaitprior.base.channels import PELVIS_ANGLES, SIDES
from gaitprior.base.errors import InputError
from gaitprior.body.anatomy import KNEE
from gaitprior.body.model import Model
from gaitprior.body.points import markers_m
from gaitprior.data.cycles import foot_strikes
from gaitprior.data.filtering import smooth_angles
from gaitprior.data.recording import load_recording, read_aligned_angles
from gaitprior.data.settings import SignalSettings
from gaitprior.data.trials import Trial
from gaitprior.formats.read import read_table
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.tracked import Tracking, Weights
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.study.datasets import nitschke2023
from gaitprior.study.marker_cases import NO_MARKERS, Case, trial_weights
from gaitprior.tracking.ground import calibrated
from gaitprior.tracking.measurements import Measurements, interpolated
from gaitprior.tracking.seats import ideal_readings
from gaitprior.tracking.solver import track

_LEAD_S = 0.06  # before the foot strike, as in the paper's trials
_SETTLED_S = 0.5  # into the record
# SDs on each axis.
PLACEMENT_M = 0.005  # of a marker on its segment
SOFT_TISSUE_M, SOFT_TISSUE_S = 0.005, 0.025  # the second is how long it lasts
SENSOR_NOISE = {"acceleration": 0.5, "spin": 0.05}  # m/s² and rad/s; a bias is a fifth of it
SENSORS = ("pelvis", "calcn_r", "calcn_l")
SENSOR_CUTOFF_HZ = 20


def track_virtual(
    raw: Path,
    trial: Trial,
    seed: int,
    markers: str,
    model: Model,
    weights: Weights,
    scenario: Scenario,
    prior: Prior,
) -> Solution:
    """One stride of a trial, from a set of markers. To save time, it stops short of the muscles."""
    if trial.person in prior.trained_on:
        raise InputError(f"chosen_on: the prior was trained on {trial.person}")
    true = read_positions(raw / trial.angle_file, trial.knee_flexion_sign, model)
    forces_bw = load_recording(trial, raw, SignalSettings()).forces
    strikes_s = foot_strikes(forces_bw.index, forces_bw["grf_y_r"])
    start_s, end_s = strikes_s[strikes_s > trial.valid_s[0] + _SETTLED_S][:2]
    seen = visible(Measurements(noisy_markers_m(model, true, seed), forces_bw), markers)
    span_s, tracking = (start_s - _LEAD_S, end_s), Tracking(weights=weights)
    return track(model, seen, span_s, tracking, scenario, prior, muscles=False)


def choice_table(
    raw: Path, model: Model, tries: list[tuple[str, Trial, str]], results: list[Solution]
) -> pd.DataFrame:
    """Score each result, whose try names its method, its trial and its set of markers."""
    rows = []
    for (method, trial, markers), result in zip(tries, results, strict=True):
        true = read_positions(raw / trial.angle_file, trial.knee_flexion_sign, model)
        positions, weights = result.positions, result.record.weights
        scores = accuracy(model, positions, interpolated(true, positions.index.to_numpy()))
        rows.append(
            {"method": method, "prior_weight": weights["prior"], "effort_weight": weights["effort"]}
            | {"trial": trial.name, "markers": markers, "status": result.record.status}
            | {"mpjpe_mm": scores["mpjpe_mm"]}
        )
    return with_choice(pd.DataFrame(rows))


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
    return trial_weights(prior=best["prior_weight"], effort=best["effort_weight"])


def visible(measured: Measurements, markers: str) -> Measurements:
    """With only the markers of a set."""
    names = () if markers == NO_MARKERS else nitschke2023.MARKER_SETS[markers]
    return measured if names is None else measured.with_markers(names)


def reconstruct_trial(
    raw: Path,
    name: str,
    case: Case,
    model: Model,
    choice: pd.DataFrame,
    weighted_as: str,
    scenario: Scenario,
    prior: Prior,
) -> Solution:
    """One of the paper's trials, with the weights that `choice` gives the method `weighted_as`."""
    weights = chosen_weights(choice, weighted_as, prior=case.prior)
    model, measured, span_s = trial_as_seen(raw, name, case, model, scenario)
    # Sensors do not say how fast the ground goes by.
    tracking = Tracking(
        weights=weights, floor_is_known=True, belt_mps=0 if measured.markers else None
    )
    return track(model, measured, span_s, tracking, scenario, prior)


def trial_as_seen(
    raw: Path, name: str, case: Case, model: Model, scenario: Scenario
) -> tuple[Model, Measurements, tuple[float, float]]:
    """The model with calibrated soles, what the case may see of a trial, and the trial's span."""
    standing, trial = (nitschke2023.load_trial(raw, own) for own in ("standing", name))
    model = calibrated(model, Measurements(standing.markers_m), scenario.contact)
    others: dict[str, Any] = {"forces_bw": trial.forces_bw} if case.forces else {}
    if case.markers == NO_MARKERS:
        recorded = nitschke2023.load_coordinates(raw, name)[list(model.coordinate)]
        others["inertial"] = noisy_sensors(model, recorded, seed=0)
    return model, visible(Measurements(trial.markers_m, **others), case.markers), trial.span_s


def read_positions(path: Path, knee_flexion_sign: int, model: Model) -> pd.DataFrame:
    """A recording as the model's coordinates. Those that it lacks have their defaults."""
    settings = SignalSettings()
    angles, turn, _ = read_aligned_angles(path, knee_flexion_sign, settings)
    root_m = read_table(path).data[[f"pelvis_t{axis}" for axis in "xyz"]].to_numpy(copy=True)
    table = angles.rename(columns=lambda name: name.replace("knee_flexion", KNEE))
    for side in SIDES:
        table[f"{KNEE}_{side}"] *= model.coordinate[f"{KNEE}_{side}"].flexion_sign
    turns = {
        m.coordinate: "XYZ"[np.argmax(m.axis)]
        for m in model.segments[0].joint
        if m.coordinate and m.kind == "rotation"
    }
    pelvis = Rotation.from_euler("ZXY", angles[list(PELVIS_ANGLES)].to_numpy(copy=True))
    table[list(turns)] = pelvis.as_euler("".join(turns.values()))
    table[model.root_translations] = turn.apply(root_m)
    whole = {name: table.get(name, c.default) for name, c in model.coordinate.items()}
    return smooth_angles(pd.DataFrame(whole), settings.angle_cutoff_hz)


def noisy_markers_m(model: Model, positions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The model's markers, each a little misplaced, and wobbling. The poses are evenly spaced."""
    random = np.random.default_rng(seed)
    misplaced = [
        m.model_copy(update={"location_m": tuple(random.normal(m.location_m, PLACEMENT_M))})
        for m in model.markers
    ]
    exact_m = markers_m(model.model_copy(update={"markers": misplaced}), positions)
    step_s = positions.index[1] - positions.index[0]
    wobble = gaussian_filter1d(random.normal(size=exact_m.shape), SOFT_TISSUE_S / step_s, axis=0)
    return exact_m + SOFT_TISSUE_M * wobble / wobble.std()


def noisy_sensors(model: Model, positions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """What inertial sensors on the pelvis and the feet would read, at the poses' times."""
    exact = ideal_readings(model, smooth_angles(positions, SENSOR_CUTOFF_HZ), SENSORS)
    exact = exact.filter(regex="|".join(SENSOR_NOISE)).reindex(positions.index, method="nearest")
    random = np.random.default_rng(seed)
    sd = [SENSOR_NOISE[name.partition("/")[2][:-2]] for name in exact.columns]
    return exact + sd * (random.normal(size=exact.shape) + random.normal(size=len(sd)) / 5)
