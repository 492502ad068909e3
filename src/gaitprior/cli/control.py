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


def challenge(
    result: Result,
    out: Out,
    roughness: Annotated[
        float, typer.Option(metavar="M", help="From trough to bump, in metres.")
    ] = 0.0,
    slope: Annotated[float, typer.Option(metavar="PERCENT", help="Of hills, up and down.")] = 0.0,
    payload: Annotated[float, typer.Option(metavar="PERCENT", help="Of body weight.")] = 0.0,
    trials: Annotated[int, typer.Option(help="Each has ground of its own.")] = 50,
    seconds: Annotated[float, typer.Option(help="Of each trial.")] = 20.0,
    seed: Annotated[int, typer.Option(help="Another gives other ground.")] = 0,
    policy: Annotated[Path | None, typer.Option(help="In place of the shipped one.")] = None,
    train: Annotated[
        int, typer.Option(metavar="STEPS", help="First train the policy further on this body.")
    ] = 0,
) -> None:
    """Walk a gait over rough ground, driven by torques, and count its falls."""
    from gaitprior.api import challenge as own  # slow, and only needed here

    table = own.challenge(
        result,
        out,
        roughness_m=roughness,
        slope_percent=slope,
        payload_percent=payload,
        trials=trials,
        seconds=seconds,
        seed=seed,
        policy=policy,
        train_steps=train,
    )
    print(*own.in_words(table), sep="\n")
    if train:
        print(f"The trained policy is {out / own.POLICY}. Give it as --policy.")
    print(f"Results are in {out}; {own.PAGE} plays some of the walks.")
