"""IPOPT, through CasADi, on a program whose functions are evaluated in NumPy."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import casadi as ca
import numpy as np
import scipy.sparse as sp

from gaitprior.base.interrupts import interrupts_passed_to
from gaitprior.nlp import ma27, native
from gaitprior.nlp.mesh import violations
from gaitprior.nlp.solver import Limits, Multipliers, Program, Run, Status

log = logging.getLogger(__name__)

_STATUS = {
    "Solve_Succeeded": Status.CONVERGED,
    "Maximum_Iterations_Exceeded": Status.ITERATION_LIMIT,
    "Infeasible_Problem_Detected": Status.INFEASIBLE,
    "Restoration_Failed": Status.STALLED,
    "Search_Direction_Becomes_Too_Small": Status.TINY_STEPS,
    "Diverging_Iterates": Status.DIVERGED,
}
_OPTIONS: dict[str, Any] = {
    "print_level": 0,
    "sb": "yes",
    "acceptable_iter": 0,  # converged means converged
    "nlp_scaling_method": "none",  # a rough start would shrink the objective against the barrier
    "mu_strategy": "monotone",
    "barrier_tol_factor": 1000,  # only the last barrier problem is worth solving well
    "bound_mult_init_method": "mu-based",
    "bound_push": 1e-3,
    "bound_frac": 1e-3,
    "slack_bound_push": 1e-3,
    "slack_bound_frac": 1e-3,
    "fast_step_computation": "yes",
    "mumps_pivot_order": 5,  # METIS; for a coarse mesh MUMPS would choose a far slower ordering
    "mumps_mem_percent": 50,  # IPOPT raises it when it must; the default wastes time on page faults
}
_WARM_START = {
    "warm_start_init_point": "yes",
    "warm_start_bound_push": 1e-9,
    "warm_start_slack_bound_push": 1e-9,
    "warm_start_mult_bound_push": 1e-9,
}
_ITERATIONS_PER_MESSAGE = 10


def minimise(
    program: Program, limits: Limits, multipliers: Multipliers | None = None, **options: Any
) -> Run:
    """A `Minimiser`. Keywords are IPOPT's own options, in place of ours.

    Our factorisation solves its linear systems. MUMPS does if there is no compiler, and takes over
    if ours leaves a poor residual.
    """
    calls = _Calls(program)
    options = {**_OPTIONS, **_stopping(limits), **options}
    if library := native.library():
        try:
            with ma27.serving(library, program, calls.fail) as linear_solver:
                return _run(calls, linear_solver | options, multipliers)
        except ma27.PoorResidual:
            log.info("  iteration %d needs pivoting: MUMPS takes over", calls.iterations)
            calls.error = None
            options["max_iter"] = max(options["max_iter"] - calls.iterations, 0)
    return _run(calls, options, None if calls.iterations else multipliers)


def _run(calls: "_Calls", options: Mapping[str, Any], multipliers: Multipliers | None) -> Run:
    """IPOPT, from the last iterate that `calls` has seen."""
    program, earlier_iterations = calls.program, calls.iterations
    one, none = ca.Sparsity.dense(1), ca.Sparsity.dense(0)
    x, g = (ca.Sparsity.dense(b.shape[1]) for b in (program.bounds, program.constraint_bounds))
    jacobian, hessian = _sparsity(program.jacobian_pattern), _sparsity(program.hessian_pattern)
    objective = _Callback(calls, program.objective, [x], [one])
    constraints = _Callback(calls, program.constraints, [x], [g])
    derivatives = {
        "grad_f": _Callback(calls, program.gradient, [x, none], [one, x]),
        "jac_g": _Callback(calls, program.jacobian, [x, none], [g, jacobian]),
        "hess_lag": _Callback(calls, calls.hessian, [x, none, one, g], [hessian]),
    }
    symbol = ca.MX.sym("x", x)
    nlp = {"x": symbol, "f": objective(symbol), "g": constraints(symbol)}
    quiet = {"print_time": False, "show_eval_warnings": False}
    primal_only = {"calc_lam_p": False, "no_nlp_grad": True}
    options = {**(_WARM_START if multipliers else {}), **options}
    solver = ca.nlpsol("gait", "ipopt", nlp, derivatives | quiet | primal_only | {"ipopt": options})

    (lbx, ubx), (lbg, ubg) = program.bounds, program.constraint_bounds
    duals = {"lam_g0": multipliers.constraints, "lam_x0": multipliers.bounds} if multipliers else {}
    # Raised inside IPOPT, a Ctrl-C or SIGTERM would become a mere status.
    with interrupts_passed_to(calls.fail):
        result = solver(x0=calls.iterate, lbx=lbx, ubx=ubx, lbg=lbg, ubg=ubg, **duals)
    if calls.error:
        raise calls.error
    stats = solver.stats()
    if stats["return_status"] == "Insufficient_Memory":  # says nothing about the gait
        raise MemoryError("IPOPT")
    return Run(
        x=result["x"].full().ravel(),
        multipliers=Multipliers(result["lam_g"].full().ravel(), result["lam_x"].full().ravel()),
        status=_STATUS.get(stats["return_status"], Status.BROKE_DOWN),
        iterations=earlier_iterations + stats["iter_count"],
        seconds=time.perf_counter() - calls.started,
        evaluation_seconds=calls.seconds,
    )


def _stopping(limits: Limits) -> dict[str, float]:
    return {
        "max_iter": limits.iterations,
        "tol": limits.tolerance,
        "constr_viol_tol": limits.constraint_tolerance,
        "mu_init": limits.first_barrier,
        "mu_target": limits.last_barrier,
        "compl_inf_tol": limits.barrier_tolerance,
    }


class _Calls:
    """What the callbacks of one run share: their time, progress, and an error to raise later."""

    def __init__(self, program: Program) -> None:
        self.program, self.iterate, self.iterations = program, program.start, 0
        self.started, self.seconds = time.perf_counter(), 0.0
        self.error: BaseException | None = None

    def fail(self, error: BaseException) -> None:
        if isinstance(self.error, ma27.PoorResidual | None):
            self.error = error

    def hessian(self, x: np.ndarray, factor: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
        self.iterate, self.iterations = x.copy(), self.iterations + 1
        if self.iterations % _ITERATIONS_PER_MESSAGE == 0:
            missed = violations(self.program.constraints(x), *self.program.constraint_bounds)
            log.info("  iteration %d, constraints within %.0e", self.iterations, missed.max())
        return self.program.hessian(x, factor[0], multipliers)


class _Callback(ca.Callback):
    """A NumPy function as the last output of a CasADi function. IPOPT reads no other."""

    def __init__(
        self,
        calls: _Calls,
        function: Callable[..., Any],
        inputs: Sequence[ca.Sparsity],
        outputs: Sequence[ca.Sparsity],
    ) -> None:
        super().__init__()
        self._calls, self._function = calls, function
        self._inputs, self._outputs = inputs, outputs
        self.construct(function.__name__, {})

    def get_n_in(self) -> int:
        return len(self._inputs)

    def get_n_out(self) -> int:
        return len(self._outputs)

    def get_sparsity_in(self, i: int) -> ca.Sparsity:
        return self._inputs[i]

    def get_sparsity_out(self, i: int) -> ca.Sparsity:
        return self._outputs[i]

    def has_eval_buffer(self) -> bool:
        return True

    def eval_buffer(self, arguments: Sequence[Any], results: Sequence[Any]) -> int:
        if self._calls.error:
            return 1
        # IPOPT would take an exception for a bad step and carry on.
        try:
            started = time.perf_counter()
            given = [a for a, shape in zip(arguments, self._inputs, strict=True) if shape.nnz()]
            np.frombuffer(results[-1])[:] = self._function(*map(np.frombuffer, given))
            self._calls.seconds += time.perf_counter() - started
        except BaseException as error:
            self._calls.fail(error)
        return int(self._calls.error is not None)


def _sparsity(pattern: sp.csc_array) -> ca.Sparsity:
    return ca.Sparsity(*pattern.shape, pattern.indptr.tolist(), pattern.indices.tolist())
