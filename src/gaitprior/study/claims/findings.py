"""What the judges of all claims share: verdicts, and the wording of figures."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

Verdict = Literal["reproduced", "partly", "not reproduced", "not comparable", "not run"]


class Evidence(NamedTuple):
    """The method to judge, and tables of all methods: by question, `realism` and `transition`."""

    method: str
    tables: Mapping[str, pd.DataFrame]

    def rows(self, name: str, if_none: str) -> pd.DataFrame:
        table = self.tables.get(name)
        if table is None or (own := table[table["method"] == self.method]).empty:
            raise NotRunError(if_none)
        return own


class Finding(NamedTuple):
    ours: str
    verdict: Verdict
    solves: str = ""


class Claim(NamedTuple):
    paper: str
    judge: Callable[[Evidence], Finding]
    criterion: str


class NotRunError(Exception):
    """What a claim needs was not run. A solve that was run and failed counts against it instead."""


def verdict(wholly: bool | np.bool_, partly: bool | np.bool_) -> Verdict:
    return "reproduced" if wholly else "partly" if partly else "not reproduced"


def emerged_mps(by_seed_mps: pd.Series) -> float:
    """The mean of a speed that emerged from most of the seeds, and otherwise NaN."""
    return float(by_seed_mps.mean()) if by_seed_mps.notna().mean() > 0.5 else np.nan


def span(values: Iterable[float], spec: str = ".2f") -> str:
    known = sorted(value for value in values if not np.isnan(value))
    ends = dict.fromkeys(format(value, spec) for value in known[:1] + known[-1:])
    return " to ".join(ends) or "unknown"


def mean_and_sd(values: pd.Series, spec: str = ".2f") -> str:
    spread = f" ± {values.std():{spec.lstrip('+')}}" if values.count() > 1 else ""
    return span([values.mean()], spec) + spread


def counted(converged: float, tried: float) -> str:
    return f"{converged:.0f} of {tried:.0f} converged"
