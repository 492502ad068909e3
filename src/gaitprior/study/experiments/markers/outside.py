"""Recordings outside the prior: a runner's forces from markers, and movements unlike gait."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from gaitprior.analysis.catalogue import measure
from gaitprior.analysis.tracking import force_accuracy, forces_bw, tracking_summary
from gaitprior.api.reconstruct import reconstruct
from gaitprior.base.channels import FORCES, SIDES
from gaitprior.body.model import Model
from gaitprior.formats.read import read_table
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.tracked import Tracking
from gaitprior.plots.tracking_report import draw_forces
from gaitprior.prior.density import Prior, require_disjoint
from gaitprior.scenario import Scenario
from gaitprior.study.experiments.markers.accuracy import solve_columns
from gaitprior.study.experiments.markers.tracks import noisy_markers_m, read_positions
from gaitprior.study.figures.style import page
from gaitprior.study.plan import Plan
from gaitprior.tracking.measurements import Measurements, interpolated
from gaitprior.tracking.solver import track

RUNNER_MODEL = "hamner2010/subject02_scaled.osim"
RUNNER_MARKERS = "hamner2010/subject02_running.trc"
RUNNER_FORCES = "hamner2010/subject02_running_grf.mot"
RUNNER_PLATES = {"r": "ground_force_v", "l": "1_ground_force_v"}
RUNNER_SPAN_S = (1.0, 2.5)

PERSON = "opencap2023/subject4"
# Each one's joint angles, with knee flexion positive, and the span in which it happens.
MOVEMENTS = {
    "walk": (f"{PERSON}/walking1_ik.mot", (0.1, 1.2)),
    "sit_to_stand": ("opencap2023/other_movements/subject4/STS1_ik.mot", (0.8, 2.2)),
    "drop_jump": ("opencap2023/other_movements/subject4/DJ1_ik.mot", (1.2, 2.4)),
}
FILES = (RUNNER_MODEL, RUNNER_MARKERS, RUNNER_FORCES, *(file for file, _ in MOVEMENTS.values()))


def add_outside(plan: Plan, participant: Path, prior: Path) -> None:
    given = {"raw": plan.add_data("recordings", FILES), "prior": prior}
    model = plan.import_body("runner", "recordings", RUNNER_MODEL)
    runs = [
        plan.track(f"outside-gait/runner+{name}", track_runner, **given, model=model, weights=own)
        for name, own in {"prior": {}, "no_prior": {"prior": 0}, "no_energy": {"energy": 0}}.items()
    ]
    files = ["estimated_forces.csv", "estimated_forces.png"]
    plan.extras.files("estimated_forces", estimated_forces, files, raw=given["raw"], results=runs)
    given["model"] = participant
    moves = {n: plan.track(f"outside-gait/{n}", track_movement, **given, name=n) for n in MOVEMENTS}
    plan.extras.table("unlike_gait", unlike_gait, results=moves)


def track_runner(raw: Path, model: Path, prior: Path, weights: dict[str, float]) -> Solution:
    """A runner from his marker file alone, with the package's defaults."""
    start_s, end_s = RUNNER_SPAN_S
    markers, scenario = raw / RUNNER_MARKERS, Scenario(prior=prior)
    return reconstruct(
        markers, model=model, start_s=start_s, end_s=end_s, scenario=scenario, weights=weights
    )


def track_movement(raw: Path, model: Model, prior: Prior, name: str) -> Solution:
    require_disjoint([*prior.trained_on, *prior.validated_on], [PERSON])
    file, span_s = MOVEMENTS[name]
    markers_m = noisy_markers_m(model, read_positions(raw / file, 1, model), seed=0)
    return track(model, Measurements(markers_m), span_s, Tracking(), Scenario(), prior)


def unlike_gait(results: dict[str, Solution]) -> pd.DataFrame:
    """Whether the prior finds each movement unlike gait."""
    summaries = {name: tracking_summary(result) for name, result in results.items()}
    return pd.DataFrame(
        {"movement": name, "warns": not own["is_like_gait"]}
        | {"marker_error_mm": own["marker_error_mm"], **solve_columns(results[name])}
        for name, own in summaries.items()
    )


def estimated_forces(raw: Path, results: list[Solution]) -> tuple[pd.DataFrame, Figure]:
    """The runner's estimated ground forces against his plates', and a figure of the first."""
    plates_n = read_table(raw / RUNNER_FORCES).data.set_index("time")
    columns = [RUNNER_PLATES[side] + axis for side in SIDES for axis in "xyz"]
    true_bw = plates_n[columns].set_axis(FORCES, axis=1) / results[0].model.weight_n
    true_bw = interpolated(true_bw, forces_bw(results[0]).index.to_numpy())
    table = pd.DataFrame(
        {
            "prior": result.record.weights["prior"] > 0,
            "energy": result.record.weights["energy"] > 0,
            **force_accuracy(forces_bw(result), true_bw),
            "peak_bw": forces_bw(result).max().max(),
            "measured_peak_bw": true_bw.max().max(),
            **{name: tracking_summary(result)[name] for name in ("belt_mps", "marker_error_mm")},
            **measure(result, ["cost_of_transport"]),
            **solve_columns(result),
        }
        for result in results
    )
    return table, plot_estimated_forces(forces_bw(results[0]), true_bw)


def plot_estimated_forces(estimated_bw: pd.DataFrame, measured_bw: pd.DataFrame) -> Figure:
    key = "Estimated from markers alone, with the prior; the plates were not used."
    with page(3.2, key) as figure:
        draw_forces(list(figure.subplots(1, 3, squeeze=False)[0]), estimated_bw, measured_bw)
    return figure
