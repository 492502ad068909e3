import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp

from gaitprior.interrupts import exit_on_sigterm
from gaitprior.ocp import ipopt

CALLBACKS = ["objective", "gradient", "constraints", "jacobian", "hessian"]


class Circle:
    """The lowest x + y on the unit circle."""

    start = np.array([1.0, -0.5])
    bounds = np.array([[-2.0, -2.0], [2.0, 2.0]])
    constraint_bounds = np.ones((2, 1))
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
    run = ipopt.minimise(Circle(), {"tol": 1e-9})
    assert run.status == ipopt.CONVERGED
    np.testing.assert_allclose(run.x, -np.sqrt(0.5), atol=1e-7)
    assert capfd.readouterr() == ("", "")


def test_a_solve_runs_outside_the_main_thread():
    with ThreadPoolExecutor() as pool:
        assert pool.submit(ipopt.minimise, Circle(), {}).result().status == ipopt.CONVERGED


def test_a_failure_is_a_status():
    run = ipopt.minimise(Circle(), {"max_iter": 2})
    assert (run.status, run.iterations) == ("iteration limit reached", 2)
    impossible = Circle()
    impossible.constraint_bounds = np.full((2, 1), 100.0)
    assert "feasible" in ipopt.minimise(impossible, {}).status


@pytest.mark.parametrize("callback", CALLBACKS)
def test_an_exception_in_a_callback_stops_the_solve(callback):
    program, calls = disturbed(callback, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ipopt.minimise(program, {})
    assert len(calls) == 2


def test_sigterm_stops_the_solve():
    program, calls = disturbed("hessian", lambda: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"), exit_on_sigterm():
        ipopt.minimise(program, {})
    assert len(calls) == 2


@pytest.mark.usefixtures("usual_interrupts")
def test_ctrl_c_in_a_callback_stops_the_solve():
    program, calls = disturbed("hessian", lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        ipopt.minimise(program, {})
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
        ipopt.minimise(program, {})
    assert len(calls) == 2
