"""The published tables and claims, held against those that the workflow's own jobs make again."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.storage import copy_file, require_file, write_text
from gaitprior.study.claims.hypotheses import MARKER_CLAIMS
from gaitprior.study.plan import Plan
from gaitprior.study.provenance import unstamped
from gaitprior.study.verify import Check

WALKING, MARKERS = "bovi2011", "reconstruction.csv"
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-3, 1e-4
_DECIMAL = re.compile(r"([+-]?\d+\.\d+)")
# The columns that name a row. Other tables go by `solve`, or else by their first column.
_KEYS = {
    "speeds": ["method", "solve"],
    "realism": ["method", "speed_mps"],
    "transition": ["method", "seed"],
    "kinetics": ["method", "speed_mps", "quantity"],
    "targets": ["target", "speed_mps"],
    "reconstruction": ["method", "trial", "markers", "prior"],
    "claims": ["claim", "method"],
}


def table_checks(plan: Plan, tables: list[Path], published: Path, out: Path) -> Iterator[Check]:
    """Check `tables`, which the plan's jobs have made, and keep a copy of each in `out`.

    The published cells then fill those that need a download, and each table that follows from
    other tables is made again. What changes by that rests on cells that were not checked.
    """
    for path in tables:
        copy_file(path, out / path.name)
    for path in tables:
        own, theirs, job = read_table(path), read_table(published / path.name), plan.maker(path)
        if {*job.inputs}.isdisjoint(tables):
            whole = _completed(plan, path.stem, own, theirs)
            write_text(path, whole.to_csv(index=False))
            yield from _scores(path.name, own, whole, theirs)
            continue
        job.run()
        whole = read_table(path)
        if path.stem == "claims":
            yield from _claims(own, whole, theirs, has_markers=plan.out / MARKERS in tables)
        else:
            yield _derived(path.name, list(differences(whole, theirs)), alone=own.equals(whole))


def _completed(plan: Plan, name: str, own: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    if name == "realism" and plan.lacking & {WALKING, "trends", "predsim", "corpus", "marker_sets"}:
        own = own.reindex(published.index.union(own.index, sort=False), fill_value="")  # whole rows
        unscored = own == ""
    elif "gait" in own and WALKING in plan.lacking:
        unscored = (own == "").mul(own["gait"] == "walk", axis="index")
    else:
        return own
    return own.mask(unscored, published.reindex_like(own).fillna(""))


def _scores(
    name: str, own: pd.DataFrame, whole: pd.DataFrame, published: pd.DataFrame
) -> Iterator[Check]:
    found = list(differences(whole, published))
    own_cells, cells = ((table != "").to_numpy().sum() for table in (own, whole))
    yield Check(name, "recomputed", not found, _first(found) or f"{own_cells} cells")
    if cells > own_cells:
        detail = f"{cells - own_cells} more cells, which compare with measurements"
        yield Check(name, "needs a download", None, detail)


def _claims(
    own: pd.DataFrame, whole: pd.DataFrame, published: pd.DataFrame, *, has_markers: bool
) -> Iterator[Check]:
    common = whole.index.intersection(published.index, sort=False)
    if found := list(differences(whole.drop(common), published.drop(common))):
        yield Check("claims.csv", "recomputed", False, _first(found))
    alone, helped, theirs = (table.to_dict("index") for table in (own, whole, published))
    for key in common:
        subject, verdict = "claim {}, {}".format(*key), alone[key]["verdict"]
        found = list(row_differences(helped[key], theirs[key]))
        if int(key[0]) in MARKER_CLAIMS and verdict != "not run" and not has_markers:
            detail = _first(found) or "it follows from reconstruction.csv"
            yield Check(subject, "needs a download", False if found else None, detail)
        else:
            yield _derived(subject, found, alone=alone[key] == helped[key], otherwise=verdict)


def _derived(subject: str, found: list[str], *, alone: bool, otherwise: str = "") -> Check:
    """What rests on published cells cannot be confirmed, but it can contradict them."""
    if alone:
        return Check(subject, "recomputed", not found, _first(found) or otherwise)
    detail = _first(found) or "it follows from the published scores"
    return Check(subject, "needs a download", False if found else None, detail)


def _first(found: list[str]) -> str:
    return "".join(found[:1]) + (f"; and {len(found) - 1} more" if found[1:] else "")


def read_cells(path: Path) -> pd.DataFrame:
    require_file(path)
    try:
        return pd.read_csv(path, dtype=str, keep_default_na=False).fillna("")
    except ValueError as error:
        raise InputError(f"{path}: damaged, or not a table ({error})") from None


def read_table(path: Path) -> pd.DataFrame:
    """Its cells as text, indexed by their keys and by a count among the rows with the same ones."""
    table = unstamped(read_cells(path))
    keys = _KEYS.get(path.stem) or ["solve" if "solve" in table else table.columns[0]]
    if missing := [key for key in keys if key not in table]:
        raise InputError(f"{path}: has no column {missing[0]!r}")
    repeats = table.groupby(keys).cumcount()
    return table.set_index(keys, drop=False).set_index(repeats, append=True)


def differences(own: pd.DataFrame, published: pd.DataFrame) -> Iterator[str]:
    for name in own.columns.symmetric_difference(published.columns):
        yield f"the column {name} is {'not' if name in own else 'only'} published"
    ours, theirs = own.to_dict("index"), published.to_dict("index")
    for key in own.index.union(published.index, sort=False):
        row = " ".join(key[:-1])
        if key in ours and key in theirs:
            yield from (f"{row}: {text}" for text in row_differences(ours[key], theirs[key]))
        else:
            yield f"the row {row} is {'not' if key in ours else 'only'} published"


def row_differences(own: dict[Any, str], published: dict[Any, str]) -> Iterator[str]:
    for name, cell in own.items():
        if name in published and not same(cell, published[name]):
            yield f"{name} is {cell!r}, but {published[name]!r} is published"


def same(first: str, second: str) -> bool:
    """Numbers agree within the tolerances, and those inside a text within their last digit."""
    if first == second:
        return True
    try:
        return bool(np.isclose(float(first), float(second), RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE))
    except ValueError:
        ours, theirs = _DECIMAL.split(first), _DECIMAL.split(second)
    return ours[::2] == theirs[::2] and all(
        abs(float(a) - float(b)) < 1.5 * 10 ** -len(a.partition(".")[2])
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )
