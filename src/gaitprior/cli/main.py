"""The `gaitprior` command. docs/outputs.md lists its exit statuses."""

import atexit
import errno
import gc
import io
import json
import logging
import sys
import webbrowser
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

import gaitprior
from gaitprior.base.errors import InputError
from gaitprior.base.interrupts import interrupts_kept
from gaitprior.base.storage import blank_seal, require_folder, sealed, write_own
from gaitprior.cli.compare import compare
from gaitprior.cli.control import challenge, export_mujoco
from gaitprior.cli.dynamics import dynamics, train_dynamics
from gaitprior.cli.fit import fit
from gaitprior.cli.fit_cuff import fit_cuff
from gaitprior.cli.import_model import import_model
from gaitprior.cli.reconstruct import reconstruct
from gaitprior.cli.sweep import sweep
from gaitprior.cli.text import (
    BAD_INPUT,
    INTERRUPTED,
    NOT_CONVERGED,
    OUT_OF_MEMORY,
    describe_file,
    describe_gait,
)
from gaitprior.cli.train import train

# How C++, PyTorch and the loader of libraries say it, in exceptions of no class of their own
_NO_MEMORY = ("std::bad_alloc", "bad allocation", "DefaultCPUAllocator", "failed to map segment")
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Predict muscle-driven 3D walking and running.

    To begin: gaitprior simulate --speed 1.3 --out walk
    """
    if not context.invoked_subcommand:
        print(version("gaitprior") if show_version else context.get_help())


@app.command()
def simulate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    scenario: Annotated[
        Path | None, typer.Argument(metavar="SCENARIO.yaml", help="What differs from a usual walk.")
    ] = None,
    speed: Annotated[str | None, typer.Option(metavar="V|free", help="In m/s.")] = None,
    model: Annotated[Path | None, typer.Option(help="A file from import-model.")] = None,
    prior: Annotated[Path | None, typer.Option(help="A trained prior.")] = None,
    person: Annotated[Path | None, typer.Option(metavar="DIR", help="A result of fit.")] = None,
) -> None:
    """Predict a gait. The options take the place of the scenario's keys."""
    # Slow, and only needed here.
    from gaitprior.api.export import exported_summary, gait_folder
    from gaitprior.api.simulate import inputs_of

    given = {"speed": speed, "model": model, "prior": prior, "person": person}
    base = gaitprior.Scenario.load(scenario) if scenario else gaitprior.Scenario()
    resolved = base.replace(**{key: value for key, value in given.items() if value is not None})
    inputs = [*inputs_of(resolved), scenario] if scenario else inputs_of(resolved)
    gait_folder(out, resolved, inputs).check()
    solution = gaitprior.simulate(resolved)
    gaitprior.export(solution, out)
    print(describe_gait(exported_summary(out)), f"Results are in {out}", sep="\n")
    if not solution.converged:
        raise typer.Exit(NOT_CONVERGED)


@app.command()
def view(
    runs: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders of results.")],
    out: Annotated[
        Path | None, typer.Option(metavar="PAGE.html", help="By default DIR/view.html.")
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Write a page that plays gaits in 3D, and needs no network."""
    # Slow, and only needed here.
    from gaitprior.api.export import PAGE, is_own_page
    from gaitprior.viewer.page import load_runs, page_html

    out = out or (runs[0] if runs[0].is_dir() else runs[0].parent) / PAGE
    if out.is_dir() or out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: --out must name the page, such as view.html")
    solutions = load_runs(runs)
    require_folder(out.parent)
    page = f"{page_html(solutions)}<!-- {blank_seal('page')} -->\n"
    write_own(out, sealed(page.encode(), "page"), is_own_page)
    print(out)
    if sys.stdout.isatty() and not no_open:
        webbrowser.open(out.resolve().as_uri())


@app.command()
def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say what a recording holds.

    It takes a .mot, .sto, .trc, .c3d or .b3d file, and gives SI units.
    """
    found = gaitprior.inspect(file)
    print(json.dumps(found, indent=2) if as_json else describe_file(found))


for command in compare, fit, sweep, reconstruct, import_model, train, fit_cuff:
    app.command()(command)
app.command()(dynamics)
app.command()(train_dynamics)
app.command()(challenge)
app.command()(export_mujoco)


def main(command: typer.Typer = app) -> None:
    """Run a command, and turn bad input, a full disk or a lack of memory into one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gaitprior").setLevel(logging.INFO)
    # Looking for garbage among the imports, and again at the exit, took a tenth of a command.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        with interrupts_kept():
            status = command(standalone_mode=False)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        status = 0
    except Exception as error:
        if not (failure := _failure(error)):
            raise
        status, message = failure
        print(f"error: {message}", file=sys.stderr)
    sys.exit(status)


def _failure(error: Exception) -> tuple[int, str] | None:
    """The exit status and the line for an error, unless it is a fault of the program."""
    if _is_out_of_memory(error):
        return OUT_OF_MEMORY, "out of memory; free some, or use fewer nodes or less data"
    if isinstance(error, InputError):
        return BAD_INPUT, str(error)
    if isinstance(error, typer.TyperException):  # a usage error
        return BAD_INPUT, f"{error.format_message()} See --help."
    if isinstance(error, OSError):
        parts = error.filename, error.strerror or error
        return BAD_INPUT, ": ".join(str(part) for part in parts if part)
    return None


def _is_out_of_memory(error: BaseException | None) -> bool:
    """Whether it is, or was raised in place of one that is."""
    return error is not None and (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or any(words in str(error) for words in _NO_MEMORY)
        or _is_out_of_memory(error.__cause__ or error.__context__)
    )
