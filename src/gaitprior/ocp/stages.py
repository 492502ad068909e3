"""A solve: a solver on each of some steps in turn, and the record of how it went."""

import logging
import platform
import time
from collections.abc import Collection, Iterable, Mapping
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from gaitprior.nlp import ipopt, native
from gaitprior.nlp.program import Elastic
from gaitprior.nlp.solver import Limits, Minimiser, Status
from gaitprior.ocp.diagnosis import diagnose
from gaitprior.ocp.outputs import outputs
from gaitprior.ocp.problem import Problem
from gaitprior.ocp.solution import Record, Stage
from gaitprior.prior.density import Prior
from gaitprior.scenario import Solver

log = logging.getLogger(__name__)

SOFT_CONTACT = {"smoothing_m": 0.02, "slip_transition_mps": 1.0}  # for a solve's first steps


class Step(NamedTuple):
    name: str
    problem: Problem
    weights: Mapping[str, float]  # of its terms, at a node, against the barrier
    limits: Limits
    penalty: float | None = None  # on missing an equation; None allows no miss
    held: Collection[str] = ()  # variables that stay as they are


class Outcome(NamedTuple):
    """Where the last step ended."""

    problem: Problem
    variables: np.ndarray
    status: Status
    stages: tuple[Stage, ...]
    seconds: float

    def nodes(self) -> pd.DataFrame:
        """The variables, and what follows from them, over the whole motion."""
        problem, variables = self.problem, self.variables
        return problem.mesh.motion(variables).join(outputs(problem.body, problem.mesh, variables))

    def record(self, started_from: str, weights: Mapping[str, float], prior: Prior) -> Record:
        costs = self.problem.costs(self.variables)
        packages = {name: version(name) for name in ("gaitprior", "casadi", "numpy", "scipy")}
        return Record(
            status=self.status.value,
            started_from=started_from,
            seconds=self.seconds,
            stages=self.stages,
            costs=costs,
            weights=dict(weights),
            diagnosis=diagnose(self.problem.assembly, self.variables),
            prior_surprise=prior.surprise(costs["prior"]),
            prior_people=(*prior.trained_on, *prior.validated_on),
            prior_digest=prior.digest,
            compiled=native.library() is not None,
            versions={"python": platform.python_version()} | packages,
        )


def run_steps(
    steps: Iterable[Step], start: pd.DataFrame, minimise: Minimiser | None = None
) -> Outcome:
    """Each step starts where the one before ended, and the first at a `Mesh.table`.

    Only the last decides the status. The solver is IPOPT, unless `minimise` is another.
    """
    started, table, stages = time.perf_counter(), start, []
    with threadpool_limits(1):
        for name, problem, weights, limits, penalty, held in steps:
            mesh = problem.mesh
            log.info("Solving on %d nodes: %s", mesh.nodes, name)
            exact = problem.program(problem.variables(table), weights, held)
            program = Elastic(exact, penalty) if penalty else exact
            run = (minimise or ipopt.minimise)(program, limits, None)
            variables = run.x[: len(mesh)]
            solved = mesh.table(variables)
            if not mesh.is_periodic:  # a later step may have more variables, such as the muscles'
                solved = solved.join(table.drop(columns=solved.columns, errors="ignore"))
            table = solved
            stages.append(
                Stage(
                    name=name,
                    nodes=round(mesh.steps) if mesh.is_periodic else mesh.nodes,
                    iterations=run.iterations,
                    seconds=run.seconds,
                    evaluation_seconds=run.evaluation_seconds,
                )
            )
    variables = problem.with_true_rate(variables)
    return Outcome(problem, variables, run.status, tuple(stages), time.perf_counter() - started)


def limits_of(solver: Solver) -> Limits:
    """A scenario's settings, for an exact step."""
    return Limits(
        iterations=solver.max_iterations,
        tolerance=solver.tolerance,
        constraint_tolerance=solver.constraint_tolerance,
        last_barrier=solver.barrier,
        barrier_tolerance=solver.barrier / 2,
    )
