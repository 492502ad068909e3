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
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    markers: Annotated[
        Path | None, typer.Argument(metavar="[MARKERS]", help="A .trc or .c3d file.")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="The scaled .osim, or its import.")] = None,
    height: Annotated[float | None, typer.Option(metavar="M", help="Scale the body.")] = None,
    mass: Annotated[float | None, typer.Option(metavar="KG", help="Scale the body.")] = None,
    sensors: Annotated[
        list[Path] | None, typer.Option(help="Inertial sensors: a file or folder. Repeat for more.")
    ] = None,
    sensor_map: Annotated[Path | None, typer.Option(help="Their segments: YAML or XML.")] = None,
    angles: Annotated[Path | None, typer.Option(help="Joint angles: a .mot or .sto file.")] = None,
    emg: Annotated[Path | None, typer.Option(help="A .mot, .sto, .csv or .c3d file.")] = None,
    channels: Annotated[Path | None, typer.Option(help="Their muscles: a YAML file.")] = None,
    forces: Annotated[Path | None, typer.Option(help="A .mot, .sto or .c3d file.")] = None,
    no_forces: Annotated[bool, typer.Option("--no-forces", help="Ignore a .c3d's plates.")] = False,
    standing: Annotated[Path | None, typer.Option(help="Markers or sensors, to calibrate.")] = None,
    start: Annotated[float | None, typer.Option(metavar="S", help="On the file's clock.")] = None,
    end: Annotated[float | None, typer.Option(metavar="S", help="By default 2 s later.")] = None,
    only: Annotated[str, typer.Option(metavar="A,B,...", help="Track these markers only.")] = "",
    belt: Annotated[float | None, typer.Option(metavar="V", help="A treadmill's m/s.")] = None,
    prior_weight: Annotated[float | None, typer.Option(metavar="W", help="0 is none.")] = None,
    scenario: Annotated[Path | None, typer.Option(help="For body, contact, prior, solver.")] = None,
) -> None:
    """Fit a muscle-driven motion to recorded markers, inertial sensors or joint angles.

    It follows ground forces and EMG too, if there are any, and otherwise estimates them.
    """
    from gaitprior.api.export import gait_folder

    if forces and no_forces:
        raise InputError("give --forces or --no-forces, not both")
    settings = gaitprior.Scenario.load(scenario) if scenario else gaitprior.Scenario()
    files = markers, model, *(sensors or ()), sensor_map, angles, forces, emg, channels, standing
    inputs = [path for path in (*files, scenario, settings.prior) if path]
    gait_folder(out, settings, inputs, tracked=True).check()
    result = gaitprior.reconstruct(
        markers,
        model=model,
        height_m=height,
        mass_kg=mass,
        sensors=sensors or (),
        sensor_map=sensor_map,
        angles=angles,
        emg=emg,
        channels=channels,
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
    print(describe_solve(summary, _describe(summary)))
    if markers:
        print(f"Markers that the model lacks: {', '.join(summary['unmatched_markers']) or 'none'}")
    print(f"Results are in {out}")
    for warning in summary["warnings"]:
        print(f"warning: {warning}", file=sys.stderr)
    if not result.converged:
        raise typer.Exit(NOT_CONVERGED)


def _describe(summary: Mapping[str, Any]) -> str:
    markers, sensors = len(summary["marker_errors_mm"]), len(summary["sensors"])
    where = " on a treadmill" if summary["belt_mps"] else " over ground" if markers else ""
    errors = {
        "marker_error_mm": f"{markers} markers are within {{:.1f}} mm",
        "acceleration_error_mps2": f"{sensors} sensors' accelerations are within {{:.1f}} m/s²",
        "spin_error_radps": f"{sensors} sensors' rates are within {{:.2f}} rad/s",
        "angle_error_deg": "the angles are within {:.1f}°",
        "emg_error": "the EMG is within {:.0%} of its peak",
    }
    met = [text.format(summary[key]) for key, text in errors.items() if summary[key] is not None]
    force_bw = summary["force_error_bw"]
    forces = "estimated" if force_bw is None else f"within {force_bw:.2f} body weights"
    span = "From {start_s:g} to {end_s:g} s, at {speed_mps:.2f} m/s".format_map(summary)
    return f"{span}{where}, {', '.join(met)} (RMS), and the ground forces are {forces}."
