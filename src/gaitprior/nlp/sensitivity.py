"""How a program's optimum moves with some variables that it held."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import splu

from gaitprior.nlp import native
from gaitprior.nlp.ma27 import PoorResidual, Systems
from gaitprior.nlp.solver import Program, Run

_LEAST_SLACK = 1e-8
_DAMPINGS = (1e-6, 1e-2, 1.0)  # an optimum that is flat, or not quite reached, needs a later one


def sensitivity(program: Program, run: Run, barrier: float, held: np.ndarray) -> np.ndarray:
    """The derivative of every variable by each of those at the places `held`, in columns.

    It is that of the conditions of optimality, under the `barrier` with which the run ended.
    """
    x, constraint_bounds = run.x, program.constraint_bounds
    is_free, is_equation = np.not_equal(*program.bounds), np.equal(*constraint_bounds)
    upper = _filled(program.hessian_pattern, program.hessian(x, 1.0, run.multipliers.constraints))
    hessian = (upper + sp.triu(upper, 1).T).tocsr()[is_free]
    jacobian = _filled(program.jacobian_pattern, program.jacobian(x)).tocsr()
    jacobian = jacobian[np.argsort(~is_equation, kind="stable")]

    def stiffness(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        return np.sum(barrier / np.maximum(np.abs(values - bounds), _LEAST_SLACK) ** 2, axis=0)

    walls = np.append(
        stiffness(x, program.bounds)[is_free],
        stiffness(program.constraints(x), constraint_bounds)[~is_equation],
    )
    # As IPOPT lays them out: variables, slacks, equations, inequalities.
    free, slacks, rows = is_free.sum(), (~is_equation).sum(), len(is_equation)
    own = sp.tril(_filled(program.hessian_pattern, upper.data).T.tocsr()[is_free][:, is_free])
    slopes = sp.hstack([jacobian[:, is_free], -sp.eye_array(rows, slacks, k=slacks - rows)]).tocoo()
    size = free + slacks + rows
    places = (
        np.concatenate([own.row, free + slacks + slopes.row, np.arange(size)]),
        np.concatenate([own.col, slopes.col, np.arange(size)]),
    )
    pulls = [hessian[:, held].toarray(), np.zeros((slacks, len(held))), jacobian[:, held].toarray()]
    for damping in _DAMPINGS:
        values = np.concatenate([own.data, slopes.data, walls + damping, np.zeros(rows)])
        if (steps := _solved(program, places, values, -np.vstack(pulls))) is not None:
            break
    moves = np.zeros((len(x), len(held)))
    if steps is not None:
        moves[is_free] = steps[:free]
    moves[held] = np.eye(len(held))
    return moves


def _filled(pattern: sp.csc_array, values: np.ndarray) -> sp.csc_array:
    return sp.csc_array((values, pattern.indices, pattern.indptr), shape=pattern.shape)


def _solved(
    program: Program, places: tuple[np.ndarray, np.ndarray], values: np.ndarray, right: np.ndarray
) -> np.ndarray | None:
    """The solutions of a system, given its lower triangle. None if it is not that of a minimum."""
    if not (library := native.library()):
        lower = sp.csc_array((values, places))
        return np.asarray(splu(sp.csc_array(lower + sp.tril(lower, -1).T)).solve(right))
    systems, solutions = Systems(library, program), np.array(right.T, order="C")
    systems.analyse(len(values), *(each + 1 for each in places))
    if systems.factorise(values) != program.constraint_bounds.shape[1]:
        return None
    try:
        for solution in solutions:
            systems.solve(solution)
    except PoorResidual:
        return None
    return solutions.T
