"""`gaitprior compare`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprior.cli.text import NOT_CONVERGED

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = {"a": "A", "b": "B", "effect": "B - A", "prior_x0": "no prior"}
_HEADINGS |= {"lowest": "lowest", "highest": "highest"}


def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="Results of simulate or reconstruct.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Those to set against them.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default B/comparison.")
    ] = None,
    robust: Annotated[
        bool,
        typer.Option(
            "--robust",
            help="Solve both again with other prior weights, starts and a finer mesh: 12 solves.",
        ),
    ] = False,
    scenario: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="X.yaml",
            help="For --robust: gives a gait's own cost terms, or its prior if moved. Repeatable.",
        ),
    ] = None,
) -> None:
    """Tabulate and plot what changes from gait A to gait B."""
    # Slow, and only needed here.
    from gaitprior.api.compare import compared
    from gaitprior.api.export import COMPARISON

    out = out or (b if b.is_dir() else b.parent) / COMPARISON
    table, variants = compared(a, b, robust=robust, out=out, scenario=scenario or ())
    failures = [
        f"Did not converge: {letter} ({name}): {solution.record.status}."
        for name, pair in variants.items()
        for letter, solution in zip("AB", pair, strict=True)
        if not solution.converged
    ]
    print(f"A: {a}", f"B: {b}", describe_effects(table), *failures, sep="\n")
    print(f"Results are in {out}")
    if failures:
        raise typer.Exit(NOT_CONVERGED)


def describe_effects(table: "pd.DataFrame") -> str:
    from gaitprior.analysis.catalogue import MEASURES

    columns = [name for name in _HEADINGS if name in table]
    lines = [["", *(_HEADINGS[name] for name in columns), ""]]
    for row in table.to_dict("records"):
        measure = MEASURES[row["measure"]]
        label = measure.heading if row["side"] == "both" else f"{measure.heading}, {row['side']}"
        cells = [_cell(row[name], measure.decimals, name) for name in columns]
        lines.append([label, *cells, row.get("flag", "")])
    width = max(len(label) for label, *_ in lines)
    return "\n".join(
        f"{label:<{width}}{''.join(f'{cell:>9}' for cell in cells)}  {flag}".rstrip()
        for label, *cells, flag in lines
    )


def _cell(value: float, decimals: int, column: str) -> str:
    if math.isnan(value):
        return "missing" if column in ("a", "b", "effect") else "failed"
    return f"{value:{'' if column in ('a', 'b') else '+'}z.{decimals}f}"
