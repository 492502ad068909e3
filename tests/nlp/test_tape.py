"""Our interpreter against CasADi's."""

import casadi as ca
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitprior.nlp import native
from gaitprior.nlp.tape import Batched, Tape, record

pytestmark = pytest.mark.skipif(not native.library(), reason="needs a C compiler")

OPERATIONS = [
    *(ca.plus, ca.minus, ca.times, ca.rdivide, ca.fmax, ca.atan2, ca.power, ca.le, ca.lt),
    *(lambda a, b, f=f: f(a) + b for f in (ca.sqrt, ca.exp, ca.log, ca.sin, ca.cos, ca.tanh)),
    lambda a, b: ca.asin(a / 4) - 1 / b,
    lambda a, b: -(a**2) + 2 * b + a**1.5,
]


@given(st.integers(0, 1000), st.sampled_from([1, 31, 32, 33, 70]))
def test_a_random_function_gives_casadi_s_values(seed, rows):
    random = np.random.default_rng(seed)
    x, p = ca.SX.sym("x", 3), ca.SX.sym("p", 2)
    terms = [*ca.vertsplit(x), *ca.vertsplit(p)]
    for number in random.permutation(len(OPERATIONS)):
        a, b = (terms[i] for i in random.integers(len(terms), size=2))
        terms.append(OPERATIONS[number](1 + ca.sin(a) ** 2, 1.5 + ca.cos(b)))
    function = ca.Function("f", [x, p], [ca.vertcat(*terms)])
    inputs = random.normal(size=(rows, 3)), random.normal(size=(rows, 2))
    ours = Tape(native.library(), record(function), rows)(*inputs)
    np.testing.assert_array_equal(ours, Batched(function, rows)(*inputs))
