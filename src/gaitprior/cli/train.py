"""`gaitprior train`."""

from pathlib import Path
from typing import Annotated

import typer

from gaitprior.base.settings import read_yaml, validate
from gaitprior.prior.settings import PriorSettings


def train(
    recordings: Annotated[
        Path, typer.Argument(metavar="TRIALS.csv|FOLDER", help="A sheet, or a folder of .b3d.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    start: Annotated[
        str, typer.Option(metavar="shipped|new|PRIOR", help="The prior to fine-tune, or none.")
    ] = "shipped",
    hold_out: Annotated[
        list[str] | None, typer.Option(metavar="PERSON", help="Only score them. Repeatable.")
    ] = None,
    files: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the sheet's paths start.")
    ] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="X.yaml", help="Such as 'epochs: 80'.")
    ] = None,
) -> None:
    """Fine-tune the prior on your recordings, or train a new one."""
    import pandas as pd  # slow, and only needed here

    from gaitprior.api import train as own

    given = {str(key): value for key, value in read_yaml(settings).items()} if settings else {}
    # Checked here too, so that a message names the file.
    validate(PriorSettings, {k: v for k, v in given.items() if k != "corpus"}, source=str(settings))
    prior = own.train(recordings, out, start=start, hold_out=hold_out or (), files=files, **given)
    scores = pd.read_csv(out / own.SCORES_FILE).drop(columns=["person", "channels"])
    print("How well people who were not trained on are reconstructed (lower is better):")
    means = scores.groupby(["role", "prior"], sort=False).mean().reset_index()
    print(means.to_string(index=False, float_format="{:.3f}".format))
    print(f"The prior is {prior}. Give it to simulate as --prior.")
