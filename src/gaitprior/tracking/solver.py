"""A reconstruction: the plan's steps, from the inverse kinematics of the measurements."""

import time
from functools import lru_cache

import numpy as np
import pandas as pd

from gaitprior.body.model import Model
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.problem import Problem
from gaitprior.ocp.solution import TIME, Solution
from gaitprior.ocp.stages import SOFT_CONTACT, Step, limits_of, run_steps
from gaitprior.ocp.terms.markers import FLOOR
from gaitprior.ocp.terms.prior import HEADING
from gaitprior.ocp.tracked import Notes, Tracking, Weights
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.plan import Planned, plan
from gaitprior.tracking.problem import Drive, tracking_problem
from gaitprior.tracking.start import start_of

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
    positions: pd.DataFrame | None = None,
) -> Solution:
    """The motion nearest to the measurements that the body can make. A failure is a result.

    The scenario gives the body, the contact and the tolerances. Without `muscles`, the solve stops
    at the torque-driven skeleton. `positions` are the inverse kinematics at the nodes, if known.
    """
    cpu_started = time.process_time()
    scenario = scenario.replace(solver={"full_cycle": True})  # each side is its own
    in_laboratory = measured.at(node_times_s(span_s, tracking.rate_hz))
    table, targets, belt_mps = start_of(model, in_laboratory, tracking, scenario.contact, positions)
    weights = _weights(tracking.weights)
    scaled = {name: _OBJECTIVE_SCALE * weight for name, weight in weights.items()}
    final = limits_of(scenario.solver)._replace(
        tolerance=_TOLERANCE_SCALE * scenario.solver.tolerance
    )
    # Sensors alone leave the place and the heading open.
    anchor = {} if targets.markers else dict.fromkeys(_horizontal(model), 0.0)
    heeds_prior, finds_belt = bool(weights["prior"]), belt_mps and tracking.belt_mps is None

    @lru_cache(maxsize=1)
    def build(drive: Drive, soft_contact: bool) -> Problem:
        body = (scenario.replace(contact=SOFT_CONTACT) if soft_contact else scenario).edited(model)
        return tracking_problem(
            body, targets, drive, pose=anchor, prior=prior, heeds_prior=heeds_prior
        )

    def step(planned: Planned) -> Step:
        drive, penalty, limits, soft_contact, holds_motion = planned
        problem, held = build(drive, soft_contact), [HALF_CYCLE]
        if tracking.floor_is_known or drive == "nothing":
            held.append(FLOOR)
        if not finds_belt or drive == "nothing" or holds_motion:
            held.append(SPEED)
        if holds_motion:
            motion = "position/", "force/", HEADING, FLOOR
            held += [name for name in problem.mesh.index if name.startswith(motion)]
        name = f"{'elastic' if penalty else 'exact'}, driven by {drive}"
        return Step(name, problem, scaled, limits or final, penalty, held)

    outcome = run_steps(map(step, plan(prior=heeds_prior, muscles=muscles)), table)
    record = outcome.record("inverse kinematics of the tracked measurements", weights, prior)
    nodes = outcome.nodes().join(_columns(in_laboratory))
    found = tracking.model_copy(update={"belt_mps": nodes[SPEED][0] if belt_mps else 0.0})
    notes = Notes(cpu_seconds=time.process_time() - cpu_started)
    return Solution(scenario, outcome.problem.model, record, nodes, found, notes)


def node_times_s(span_s: tuple[float, float], rate_hz: float) -> np.ndarray:
    return np.linspace(*span_s, round((span_s[1] - span_s[0]) * rate_hz) + 1)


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
