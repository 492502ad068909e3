"""Sparse symmetric systems of one pattern, solved by ldl.c."""

import ctypes
from pathlib import Path

import numpy as np

from gaitprior.nlp import fronts
from gaitprior.nlp.cache import cache_path, cached
from gaitprior.nlp.native import address, aligned_zeros

_CODE = Path(fronts.__file__).read_text(encoding="utf-8")  # ldl.c trusts a plan with its memory
_SINGULAR, _TOO_NEGATIVE = -1, -2


class Factors:
    """L·D·Lᵀ without pivoting. `fronts.analyse` explains the arguments; repeated places add up."""

    def __init__(
        self,
        library: ctypes.CDLL,
        rows: np.ndarray,
        columns: np.ndarray,
        turns: np.ndarray,
        is_multiplier: np.ndarray,
    ) -> None:
        pattern = rows, columns, turns, is_multiplier
        path = cache_path("fronts", _CODE, *(np.asarray(each, np.intc) for each in pattern))
        self._plan = cached(path, lambda: fronts.analyse(*pattern))
        self._library, self._entries = library, len(rows)
        self._multipliers = int(is_multiplier.sum())
        self._factor, self._work = map(aligned_zeros, self._plan["sizes"])
        library.ldl_factorise.restype = ctypes.c_int64

    def factorise(self, values: np.ndarray) -> int | None:
        """The number of negative eigenvalues, or None if a pivot is zero.

        Any more than the multipliers count as one more, and leave no factors to solve with.
        """
        values = np.ascontiguousarray(values, float).reshape(self._entries)
        table, *indices = (self._plan[n] for n in ("fronts", "places", "sources", "targets"))
        arrays = map(address, (*indices, values, self._factor, self._work))
        negative = self._library.ldl_factorise(address(table), len(table), *arrays)
        return {_SINGULAR: None, _TOO_NEGATIVE: self._multipliers + 1}.get(negative, negative)

    def solve(self, right: np.ndarray) -> np.ndarray:
        order, table, rows = (self._plan[name] for name in ("order", "fronts", "rows"))
        ordered, x = right[order].astype(float), np.empty(len(order))
        arrays = map(address, (rows, self._factor, ordered, self._work))
        self._library.ldl_solve(address(table), len(table), *arrays)
        x[order] = ordered
        return x
