"""The differences between gaits, and how far they hold when those are solved again."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior.analysis.catalogue import MEASURES, measure, shown_in
from gaitprior.analysis.sides import SIDE_NAMES
from gaitprior.ocp.solution import Solution

AS_GIVEN, NO_PRIOR = "as_given", "prior_x0"
CHANGES_SIGN, REVERSED = "changes sign", "changes sign without the prior"
HIDDEN = "the prior hides over half"


class Pair(NamedTuple):
    a: Solution
    b: Solution

    @property
    def converged(self) -> bool:
        return self.a.converged and self.b.converged


def effects(variants: Mapping[str, Mapping[str, Solution]]) -> pd.DataFrame:
    """The rows of `_of_pair` for each gait against the first, with `a_name` and `b_name`.

    Each variant has the gaits by name. If all are symmetric, the right side stands for both.
    """
    first, *others = given = variants[AS_GIVEN]
    sides = ("r", "l") if any(gait.scenario.full_cycle for gait in given.values()) else ("r",)
    tables = [
        _of_pair({v: Pair(own[first], own[name]) for v, own in variants.items()}, sides).assign(
            a_name=first, b_name=name
        )
        for name in others
    ]
    return pd.concat(tables, ignore_index=True)


def _of_pair(variants: Mapping[str, Pair], sides: tuple[str, ...]) -> pd.DataFrame:
    """A row for each measure and side, with `a`, `b` and the `effect` b − a of the pair `AS_GIVEN`.

    A measure that a gait lacks is empty.
    Other pairs add a column each, empty if either solve failed, and `lowest`, `highest` and `flag`.
    """
    given = variants[AS_GIVEN]
    a, b = (_measures(solution, sides) for solution in given)
    table = pd.DataFrame({"a": a, "b": b, "effect": b - a})
    others = {name: pair for name, pair in variants.items() if name != AS_GIVEN}
    for name, pair in others.items():
        table[name] = np.nan
        if pair.converged:
            table[name] = _measures(pair.b, sides) - _measures(pair.a, sides)
    if others:
        found = table[["effect", *others] if given.converged else list(others)]
        table = table.assign(lowest=found.min(axis=1), highest=found.max(axis=1))
        table["flag"] = [_flag(key[0], found.loc[key]) for key in table.index]
    return table.rename_axis(["measure", "side"]).reset_index()


def _flag(name: str, by_variant: pd.Series) -> str:
    decimals = MEASURES[name].decimals
    shown = by_variant.round(decimals)
    for flag, among in (CHANGES_SIGN, shown.drop(NO_PRIOR)), (REVERSED, shown):
        if among.min() < 0 < among.max():
            return flag
    given = np.maximum(abs(by_variant.get("effect", np.nan)), 10.0**-decimals)
    return HIDDEN if name != "prior_surprise" and abs(by_variant[NO_PRIOR]) > 2 * given else ""


def _measures(solution: Solution, sides: tuple[str, ...]) -> pd.Series:
    names = shown_in("compare")
    of_legs = [name for name in names if MEASURES[name].legs and len(sides) > 1]
    by_side = {SIDE_NAMES[side]: measure(solution, of_legs, side) for side in sides}
    by_side["both"] = measure(solution, (name for name in names if name not in of_legs))
    values = {(n, side): own[n] for n in names for side, own in by_side.items() if n in own}
    return pd.Series(values, dtype=float)
