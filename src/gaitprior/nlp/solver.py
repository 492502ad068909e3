"""What any solver takes and gives. `ipopt.minimise` is one."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple, Protocol

import numpy as np
import scipy.sparse as sp


class Status(StrEnum):
    CONVERGED = "converged"
    ITERATION_LIMIT = "iteration limit reached"
    INFEASIBLE = "no feasible gait found near the start"
    STALLED = "stalled while infeasible"
    TINY_STEPS = "stalled on tiny steps"
    DIVERGED = "diverged"
    BROKE_DOWN = "no step could be computed"


class Limits(NamedTuple):
    """When to stop, and the barrier that keeps the variables inside their bounds."""

    iterations: int
    tolerance: float = 1e-8  # on the conditions of optimality
    constraint_tolerance: float = 1e-4
    first_barrier: float = 1e-3
    last_barrier: float = 0.0
    barrier_tolerance: float = 1e-4  # how far a bound's slack × multiplier may be from the last


class Multipliers(NamedTuple):
    """The Lagrangian is objective + constraints·g + bounds·x."""

    constraints: np.ndarray
    bounds: np.ndarray  # positive at an upper bound, and negative at a lower


class Program(Protocol):
    """Minimise `objective` within bounds on the variables and on `constraints`.

    Matrices come as the nonzeros of their patterns; the Hessian is its upper triangle.
    """

    start: np.ndarray
    bounds: np.ndarray  # (2, variables)
    constraint_bounds: np.ndarray  # (2, constraints)
    variable_nodes: np.ndarray  # the node of each, or `EVERY_NODE`
    constraint_nodes: np.ndarray
    jacobian_pattern: sp.csc_array
    hessian_pattern: sp.csc_array

    def objective(self, x: np.ndarray) -> float: ...
    def gradient(self, x: np.ndarray) -> np.ndarray: ...
    def constraints(self, x: np.ndarray) -> np.ndarray: ...
    def jacobian(self, x: np.ndarray) -> np.ndarray: ...
    def hessian(self, x: np.ndarray, factor: float, multipliers: np.ndarray) -> np.ndarray: ...


class Run(NamedTuple):
    """The last iterate of a solver, whether or not it converged."""

    x: np.ndarray
    multipliers: Multipliers
    status: Status
    iterations: int
    seconds: float
    evaluation_seconds: float


# The multipliers, if any, are those to start from.
Minimiser = Callable[[Program, Limits, Multipliers | None], Run]
