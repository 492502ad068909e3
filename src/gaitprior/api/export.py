"""The folder of results that one solution gives. See docs/outputs.md."""

import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gaitprior import assets
from gaitprior.analysis.cycle import (
    coordinates,
    gait_cycle,
    ground_loads,
    of_kind,
    powers_w,
    sampled,
    timed,
    travel_m,
)
from gaitprior.analysis.fit import parameter_table
from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import gait_of, summarise
from gaitprior.analysis.tracking import tracking_errors
from gaitprior.api import unlisted
from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.base.folders import ResultFolder
from gaitprior.base.storage import (
    is_sealed,
    json_text,
    table_text,
    write_text,
)
from gaitprior.data.references import Reference, load_references
from gaitprior.formats.mot import mot_text
from gaitprior.ocp.joint_forces import with_joint_forces
from gaitprior.ocp.solution import FILE_NAME, RESULT_KIND, TIME, Solution
from gaitprior.plots.fit_report import plot_fit
from gaitprior.plots.report import plot_report
from gaitprior.plots.style import save_figure
from gaitprior.plots.tracking_report import plot_tracking_report
from gaitprior.scenario import Scenario

PAGE, COMPARISON = "view.html", "comparison"
_TABLES: tuple[str, ...] = ("cycle", "joint_moments", "joint_powers", "joint_forces")
_TABLES += "activations", "muscle_forces"
_FILES: tuple[str, ...] = (FILE_NAME, "summary.json", "report.png", "motion.mot", "grf.mot")
_FILES += tuple(f"{name}.csv" for name in _TABLES)


def export(
    solution: Solution,
    folder: str | Path,
    *,
    references: Sequence[Reference] | None = None,
    baseline: Solution | None = None,
) -> None:
    """Write a solution, its summary, tables, OpenSim files and a report.

    Args:
        solution: A prediction, a reconstruction or a fitted person.
        folder: An earlier result in it is replaced whole. If an input or any other file is in the
            way, `InputError` is raised and nothing changes.
        references: The report draws the nearest. They are the shipped ones unless given.
        baseline: The same body and task without the edits, which the report of a prediction draws
            behind it. By default it is the solution's own.
    """
    tracked = solution.tracking is not None
    target = gait_folder(
        Path(folder),
        solution.scenario,
        solution.inputs,
        tracked=tracked,
        fitted=bool(solution.person),
    )
    with target.replacing() as new:
        solution.save(new / FILE_NAME)
        for name, text in _texts(solution).items():
            write_text(new / name, text)
        save_figure(report_of(solution, references, baseline), new / "report.png")
        if solution.person:
            write_text(new / "parameters.csv", table_text(parameter_table(solution)))
            save_figure(plot_fit(solution), new / "fit.png")


def exported_summary(folder: Path) -> dict[str, Any]:
    """The summary that `export` has written, which is slow to compute again."""
    return dict(json.loads((folder / "summary.json").read_bytes()))


def gait_folder(
    path: Path,
    scenario: Scenario,
    inputs: Collection[Path],
    *,
    tracked: bool = False,
    fitted: bool = False,
) -> ResultFolder:
    """Where `export` will write a solution of this scenario, predicted or tracked."""
    names = list(_FILES)
    if scenario.body.wears_devices:
        names.append("device_moments.csv")
    if tracked:
        names.append("tracking_error.csv")
    if fitted:
        names += "fit.png", "parameters.csv"
    return ResultFolder(path, RESULT_KIND, names, inputs, _unlisted, _derived)


def comparison_folder(
    path: Path, names: Collection[str] = (), inputs: Collection[Path] = ()
) -> ResultFolder:
    return ResultFolder(path, "comparison", names, inputs, unlisted.comparison_files)


def is_own_page(path: Path) -> bool:
    return is_sealed(path, "page") or unlisted.is_page(path)


def _unlisted(folder: Path) -> list[str]:
    try:
        solution = Solution.load(folder / FILE_NAME)
    except InputError:
        return []
    return [FILE_NAME, *unlisted.gait_files(folder, _texts(solution))]


def _derived(folder: Path) -> Iterator[str]:
    """What `view` and `compare` put beside a result by default."""
    if not (page := folder / PAGE).is_symlink() and is_own_page(page):
        yield PAGE
    if not (inner := folder / COMPARISON).is_symlink():
        yield from (f"{COMPARISON}/{name}" for name in comparison_folder(inner).earlier())


def report_of(
    solution: Solution,
    references: Sequence[Reference] | None = None,
    baseline: Solution | None = None,
) -> Figure:
    if not solution.is_periodic:
        return plot_tracking_report(solution)
    references = load_references(assets.REFERENCES) if references is None else references
    unseen = [r for r in references if not {*r.people} & {*solution.record.prior_people}]
    reference = reference_for(solution, unseen, gait=gait_of(solution))
    return plot_report(solution, reference, baseline or solution.baseline)


def _texts(solution: Solution) -> dict[str, str]:
    """The content of each text file, by name."""
    loaded = with_joint_forces(solution)
    cycle = sampled(loaded)
    texts = {
        "summary.json": json_text(summarise(solution)),
        "cycle.csv": table_text(gait_cycle(solution).set_axis(cycle.index).reset_index()),
    }
    if not solution.is_periodic:
        return texts | _reconstruction_texts(loaded)
    motion, loads = coordinates(solution, cycle), ground_loads(solution, cycle)
    return texts | _motion_texts(solution, cycle, motion, loads)


def _reconstruction_texts(result: Solution) -> dict[str, str]:
    """The whole motion, on the recording's clock and in the laboratory."""
    samples = timed(result)
    motion, loads = coordinates(result, samples), ground_loads(result, samples)
    shift_m = result.laboratory_offset_m - np.outer(travel_m(result, samples), [1, 0, 0])
    motion[result.model.root_translations] += shift_m
    for side in SIDES:
        loads[[f"ground_force_{side}_p{axis}" for axis in "xyz"]] += shift_m
    clock = pd.Index(samples[TIME], name="time")
    texts = _motion_texts(result, *(table.set_axis(clock) for table in (samples, motion, loads)))
    errors = tracking_errors(result).reset_index(names="time")
    return texts | {"tracking_error.csv": table_text(errors)}


def _motion_texts(
    solution: Solution, samples: pd.DataFrame, motion: pd.DataFrame, loads: pd.DataFrame
) -> dict[str, str]:
    joints = [c for c in solution.model.coordinate if c not in solution.model.root_coordinates]
    tables = {
        "joint_moments": of_kind(samples, "moment")[joints],
        "joint_powers": powers_w(samples)[joints],
        "joint_forces": of_kind(samples, "joint_force"),
        "activations": of_kind(samples, "activation"),
        "muscle_forces": of_kind(samples, "muscle_force"),
    }
    if not (device_moments_nm := of_kind(samples, "device_moment")).empty:
        tables["device_moments"] = device_moments_nm
    return {f"{name}.csv": table_text(table.reset_index()) for name, table in tables.items()} | {
        "motion.mot": mot_text(motion.reset_index(), name="motion", in_degrees=True),
        "grf.mot": mot_text(loads.reset_index(), name="grf", in_degrees=False),
    }
