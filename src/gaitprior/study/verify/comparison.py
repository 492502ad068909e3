"""A row of a verification, and whether a recomputed table says what the published one does."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file

RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-3, 1e-4
_DECIMAL = re.compile(r"([+-]?\d+\.\d+)")
Label = Literal["solved again", "recomputed", "needs a download", "not archived"]


def read_table(path: Path, keys: Sequence[str] | None) -> pd.DataFrame:
    """Its cells as text, indexed by `keys` and by a count among the rows with the same ones."""
    require_file(path)
    try:
        table = pd.read_csv(path, dtype=str, keep_default_na=False).fillna("")
    except ValueError as error:
        raise InputError(f"{path}: damaged, or not a table ({error})") from None
    keys = keys or ["solve" if "solve" in table else table.columns[0]]
    if missing := [key for key in keys if key not in table]:
        raise InputError(f"{path}: has no column {missing[0]!r}")
    repeats = table.groupby(list(keys)).cumcount()
    return table.set_index(list(keys), drop=False).set_index(repeats, append=True)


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


class Check(NamedTuple):
    subject: str
    label: Label
    agrees: bool | None  # None if it could not be checked
    detail: str
