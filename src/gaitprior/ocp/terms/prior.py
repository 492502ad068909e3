"""The prior as a cost term: what it sees of a node, and its derivatives through that."""

from collections.abc import Mapping, Sequence

import casadi as ca
import numpy as np

from gaitprior.base.channels import ANGLES, FORCES, RATES, mirror_source, prior_channels
from gaitprior.body.anatomy import measured_angles
from gaitprior.body.edited import SLOPE
from gaitprior.body.skeleton import levelling, pelvis_angles
from gaitprior.nlp.kernels import Kernel, Trace
from gaitprior.nlp.mesh import Tap
from gaitprior.nlp.program import Last
from gaitprior.ocp.node import Names, Node
from gaitprior.prior.density import Evaluation, Prior
from gaitprior.prior.masking import unscored

HEADING = "heading_rad"  # a mesh may have this direction of travel: 0 is +x, and +π/2 is −z
_TURNING_RADPS, _SWERVING_RADPS2 = 10.0, 50.0


def likelihood(node: Node, prior: Prior) -> list[Kernel]:
    """The term `prior`. It sees the pelvis and the forces against the vertical and the heading."""
    return [prior_kernel(node, prior, seen_signals(node), "prior")]


def prior_kernel(
    node: Node, prior: Prior, signals: dict[str, ca.SX], term: str, factor: float = 1.0
) -> Kernel:
    """The prior's value of some `signals`, times a factor."""
    # Both sides of a channel are left blank together, so that a node's two views hide the same.
    lacking = {name for name in (*ANGLES, *RATES) if {name, mirror_source(name)[0]} - {*signals}}
    lacking |= _locked(node)
    offsets = zip(prior.channels, prior.offset, strict=True)
    blanks = {name: ca.SX(offset) for name, offset in offsets if name in lacking}
    views = _views(signals | blanks, prior.channels)
    views |= {f"mirrored/{name}": blank for name, blank in blanks.items()}
    return PriorKernel(node.trace(views), unscored(prior, blanks), f"cost/{term}", factor)


def _locked(node: Node) -> set[str]:
    """The channels of angles that are locked on both sides.

    Scored, they would bend the rest of the gait towards one in which those joints hardly move.
    """
    locked = {name for name, (low, high) in node.body.devices.ranges_rad.items() if low == high}
    flags = {name: float(name in locked) for name in node.model.coordinate}
    seen = {name for name, flag in measured_angles(node.model, flags).items() if flag}
    both = {name for name in ANGLES if {name, mirror_source(name)[0]} <= seen}
    return both | {f"{name}_rate" for name in both}


def turning(node: Node) -> list[Kernel]:
    """A heading that turned for free would hide the pelvis's own rotation from the prior."""
    rate = node.variable(HEADING, Tap.SLOPE) / node.half_cycle_s
    acceleration = node.variable(HEADING, Tap.CURVATURE) / node.half_cycle_s**2
    return [node.squares("turning", [rate / _TURNING_RADPS, acceleration / _SWERVING_RADPS2])]


def seen_signals(node: Node) -> dict[str, ca.SX]:
    """All that a prior's channels can be made of."""
    rates = measured_angles(node.model, node.motion.velocity)
    signals = measured_angles(node.model, node.motion.position)
    signals |= {f"{name}_rate": rates[name] for name in ANGLES if name in rates}
    signals |= {name: node.ground_force_bw(name) for name in FORCES}
    pelvis = node.skeleton.frames[node.model.segments[0].name].rotation
    back = levelling(node.parameter(SLOPE))
    if HEADING in node.mesh.index:
        heading = node.variable(HEADING)
        cos, sin = ca.cos(heading), ca.sin(heading)
        back = ca.blockcat([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]) @ back
    pelvis = back @ pelvis
    for foot in FORCES[:3], FORCES[3:]:
        force = back @ ca.vertcat(*(signals[name] for name in foot))
        signals |= dict(zip(foot, ca.vertsplit(force), strict=True))
    return signals | pelvis_angles(pelvis) | {"speed_mps": node.speed_mps}


def _views(signals: Mapping[str, ca.SX], channels: Sequence[str]) -> dict[Names, ca.SX]:
    """The prior's channels for a node and for its mirror image.

    The network is only nearly symmetric. Scoring one side would put a kink where the halves meet.
    """
    seen = dict(zip(channels, prior_channels(channels, signals), strict=True))
    views: dict[Names, ca.SX] = dict(seen.items())
    for name in channels:
        source, sign = mirror_source(name)
        views[f"mirrored/{name}"] = sign * seen[source]
    return views


class PriorKernel(Kernel):
    """The prior's mean value over some views of a node. It is too large to trace, so it is chained.

    The trace's outputs are the prior's channels for each view in turn.
    """

    def __init__(self, views: Trace, prior: Prior, output: str, factor: float = 1.0) -> None:
        self._views, self._prior = Kernel(views), prior
        self.signals, self.outputs = views.signals, [(output,)]
        nodes, inputs = self.signals.shape
        self._shape = nodes, len(views.outputs) // len(prior.channels), len(prior.channels)
        self._share = factor / self._shape[1]
        self.jacobian_pattern = np.array([np.zeros(inputs, int), np.arange(inputs)])
        self.hessian_pattern = np.array(np.triu_indices(inputs))
        self._at, self._slopes = Last(self._evaluation), Last(self._view_slopes)

    def value(self, x: np.ndarray) -> np.ndarray:
        return self._share * self._at(x).value.reshape(len(x), -1).sum(axis=1, keepdims=True)

    def jacobian(self, x: np.ndarray) -> np.ndarray:
        gradient = self._at(x).gradient.reshape(self._shape)
        return self._share * np.einsum("nvc,nvci->ni", gradient, self._slopes(x))

    def hessian(self, x: np.ndarray, multipliers: np.ndarray, *, convex: bool) -> np.ndarray:
        slopes, at = self._slopes(x), self._at(x)
        curvature = at.convex_hessian() if convex else at.hessian()
        hessian = (slopes.mT @ curvature.reshape(*self._shape, -1) @ slopes).sum(axis=1)
        if not convex:
            bends = self._views.hessian(x, at.gradient, convex=False)
            hessian[:, *self._views.hessian_pattern] += bends
        return multipliers * self._share * hessian[:, *self.hessian_pattern]

    def _evaluation(self, x: np.ndarray) -> Evaluation:
        return Evaluation(self._prior, self._views.value(x).reshape(-1, self._shape[2]))

    def _view_slopes(self, x: np.ndarray) -> np.ndarray:
        return self._views.slopes(x).reshape(*self._shape, -1)
