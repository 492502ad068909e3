from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

from gaitprior.analysis.realism import realism_table
from gaitprior.base.storage import write_table
from gaitprior.data.predsim import predsim_walks
from gaitprior.data.references import load_references
from gaitprior.study.sweep_files import load_sweep


def run(
    table: Path,
    measured: Path,
    solutions: list[Path],
    references: Annotated[list[Path], Option()],
    inputs: Annotated[str, Option(help="Where the model, prior and references came from.")],
    regression: Annotated[Path | None, Option(help="The regression's predictions.")] = None,
    raw: Annotated[Path | None, Option(help="The folder that holds PredSim's walks.")] = None,
) -> None:
    """Score the sweep's methods and the baselines."""
    bands = [band for path in references for band in load_references(path)]
    baselines = load_references(regression) if regression else []
    baselines += predsim_walks(raw) if raw else []
    realism = realism_table(load_sweep(solutions), baselines, bands, pd.read_csv(measured))
    write_table(table, realism.assign(inputs=inputs))
    print(realism.iloc[:, :5].to_string(index=False))
