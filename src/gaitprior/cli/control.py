"""The commands that use MuJoCo."""

from pathlib import Path
from typing import Annotated

import typer

import gaitprior

Result = Annotated[Path, typer.Argument(metavar="DIR", help="Results of simulate.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]


def export_mujoco(result: Result, out: Out) -> None:
    """Save a gait and its body, driven by torques, for MuJoCo."""
    gaitprior.export_mujoco(result, out)
    print(f"humanoid.xml and gait.csv are in {out}. The body is driven by torques, not muscles.")
