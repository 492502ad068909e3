"""The sparse factorisation against dense linear algebra."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitprior.nlp import ldl, native

pytestmark = pytest.mark.skipif(not native.library(), reason="needs a C compiler")


@pytest.fixture(autouse=True, scope="module")
def uncached():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ldl, "cached", lambda _, build: build())
        yield


def factorised(matrix, is_multiplier, random):
    """Its entries come in halves, in either triangle, and its unknowns take random turns."""
    entries = sp.triu(matrix, format="coo")
    rows, columns = np.append(entries.row, entries.col), np.append(entries.col, entries.row)
    turns = random.choice(3, len(matrix), p=[0.1, 0.85, 0.05])
    factors = ldl.Factors(native.library(), rows, columns, turns, is_multiplier)
    return factors, factors.factorise(np.tile(entries.data / 2, 2))


@settings(max_examples=60)
@given(st.integers(0, 10_000), st.integers(1, 330), st.floats(0, 8), st.integers(0, 3))
def test_solution_and_inertia_are_those_of_the_dense_matrix(seed, size, neighbours, concave):
    random = np.random.default_rng(seed)
    is_multiplier = random.random(size) < 0.4
    matrix = random.normal(size=(size, size)) * (random.random((size, size)) < neighbours / size)
    matrix = np.triu(matrix, 1) * ~np.outer(is_multiplier, is_multiplier)
    matrix += matrix.T
    diagonal = np.where(is_multiplier, -0.01, 1 + np.abs(matrix) @ ~is_multiplier)
    diagonal[random.permutation(np.flatnonzero(~is_multiplier))[:concave]] *= -30
    matrix += np.diag(diagonal)

    factors, negative = factorised(matrix, is_multiplier, random)
    expected = (np.linalg.eigvalsh(matrix) < 0).sum()
    assert negative == min(expected, is_multiplier.sum() + 1)
    if negative <= is_multiplier.sum():
        right = random.normal(size=size)
        np.testing.assert_allclose(factors.solve(right), np.linalg.solve(matrix, right), atol=1e-7)


@pytest.mark.parametrize("fault", [1.0, np.nan, np.inf])
def test_a_pivot_that_is_zero_or_not_finite_gives_no_inertia(fault):
    matrix, random = np.array([[1.0, 1.0], [1.0, fault]]), np.random.default_rng(0)
    assert factorised(matrix, np.array([False, True]), random)[1] is None
