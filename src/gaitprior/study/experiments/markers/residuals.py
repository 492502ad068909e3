"""The gap between measurement and simulation, from inverse dynamics to sensors alone."""

from pathlib import Path
from typing import Any

import casadi as ca
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.spatial.transform import Rotation

from gaitprior.analysis.cycle import of_kind
from gaitprior.analysis.measures import rms
from gaitprior.analysis.tracking import forces_bw, known_rms, tracking_summary
from gaitprior.base.channels import SIDES
from gaitprior.body.model import Model
from gaitprior.body.points import Replay, marker_errors_mm, markers_m
from gaitprior.body.skeleton import Wrench
from gaitprior.data.filtering import smooth_angles
from gaitprior.ocp.solution import TIME, Solution
from gaitprior.plots.style import PREDICTED
from gaitprior.study.datasets import nitschke2023
from gaitprior.study.experiments.markers.accuracy import solve_columns
from gaitprior.study.figures.style import page
from gaitprior.study.marker_cases import GAP_CASES, NO_MARKERS, MarkerStudy, Tracked
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.measurements import Measurements, interpolated

CUTOFF_HZ = 15.0  # of the motion and the loads alike, before inverse dynamics
_MARGIN_S = 0.1  # for the filter to settle
_MEASURES = {
    "residual_force_bw": "Residual force\n(body weights)",
    "residual_moment_nm_per_kg": "Residual moment\n(N·m/kg)",
    "marker_error_mm": "Marker error\n(mm)",
    "force_error_bw": "Force error\n(body weights)",
}


def gap_table(
    raw: Path, markers: MarkerStudy, results: dict[str, Solution], model: Model
) -> pd.DataFrame:
    """Residuals, marker error and force error of each approach and trial."""
    rows = []
    for trial in markers.trials:
        row = inverse_dynamics_row(raw, trial, model)
        rows.append({"approach": "inverse kinematics + dynamics", "trial": trial} | row)
        for approach, case in GAP_CASES.items():
            result = results[Tracked(markers.extras_method, trial, case).name]
            row = gap_row(raw, trial, result, is_placed=case.markers != NO_MARKERS)
            rows.append({"approach": approach, "trial": trial} | row)
    return pd.DataFrame(rows)


def residuals(model: Model, positions: pd.DataFrame, loads: pd.DataFrame) -> pd.DataFrame:
    """The forces and moments that the root's coordinates would need, at the times of `loads`.

    Those have each foot's force as `grf_x_r` …, and its moment about the world's origin as
    `moment_grf_x_r` …, in SI units. Their times are among those of `positions`.
    """
    replay = Replay(model, positions)
    symbols = {
        n: replay.series(load.to_numpy()) for n, load in loads.reindex(positions.index).items()
    }
    skeleton, external = replay.skeleton, []
    for side in SIDES:
        frame = skeleton.frames[foot := f"calcn_{side}"]
        force, moment = (
            ca.vertcat(*(symbols[f"{kind}_{axis}_{side}"] for axis in "xyz"))
            for kind in ("grf", "moment_grf")
        )
        moment -= ca.cross(frame.origin_m, force)
        external.append((foot, Wrench(frame.rotation.T @ force, frame.rotation.T @ moment)))
    generalised = skeleton.rnea(model.segments, external)
    roots = {name: generalised[name] for name in model.root_coordinates}
    return replay.evaluate(roots).loc[loads.index]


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


def plot_gap(table: pd.DataFrame) -> Figure:
    approaches = list(table["approach"].unique())
    places, failed = (
        table["approach"].map(approaches.index),
        table["status"].fillna("converged") != "converged",
    )
    key = (
        "RMS values, against all markers and both plates, tracked or not. A bar is the mean of the "
        "trials, which are its dots; a cross did not converge. The sensors' signals are "
        "synthesised from the measured motion, with noise."
    )
    with page(3.4, key) as figure:
        row = figure.subplots(1, len(_MEASURES), sharey=True, squeeze=False)[0]
        for axes, (measure, label) in zip(row, _MEASURES.items(), strict=True):
            means = table[measure].groupby(places).mean()
            axes.barh(means.index, means, color=PREDICTED, alpha=0.7)
            for chosen, mark in (~failed, "k."), (failed, "kx"):
                axes.plot(table[measure][chosen], places[chosen], mark, clip_on=False)
            axes.set(xlabel=label, xlim=(0, None))
        row[0].set_yticks(range(len(approaches)), approaches)
        row[0].invert_yaxis()
    return figure
