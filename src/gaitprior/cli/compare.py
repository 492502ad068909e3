"""`gaitprior compare`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprior.cli.text import NOT_CONVERGED

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = {"effect": "change", "prior_x0": "no prior", "lowest": "lowest", "highest": "highest"}


def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="Results of simulate or reconstruct.")],
    others: Annotated[list[Path], typer.Argument(metavar="B...", help="Any to set against them.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default comparison/ in the last B.")
    ] = None,
    robust: Annotated[
        bool,
        typer.Option(
            "--robust",
            help="Solve each again with other prior weights, starts and a finer mesh: 6 times.",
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
    """Tabulate and plot what changes from gait A to each gait B."""
    # Slow, and only needed here.
    from gaitprior.api.compare import compared, named
    from gaitprior.api.export import COMPARISON

    out = out or (others[-1] if others[-1].is_dir() else others[-1].parent) / COMPARISON
    table, variants = compared(named([a, *others]), robust=robust, out=out, scenario=scenario or ())
    failures = [
        f"Did not converge: {name} ({variant}): {solution.record.status}."
        for variant, gaits in variants.items()
        for name, solution in gaits.items()
        if not solution.converged
    ]
    print(describe_effects(table), *failures, sep="\n")
    print(f"Results are in {out}")
    if failures:
        raise typer.Exit(NOT_CONVERGED)


def describe_effects(table: "pd.DataFrame") -> str:
    """The gaits side by side. A robust comparison is too wide for that, and has a block a pair."""
    pairs = [rows for _, rows in table.groupby("b_name", sort=False)]
    if "flag" in table:
        return "\n\n".join(_block([rows]) for rows in pairs)
    return _block(pairs)


def _block(pairs: list["pd.DataFrame"]) -> str:
    from gaitprior.analysis.catalogue import MEASURES

    first = pairs[0]
    measures = [MEASURES[name] for name in first["measure"]]
    sides = ["" if side == "both" else f", {side}" for side in first["side"]]
    labels = ["", *(own.heading + side for own, side in zip(measures, sides, strict=True))]
    shown = [(first, "a", first["a_name"].iloc[0])]
    for rows in pairs:
        shown.append((rows, "b", rows["b_name"].iloc[0]))
        shown += [(rows, name, heading) for name, heading in _HEADINGS.items() if name in rows]
    lines = [label.ljust(max(map(len, labels))) for label in labels]
    for rows, name, heading in shown:
        values = zip(rows[name], measures, strict=True)
        cells = [heading, *(_cell(value, own.decimals, name) for value, own in values)]
        width = 2 + max(map(len, cells))
        lines = [line + cell.rjust(width) for line, cell in zip(lines, cells, strict=True)]
    flags = ["", *first.get("flag", [""] * len(first))]
    return "\n".join(f"{line}  {flag}".rstrip() for line, flag in zip(lines, flags, strict=True))


def _cell(value: float, decimals: int, column: str) -> str:
    if math.isnan(value):
        return "missing" if column in ("a", "b", "effect") else "failed"
    return f"{value:{'' if column in ('a', 'b') else '+'}z.{decimals}f}"
