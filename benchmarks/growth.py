"""Time and memory of an iteration as the mesh grows, and where the time goes."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from common import Result, problem_of
from timed_calls import peak_memory_mb

from gaitprior import assets
from gaitprior.nlp import ipopt
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.stages import limits_of
from gaitprior.prediction.solver import exact_weights
from gaitprior.scenario import Scenario

NODES = (25, 50, 100, 250)
ITERATIONS = 15


def run(nodes: int) -> dict[str, float]:
    """The first iterations of a walk from its neighbour. Needs a fresh process, for its memory."""
    scenario = Scenario().replace(speed=1.3, solver={"nodes": nodes, "max_iterations": ITERATIONS})
    start = Solution.load(assets.nearest_gait("walk", 1.3)).nodes
    imports_mb = peak_memory_mb()
    problem = problem_of(scenario)
    program = problem.program(problem.variables(start), exact_weights(scenario))
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "ipopt.log")
        timing = {"output_file": str(log), "file_print_level": 3, "print_timing_statistics": "yes"}
        solved = ipopt.minimise(program, limits_of(scenario.solver), **timing)
        [linear_s] = re.findall(r"StdAugSystemSolverMultiSolve.*wall: *([\d.]+)", log.read_text())
    seconds = {
        "iteration_s": solved.seconds,
        "evaluation_s": solved.evaluation_seconds,
        "factorisation_s": float(linear_s),  # with the ordering and the back-substitutions
        "rest_s": solved.seconds - solved.evaluation_seconds - float(linear_s),
    }
    return {
        "nodes": nodes,
        "variables": len(program.start),
        **{name: value / solved.iterations for name, value in seconds.items()},
        "peak_memory_mb": peak_memory_mb(),
        "problem_memory_mb": peak_memory_mb() - imports_mb,
    }


def results(table: pd.DataFrame) -> Iterator[Result]:
    for name, column in ("time per iteration", "iteration_s"), ("memory", "problem_memory_mb"):
        exponent = np.polyfit(np.log(table["nodes"]), np.log(table[column]), 1)[0]
        note = f"fitted over {NODES[0]} to {NODES[-1]} nodes; 1 is linear"
        yield Result(f"growth of {name}", exponent, "exponent", at_most=1.2, note=note)
    usual = table.iloc[0]
    for part in "evaluation", "factorisation", "rest":
        share = float(usual[f"{part}_s"] / usual["iteration_s"])
        yield Result(f"share of an iteration: {part}", 100 * share, "%")
