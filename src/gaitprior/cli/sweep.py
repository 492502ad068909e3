"""`gaitprior sweep`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import gaitprior
from gaitprior.base.errors import InputError
from gaitprior.base.yaml_text import parse_yaml
from gaitprior.cli.text import NOT_CONVERGED


def sweep(
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="KEY=A,B,...",
            help="A dotted key and its values, such as body.loads.torso.mass_kg=0,10,20. "
            "Repeat it for a grid.",
        ),
    ],
    out: Annotated[
        Path,
        typer.Option(metavar="DIR", help="For the results. What it holds is not solved again."),
    ],
    scenario: Annotated[
        Path | None, typer.Argument(metavar="SCENARIO.yaml", help="What all the solves share.")
    ] = None,
    person: Annotated[Path | None, typer.Option(metavar="DIR", help="A result of fit.")] = None,
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="One to draw, in place of the usual six. Repeatable."),
    ] = None,
) -> None:
    """Predict a gait for each value of some keys, and tabulate and plot them."""
    axes: dict[str, list[Any]] = {}
    for key, values in map(_axis, vary):
        if axes.setdefault(key, values) is not values:
            raise InputError(f"--vary: the key {key!r} is given twice")
    base = gaitprior.Scenario.load(scenario) if scenario else gaitprior.Scenario()
    base = base.replace(person=person) if person else base
    result = gaitprior.sweep(base, axes, out=out, measures=measure or ())
    shown = dict.fromkeys(["name", "side", "status", *result.measures])
    print(result.table[list(shown)].to_string(index=False, float_format="{:.4g}".format, na_rep=""))
    print(f"Results are in {out}")
    if not all(solution.converged for solution in result.solutions.values()):
        raise typer.Exit(NOT_CONVERGED)


def _axis(text: str) -> tuple[str, list[Any]]:
    key, _, listed = text.partition("=")
    if not (key.strip() and listed.strip()):
        raise InputError(f"--vary: expected a key and values, as speed=1.0,1.4, not {text!r:.60}")
    line = f"values: [{listed.strip().removeprefix('[').removesuffix(']')}]"
    return key.strip(), parse_yaml(line, source=Path(f"--vary {key}"))["values"]
