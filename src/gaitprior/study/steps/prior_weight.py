from pathlib import Path
from typing import Annotated

from typer import Option

from gaitprior.analysis.prior_weight import effects_table
from gaitprior.base.storage import write_table
from gaitprior.study.tables import by_question


def run(table: Path, experiment: Annotated[list[str], Option(metavar="QUESTION=TABLE")]) -> None:
    """Tabulate each experiment's effect against the prior's weight."""
    effects = effects_table(by_question(experiment))
    write_table(table, effects)
    print(effects.to_string(index=False))
