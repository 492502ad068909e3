"""Every verdict of a run, with the solves behind it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from gaitprior.study.claims import solves_behind
from gaitprior.study.claims.findings import Evidence
from gaitprior.study.config import Study
from gaitprior.study.report.tables import Table

_EVIDENCE = {"realism": "realism", "transition": "transition", "markers": "reconstruction"}


def verdicts(study: Study, tables: Mapping[str, Table]) -> list[dict[str, Any]]:
    """The rows of claims.csv. One that was not run gives way to that of claims_extras.csv.

    Each gains `behind`, the status of its solves by name, and `outdated`, as its table has it.
    """
    if "claims" not in tables:
        return []
    rows: dict[tuple[int, str], dict[str, Any]] = {}
    for table in (tables[name] for name in ("claims", "claims_extras") if name in tables):
        for row in table.rows:
            key = row["claim"], row["method"]
            if key not in rows or rows[key]["verdict"] == "not run" != row["verdict"]:
                rows[key] = row | {"outdated": table.outdated}
    evidence = _evidence(study, {name: table.cells for name, table in tables.items()})
    for (claim, method), row in rows.items():
        row["behind"] = {}
        if row["verdict"] != "not run" and "speeds" in tables:
            row["behind"] = solves_behind(claim, Evidence(method, evidence), tables["speeds"].cells)
    return list(rows.values())


def _evidence(study: Study, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    names = study.by_question([name for name in study.evidence(extras=True) if name in tables])
    found = {q: pd.concat([tables[n] for n in own], ignore_index=True) for q, own in names.items()}
    return found | {key: tables[name] for key, name in _EVIDENCE.items() if name in tables}
