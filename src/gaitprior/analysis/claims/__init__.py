"""The paper's claims, each judged by a criterion that was fixed before its first run."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from gaitprior.analysis.claims import hypotheses, markers, speeds
from gaitprior.analysis.claims.findings import Claim, Evidence, Finding, NotRunError

COLUMNS = ("claim", "method", "paper", "ours", "verdict", "solves", "prior_minutes", "criterion")


def claims_table(
    prior_minutes: Mapping[str, float],
    realism: pd.DataFrame,
    transition: pd.DataFrame,
    experiments: Mapping[str, pd.DataFrame],
) -> pd.DataFrame:
    """A row for each claim and each method of `prior_minutes`. `experiments` are by question."""
    rows = [
        row | {"method": method, "prior_minutes": minutes}
        for method, minutes in prior_minutes.items()
        for row in (
            *_judged(speeds.CLAIMS, speeds.Sweep(method, realism, transition)),
            *_judged(
                hypotheses.CLAIMS | markers.CLAIMS, hypotheses.Experiments(method, experiments)
            ),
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
