"""The folder of results that one solution gives. See docs/outputs.md."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior import assets
from gaitprior.analysis.cycle import (
    coordinates,
    gait_cycle,
    ground_loads,
    of_kind,
    sampled,
    timed,
    travel_m,
)
from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import gait_of, summarise
from gaitprior.analysis.tracking import tracking_errors
from gaitprior.data.channels import SIDES
from gaitprior.data.references import Reference, load_references
from gaitprior.formats.mot import write_mot
from gaitprior.ocp.solution import FILE_NAME, Solution
from gaitprior.plots.report import plot_report
from gaitprior.plots.style import save_figure
from gaitprior.plots.tracking_report import plot_tracking_report
from gaitprior.storage import require_folder, write_json, write_table
from gaitprior.tracking.result import TIME, Reconstruction


def export(
    solution: Solution, folder: str | Path, *, references: Sequence[Reference] | None = None
) -> None:
    """Write the solution, its summary, tables, OpenSim files and a report into `folder`.

    The report draws the nearest of `references`, which are the shipped ones unless given.
    """
    folder = require_folder(Path(folder))
    solution.save(folder / FILE_NAME)
    write_json(folder / "summary.json", summarise(solution))
    cycle = sampled(solution)
    write_table(folder / "cycle.csv", gait_cycle(solution).set_axis(cycle.index).reset_index())
    if isinstance(solution, Reconstruction):
        _export_reconstruction(solution, folder)
        return

    _write_motion(
        solution, cycle, coordinates(solution, cycle), ground_loads(solution, cycle), folder
    )
    references = load_references(assets.REFERENCES) if references is None else references
    unseen = [r for r in references if not {*r.people} & {*solution.record.prior_people}]
    reference = reference_for(solution, unseen, gait=gait_of(solution))
    save_figure(plot_report(solution, reference), folder / "report.png")


def _export_reconstruction(result: Reconstruction, folder: Path) -> None:
    """The whole motion, on the recording's clock and in the laboratory."""
    samples = timed(result)
    motion, loads = coordinates(result, samples), ground_loads(result, samples)
    shift_m = result.laboratory_offset_m - np.outer(travel_m(result, samples), [1, 0, 0])
    motion[result.model.root_translations] += shift_m
    for side in SIDES:
        loads[[f"ground_force_{side}_p{axis}" for axis in "xyz"]] += shift_m
    clock = pd.Index(samples[TIME], name="time")
    _write_motion(
        result, samples.set_axis(clock), motion.set_axis(clock), loads.set_axis(clock), folder
    )
    write_table(folder / "tracking_error.csv", tracking_errors(result).reset_index(names="time"))
    save_figure(plot_tracking_report(result), folder / "report.png")


def _write_motion(
    solution: Solution,
    samples: pd.DataFrame,
    motion: pd.DataFrame,
    loads: pd.DataFrame,
    folder: Path,
) -> None:
    joints = [c for c in solution.model.coordinate if c not in solution.model.root_coordinates]
    moments_nm = of_kind(samples, "moment")[joints]
    tables = {
        "joint_moments": moments_nm,
        "joint_powers": moments_nm * of_kind(samples, "velocity")[joints],
        "activations": of_kind(samples, "activation"),
        "muscle_forces": of_kind(samples, "muscle_force"),
    }
    if not (device_moments_nm := of_kind(samples, "device_moment")).empty:
        tables["device_moments"] = device_moments_nm
    (folder / "device_moments.csv").unlink(missing_ok=True)  # it would be of an earlier gait
    for name, table in tables.items():
        write_table(folder / f"{name}.csv", table.reset_index())
    write_mot(folder / "motion.mot", motion.reset_index(), name="motion", in_degrees=True)
    write_mot(folder / "grf.mot", loads.reset_index(), name="grf", in_degrees=False)
