"""How far a node is from what was measured. Each cost term here is a sum of squared residuals."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import casadi as ca
import numpy as np

from gaitprior.body.model import Model, Segment
from gaitprior.body.points import located_m
from gaitprior.body.skeleton import Frame, Skeleton
from gaitprior.formats.table import xyz
from gaitprior.ocp.kernels import Kernel
from gaitprior.ocp.mesh import Mesh, Tap
from gaitprior.ocp.node import Node, Trace
from gaitprior.tracking.measurements import Measurements

FLOOR = "floor_m"  # its height in the laboratory
HEADING = "heading_rad"
# What makes a residual of 1.
_MARKER_M, _FORCE_BW = 1e-3, 1e-2
_INERTIAL = {"acceleration": 5.0, "spin": 0.5}
_TURNING_RADPS, _SWERVING_RADPS2 = 10.0, 50.0


class Squares(Kernel):
    """The sum of a trace's squared outputs. Its convex Hessian is that of Gauss and Newton."""

    def __init__(self, residuals: Trace, term: str) -> None:
        self._residuals, self.signals = Kernel(residuals), residuals.signals
        self.outputs = [(f"cost/{term}",) * len(residuals.outputs[0])]
        inputs = self.signals.shape[1]
        reads = np.zeros((len(residuals.outputs), inputs))
        reads[*self._residuals.jacobian_pattern] = 1
        self.jacobian_pattern = np.array([np.zeros(inputs, int), np.arange(inputs)])
        self.hessian_pattern = np.array(np.triu(reads.T @ reads).nonzero())

    def value(self, x: np.ndarray) -> np.ndarray:
        return (self._residuals.value(x) ** 2).sum(axis=1, keepdims=True)

    def jacobian(self, x: np.ndarray) -> np.ndarray:
        return 2 * np.einsum("nr,nri->ni", self._residuals.value(x), self._slopes(x))

    def hessian(self, x: np.ndarray, multipliers: np.ndarray, *, convex: bool) -> np.ndarray:
        residuals, slopes = self._residuals, self._slopes(x)
        hessian = slopes.mT @ slopes
        if not convex:
            bends = residuals.hessian(x, residuals.value(x), convex=False)
            hessian[:, *residuals.hessian_pattern] += bends
        return 2 * multipliers * hessian[:, *self.hessian_pattern]

    def _slopes(self, x: np.ndarray) -> np.ndarray:
        slopes = np.zeros((len(x), len(self._residuals.outputs), x.shape[1]))
        slopes[:, *self._residuals.jacobian_pattern] = self._residuals.jacobian(x)
        return slopes


def tracking_kernels(model: Model, mesh: Mesh, targets: Measurements) -> Iterator[Kernel]:
    """The terms `markers`, `forces` and `inertial`, for targets that have a row for each node."""
    by_segment = defaultdict(list)
    for marker in model.markers:
        if marker.name in targets.markers:
            by_segment[marker.segment].append(marker)
    # A segment's markers are a family, so another marker set compiles nothing.
    for segment, markers in by_segment.items():
        node = Node(model, mesh, len(markers))
        local_m = [*map(node.constant, np.transpose([m.location_m for m in markers]))]
        point_m = located_m(model, node.motion.position, [(segment, local_m)])
        point_m[1] += node.variable(FLOOR)
        measured_m = np.array([targets.markers_m[xyz([m.name])] for m in markers])
        unit_m = _MARKER_M * np.sqrt(targets.markers_m.shape[1])
        misses = [_miss(node, point_m[i], measured_m[..., i], unit_m) for i in range(3)]
        yield _squares(node, misses, "markers")

    node, forces = Node(model, mesh), targets.forces_bw
    if not forces.empty:
        unit_bw = _FORCE_BW * np.sqrt(forces.shape[1])
        misses = [
            _miss(node, node.ground_force_bw(n), forces[n].to_numpy(), unit_bw)
            for n in forces.columns
        ]
        yield _squares(node, misses, "forces")

    frames = Skeleton(model, node.motion).frames if targets.sensors else {}
    for carrier in (s for s in model.segments if s.name in targets.sensors):
        misses = []
        for name, reading in sensor_readings(carrier, frames[carrier.name]).items():
            unit = _INERTIAL[name.partition("/")[2][:-2]] * np.sqrt(targets.inertial.shape[1])
            misses.append(_miss(node, reading, targets.inertial[name].to_numpy(), unit))
        yield _squares(node, misses, "inertial")


def sensor_readings(segment: Segment, frame: Frame) -> dict[str, ca.SX]:
    """An accelerometer and a gyroscope at the segment's mass centre, by column name."""
    acceleration = frame.acceleration_at(ca.SX(ca.DM(segment.mass_centre_m)))
    names = xyz(f"{segment.name}/{kind}" for kind in _INERTIAL)
    return dict(zip(names, ca.vertsplit(ca.vertcat(acceleration, frame.spin_radps)), strict=True))


def posture_kernel(node: Node, pose: Mapping[str, float]) -> Kernel:
    """The term `posture`: the distance from a pose, in radians and metres."""
    misses = [node.motion.position[name] - node.constant(value) for name, value in pose.items()]
    return _squares(node, misses, "posture")


def turning_kernel(node: Node) -> Kernel:
    """The term `turning`. A heading that turned for free would hide the pelvis's own rotation."""
    rate = node.variable(HEADING, Tap.SLOPE) / node.half_cycle_s
    acceleration = node.variable(HEADING, Tap.CURVATURE) / node.half_cycle_s**2
    return _squares(node, [rate / _TURNING_RADPS, acceleration / _SWERVING_RADPS2], "turning")


def _miss(node: Node, value: ca.SX, measured: np.ndarray, unit: float) -> ca.SX:
    """Zero where nothing was measured."""
    return node.series(np.isfinite(measured) / unit) * (
        value - node.series(np.nan_to_num(measured))
    )


def _squares(node: Node, residuals: list[ca.SX], term: str) -> Kernel:
    return Squares(node.trace({str(i): miss for i, miss in enumerate(residuals)}), term)
