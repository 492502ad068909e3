"""The shipped gait that is most like a recording, at the recording's own cadence and phase.

Sensors and angles do not place the body, and a sensor may sit any way round. The likeness gives a
solve its start, and the seats their first guess. It is in no cost term.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior import assets
from gaitprior.base.channels import FORCES
from gaitprior.body.model import Model
from gaitprior.body.points import borrowed_positions
from gaitprior.formats.inertial import ACCELERATION, SPIN
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.terms.inertial import UP
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.seats import by_sensor, ideal_readings, misfits

_PHASES = 40
_SLOWEST, _FASTEST = 0.7, 1.4  # paces: cadences, as shares of a gait's own
_PACE_STEP_S = 0.06  # from one pace to the next, the span's last node moves by this much
_ANGLE_UNIT_RAD = 0.1
_LAP = 2  # nodes beyond each end of a cycle, which its accelerations need


class Likeness(NamedTuple):
    """A gait at the recording's times, on a treadmill that keeps pace with it."""

    positions: pd.DataFrame
    forces_bw: pd.DataFrame
    readings: pd.DataFrame  # of ideal sensors


class _Cycle(NamedTuple):
    """A shipped gait on the person's body. Its tables have a row for each node."""

    stride_s: float
    gravity_mps2: float
    positions: pd.DataFrame
    forces_bw: pd.DataFrame
    readings: pd.DataFrame

    def read(self, columns: Sequence[str], pace: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Some readings at shares of the cycle, if that goes `pace` times as fast."""
        values = _at(self.readings[list(columns)], shares)
        for i, name in enumerate(columns):
            if f"/{SPIN}_" in name:
                values[..., i] *= pace
            elif f"/{ACCELERATION}_" in name:
                up = _at(self.readings[[name.replace(ACCELERATION, UP)]], shares)[..., 0]
                values[..., i] += (pace**2 - 1) * (values[..., i] - self.gravity_mps2 * up)
        return values


def likeness(model: Model, targets: Measurements) -> Likeness:
    """Try every gait, pace and phase against sensors and angles that have a row for each node."""
    index, sensors = targets.markers_m.index, by_sensor(targets.inertial)
    elapsed_s, angles_rad = index.to_numpy() - index[0], targets.angles_rad
    # The axes are pace, phase and node.
    step = _PACE_STEP_S / max(elapsed_s[-1], 1)
    paces = np.exp(np.arange(np.log(_SLOWEST), np.log(_FASTEST), step))[:, None, None]
    phases = np.arange(_PHASES)[:, None] / _PHASES

    def best_of(cycle: _Cycle) -> tuple[float, _Cycle, np.ndarray, np.ndarray]:
        shares = phases + paces * elapsed_s / cycle.stride_s
        errors_rad = _at(cycle.positions[angles_rad.columns], shares) - angles_rad.to_numpy()
        costs = np.nansum((errors_rad / _ANGLE_UNIT_RAD) ** 2, axis=(2, 3)) / len(index)
        for own in sensors.values():
            costs += misfits(cycle.read(list(own.columns), paces, shares), own)
        pace, phase = np.unravel_index(costs.argmin(), costs.shape)
        return costs.min(), cycle, paces[pace, 0], shares[pace, phase]

    _, cycle, pace, shares = min(map(best_of, _cycles(model, list(sensors))), key=lambda b: b[0])
    positions, forces_bw = (
        pd.DataFrame(_at(table, shares), index, table.columns)
        for table in (cycle.positions, cycle.forces_bw)
    )
    names = list(cycle.readings.columns)
    return Likeness(
        positions, forces_bw, pd.DataFrame(cycle.read(names, pace, shares), index, names)
    )


def _cycles(model: Model, segments: list[str]) -> Iterator[_Cycle]:
    for gait in map(_gait, sorted(assets.GAITS.iterdir())):
        count, positions = len(gait.nodes), borrowed_positions(model, gait.model, gait.nodes)
        readings = pd.DataFrame(index=positions.index)
        if segments:
            nodes = np.arange(-_LAP, count + _LAP)
            lapped = positions.iloc[nodes % count].set_axis(nodes * gait.stride_s / count)
            readings = ideal_readings(model, lapped, segments).iloc[_LAP:-_LAP]
        forces_bw = gait.nodes[[f"force/{name}" for name in FORCES]].set_axis(FORCES, axis=1)
        yield _Cycle(gait.stride_s, model.gravity_mps2, positions, forces_bw, readings)


@cache
def _gait(path: Path) -> Solution:
    return Solution.load(path)


def _at(cycle: pd.DataFrame, shares: np.ndarray) -> np.ndarray:
    """A cycle's rows at any shares of it, along straight lines."""
    values, (before, part) = cycle.to_numpy(float), np.divmod(shares * len(cycle), 1)
    first, second = (values[(before.astype(int) + i) % len(cycle)] for i in (0, 1))
    return np.asarray(first + part[..., None] * (second - first))
