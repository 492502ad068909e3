"""The folder of results that one solution gives. See docs/outputs.md."""

from collections.abc import Sequence
from pathlib import Path

from gaitprior import assets
from gaitprior.analysis.cycle import coordinates, gait_cycle, ground_loads, of_kind, sampled
from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import gait_of, summarise
from gaitprior.data.references import Reference, load_references
from gaitprior.formats.mot import write_mot
from gaitprior.ocp.solution import FILE_NAME, Solution
from gaitprior.plots.report import plot_report
from gaitprior.plots.style import save_figure
from gaitprior.storage import require_folder, write_json, write_table


def export(
    solution: Solution, folder: str | Path, *, references: Sequence[Reference] | None = None
) -> None:
    """Write the solution, its summary, tables, OpenSim files and a report into `folder`.

    The report draws the nearest of `references`, which are the shipped ones unless given.
    """
    folder = require_folder(Path(folder))
    solution.save(folder / FILE_NAME)
    samples = sampled(solution)
    joints = [c for c in solution.model.coordinate if c not in solution.model.root_coordinates]
    moments_nm = of_kind(samples, "moment")[joints]
    tables = {
        "cycle": gait_cycle(solution),
        "joint_moments": moments_nm,
        "joint_powers": moments_nm * of_kind(samples, "velocity")[joints],
        "activations": of_kind(samples, "activation"),
        "muscle_forces": of_kind(samples, "muscle_force"),
    }
    if not (device_moments_nm := of_kind(samples, "device_moment")).empty:
        tables["device_moments"] = device_moments_nm
    (folder / "device_moments.csv").unlink(missing_ok=True)  # it would be of an earlier gait
    for name, table in tables.items():
        write_table(folder / f"{name}.csv", table.set_axis(samples.index).reset_index())
    motion, loads = coordinates(solution, samples), ground_loads(solution, samples)
    write_mot(folder / "motion.mot", motion.reset_index(), name="motion", in_degrees=True)
    write_mot(folder / "grf.mot", loads.reset_index(), name="grf", in_degrees=False)
    write_json(folder / "summary.json", summarise(solution))

    references = load_references(assets.REFERENCES) if references is None else references
    unseen = [r for r in references if not {*r.people} & {*solution.record.prior_people}]
    reference = reference_for(solution, unseen, gait=gait_of(solution))
    save_figure(plot_report(solution, reference), folder / "report.png")
