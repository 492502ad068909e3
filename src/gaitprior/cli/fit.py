"""`gaitprior fit`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import gaitprior
from gaitprior.base.errors import InputError
from gaitprior.cli.text import NOT_CONVERGED, describe_solve

Files = list[Path] | None


def fit(
    motion: Annotated[
        list[Path], typer.Argument(metavar="MOTION...", help="Each trial's angles or markers.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the person.")],
    forces: Annotated[Files, typer.Option(help="Force plates. Once for each trial.")] = None,
    no_forces: Annotated[bool, typer.Option("--no-forces", help="Ignore MOTION's own.")] = False,
    emg: Annotated[Files, typer.Option(help="Raw or envelopes. Once for each trial.")] = None,
    channels: Annotated[Path | None, typer.Option(help="YAML: each channel's muscles.")] = None,
    exam: Annotated[Path | None, typer.Option(help="A sheet of strengths and ranges.")] = None,
    model: Annotated[Path | None, typer.Option(help="The scaled .osim, or its import.")] = None,
    height: Annotated[float | None, typer.Option(metavar="M", help="To scale the body.")] = None,
    mass: Annotated[float | None, typer.Option(metavar="KG", help="To scale the body.")] = None,
    belt: Annotated[float | None, typer.Option(metavar="V", help="A treadmill's m/s.")] = None,
    start: Annotated[float | None, typer.Option(metavar="S", help="On the files' clock.")] = None,
    end: Annotated[float | None, typer.Option(metavar="S", help="On the files' clock.")] = None,
    estimate: Annotated[
        str, typer.Option(metavar="WHAT", help="muscles, contact, both with a comma, or none.")
    ] = "muscles,contact",
    scenario: Annotated[Path | None, typer.Option(help="What was worn, and settings.")] = None,
) -> None:
    """Fit a body and a gait to a person's measured trials.

    'gaitprior simulate --person DIR' then predicts what an edit would change for them.
    """
    from gaitprior.api.export import gait_folder

    if forces and no_forces:
        raise InputError("give --forces or --no-forces, not both")
    settings = gaitprior.Scenario.load(scenario) if scenario else gaitprior.Scenario()
    named = *motion, *(forces or ()), *(emg or ()), channels, exam, model, scenario, settings.prior
    gait_folder(out, settings, [path for path in named if path], fitted=True).check()
    person = gaitprior.fit(
        motion,
        forces=False if no_forces else forces,
        emg=emg,
        channels=channels,
        exam=exam,
        model=model,
        height_m=height,
        mass_kg=mass,
        belt_mps=belt,
        start_s=start,
        end_s=end,
        estimate={word.strip() for word in estimate.lower().split(",")} - {"none"},
        scenario=scenario,
    )
    gaitprior.export(person, out)
    summary = gaitprior.summarise(person)
    print(describe_solve(summary, _describe(summary)), f"Results are in {out}", sep="\n")
    for warning in summary["warnings"]:
        print(f"warning: {warning}", file=sys.stderr)
    if not person.converged:
        raise typer.Exit(NOT_CONVERGED)


def _describe(summary: Mapping[str, Any]) -> str:
    where = "on a treadmill" if summary["on_treadmill"] else "over ground"
    force_bw = summary["force_error_bw"]
    forces = "estimated" if force_bw is None else f"within {force_bw:.3f} body weights"
    lines = [
        "The mean of {strides:.1f} strides at {speed_mps:.2f} m/s {where}. Hips, knees and ankles "
        "are within {angle_error_deg:.1f}° (RMS), and the ground forces are {forces}.".format(
            **summary, where=where, forces=forces
        )
    ]
    known = {
        n: each for n, each in summary["parameters"].items() if n not in summary["undetermined"]
    }
    for name, each in known.items():
        line = "  {name:<32}{value:z7.3f}  ({low:z.3f} to {high:z.3f}), by the {basis}"
        lines.append(line.format(name=name, **each))
    if summary["undetermined"]:
        lines.append(f"Undetermined: {', '.join(summary['undetermined'])}")
    return "\n".join(lines)
