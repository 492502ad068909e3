"""A reconstruction: IPOPT on each step of the plan in turn, and the record of how it went."""

import logging
import time
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from gaitprior.body.model import Model
from gaitprior.ocp.compiler import compiler
from gaitprior.ocp.diagnosis import diagnose
from gaitprior.ocp.node import METABOLIC_RATE, SPEED
from gaitprior.ocp.outputs import evaluated, output_traces
from gaitprior.ocp.plan import SOFT_CONTACT
from gaitprior.ocp.solution import Record, Stage, versions
from gaitprior.ocp.solver import ipopt_options
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario, Solver
from gaitprior.tracking import plan
from gaitprior.tracking.kinematics import descend
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.problem import Problem
from gaitprior.tracking.residuals import FLOOR, HEADING
from gaitprior.tracking.result import TIME, Notes, Reconstruction
from gaitprior.tracking.settings import Tracking, Weights
from gaitprior.tracking.start import start_of

log = logging.getLogger(__name__)

_OBJECTIVE_SCALE = 30.0  # for each node, against the barrier
_TOLERANCE_SCALE = 7.5  # the same share of that scale as in prediction
_ANCHOR_WEIGHT = 0.1


def track(
    model: Model,
    measured: Measurements,
    span_s: tuple[float, float],
    tracking: Tracking,
    scenario: Scenario,
    prior: Prior,
    *,
    muscles: bool = True,
) -> Reconstruction:
    """The motion nearest to the measurements that the body can make. A failure is a result.

    The scenario gives the body, the contact and the tolerances. Without `muscles`, the solve stops
    at the torque-driven skeleton.
    """
    with threadpool_limits(1):
        started, cpu_started = time.perf_counter(), time.process_time()
        scenario = scenario.replace(solver={"full_cycle": True})  # each side is its own
        in_laboratory = measured.at(node_times_s(span_s, tracking.rate_hz))
        table, targets, belt_mps = start_of(model, in_laboratory, tracking, scenario.contact)
        weights = _weights(tracking.weights)
        scaled = {name: _OBJECTIVE_SCALE * weight for name, weight in weights.items()}
        # Sensors alone leave the place and the heading open.
        anchor = {} if targets.markers else dict.fromkeys(_horizontal(model), 0.0)

        @lru_cache(maxsize=1)
        def build(drive: plan.Drive, soft_contact: bool) -> Problem:
            own = scenario.replace(contact=SOFT_CONTACT) if soft_contact else scenario
            return Problem(model, targets, drive, own, prior if weights["prior"] else None, anchor)

        stages = []
        for step in [plan.POSE] * bool(weights["prior"]) + [
            *plan.SKELETON,
            *plan.MUSCLES * muscles,
        ]:
            problem, is_exact = build(step.drive, step.soft_contact), step.penalty is None
            name = f"{'exact' if is_exact else 'elastic'}, driven by {step.drive}"
            log.info("Solving on %d nodes: %s", problem.mesh.nodes, name)
            held = [FLOOR] if tracking.floor_is_known or step.drive == "nothing" else []
            if step.holds_motion:
                motion = "position/", "force/", HEADING, FLOOR
                held += [name for name in problem.mesh.index if name.startswith(motion)]
            finds_belt = belt_mps and tracking.belt_mps is None and step.drive != "nothing"
            held += [] if finds_belt and not step.holds_motion else [SPEED]
            options = step.options or _final_options(scenario.solver)
            solved, run = descend(problem, table, scaled, step.penalty, options, held=held)
            table = solved.join(table.drop(columns=solved.columns, errors="ignore"))
            effort = {k: getattr(run, k) for k in ("iterations", "seconds", "evaluation_seconds")}
            stages.append(Stage(name=name, nodes=problem.mesh.nodes, **effort))

        mesh, rate_row = problem.mesh, problem.rows.index[METABOLIC_RATE][0]
        variables = run.x + mesh.pack({METABOLIC_RATE: problem.assembly.values(run.x)[rate_row]})
        nodes = mesh.table(variables)[1:-1].reset_index(drop=True)
        outputs = evaluated(output_traces(problem.model, mesh, scenario), mesh, [variables])
        seen = Problem(model, targets, prior=prior)  # whether or not the objective held it
        costs = problem.costs(variables) | {
            "prior": seen.costs(seen.mesh.variables(table))["prior"]
        }
        record = Record(
            status=run.status,
            started_from="inverse kinematics of the tracked measurements",
            seconds=time.perf_counter() - started,
            stages=tuple(stages),
            costs=costs,
            weights=weights,
            diagnosis=diagnose(problem, variables, nodes),
            prior_surprise=prior.surprise(costs["prior"]),
            prior_people=(*prior.trained_on, *prior.validated_on),
            prior_digest=prior.digest,
            compiled=bool(compiler()),
            versions=versions(),
        )
        nodes = pd.concat([nodes, outputs, _columns(in_laboratory)], axis=1)
        found = tracking.model_copy(update={"belt_mps": nodes[SPEED][0] if belt_mps else 0.0})
        notes = Notes(cpu_seconds=time.process_time() - cpu_started)
        return Reconstruction(scenario, problem.model, record, nodes, found, notes)


def node_times_s(span_s: tuple[float, float], rate_hz: float) -> np.ndarray:
    return np.linspace(*span_s, round((span_s[1] - span_s[0]) * rate_hz) + 1)


def _final_options(solver: Solver) -> dict[str, Any]:
    return ipopt_options(solver) | {"tol": _TOLERANCE_SCALE * solver.tolerance}


def _weights(given: Weights) -> dict[str, float]:
    return dict(given) | {
        "turning": given.prior,
        "twitching": given.effort,
        "posture": _ANCHOR_WEIGHT,
    }


def _horizontal(model: Model) -> list[str]:
    turns = (
        c for c in model.coordinates if c.kind == "rotation" and c.name in model.root_coordinates
    )
    heading = max(turns, key=lambda coordinate: abs(coordinate.axis[1]))
    return [model.root_translation(0), model.root_translation(2), heading.name]


def _columns(targets: Measurements) -> pd.DataFrame:
    tables = targets.markers_m, targets.forces_bw, targets.inertial
    return pd.concat(tables, axis=1).add_prefix("measured/").reset_index(names=TIME)
