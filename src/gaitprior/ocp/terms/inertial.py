"""How far the segments' motion is from what inertial sensors on them read."""

from collections.abc import Iterator

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.body.model import Vector
from gaitprior.body.skeleton import Frame
from gaitprior.formats.table import xyz
from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.node import Node

_UNITS = {"acceleration": 5.0, "spin": 0.5}  # what makes a residual of 1, in m/s² and rad/s


def inertial(node: Node, readings: pd.DataFrame) -> Iterator[Kernel]:
    """The mean squared error. `readings` has `sensor_readings` for each node."""
    for name in (s.name for s in node.model.segments if f"{s.name}/spin_x" in readings):
        frame, centre_m = node.skeleton.frames[name], node.vector(f"{name}/mass_centre_m")
        misses = []
        for column, reading in sensor_readings(name, frame, centre_m).items():
            unit = _UNITS[column.partition("/")[2][:-2]] * np.sqrt(readings.shape[1])
            misses.append(node.miss(reading, readings[column].to_numpy(), unit))
        yield node.squares("inertial", misses)


def sensor_readings(segment: str, frame: Frame, place_m: ca.SX | Vector) -> dict[str, ca.SX]:
    """What an accelerometer and a gyroscope on a segment read, by column name."""
    values = ca.vertcat(frame.acceleration_at(ca.SX(place_m)), frame.spin_radps)
    return dict(zip(xyz(f"{segment}/{kind}" for kind in _UNITS), ca.vertsplit(values), strict=True))
