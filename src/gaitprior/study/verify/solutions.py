"""Whole solutions from an archive's variables, held against what was recorded of them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior.nlp.mesh import violations
from gaitprior.nlp.solver import Status
from gaitprior.ocp.diagnosis import diagnose
from gaitprior.ocp.node import METABOLIC_RATE
from gaitprior.ocp.outputs import outputs
from gaitprior.ocp.problem import Problem
from gaitprior.ocp.solution import Solution
from gaitprior.prediction.problem import anchored_weights, gait_problem
from gaitprior.prediction.solver import task_of
from gaitprior.study.archive import Archive
from gaitprior.study.packing import MARGIN
from gaitprior.study.solves import method_of
from gaitprior.study.verify import Check


class Finding(NamedTuple):
    name: str
    converged: bool
    residual: float
    faults: list[str]
    rate_change: float


def by_problem(archive: Archive) -> list[Archive]:
    """The archive in parts, whose solves differ only in their starts and so share a `Problem`."""
    groups: dict[tuple[str, str, str | None], list[str]] = {}
    for name, solve in archive.solves.items():
        task = solve.scenario.model_dump_json(exclude={"seed", "gait"})
        groups.setdefault((task, solve.prior_sha256, solve.baseline), []).append(name)
    return [archive.only(names) for names in groups.values()]


def problem_of(archive: Archive, name: str) -> Problem:
    """Its problem lacks the cost terms of a user's own, whose code an archive does not hold."""
    scenario = archive[name].scenario.model_copy(update={"costs": {}})
    body, baseline = scenario.edited(archive.model), _baseline(archive, name)
    return gait_problem(scenario, body, archive.prior(name), baseline)


def _baseline(archive: Archive, name: str) -> Solution | None:
    unedited = archive[name].baseline
    return _checked(archive, unedited)[0] if unedited else None


@lru_cache(maxsize=1)  # the solves of a part share their baseline
def _checked(archive: Archive, name: str) -> tuple[Solution, list[str]]:
    solution = rebuilt(archive, name, problem := problem_of(archive, name))
    return solution, list(_faults(archive, name, solution, problem))


def rebuilt(archive: Archive, name: str, problem: Problem) -> Solution:
    """Its record keeps how the solve went. All that follows from the variables is worked out."""
    solve, variables = archive[name], _vector(archive.variables[name], problem)
    own = {term: solve.record.costs[term] for term in solve.scenario.costs}
    prior, costs = archive.prior(name), problem.costs(variables) | own
    balanced = problem.with_true_rate(variables)  # a wrong rate must not hide another residual
    weights = solve.scenario.cost_weights
    record = solve.record.model_copy(
        update={
            "costs": costs,
            "weights": anchored_weights(solve.scenario, weights) if solve.baseline else weights,
            "diagnosis": diagnose(problem.assembly, balanced),
            "prior_surprise": prior.surprise(costs["prior"]),
            "prior_people": (*prior.trained_on, *prior.validated_on),
        }
    )
    start = solution_path(Path(), solve.parent) if solve.parent else solve.scenario.start
    nodes = problem.mesh.motion(variables).join(outputs(problem.body, problem.mesh, variables))
    scenario, baseline = solve.scenario.replace(start=start), _baseline(archive, name)
    return Solution(scenario, archive.model, record, nodes, baseline=baseline)


def rate_change(archive: Archive, name: str, problem: Problem) -> float:
    """By what share the muscles' metabolic rate exceeds the recorded one; 0 within the margin."""
    variables, place = _vector(archive.variables[name], problem), problem.mesh.index[METABOLIC_RATE]
    now, then = problem.with_true_rate(variables)[place[0]], variables[place[0]]
    return 0.0 if np.isclose(now, then, rtol=MARGIN, atol=MARGIN) else now / then - 1


def solution_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.safetensors"


def recompute(part: Archive, folder: Path) -> list[Finding]:
    """Check the solves of one part of `by_problem`, and save them whole in `folder`."""
    problem, findings = problem_of(part, next(iter(part.solves))), []
    for name in part.solves:
        solution = rebuilt(part, name, problem)
        solution.save(solution_path(folder, name))
        residual = solution.record.diagnosis.max_constraint_violation
        faults = [*_faults(part, name, solution, problem), *_baseline_faults(part, name)]
        change = rate_change(part, name, problem)
        findings.append(Finding(name, solution.converged, residual, faults, change))
    return findings


def solution_checks(findings: Iterable[Finding]) -> Iterator[Check]:
    """Two rows for each method, and one for each solution whose motion or record disagrees."""
    by_method: dict[str, list[Finding]] = {}
    for finding in findings:
        by_method.setdefault(method_of(finding.name), []).append(finding)
    for method, own in by_method.items():
        residuals = [finding.residual for finding in own if finding.converged]
        detail = f"{len(residuals)} of {len(own)} converged"
        detail += f", with residuals up to {max(residuals):.1e}" if residuals else ""
        faulty = [finding for finding in own if finding.faults]
        yield Check(f"solutions of {method}", "recomputed", not faulty, detail)
        yield from (Check(f.name, "recomputed", False, "; ".join(f.faults)) for f in faulty)
        changes = [finding.rate_change for finding in own if finding.rate_change]
        detail = f"{len(changes)} of {len(own)} differ from the recorded ones"
        if changes:
            detail += f", by {100 * min(changes):+.2g} to {100 * max(changes):+.2g} %"
        yield Check(f"metabolic rates of {method}", "recomputed", not changes, detail)


def _vector(half: pd.DataFrame, problem: Problem) -> np.ndarray:
    return problem.mesh.pack({name: half[name].to_numpy() for name in half.columns})


def _baseline_faults(archive: Archive, name: str) -> Iterator[str]:
    if not (unedited := archive[name].baseline):
        return
    if task_of(archive[unedited].scenario) != task_of(archive[name].scenario.unedited()):
        yield "its baseline is of another task"
    yield from (f"its baseline: {fault}" for fault in _checked(archive, unedited)[1])


def _faults(archive: Archive, name: str, solution: Solution, problem: Problem) -> Iterator[str]:
    now, then = solution.record, archive[name].record
    if then.status == Status.CONVERGED:
        mesh, tolerance = problem.mesh, solution.scenario.solver.constraint_tolerance + MARGIN
        beyond = violations(_vector(archive.variables[name], problem), mesh.lower, mesh.upper)
        equation, residual = next(iter(now.diagnosis.worst_constraints.items()))
        if not residual <= tolerance:
            yield f"recorded as converged, but {equation} misses by {residual:.1e}"
        if not beyond.max() <= tolerance:
            yield f"recorded as converged, but {mesh.names[beyond.argmax()]} is out of bounds"
    # A term that came after the solve has no record, and no weight.
    terms = [term for term in now.costs if term in then.costs or now.weights.get(term)]
    recomputed, recorded = (
        {"the largest residual": record.diagnosis.max_constraint_violation}
        | {f"the {term} term": record.costs.get(term, np.nan) for term in terms}
        | {"the objective": sum(record.weights.get(n, 0) * v for n, v in record.costs.items())}
        for record in (now, then)
    )
    for what, value in recomputed.items():
        if not np.isclose(value, given := recorded.get(what, np.nan), rtol=MARGIN, atol=MARGIN):
            yield f"{what} is {value:.6g}, not {given:.6g}"
