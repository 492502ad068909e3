"""A problem as the nonlinear programs that a solver takes: exact, or with elastic equations."""

from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

import numpy as np
import scipy.sparse as sp

from gaitprior.nlp.assembly import Assembly


class Exact:
    """A `Program`: the weighted sum of some rows, subject to every row that has bounds.

    The `held` variables stay at their start, as do those that no row reads. The `dropped` rows
    bind nothing.
    """

    def __init__(
        self,
        assembly: Assembly,
        start: np.ndarray,
        weights: Mapping[str, float],
        *,
        held: Iterable[str] = (),
        dropped: Iterable[str] = (),
    ) -> None:
        mesh, rows, self._assembly = assembly.mesh, assembly.rows, assembly
        # Summed over the nodes, the objective weighs the same against the barrier on any mesh.
        self._weights = mesh.nodes * rows.pack(weights)
        self._bounded = np.isfinite(rows.lower) | np.isfinite(rows.upper)
        self._bounded &= ~np.isin(rows.names, list(dropped))
        is_unread = np.diff(assembly.jacobian_pattern.indptr) == 0
        is_held = is_unread | np.isin(mesh.names, list(held))
        self.start, self.bounds = start, np.where(is_held, start, [mesh.lower, mesh.upper])
        self.variable_nodes, self.constraint_nodes = mesh.node_of, rows.node_of[self._bounded]
        self.constraint_bounds = np.array([rows.lower, rows.upper])[:, self._bounded]
        self.jacobian_pattern = self._assembly.jacobian_pattern[self._bounded]
        self.hessian_pattern = self._assembly.hessian_pattern
        self._in_jacobian = self._bounded[self._assembly.jacobian_pattern.indices]
        self._values, self._jacobian = Last(self._assembly.values), Last(self._assembly.jacobian)

    def objective(self, x: np.ndarray) -> float:
        return self._weights @ self._values(x)

    def gradient(self, x: np.ndarray) -> np.ndarray:
        return self._weights @ self._jacobian(x)

    def constraints(self, x: np.ndarray) -> np.ndarray:
        return self._values(x)[self._bounded]

    def jacobian(self, x: np.ndarray) -> np.ndarray:
        return self._jacobian(x).data[self._in_jacobian]

    def hessian(self, x: np.ndarray, factor: float, multipliers: np.ndarray) -> np.ndarray:
        weights = factor * self._weights
        weights[self._bounded] = multipliers
        return self._assembly.hessian(x, weights).data

    def convex_hessian(self, x: np.ndarray, factor: float) -> np.ndarray:
        """The objective's curvature alone, without the concave parts that its kernels can drop."""
        return self._assembly.hessian(x, factor * self._weights, convex=True).data


class Elastic:
    """A program whose equations may each miss by a residual r, at a cost of penalty·r²/2.

    Any start is then feasible. With no constraint curvature, its steps are Gauss–Newton steps.
    """

    def __init__(self, exact: Exact, penalty: float) -> None:
        self._exact, self._penalty = exact, penalty
        equal = np.equal(*exact.constraint_bounds)
        self._size, self._residuals = len(exact.start), int(equal.sum())
        self._spread = sp.eye_array(len(equal), format="csc")[:, equal]
        self.start = np.append(exact.start, exact.constraints(exact.start)[equal])
        self.bounds = np.hstack([exact.bounds, np.tile([[-np.inf], [np.inf]], self._residuals)])
        self.constraint_bounds = exact.constraint_bounds
        self.constraint_nodes = exact.constraint_nodes
        self.variable_nodes = np.append(exact.variable_nodes, exact.constraint_nodes[equal])
        self.jacobian_pattern = sp.hstack([exact.jacobian_pattern, self._spread], format="csc")
        diagonal = sp.eye_array(self._residuals)
        self.hessian_pattern = sp.block_diag([exact.hessian_pattern, diagonal], format="csc")

    def objective(self, x: np.ndarray) -> float:
        residuals = x[self._size :]
        return self._exact.objective(x[: self._size]) + self._penalty / 2 * residuals @ residuals

    def gradient(self, x: np.ndarray) -> np.ndarray:
        return np.append(self._exact.gradient(x[: self._size]), self._penalty * x[self._size :])

    def constraints(self, x: np.ndarray) -> np.ndarray:
        return self._exact.constraints(x[: self._size]) - self._spread @ x[self._size :]

    def jacobian(self, x: np.ndarray) -> np.ndarray:
        return np.append(self._exact.jacobian(x[: self._size]), -self._spread.data)

    def hessian(self, x: np.ndarray, factor: float, multipliers: np.ndarray) -> np.ndarray:
        diagonal = np.full(self._residuals, factor * self._penalty)
        return np.append(self._exact.convex_hessian(x[: self._size], factor), diagonal)


T = TypeVar("T")


class Last(Generic[T]):
    """Remembers a function's last result: a solver asks for objective and constraints in turn."""

    def __init__(self, function: Callable[[np.ndarray], T]) -> None:
        self._function, self._x = function, np.empty(0)

    def __call__(self, x: np.ndarray) -> T:
        if not np.array_equal(x, self._x):
            self._result, self._x = self._function(x), x.copy()
        return self._result
