import itertools
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp

from gaitprior.base.interrupts import exit_on_sigterm
from gaitprior.nlp import ipopt, ldl, native
from gaitprior.nlp.solver import Limits, Status

CALLBACKS = ["objective", "gradient", "constraints", "jacobian", "hessian"]


class Circle:
    """The lowest x + y on the unit circle."""

    start = np.array([1.0, -0.5])
    bounds = np.array([[-2.0, -2.0], [2.0, 2.0]])
    constraint_bounds = np.ones((2, 1))
    variable_nodes, constraint_nodes = np.zeros(2, int), np.zeros(1, int)
    jacobian_pattern = sp.csc_array(np.ones((1, 2)))
    hessian_pattern = sp.eye_array(2, format="csc")

    def objective(self, x):
        return x.sum()

    def gradient(self, x):
        return np.ones(2)

    def constraints(self, x):
        return np.array([x @ x])

    def jacobian(self, x):
        return 2 * x

    def hessian(self, x, factor, multipliers):
        return np.full(2, 2 * multipliers[0])


def disturbed(callback, disturb):
    """A program that calls `disturb` in the second call of a callback; and the list of calls."""
    program, calls = Circle(), []
    original = getattr(program, callback)

    def function(*arguments):
        calls.append(callback)
        if len(calls) == 2:
            disturb()
        return original(*arguments)

    setattr(program, callback, function)
    return program, calls


def test_a_known_minimum_is_found_in_silence(capfd):
    run = ipopt.minimise(Circle(), Limits(50, tolerance=1e-9))
    assert run.status == Status.CONVERGED
    np.testing.assert_allclose(run.x, -np.sqrt(0.5), atol=1e-7)
    assert capfd.readouterr() == ("", "")


def test_multipliers_come_out_and_go_back_in():
    bounded, limits = Circle(), Limits(50, tolerance=1e-6, first_barrier=1e-7)
    bounded.bounds = np.array([[-0.6, -2.0], [2.0, 2.0]])
    run = ipopt.minimise(bounded, limits._replace(first_barrier=0.1))
    np.testing.assert_allclose(run.x, [-0.6, -0.8], atol=1e-5)
    np.testing.assert_allclose(np.concatenate(run.multipliers), [0.625, -0.25, 0], atol=1e-5)
    bounded.start = run.x
    warm, cold = (ipopt.minimise(bounded, limits, given) for given in (run.multipliers, None))
    assert warm.iterations <= 1 < cold.iterations


def test_a_solve_runs_outside_the_main_thread():
    with ThreadPoolExecutor() as pool:
        assert (
            pool.submit(ipopt.minimise, Circle(), Limits(100)).result().status == Status.CONVERGED
        )


def test_a_failure_is_a_status():
    run = ipopt.minimise(Circle(), Limits(2))
    assert (run.status, run.iterations) == ("iteration limit reached", 2)
    impossible = Circle()
    impossible.constraint_bounds = np.full((2, 1), 100.0)
    assert "feasible" in ipopt.minimise(impossible, Limits(100)).status


@pytest.mark.parametrize("callback", CALLBACKS)
def test_an_exception_in_a_callback_stops_the_solve(callback):
    program, calls = disturbed(callback, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ipopt.minimise(program, Limits(100))
    assert len(calls) == 2


def test_sigterm_stops_the_solve():
    program, calls = disturbed("hessian", lambda: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"), exit_on_sigterm():
        ipopt.minimise(program, Limits(100))
    assert len(calls) == 2


@pytest.mark.usefixtures("usual_interrupts")
def test_ctrl_c_in_a_callback_stops_the_solve():
    program, calls = disturbed("hessian", lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        ipopt.minimise(program, Limits(100))
    assert len(calls) == 2
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.usefixtures("usual_interrupts")
def test_ctrl_c_between_callbacks_stops_the_solve():
    """A signal that arrives while IPOPT factorises is handled outside of any callback's body."""

    def interrupt_on_entry(frame, event, _):
        if event == "call" and frame.f_code.co_name == "eval_buffer":
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    program, calls = disturbed("hessian", lambda: sys.setprofile(interrupt_on_entry))
    with pytest.raises(KeyboardInterrupt):
        ipopt.minimise(program, Limits(100))
    assert len(calls) == 2


@pytest.mark.skipif(not native.library(), reason="needs a C compiler")
@pytest.mark.parametrize("good_solves", [0, 4, 10_000])
def test_mumps_takes_over_where_the_residual_turns_poor(good_solves, monkeypatch, caplog):
    solve, count, limits = ldl.Factors.solve, itertools.count(), Limits(50, tolerance=1e-9)
    usual = ipopt.minimise(Circle(), limits)
    monkeypatch.setattr(ldl.Factors, "solve", lambda *x: solve(*x) * (next(count) < good_solves))
    with caplog.at_level("INFO"):
        run = ipopt.minimise(Circle(), limits)
    assert ("MUMPS takes over" in caplog.text) == (good_solves < 100)
    assert run.status == Status.CONVERGED
    np.testing.assert_allclose(run.x, usual.x, atol=1e-7)
    assert abs(run.iterations - usual.iterations) <= 2  # it goes on, and does not start again
    count = itertools.count()
    assert ipopt.minimise(Circle(), Limits(2), max_iter=50).status == Status.CONVERGED


class FineMesh:
    """Second differences fix all but the last variable, in which alone the objective is convex."""

    size = 1000
    start = np.append(np.zeros(size), 1)
    bounds = np.tile([[-np.inf], [np.inf]], size + 1)
    constraint_bounds = np.ones((2, size))
    variable_nodes, constraint_nodes = np.arange(size + 1), np.arange(size)
    differences = sp.diags_array([1.0, -2.0, 1.0], offsets=[-1, 0, 1], shape=(size, size))
    jacobian_pattern = sp.hstack([size**2 * differences, sp.csc_array((size, 1))], format="csc")
    hessian_pattern = sp.eye_array(size + 1, format="csc")
    curvature = np.append(np.full(size, -100.0), 1)

    def objective(self, x):
        return self.curvature @ x**2 / 2

    def gradient(self, x):
        return self.curvature * x

    def constraints(self, x):
        return self.jacobian_pattern @ x

    def jacobian(self, x):
        return self.jacobian_pattern.data

    def hessian(self, x, factor, multipliers):
        return factor * self.curvature


def test_steep_rows_do_not_make_a_minimum_look_like_a_saddle():
    run = ipopt.minimise(FineMesh(), Limits(2, tolerance=1e-3))
    assert run.x[-1] == pytest.approx(0, abs=1e-6)  # a corrected Hessian would take a short step
