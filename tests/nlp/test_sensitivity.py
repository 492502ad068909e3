import numpy as np
import pytest
import scipy.sparse as sp

from gaitprior.nlp import ipopt, native
from gaitprior.nlp.sensitivity import sensitivity
from gaitprior.nlp.solver import Limits

BARRIER = 1e-2


class Tilted:
    """The lowest x + p·y with y ≤ −0.8 + p/10, on a circle of radius 1 + p. It holds p."""

    start = np.array([-0.6, -1.5, 0.0])
    constraint_bounds = np.array([[-np.inf, 0.0], [-0.8, 0.0]])
    variable_nodes, constraint_nodes = np.zeros(3, int), np.zeros(2, int)
    jacobian_pattern = sp.csc_array(np.ones((2, 3)))
    hessian_pattern = sp.csc_array(np.triu(np.ones((3, 3))))

    def __init__(self, p):
        self.bounds = np.array([[-1.4, -3, p], [3, 3, p]])

    def objective(self, v):
        return v[0] + v[2] * v[1]

    def gradient(self, v):
        return np.array([1, v[2], v[1]])

    def constraints(self, v):
        return np.array([v[1] - v[2] / 10, v[:2] @ v[:2] - (1 + v[2]) ** 2])

    def jacobian(self, v):
        return np.array([0, 2 * v[0], 1, 2 * v[1], -0.1, -2 * (1 + v[2])])

    def hessian(self, v, factor, multipliers):
        bend = 2 * multipliers[1]
        return np.array([bend, 0, bend, 0, factor, -bend])


@pytest.mark.parametrize("compiled", [True, False])
def test_it_is_how_the_optimum_moves(compiled, monkeypatch):
    if not compiled:
        monkeypatch.setattr(native, "library", lambda: None)
    limits = Limits(99, 1e-10, 1e-10, BARRIER, BARRIER, 1e-10)
    below, run, above = (ipopt.minimise(Tilted(p), limits) for p in (0.499, 0.5, 0.501))
    moves = sensitivity(Tilted(0.5), run, BARRIER, np.array([2]))
    assert moves[:, 0] == pytest.approx((above.x - below.x) / 0.002, rel=1e-3)
