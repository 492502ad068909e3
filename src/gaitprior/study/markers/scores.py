"""The rows of the tables on the paper's trials."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from gaitprior.analysis.cycle import of_kind
from gaitprior.analysis.inverse_dynamics import residuals
from gaitprior.analysis.measures import rms
from gaitprior.analysis.tracking import (
    accuracy,
    forces_bw,
    known_rms,
    tracking_summary,
)
from gaitprior.body.model import Model
from gaitprior.body.points import marker_errors_mm, markers_m
from gaitprior.data import nitschke2023
from gaitprior.data.filtering import smooth_angles
from gaitprior.ocp.solution import TIME, Solution
from gaitprior.ocp.tracked import Tracking
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.measurements import Measurements, interpolated

CUTOFF_HZ = 15.0  # of the motion and the loads alike, before inverse dynamics
_MARGIN_S = 0.1  # for the filter to settle


def reference_of(raw: Path, trial: str, result: Solution) -> pd.DataFrame:
    """The authors' inverse kinematics, at the result's nodes."""
    return interpolated(nitschke2023.load_coordinates(raw, trial), result.nodes[TIME].to_numpy())


def solve_columns(result: Solution) -> dict[str, Any]:
    return {
        "status": result.record.status,
        "iterations": sum(stage.iterations for stage in result.record.stages),
        "cpu_seconds": result.notes.cpu_seconds,
        "prior_surprise": result.record.prior_surprise,
    }


def accuracy_row(raw: Path, trial: str, result: Solution) -> dict[str, Any]:
    summary, weights = tracking_summary(result), (result.tracking or Tracking()).weights
    return {
        **accuracy(result.model, result.positions, reference_of(raw, trial, result)),
        **{name: summary[name] for name in ("marker_error_mm", "force_error_bw")},
        **solve_columns(result),
        "prior_weight": weights.prior,
        "effort_weight": weights.effort,
    }


def gap_row(raw: Path, name: str, result: Solution, *, is_placed: bool) -> dict[str, Any]:
    """Against all markers and the plates, whatever it tracked. Sensors give no place or heading."""
    trial, model = nitschke2023.load_trial(raw, name), result.model
    true = Measurements(trial.markers_m, trial.forces_bw).at(result.nodes[TIME].to_numpy())
    positions, own_bw, true_m = result.positions, forces_bw(result), true.markers_m
    if not is_placed:
        positions[model.root_translation(0)] += (
            tracking_summary(result)["belt_mps"] or 0
        ) * result.elapsed_s
        true_m, turn = _laid_over(true_m, markers_m(model, positions)[true_m.columns])
        own_bw[:] = (
            turn.inv().apply(own_bw.to_numpy(copy=True).reshape(-1, 3)).reshape(own_bw.shape)
        )
    return {
        **_residual_columns(model, of_kind(result.nodes, "moment")),
        "marker_error_mm": known_rms(marker_errors_mm(model, positions, true_m)),
        "force_error_bw": known_rms(own_bw - true.forces_bw),
        **solve_columns(result),
    }


def inverse_dynamics_row(raw: Path, name: str, model: Model) -> dict[str, Any]:
    """The usual pipeline, at the recording's own rate. It takes the forces as they are."""
    trial = nitschke2023.load_trial(raw, name)
    start_s, end_s = trial.span_s
    seen_m = trial.markers_m.loc[start_s - _MARGIN_S : end_s + _MARGIN_S]
    positions = smooth_angles(inverse_kinematics(model, Measurements(seen_m)), CUTOFF_HZ)
    forces_n = model.weight_n * trial.forces_bw.dropna()
    by_foot_n = forces_n.to_numpy().reshape(-1, 3)
    centres_m = trial.centres_m.loc[forces_n.index].to_numpy().reshape(-1, 3)
    moments_nm = np.cross(centres_m, by_foot_n).reshape(forces_n.shape)
    loads = forces_n.join(pd.DataFrame(moments_nm, forces_n.index, "moment_" + forces_n.columns))
    generalised = residuals(model, positions, smooth_angles(loads, CUTOFF_HZ))
    seen_m = seen_m.loc[start_s:end_s]
    errors_mm = marker_errors_mm(model, interpolated(positions, seen_m.index.to_numpy()), seen_m)
    return {
        **_residual_columns(model, generalised),
        "marker_error_mm": known_rms(errors_mm),
        "force_error_bw": 0.0,
    }


def _residual_columns(model: Model, generalised: pd.DataFrame) -> dict[str, float]:
    """The RMS size of what acts on the pelvis from nowhere."""
    sliding = model.root_translations
    turning = [name for name in model.root_coordinates if name not in sliding]
    force_n, moment_nm = (rms(np.linalg.norm(generalised[n], axis=1)) for n in (sliding, turning))
    return {
        "residual_force_bw": force_n / model.weight_n,
        "residual_moment_nm_per_kg": moment_nm / model.mass_kg,
    }


def _laid_over(true_m: pd.DataFrame, own_m: pd.DataFrame) -> tuple[pd.DataFrame, Rotation]:
    """The true markers after the one turn and shift on the floor that best fits them to ours."""
    true, own = (table.to_numpy().reshape(-1, 3) for table in (true_m, own_m))
    middles = [points.mean(axis=0) * [1, 0, 1] for points in (true, own)]
    a, b = true - middles[0], own - middles[1]
    angle = np.arctan2(np.cross(a, b)[:, 1].sum(), (a * b)[:, ::2].sum())
    turn = Rotation.from_euler("y", angle)
    moved = (turn.apply(a) + middles[1]).reshape(true_m.shape)
    return pd.DataFrame(moved, true_m.index, true_m.columns), turn
