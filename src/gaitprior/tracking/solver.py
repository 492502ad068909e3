"""A reconstruction: the plan's steps, from the inverse kinematics of the measurements."""

import time
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from gaitprior.body.model import Model
from gaitprior.ocp.node import HALF_CYCLE, SPEED, Node
from gaitprior.ocp.outputs import evaluated
from gaitprior.ocp.problem import Problem
from gaitprior.ocp.solution import TIME, Solution
from gaitprior.ocp.stages import SOFT_CONTACT, Outcome, Step, limits_of, run_steps
from gaitprior.ocp.terms.inertial import SEAT, corrected, modelled_readings
from gaitprior.ocp.terms.markers import FLOOR
from gaitprior.ocp.terms.prior import HEADING
from gaitprior.ocp.tracked import Notes, Tracking, Weights
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.plan import Planned, plan
from gaitprior.tracking.problem import Drive, tracking_problem
from gaitprior.tracking.start import guess_of, start_of

_OBJECTIVE_SCALE = 30.0  # for each node, against the barrier
_TOLERANCE_SCALE = 7.5  # the same share of that scale as in prediction
# Recruitment and energy fade with speed from here, or it would pay a run to shake its hips.
_SLOWEST_MPS = 1.0
_ANCHOR_WEIGHT = 30.0
_UNMARKED_ROUGHNESS = 5.0  # with less, a solve shakes the arms to follow a sharp turn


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
    at the torque-driven skeleton. `positions` are a `Guess`'s, whose seats are in `measured`.
    """
    cpu_started = time.process_time()
    scenario = scenario.replace(solver={"full_cycle": True})  # each side is its own
    in_laboratory = measured.at(node_times_s(span_s, tracking.rate_hz))
    if positions is None:
        positions, seats, _ = guess_of(model, in_laboratory)
        in_laboratory = replace(in_laboratory, seats=seats)
    table, targets, belt_mps = start_of(model, in_laboratory, tracking, scenario.contact, positions)
    weights = _weights(tracking.weights, table[SPEED].iloc[0], targets)
    scaled = {name: _OBJECTIVE_SCALE * weight for name, weight in weights.items()}
    final = limits_of(scenario.solver)._replace(
        tolerance=_TOLERANCE_SCALE * scenario.solver.tolerance
    )
    # Only markers tell the place and the heading, and a treadmill from the ground.
    is_marked, heeds_prior = bool(targets.markers), bool(weights["prior"])
    anchor = {} if is_marked else _anchor(model, len(targets.markers_m))
    finds_speed = belt_mps and tracking.belt_mps is None if is_marked else not tracking.belt_mps

    @lru_cache(maxsize=1)
    def build(drive: Drive, soft_contact: bool) -> Problem:
        body = (scenario.replace(contact=SOFT_CONTACT) if soft_contact else scenario).edited(model)
        return tracking_problem(
            body, targets, drive, pose=anchor, prior=prior, heeds_prior=heeds_prior
        )

    def step(planned: Planned) -> Step:
        drive, penalty, limits, soft_contact, holds_motion = planned
        problem, held = build(drive, soft_contact), [HALF_CYCLE]
        if tracking.floor_is_known or not is_marked or drive == "nothing":
            held.append(FLOOR)
        if not finds_speed or drive == "nothing" or holds_motion:
            held.append(SPEED)
        if holds_motion:
            motion = "position/", "force/", HEADING, FLOOR, SEAT
            held += [name for name in problem.mesh.index if name.startswith(motion)]
        name = f"{'elastic' if penalty else 'exact'}, driven by {drive}"
        return Step(name, problem, scaled, limits or final, penalty, held)

    steps = plan(is_marked=is_marked, prior=heeds_prior, muscles=muscles)
    outcome = run_steps(map(step, steps), table)
    start = "inverse kinematics of the tracked measurements" if is_marked else "a shipped gait"
    record, nodes = outcome.record(start, weights, prior), outcome.nodes()
    seats = {
        name: corrected(name, seat, dict(nodes.iloc[0])) for name, seat in targets.seats.items()
    }
    nodes = nodes.drop(columns=nodes.filter(regex=f"^{SEAT}").columns)
    nodes = nodes.join([_columns(in_laboratory), _sensed(outcome, targets)])
    is_on_belt = belt_mps if is_marked else tracking.belt_mps
    found = tracking.model_copy(update={"belt_mps": nodes[SPEED][0] if is_on_belt else 0.0})
    cpu_seconds = time.process_time() - cpu_started
    notes = Notes(seats=seats, emg_muscles=dict(targets.emg_muscles), cpu_seconds=cpu_seconds)
    return Solution(scenario, outcome.problem.model, record, nodes, found, notes)


def node_times_s(span_s: tuple[float, float], rate_hz: float) -> np.ndarray:
    return np.linspace(*span_s, round((span_s[1] - span_s[0]) * rate_hz) + 1)


def _weights(given: Weights, speed_mps: float, targets: Measurements) -> dict[str, float]:
    speed_mps = max(float(speed_mps), _SLOWEST_MPS)
    return dict(given) | {
        "roughness": given.roughness * (1 if targets.markers else _UNMARKED_ROUGHNESS),
        "inertial": given.inertial / max(len(targets.sensors), 1),
        "recruitment": given.recruitment / speed_mps**3,
        "energy": given.energy / speed_mps,
        "turning": given.prior,
        "twitching": given.effort,
        "posture": _ANCHOR_WEIGHT,
    }


def _anchor(model: Model, nodes: int) -> dict[str, np.ndarray]:
    """The pelvis starts and ends at the treadmill's origin: that sets place, heading and speed."""
    ends_m = np.pad(np.full(nodes - 2, np.nan), 1)
    return {model.root_translation(axis): ends_m for axis in (0, 2)}


def _columns(targets: Measurements) -> pd.DataFrame:
    angles_rad, envelopes = targets.angles_rad.add_prefix("angle/"), targets.emg.add_prefix("emg/")
    tables = targets.markers_m, targets.forces_bw, targets.inertial, angles_rad, envelopes
    return pd.concat(tables, axis=1).add_prefix("measured/").reset_index(names=TIME)


def _sensed(outcome: Outcome, targets: Measurements) -> pd.DataFrame:
    """What the body's own sensors read."""
    if not targets.sensors:
        return pd.DataFrame()
    problem = outcome.problem
    trace = modelled_readings(
        Node(problem.body, problem.mesh), targets.inertial.columns, targets.seats
    )
    return evaluated([trace], problem.mesh, outcome.variables).add_prefix("sensed/")
