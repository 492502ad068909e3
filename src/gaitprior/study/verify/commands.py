"""The commands that read published results."""

import os
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from typer import Argument, Option

from gaitprior import assets
from gaitprior.api.export import export, gait_folder
from gaitprior.api.unlisted import is_own_table
from gaitprior.base.errors import InputError
from gaitprior.base.folders import ResultFolder
from gaitprior.base.settings import unknown
from gaitprior.base.storage import write_table
from gaitprior.study.archive import FILE_NAME, Archive
from gaitprior.study.files import PUBLISHED
from gaitprior.study.verify import Check
from gaitprior.study.verify.solutions import problem_of, rate_change, rebuilt
from gaitprior.study.verify.verify import verify

DISAGREES = 1
_ANSWERS = {True: "yes", False: "NO", None: "unknown"}
_MOST_CORES = 4  # each holds the whole sweep in memory
_SUBJECT_WIDTH = 32

Published = Annotated[Path, Option(metavar="DIR", help="The folder of published results.")]

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command("verify")
def run_checks(
    published: Published = PUBLISHED,
    out: Annotated[Path, Option(metavar="DIR", help="For the tables.")] = Path("results/verify"),
    seed: Annotated[int | None, Option(help="Draws the case to solve again.")] = None,
    solve: Annotated[str | None, Option(metavar="NAME", help="Names that case instead.")] = None,
    download: Annotated[bool, Option("--download", help="Fetch the data not at hand.")] = False,
    cores: Annotated[int, Option(min=1)] = min(os.cpu_count() or 1, _MOST_CORES),
) -> None:
    """Recompute the published solutions, tables and claims, and solve one case again."""
    if out.resolve() == published.resolve():
        raise InputError(f"{out}: --out would replace the published tables")
    seed = random.randrange(10_000) if seed is None else seed
    tables = sorted(published.glob("*.csv"))
    names = ["verification.csv", *(table.name for table in tables)]
    earlier = partial(_unlisted_files, tables=tables)
    with ResultFolder(out, "verification", names, tables, earlier).replacing() as new:
        checks = verify(published, new, seed=seed, solve=solve, download=download, cores=cores)
        rows = [(c.subject, c.label, _ANSWERS[c.agrees], c.detail) for c in checks]
        write_table(new / "verification.csv", pd.DataFrame(rows, columns=list(Check._fields)))
    for subject, label, agrees, detail in [Check._fields, *rows]:
        print(f"{label:<21}{agrees:<9}{subject:<{_SUBJECT_WIDTH}}  {detail}".rstrip())
    count = Counter(check.agrees for check in checks)
    if older := sum(check.label == "older than its code" for check in checks):
        print(f"\nTables that are older than their code, so that a run may change them: {older}")
    print(
        f"\n{count[True]} agree, {count[False]} disagree and {count[None]} could not be checked. "
        f"The table is in {out / 'verification.csv'}"
    )
    if count[False]:
        raise typer.Exit(DISAGREES)


def _unlisted_files(folder: Path, tables: list[Path]) -> Iterator[str]:
    """Those that 0.1.0, which wrote no manifest, left in the folder."""
    if is_own_table(last := folder / "verification.csv", (",".join(Check._fields),), last):
        yield last.name
        for table in tables:
            heading = table.read_text("utf-8", "replace").partition("\n")[0]
            if is_own_table(folder / table.name, (heading,), last):
                yield table.name


@app.command("list")
def list_solves(published: Published = PUBLISHED) -> None:
    """Name the published solves, each with its status."""
    for name, solve in Archive.load(published / FILE_NAME).solves.items():
        print(f"{name}\t{solve.record.status}")


@app.command()
def unpack(
    name: Annotated[str, Argument(metavar="NAME", help="As 'list' prints it.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")],
    published: Published = PUBLISHED,
) -> None:
    """Write one solution as the folder that `gaitprior simulate` writes, with model and prior."""
    archive = Archive.load(published / FILE_NAME)
    if name not in archive.solves:
        raise InputError(f"{published / FILE_NAME}: {unknown('solve', name, archive.solves)}")
    problem = problem_of(archive, name)
    solution = rebuilt(archive, name, problem)
    if change := rate_change(archive, name, problem):
        print(
            "warning: the archive has no muscle's energy, so it is worked out again, "
            f"and their sum differs by {100 * change:+.2g} % from the recorded one"
        )
    model, prior = out / assets.MODEL.name, out / assets.PRIOR.name
    scenario, inputs = solution.scenario.replace(model=model, prior=prior), [published / FILE_NAME]
    gait_folder(out, scenario, inputs).check()
    with ResultFolder(out, "unpacked", [model.name, prior.name], inputs).replacing() as new:
        archive.model.save(new / model.name)
        archive.save_prior(name, new)
    export(replace(solution, scenario=scenario), out)
    print(f"Results are in {out}")
