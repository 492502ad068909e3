"""Where a reconstruction starts. It knows nothing but the measurements that it will track."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior.body.edits import Contact
from gaitprior.body.model import Model
from gaitprior.body.points import points_m
from gaitprior.nlp.mesh import padded
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.terms.markers import FLOOR
from gaitprior.ocp.terms.prior import HEADING
from gaitprior.ocp.tracked import Seat, Tracking
from gaitprior.tracking import ground
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.likeness import likeness
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.problem import TIME_UNIT_S
from gaitprior.tracking.seats import guessed_seats, ideal_readings

_LEAST_SPEED_MPS = 0.01  # costs are divided by it
_AT_REST = {"activation": 0.1, "stretch": 0.3}


class Start(NamedTuple):
    """The first iterate and its targets, on a treadmill that keeps pace with the body."""

    table: pd.DataFrame  # as an `OpenMesh.table`
    targets: Measurements
    belt_mps: float  # of the laboratory's own treadmill


class Guess(NamedTuple):
    """A motion near the measured one, and the seats that it gives the sensors."""

    positions: pd.DataFrame
    seats: dict[str, Seat]
    forces_bw: pd.DataFrame | None = None  # of the shipped gait that stands in for markers


def guess_of(model: Model, targets: Measurements, marked: pd.DataFrame | None = None) -> Guess:
    """From targets at the nodes. `marked` is their markers' inverse kinematics, if known."""
    if targets.markers and marked is None:
        marked = inverse_kinematics(model, Measurements(targets.markers_m))
    if marked is not None and targets.inertial.empty and targets.angles_rad.empty:
        return Guess(marked, {})
    like = likeness(model, targets)
    ideals = [like.readings]
    if marked is not None and targets.sensors:  # they may show a motion that is no gait
        ideals.append(ideal_readings(model, marked, targets.sensors))
    seats = guessed_seats(model, targets.inertial, ideals) | dict(targets.seats)
    if marked is None:
        return Guess(like.positions, seats, like.forces_bw)
    start = like.positions.assign(**dict(marked[list(model.root_coordinates)]))
    return Guess(inverse_kinematics(model, replace(targets, seats=seats), start), seats)


def start_of(
    model: Model,
    targets: Measurements,
    tracking: Tracking,
    contact: Contact,
    positions: pd.DataFrame,
) -> Start:
    """The first iterate, from the positions of a `Guess`."""
    positions = positions.copy()
    elapsed_s = positions.index.to_numpy() - positions.index[0]
    x, y, z = model.root_translations
    belt_mps = belt_under(model, positions, tracking, is_marked=bool(targets.markers))
    path_m = np.hypot(*np.diff(positions[[x, z]], axis=0).T).sum()
    travel_mps = 0 if belt_mps else max(path_m / elapsed_s[-1], _LEAST_SPEED_MPS)
    is_placed = tracking.floor_is_known and targets.markers
    floor_m = 0 if is_placed else ground.floor_m(model, positions, contact)

    root = model.segments[0].name
    ahead_m = np.diff(points_m(model, positions, [(root, (0, 0, 0)), (root, (1, 0, 0))]), axis=1)
    forward_m, _, right_m = ahead_m.mean(axis=(0, 1))
    positions[x] -= travel_mps * elapsed_s
    positions[y] -= floor_m
    markers_m = targets.markers_m.copy()
    markers_m.iloc[:, ::3] -= travel_mps * elapsed_s[:, None]

    steady = {f"{kind}/{m.name}": value for m in model.muscles for kind, value in _AT_REST.items()}
    steady |= {SPEED: belt_mps + travel_mps, HALF_CYCLE: TIME_UNIT_S, FLOOR: floor_m}
    steady[HEADING] = np.arctan2(-right_m, forward_m)
    parts = positions.add_prefix("position/"), targets.forces_bw.fillna(0).add_prefix("force/")
    table = pd.concat([*parts, pd.DataFrame(steady, positions.index)], axis=1)
    return Start(padded(table), replace(targets, markers_m=markers_m), belt_mps)


def belt_under(
    model: Model, positions: pd.DataFrame, tracking: Tracking, *, is_marked: bool
) -> float:
    """The belt's speed under a `Guess`. One without markers stays in place, wherever it was."""
    if tracking.belt_mps or (is_marked and tracking.belt_mps is not None):
        return tracking.belt_mps
    return ground.belt_mps(model, positions)
