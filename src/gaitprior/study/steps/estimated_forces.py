from pathlib import Path

import pandas as pd

from gaitprior.analysis.tracking import force_accuracy, forces_bw, tracking_summary
from gaitprior.base.channels import FORCES, SIDES
from gaitprior.base.storage import write_table
from gaitprior.formats.read import read_table
from gaitprior.ocp.solution import Solution
from gaitprior.plots.gap import plot_estimated_forces
from gaitprior.plots.style import save_figure
from gaitprior.study.markers.outside import RUNNER_FORCES, RUNNER_PLATES
from gaitprior.study.markers.scores import solve_columns
from gaitprior.tracking.measurements import interpolated


def run(table: Path, figure: Path, raw: Path, results: list[Path]) -> None:
    """Score the runner's estimated ground forces against his plates', and draw the first."""
    solved = [Solution.load(path) for path in results]
    plates_n = read_table(raw / RUNNER_FORCES).data.set_index("time")
    columns = [RUNNER_PLATES[side] + axis for side in SIDES for axis in "xyz"]
    true_bw = plates_n[columns].set_axis(FORCES, axis=1) / solved[0].model.weight_n
    true_bw = interpolated(true_bw, forces_bw(solved[0]).index.to_numpy())
    rows = [
        {
            "prior": result.record.weights["prior"] > 0,
            **force_accuracy(forces_bw(result), true_bw),
            "peak_bw": forces_bw(result).max().max(),
            "measured_peak_bw": true_bw.max().max(),
            **{name: tracking_summary(result)[name] for name in ("belt_mps", "marker_error_mm")},
            **solve_columns(result),
        }
        for result in solved
    ]
    write_table(table, pd.DataFrame(rows))
    save_figure(plot_estimated_forces(forces_bw(solved[0]), true_bw), figure)
