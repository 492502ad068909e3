"""The paper's claims, each judged by a criterion that was fixed before its first run."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from gaitprior.prior.density import Prior
from gaitprior.study.claims import hypotheses, speeds
from gaitprior.study.claims.findings import Claim, Evidence, Finding, NotRunError

COLUMNS = ("claim", "method", "paper", "ours", "verdict", "solves", "prior_minutes", "criterion")


def claims_table(
    priors: Mapping[str, Prior],
    realism: pd.DataFrame,
    transition: pd.DataFrame,
    experiments: Mapping[str, pd.DataFrame],
) -> pd.DataFrame:
    """A row for each claim and each method of `priors`. `experiments` are by question."""
    rows = [
        row | {"method": method, "prior_minutes": prior.minutes}
        for method, prior in priors.items()
        for row in (
            *_judged(speeds.CLAIMS, speeds.Sweep(method, realism, transition)),
            *_judged(hypotheses.CLAIMS, hypotheses.Experiments(method, experiments)),
        )
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return table.sort_values("claim", kind="stable", ignore_index=True)


def _judged(claims: Mapping[int, Claim[Evidence]], evidence: Evidence) -> Iterator[dict[str, Any]]:
    for number, (paper, judge, criterion) in claims.items():
        try:
            finding = judge(evidence)
        except NotRunError as reason:
            finding = Finding(str(reason), "not run")
        yield {"claim": number, "paper": paper, **finding._asdict(), "criterion": criterion}
