"""Which published tables the present code made."""

from collections.abc import Iterator
from pathlib import Path

from gaitprior.study.plan import Plan
from gaitprior.study.provenance import outdated
from gaitprior.study.verify import Check
from gaitprior.study.verify.tables import read_cells


def age_checks(plan: Plan, published: Path) -> Iterator[Check]:
    """A row for each table that other code made, or that is missing, and one for all the rest."""
    current, paths = 0, sorted(published.glob("*.csv"))
    for path in paths:
        if reason := outdated(read_cells(path), plan.code_of(path.name)):
            yield Check(path.name, "older than its code", None, reason)
        else:
            current += 1
    if current:
        yield Check("tables", "of this code", True, f"{current} of {len(paths)}")
    for path in plan.extras.results + plan.sealed.results:
        if path.suffix == ".csv" and not (published / path.name).exists():
            yield Check(path.name, "not published", None, "extras or sealed makes it")
