"""The paper's claims, each judged by a criterion that was fixed before its first run."""

from collections.abc import Mapping

import pandas as pd

from gaitprior.prior.density import Prior
from gaitprior.study.claims import hypotheses, speeds
from gaitprior.study.claims.findings import Evidence, Finding, NotRunError

COLUMNS = ("claim", "method", "paper", "ours", "verdict", "solves", "prior_minutes", "criterion")


def claims_table(
    priors: Mapping[str, Prior],
    realism: pd.DataFrame,
    transition: pd.DataFrame,
    experiments: Mapping[str, pd.DataFrame],
) -> pd.DataFrame:
    """A row for each claim and each method of `priors`. `experiments` are by question."""
    tables, rows = {**experiments, "realism": realism, "transition": transition}, []
    for number, (paper, judge, criterion) in sorted((speeds.CLAIMS | hypotheses.CLAIMS).items()):
        for method, prior in priors.items():
            try:
                finding = judge(Evidence(method, tables))
            except NotRunError as reason:
                finding = Finding(str(reason), "not run")
            rows.append((number, method, paper, *finding, prior.minutes, criterion))
    return pd.DataFrame(rows, columns=list(COLUMNS))
