"""IPOPT's linear systems, solved by our own factorisation, which it loads as if it were MA27.

The unknowns are the free variables, the inequalities' slacks, and the multipliers of the equations
and then of the inequalities. A little is taken off the equations' diagonal, after which any order
of elimination will do, and refinement against the true matrix undoes it.
"""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import scipy.sparse as sp

from gaitprior.nlp.fronts import EARLY, LATE, USUAL
from gaitprior.nlp.ldl import Factors
from gaitprior.nlp.mesh import EVERY_NODE
from gaitprior.nlp.solver import Program

# The shift is this share of a row's sum of squares. Less is lost in rounding. More loosens the
# steep rows of a fine mesh, so that a minimum looks like a saddle.
_SHIFT, _LEAST_SQUARES = 1e-14, 1e5
_REFINEMENTS = 10
_GOOD, _POOR = 1e-7, 1e-3  # residuals, over the right-hand side


class PoorResidual(Exception):
    """The system needs a factorisation that pivots."""


class Systems:
    """Those of one run of IPOPT. Its methods take what ma27.c is given."""

    def __init__(self, library: ctypes.CDLL, program: Program) -> None:
        self._library = library
        is_free, is_equation = np.not_equal(*program.bounds), np.equal(*program.constraint_bounds)
        nodes = {
            "variable": program.variable_nodes[is_free],
            "slack": program.constraint_nodes[~is_equation],
            "equation": program.constraint_nodes[is_equation],
            "inequality": program.constraint_nodes[~is_equation],
        }
        self._nodes = np.concatenate(list(nodes.values()))
        self._kinds = np.repeat(list(nodes), [*map(len, nodes.values())])

    def analyse(self, entries: int, *places: Any) -> None:
        rows, columns = (np.ctypeslib.as_array(each, (entries,)) - 1 for each in places)
        size, is_diagonal = len(self._kinds), rows == columns
        ends = np.append(rows[~is_diagonal], columns[~is_diagonal])
        is_multiplier = np.isin(self._kinds, ("equation", "inequality"))
        # Slacks and elastic residuals go first: each gives its row's multiplier a true pivot.
        is_residual = ~is_multiplier & (np.bincount(ends, minlength=size) <= 1)
        turns = np.where(is_residual | (self._kinds == "inequality"), EARLY, USUAL)
        turns[self._nodes == EVERY_NODE] = LATE
        self._factors = Factors(self._library, rows, columns, turns, is_multiplier)

        is_equation = (self._kinds == "equation")[rows]
        self._shifted = np.flatnonzero(is_equation & is_diagonal)
        self._slopes = np.flatnonzero(is_equation & ~is_diagonal)
        self._half = np.where(is_diagonal, 0.5, 1.0)  # the triangle and its transpose both hold it
        self._triangle = sp.coo_array((np.zeros(entries), (rows, columns)), shape=(size, size))
        self._transposed = self._triangle.T

    def factorise(self, given: Any) -> int:
        values, rows = np.ctypeslib.as_array(given, self._half.shape).copy(), self._triangle.row
        self._triangle.data = self._transposed.data = self._half * values
        squares = np.bincount(rows[self._slopes], values[self._slopes] ** 2, len(self._kinds))
        values[self._shifted] -= _SHIFT * np.maximum(squares[rows[self._shifted]], _LEAST_SQUARES)
        negative = self._factors.factorise(values)
        return -1 if negative is None else negative

    def solve(self, given: Any) -> None:
        """In place. Each refinement takes the best mix of all the corrections so far."""
        right = np.ctypeslib.as_array(given, self._kinds.shape)
        x, residual, size = np.zeros_like(right), right.copy(), np.linalg.norm(right)
        earlier: list[tuple[np.ndarray, np.ndarray]] = []
        while np.linalg.norm(residual) > _GOOD * size and len(earlier) < _REFINEMENTS:
            step = self._factors.solve(residual)
            effect = self._triangle @ step + self._transposed @ step
            for other_step, other_effect in earlier:
                shared = effect @ other_effect
                step, effect = step - shared * other_step, effect - shared * other_effect
            if not 0 < (length := np.linalg.norm(effect)) < np.inf:
                break
            earlier.append((step / length, effect / length))
            share = residual @ effect / length**2
            x, residual = x + share * step, residual - share * effect
        if not np.linalg.norm(residual) <= _POOR * size:
            raise PoorResidual
        right[:] = x


_current = threading.local()
_INTEGERS, _REALS = ctypes.POINTER(ctypes.c_int), ctypes.POINTER(ctypes.c_double)
_SIGNATURES = {
    "analyse": ctypes.CFUNCTYPE(None, ctypes.c_int, _INTEGERS, _INTEGERS),
    "factorise": ctypes.CFUNCTYPE(ctypes.c_int, _REALS),
    "solve": ctypes.CFUNCTYPE(None, _REALS),
}
_CALLBACKS = {
    name: signature(lambda *given, name=name: _current.call(name, *given))
    for name, signature in _SIGNATURES.items()
}


@contextmanager
def serving(
    library: ctypes.CDLL, program: Program, fail: Callable[[BaseException], None]
) -> Iterator[dict[str, Any]]:
    """Yield the options with which IPOPT, in this thread, has its systems solved here."""
    systems, has_failed = Systems(library, program), False

    def call(name: str, *given: Any) -> Any:
        nonlocal has_failed
        try:
            return -1 if has_failed else getattr(systems, name)(*given)
        except BaseException as error:  # it cannot pass through C
            has_failed = True
            fail(error)
            return -1

    for name, callback in _CALLBACKS.items():
        hook = ctypes.c_void_p.in_dll(library, f"ma27_{name}")
        hook.value = ctypes.cast(callback, ctypes.c_void_p).value
    _current.call = call
    try:
        yield {"linear_solver": "ma27", "hsllib": library._name, "linear_system_scaling": "none"}
    finally:
        del _current.call
