"""Whole reconstructions from their archive and the public recordings, and their equations."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.body.model import Model
from gaitprior.nlp.mesh import padded, violations
from gaitprior.ocp.outputs import outputs
from gaitprior.ocp.solution import TIME, Solution
from gaitprior.scenario import Scenario
from gaitprior.study.experiments.markers.tracks import trial_as_seen
from gaitprior.study.marker_cases import Case, MarkerStudy
from gaitprior.study.packing import MARGIN
from gaitprior.study.plan import Plan
from gaitprior.study.reconstructions import Entry, Reconstructions
from gaitprior.study.solves import method_of
from gaitprior.study.verify import Check
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.problem import tracking_problem


def restore_in_place_of_tracking(plan: Plan, markers: MarkerStudy, path: Path) -> dict[str, Path]:
    """Change the plan's jobs, so that they read the archive at `path`. Returns their files."""
    entries = Reconstructions.load(path).entries
    if odd := entries.keys() ^ markers.solves.keys():
        cause = "is missing" if min(odd) in markers.solves else "is no solve of its config"
        raise InputError(f"{path}: {min(odd)} {cause}")
    files = {name: plan.reconstruction(name) for name in entries}
    for name, file in files.items():
        job = plan.maker(file)
        given = {key: job.arguments[key] for key in ("raw", "name", "case", "model", "scenario")}
        given |= {"archive": path, "solve": name}
        plan.jobs[file] = replace(job, rule="restore", step=restore, arguments=given)
    return files


def restore(
    archive: Reconstructions,
    solve: str,
    raw: Path,
    name: str,
    case: Case,
    model: Model,
    scenario: Scenario,
) -> Solution:
    """With the config's scenario, so that the archive cannot name an easier body or tolerance."""
    model, measured, _ = trial_as_seen(raw, name, case, model, scenario)
    scenario = scenario.replace(solver={"full_cycle": True})
    return rebuilt(archive.entries[solve], archive.variables[solve], scenario, model, measured)


def rebuilt(
    entry: Entry, nodes: pd.DataFrame, scenario: Scenario, model: Model, measured: Measurements
) -> Solution:
    """Its record has the largest residual that the present equations give.

    That leaves out the first and last node, whose differences read values that are not stored.
    """
    seen = measured.at(nodes[TIME].to_numpy())
    problem = tracking_problem(scenario.edited(model), Measurements(seen.markers_m[[]]), "muscles")
    variables, rows = problem.mesh.variables(padded(nodes)), problem.rows
    missed = violations(problem.assembly.values(variables), rows.lower, rows.upper)
    missed = np.nan_to_num(missed, nan=np.finfo(float).max)
    inner = (name for name, row in rows.quantities.items() if row.per_node)
    worst = pd.Series({name: missed[rows.index[name][1:-1]].max() for name in inner}).nlargest(1)
    found = {"max_constraint_violation": worst.iloc[0], "worst_constraints": worst.to_dict()}
    diagnosis = entry.record.diagnosis.model_copy(update=found)
    record = entry.record.model_copy(update={"diagnosis": diagnosis})
    tracked = seen.markers_m.join(seen.forces_bw).add_prefix("measured/").reset_index(drop=True)
    whole = nodes.join([outputs(problem.body, problem.mesh, variables), tracked])
    return Solution(scenario, model, record, whole, entry.tracking, entry.notes)


def reconstruction_checks(restored: dict[str, Solution]) -> Iterator[Check]:
    """A row for each method, and one for each that is recorded as converged, but is not."""
    for method in dict.fromkeys(map(method_of, restored)):
        own = {name: result for name, result in restored.items() if method_of(name) == method}
        residuals, faults = [], []
        for name, result in own.items():
            ((equation, residual),) = result.record.diagnosis.worst_constraints.items()
            if result.converged:
                residuals.append(residual)
                if residual > result.scenario.solver.constraint_tolerance + MARGIN:
                    fault = f"recorded as converged, but {equation} misses by {residual:.1e}"
                    faults.append(Check(name, "recomputed", False, fault))
        detail = f"{len(residuals)} of {len(own)} converged"
        detail += f", with residuals up to {max(residuals):.1e}" if residuals else ""
        yield Check(f"reconstructions of {method}", "recomputed", not faults, detail)
        yield from faults
