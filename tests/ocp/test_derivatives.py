"""The assembled derivatives, and those that IPOPT is given, against finite differences."""

import numpy as np
import pytest
import scipy.sparse as sp

from gaitprior.nlp.program import Elastic
from gaitprior.ocp.node import HALF_CYCLE, METABOLIC_RATE
from gaitprior.prediction.problem import TERMS

WEIGHTS = {name: 1.0 + i for i, name in enumerate(("prior", *TERMS))}
ROW_KINDS = ["balance", "contact", "tendon", "excitation", METABOLIC_RATE]


def filled(pattern, values):
    return sp.csc_array((values, pattern.indices, pattern.indptr), shape=pattern.shape)


def symmetric(upper):
    assert not sp.tril(upper, -1).nnz
    return upper + sp.triu(upper, 1).T


def test_the_jacobian_of_the_rows(problem, point, assert_derivative):
    assert_derivative(problem.assembly.values, problem.assembly.jacobian(point), point)


@pytest.mark.parametrize("kind", [*ROW_KINDS, *(f"cost/{name}" for name in WEIGHTS)])
def test_the_hessian_of_each_kind_of_row(problem, point, assert_derivative, kind):
    assembly, chosen = problem.assembly, np.char.startswith(problem.rows.names, kind)
    multipliers = chosen * np.random.default_rng(2).normal(size=len(chosen))
    hessian = symmetric(assembly.hessian(point, multipliers))
    assert_derivative(lambda x: multipliers @ assembly.jacobian(x), hessian, point)


@pytest.mark.parametrize("elastic", [False, True], ids=["exact", "elastic"])
@pytest.mark.parametrize("weights", [WEIGHTS, WEIGHTS | {"energy": 0}], ids=["energy", "none"])
def test_a_programs_first_derivatives(problem, point, assert_derivative, weights, elastic):
    program = problem.program(point, weights)
    program = Elastic(program, penalty=0.01) if elastic else program
    x = program.start
    assert_derivative(program.objective, program.gradient(x), x)
    assert_derivative(program.constraints, filled(program.jacobian_pattern, program.jacobian(x)), x)


def test_the_exact_programs_hessian_is_that_of_its_lagrangian(problem, point, assert_derivative):
    program = problem.program(point, WEIGHTS)
    multipliers = np.random.default_rng(3).normal(size=program.constraint_bounds.shape[1])

    def gradient(x):
        jacobian = filled(program.jacobian_pattern, program.jacobian(x))
        return 0.7 * program.gradient(x) + multipliers @ jacobian

    hessian = filled(program.hessian_pattern, program.hessian(point, 0.7, multipliers))
    assert_derivative(gradient, symmetric(hessian), point)


def test_the_elastic_programs_hessian_is_that_of_its_objective(problem, point, assert_derivative):
    program = Elastic(problem.program(point, WEIGHTS | {"prior": 0}), penalty=30)
    x, multipliers = program.start, np.ones(program.constraint_bounds.shape[1])
    hessian = filled(program.hessian_pattern, program.hessian(x, 0.7, multipliers))
    assert_derivative(lambda x: 0.7 * program.gradient(x), symmetric(hessian), x)


def test_the_convex_hessian_drops_the_priors_negative_curvature(problem, point):
    def lowest_share(*, convex):
        multipliers = problem.rows.pack({"cost/prior": 1})
        hessian = symmetric(problem.assembly.hessian(point, multipliers, convex=convex))
        seen = np.flatnonzero(hessian.diagonal())
        values = np.linalg.eigvalsh(hessian[seen][:, seen].toarray())
        return values[0] / values[-1]

    assert lowest_share(convex=False) < -1e-12 < lowest_share(convex=True)


def test_an_elastic_program_starts_on_its_equations(problem, point):
    exact = problem.program(point, WEIGHTS)
    elastic, equations = Elastic(exact, penalty=1), np.equal(*exact.constraint_bounds)
    assert abs(exact.constraints(point)[equations]).max() > 0.1
    np.testing.assert_allclose(elastic.constraints(elastic.start)[equations], 0, atol=1e-12)


def test_a_held_variable_stays_at_its_start(problem, point):
    place = problem.mesh.index[HALF_CYCLE][0]
    lower, upper = problem.program(point, WEIGHTS).bounds[:, place]
    assert lower < point[place] < upper
    assert (
        problem.program(point, WEIGHTS, held=[HALF_CYCLE]).bounds[:, place] == point[place]
    ).all()
