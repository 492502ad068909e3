from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

from gaitprior.analysis.claims import claims_table
from gaitprior.base.storage import write_table
from gaitprior.prior.density import Prior
from gaitprior.study.tables import by_question


def run(
    table: Path,
    realism: Path,
    transition: Path,
    method: Annotated[list[str], Option(metavar="NAME=PRIOR")],
    experiment: Annotated[list[str] | None, Option(metavar="QUESTION=TABLE")] = None,
) -> None:
    """Judge the paper's claims."""
    priors = (argument.partition("=") for argument in method)
    minutes = {name: Prior.load(Path(path)).minutes for name, _, path in priors}
    sweep = pd.read_csv(realism), pd.read_csv(transition)
    claims = claims_table(minutes, *sweep, by_question(experiment or ()))
    write_table(table, claims)
    print(claims[["claim", "method", "verdict"]].to_string(index=False))
