from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

from gaitprior.analysis.size import leg_length_m
from gaitprior.analysis.trends import reference_trends
from gaitprior.base.storage import write_table
from gaitprior.body.model import Model
from gaitprior.data.black2018 import black2018_cost
from gaitprior.data.fukuchi2018 import fukuchi2018_cadence
from gaitprior.data.lankford2020 import lankford2020_cost
from gaitprior.data.references import load_references


def run(
    table: Path,
    model: Path,
    references: list[Path],
    raw: Annotated[Path | None, Option(help="Without it, only the references are used.")] = None,
) -> None:
    """Tabulate measured cadence, duty factor and cost against speed, at the model's size."""
    length_m = leg_length_m(Model.load(model))
    bands = [band for path in references for band in load_references(path)]
    trends = [reference_trends(bands, length_m)]
    if raw:
        trends += [fukuchi2018_cadence(raw, length_m), lankford2020_cost(raw), black2018_cost(raw)]
    write_table(table, pd.concat(trends))
    print(f"at a leg length of {length_m:.3f} m")
