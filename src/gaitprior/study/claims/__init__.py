"""The paper's claims, each judged by a criterion that its control must fail."""

from collections.abc import Mapping

import pandas as pd

from gaitprior.prior.density import Prior
from gaitprior.study.claims import hypotheses, speeds
from gaitprior.study.claims.findings import Evidence, Finding, NotRunError
from gaitprior.study.marker_cases import Case, Tracked
from gaitprior.study.rows import at_scored_speed

CLAIMS = dict(sorted((speeds.CLAIMS | hypotheses.CLAIMS).items()))
COLUMNS = (
    *("claim", "method", "paper", "ours", "verdict", "solves", "prior_minutes", "criterion"),
    *("missed", "control"),
)


def claims_table(
    priors: Mapping[str, Prior],
    realism: pd.DataFrame,
    transition: pd.DataFrame,
    experiments: Mapping[str, pd.DataFrame],
) -> pd.DataFrame:
    """A row for each claim and each method of `priors`. `experiments` are by question."""
    tables, rows = {**experiments, "realism": realism, "transition": transition}, []
    for number, (paper, _, criterion) in CLAIMS.items():
        for method, prior in priors.items():
            own = _judged(number, Evidence(method, tables))
            found = own.ours, own.verdict, own.solves, prior.minutes
            rows.append((number, method, paper, *found, criterion, own.missed, own.control))
    return pd.DataFrame(rows, columns=list(COLUMNS))


def solves_behind(number: int, evidence: Evidence, sweep: pd.DataFrame) -> dict[str, str]:
    """The status of each solve that a verdict counts, by its name. `sweep` is speeds.csv."""
    behind = _judged(number, evidence).behind
    if behind is None:
        return {}
    if "trial" in behind:
        cases = behind[["method", "trial", "markers", "prior"]].to_numpy()
        names = (Tracked(m, trial, Case(markers=s, prior=p)).name for m, trial, s, p in cases)
        return dict(zip(names, behind["status"], strict=True))
    if "solve" not in behind:  # each row stands for a method's solves at one speed
        key = "scored_mps" if "scored_mps" in behind else "speed"
        asked_mps = pd.to_numeric(sweep["speed"], errors="coerce")
        sweep = sweep.assign(scored_mps=asked_mps.map(at_scored_speed))
        behind = behind[["method", key]].drop_duplicates().merge(sweep)
        behind["solve"] = behind["method"] + "/" + behind["solve"]
    return dict(zip(behind["solve"], behind["status"], strict=True))


def _judged(number: int, evidence: Evidence) -> Finding:
    try:
        return CLAIMS[number].judge(evidence)
    except NotRunError as reason:
        return Finding(str(reason), "not run")
