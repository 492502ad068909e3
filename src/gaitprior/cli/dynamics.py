"""`gaitprior dynamics`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import gaitprior


def dynamics(
    motion: Annotated[Path, typer.Argument(metavar="IK.mot", help="Inverse kinematics.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    model: Annotated[
        Path | None, typer.Option(help="The scaled .osim, or a file from import-model.")
    ] = None,
    height: Annotated[float | None, typer.Option(metavar="M", help="In place of a model.")] = None,
    mass: Annotated[
        float | None, typer.Option(metavar="KG", help="By default the model's.")
    ] = None,
    network: Annotated[Path | None, typer.Option(help="A file from train-dynamics.")] = None,
) -> None:
    """Estimate ground forces and joint moments from joint angles alone."""
    result = gaitprior.dynamics(
        motion, model=model, height_m=height, mass_kg=mass, network=network, out=out
    )
    forces_bw = result.forces_bw
    print(
        f"From {forces_bw.index[0]:g} to {forces_bw.index[-1]:g} s, the vertical force peaks at "
        f"{forces_bw['grf_y_r'].max():.2f} body weights on the right, and at "
        f"{forces_bw['grf_y_l'].max():.2f} on the left.\nResults are in {out}"
    )
    for warning in result.warnings:
        print(f"warning: {warning}", file=sys.stderr)


def train_dynamics(
    recordings: Annotated[Path, typer.Argument(metavar="TRIALS.csv", help="A sheet of trials.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    start: Annotated[Path | None, typer.Option(help="By default the shipped network.")] = None,
    hold_out: Annotated[
        list[str] | None, typer.Option(metavar="PERSON", help="Only score them. Repeatable.")
    ] = None,
    calibrate_on: Annotated[
        list[str] | None, typer.Option(metavar="PERSON", help="They set the uncertainty.")
    ] = None,
    files: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the sheet's paths start.")
    ] = None,
    steps: Annotated[int | None, typer.Option(metavar="N", help="By default 400.")] = None,
) -> None:
    """Fine-tune the network of `dynamics` on your trials with force plates."""
    import pandas as pd  # slow, and only needed here

    from gaitprior.api.train_dynamics import SCORES_FILE

    network = gaitprior.train_dynamics(
        recordings,
        out,
        start=start,
        hold_out=hold_out or (),
        calibrate_on=calibrate_on or (),
        files=files,
        **({} if steps is None else {"steps": steps}),
    )
    scores = pd.read_csv(out / SCORES_FILE).groupby(["role", "network"], sort=False)
    means = scores.mean(numeric_only=True).filter(regex="^(vertical_bw|(hip|knee|ankle)_nm)")
    print("RMS errors before and after. Only those of people who were held out are a test.")
    print(means.reset_index().to_string(index=False, float_format="{:.3f}".format))
    print(f"The network is {network}. Give it to dynamics as --network.")
