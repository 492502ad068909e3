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
    missed: str = ""  # the parts of the criterion that are not met
    behind: pd.DataFrame | None = None  # the rows that it rests on, of any one kind of table
    control: str = ""  # how the same criterion judges the control, if it compares with none itself

    @property
    def solves(self) -> str:
        if self.behind is None:
            return ""
        if "status" in self.behind:
            return counted((self.behind["status"] == "converged").sum(), len(self.behind))
        return counted(*self.behind[["solves_converged", "solves_tried"]].sum())


class Claim(NamedTuple):
    paper: str
    judge: Callable[[Evidence], Finding]
    criterion: str


class NotRunError(Exception):
    """What a claim needs was not run. A solve that was run and failed counts against it instead."""


def verdict(wholly: bool | np.bool_, partly: bool | np.bool_) -> Verdict:
    return "reproduced" if wholly else "partly" if partly else "not reproduced"


def finding(
    ours: str, parts: Mapping[str, bool | np.bool_], partly: bool | np.bool_, behind: pd.DataFrame
) -> Finding:
    """Reproduced if every part of the criterion is met. Each is named by what its miss means."""
    missed = "; ".join(name for name, met in parts.items() if not met)
    return Finding(ours, verdict(not missed, partly), missed, behind)


def controlled(judge: Callable[[Evidence], Finding], evidence: Evidence) -> Finding:
    """A verdict that the same method earns without its prior says nothing of the prior."""
    own, name = judge(evidence), f"{evidence.method}_no_prior"
    try:
        control = judge(evidence._replace(method=name)).verdict
    except NotRunError:
        control = "not run"
    own = own._replace(control=f"{name}: {control}")
    if own.verdict in ("reproduced", "partly") and control in ("reproduced", own.verdict):
        missed = filter(None, (own.missed, "the control meets as much of the criterion"))
        return own._replace(verdict="not comparable", missed="; ".join(missed))
    return own


def above(values: pd.Series, control: pd.Series) -> bool:
    """Whether each seed's value is above every one of the control. Mere means differ by chance."""
    return bool(values.min() > control.max())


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
