"""`gaitprior reconstruct`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import gaitprior
from gaitprior.base.errors import InputError
from gaitprior.cli.text import NOT_CONVERGED, describe_solve


def reconstruct(
    markers: Annotated[Path, typer.Argument(metavar="MARKERS", help="A .trc or .c3d file.")],
    model: Annotated[Path, typer.Option(help="The scaled .osim, or a file from import-model.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    forces: Annotated[Path | None, typer.Option(help="A .mot, .sto or .c3d file.")] = None,
    no_forces: Annotated[bool, typer.Option("--no-forces", help="Ignore a .c3d's plates.")] = False,
    standing: Annotated[Path | None, typer.Option(help="Markers, to calibrate the soles.")] = None,
    start: Annotated[float | None, typer.Option(metavar="S", help="On the file's clock.")] = None,
    end: Annotated[float | None, typer.Option(metavar="S", help="By default 2 s later.")] = None,
    only: Annotated[str, typer.Option(metavar="A,B,...", help="Track these markers only.")] = "",
    belt: Annotated[float | None, typer.Option(metavar="V", help="A treadmill's m/s.")] = None,
    prior_weight: Annotated[float | None, typer.Option(metavar="W", help="0 is none.")] = None,
    scenario: Annotated[Path | None, typer.Option(help="For body, contact, prior, solver.")] = None,
) -> None:
    """Fit a muscle-driven motion to recorded markers.

    It follows the ground forces too, if there are any, and otherwise estimates them.
    """
    from gaitprior.api.export import gait_folder

    if forces and no_forces:
        raise InputError("give --forces or --no-forces, not both")
    settings = gaitprior.Scenario.load(scenario) if scenario else gaitprior.Scenario()
    inputs = [path for path in (markers, model, forces, standing, scenario, settings.prior) if path]
    gait_folder(out, settings, inputs, tracked=True).check()
    result = gaitprior.reconstruct(
        markers,
        model=model,
        forces=False if no_forces else forces,
        standing=standing,
        start_s=start,
        end_s=end,
        only=[name.strip() for name in only.split(",") if name.strip()],
        scenario=scenario,
        belt_mps=belt,
        weights={} if prior_weight is None else {"prior": prior_weight},
    )
    gaitprior.export(result, out)
    summary = gaitprior.summarise(result)
    unmatched = f"Markers that the model lacks: {', '.join(summary['unmatched_markers']) or 'none'}"
    print(describe_solve(summary, _describe(summary)), unmatched, f"Results are in {out}", sep="\n")
    for warning in summary["warnings"]:
        print(f"warning: {warning}", file=sys.stderr)
    if not result.converged:
        raise typer.Exit(NOT_CONVERGED)


def _describe(summary: Mapping[str, Any]) -> str:
    where = "on a treadmill" if summary["belt_mps"] else "over ground"
    force_bw = summary["force_error_bw"]
    forces = "estimated" if force_bw is None else f"within {force_bw:.2f} body weights"
    return (
        "From {start_s:g} to {end_s:g} s, at {speed_mps:.2f} m/s {where}. {count} markers are "
        "within {marker_error_mm:.1f} mm (RMS), and the ground forces are {forces}."
    ).format(**summary, where=where, forces=forces, count=len(summary["marker_errors_mm"]))
