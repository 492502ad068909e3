"""How far the segments' motion is from what inertial sensors on them read.

The solve also corrects each sensor's seat: its turn and place on the segment, and its biases.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import casadi as ca
import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from gaitprior.body.model import Vector
from gaitprior.body.skeleton import Frame
from gaitprior.formats.inertial import ACCELERATION, SPIN
from gaitprior.formats.table import xyz
from gaitprior.nlp.kernels import Kernel, Trace
from gaitprior.nlp.mesh import Quantity
from gaitprior.ocp.node import Node
from gaitprior.ocp.tracked import Seat

UP = "up"
SEAT = "seat/"
# What makes a residual of 1 along a segment's axes, in m/s², rad/s and rad. Soft tissue, not the
# sensor, sets these: it rolls about a bone far more than it pitches.
_UNITS = {ACCELERATION: (1.0, 1.0, 1.0), SPIN: (0.15, 0.3, 0.04), UP: (0.05, 0.05, 0.05)}
# It shakes most in an impact, so a unit grows by this many times the reading's `shaking`.
_SHAKING = {ACCELERATION: 3.0, SPIN: 0.5, UP: 0.0}
_QUICK_S, _RINGING_S = 0.015, 0.04
# The corrections that each kind of reading shows, and their sizes that make a residual of 1.
_CORRECTIONS = {ACCELERATION: ("place", "acceleration_bias"), SPIN: ("spin_bias",), UP: ()}
_DOUBTS = {"turn": 0.2, "place": 0.15, "acceleration_bias": 0.3, "spin_bias": 0.1}
_LEVELLED_RAD = 0.005


def inertial(node: Node, readings: pd.DataFrame, seats: Mapping[str, Seat]) -> Iterator[Kernel]:
    """Over the sensors, the sum of the squared errors and of the squared corrections.

    `readings` has a row for each node, and `seats` the first guesses that are corrected.
    """
    for segment, kinds in kinds_by_segment(readings.columns).items():
        seat, misses = seats[segment], []
        for kind, reading in _modelled(node, segment, kinds, seat).items():
            measured = readings[xyz([f"{segment}/{kind}"])] @ seat.rotation.as_matrix().T
            units = np.hypot(_UNITS[kind], _SHAKING[kind] * shaking(measured))
            misses += [node.miss(reading[i], measured[i].to_numpy(), units[:, i]) for i in range(3)]
        for name in _corrections(kinds):
            sizes = np.ones(3)
            if name == "turn" and seat.is_levelled:  # a standing segment's y is up
                sizes[[0, 2]] = _DOUBTS[name] / _LEVELLED_RAD
            own = ca.vertsplit(_correction(node, segment, name) / _DOUBTS[name])
            misses += [node.constant(size) * part for size, part in zip(sizes, own, strict=True)]
        yield node.squares("inertial", misses)


def shaking(readings: pd.DataFrame) -> np.ndarray:
    """Around each time, the RMS of what is too quick for a limb, and so mostly soft tissue's."""
    values = readings.interpolate(limit_direction="both").fillna(0).to_numpy()
    step_s = readings.index[1] - readings.index[0]
    smooth = partial(gaussian_filter1d, axis=0, mode="nearest")
    quick = values - smooth(values, _QUICK_S / step_s)
    return np.sqrt(smooth(quick**2, _RINGING_S / step_s))


def sensor_readings(segment: str, frame: Frame, place_m: ca.SX | Vector) -> dict[str, ca.SX]:
    """What a sensor with the segment's own axes reads, by column name."""
    vectors = _vectors(frame, ca.SX(place_m))
    names = xyz(f"{segment}/{kind}" for kind in vectors)
    return dict(zip(names, ca.vertsplit(ca.vertcat(*vectors.values())), strict=True))


def kinds_by_segment(columns: Iterable[str]) -> dict[str, list[str]]:
    """The kinds of reading among columns such as `pelvis/spin_x`."""
    kinds: dict[str, list[str]] = {}
    for segment, _, kind in (name[:-2].rpartition("/") for name in columns if name.endswith("_x")):
        if kind in _UNITS:
            kinds.setdefault(segment, []).append(kind)
    return kinds


def seat_variables(columns: Iterable[str]) -> list[Quantity]:
    """What a mesh needs to track these columns. Each is zero at the first guess."""
    return [
        Quantity(name, per_node=False)
        for segment, kinds in kinds_by_segment(columns).items()
        for name in xyz(f"{SEAT}{segment}/{correction}" for correction in _corrections(kinds))
    ]


def corrected(segment: str, seat: Seat, variables: Mapping[str, float]) -> Seat:
    """The seat that a solve's variables make of its first guess."""
    turn, place_m, *biases = (
        np.array([variables.get(name, 0.0) for name in xyz([f"{SEAT}{segment}/{correction}"])])
        for correction in _DOUBTS
    )
    acceleration_mps2, spin_radps = seat.rotation.inv().apply(biases).tolist()
    found = {
        "place_m": tuple((seat.place_m + place_m).tolist()),
        "acceleration_bias_mps2": tuple(acceleration_mps2),
        "spin_bias_radps": tuple(spin_radps),
    }
    return seat.turned(Rotation.from_quat([*turn / 2, 1])).model_copy(update=found)


def modelled_readings(node: Node, columns: Iterable[str], seats: Mapping[str, Seat]) -> Trace:
    """What the body's own sensors read, under the names of the measured `columns`."""
    readings: dict[str, ca.SX] = {}
    for segment, kinds in kinds_by_segment(columns).items():
        back = ca.DM(seats[segment].rotation.as_matrix().T)
        for kind, vector in _modelled(node, segment, kinds, seats[segment]).items():
            names = xyz([f"{segment}/{kind}"])
            readings |= dict(zip(names, ca.vertsplit(back @ vector), strict=True))
    return node.trace(dict(readings.items()))


def _vectors(frame: Frame, place_m: ca.SX) -> dict[str, ca.SX]:
    up = frame.rotation[1, :].T
    return {ACCELERATION: frame.acceleration_at(place_m), SPIN: frame.spin_radps, UP: up}


def _modelled(node: Node, segment: str, kinds: list[str], seat: Seat) -> dict[str, ca.SX]:
    """A sensor's readings, after the turn of its first guess."""
    place_m = ca.vertcat(*map(node.constant, seat.place_m))
    if ACCELERATION in kinds:
        place_m += _correction(node, segment, "place")
    turn = _correction(node, segment, "turn")
    # Cayley's rotation, which unlike a rotation vector's is smooth at zero.
    cross = ca.skew(turn)
    rotation = ca.SX.eye(3) + (cross + cross @ cross / 2) / (1 + ca.sumsqr(turn) / 4)
    vectors = _vectors(node.skeleton.frames[segment], place_m)
    return {
        kind: rotation.T @ vectors[kind]
        + (0 if kind == UP else _correction(node, segment, f"{kind}_bias"))
        for kind in kinds
    }


def _corrections(kinds: Iterable[str]) -> list[str]:
    return ["turn", *(name for kind in kinds for name in _CORRECTIONS[kind])]


def _correction(node: Node, segment: str, name: str) -> ca.SX:
    return ca.vertcat(*map(node.variable, xyz([f"{SEAT}{segment}/{name}"])))
