"""The prior, anchored at a baseline gait so that an edit can move away from it.

The prior's slope at a healthy gait corrects what the physics gets wrong. Its curvature is a spring
that holds every edited body to that same gait. These terms keep the first, and loosen the second.
"""

from collections.abc import Mapping

import casadi as ca
import numpy as np

from gaitprior.base.channels import FORCES
from gaitprior.nlp.kernels import Kernel
from gaitprior.nlp.mesh import FullMesh, Quantity
from gaitprior.ocp.node import HALF_CYCLE, SPEED, Node
from gaitprior.ocp.solution import ANCHORED, Solution
from gaitprior.ocp.terms.prior import prior_kernel, seen_signals
from gaitprior.prior.density import Prior

_IN_STEP = 0.04  # for a squared z-score along the cycle. A quarter of it lets a gait slide
STRIDE_BY_SPEED = -0.6  # the exponent with which a stride's duration follows the speed


def anchored_prior(node: Node, prior: Prior, baseline: Solution, curvature: float) -> list[Kernel]:
    """prior(z₀ + c·(z − z₀))/c, for the baseline's z₀ at the same node and the `curvature` c.

    At z₀ it has the prior's slope, and c times its curvature.
    """
    anchor, signals = _baseline_signals(baseline, node), _per_carried_weight(node)
    moves = {
        name: signals[name] - node.series(z0[: node.mesh.nodes]) for name, z0 in anchor.items()
    }
    seen = {name: signals[name] - node.constant(1 - curvature) * moves[name] for name in moves}
    steady = node.squares(ANCHORED, [_IN_STEP**0.5 * _lead(node, prior, anchor, moves)])
    return [prior_kernel(node, prior, seen, ANCHORED, 1 / curvature), steady]


def _lead(
    node: Node, prior: Prior, anchor: Mapping[str, np.ndarray], moves: Mapping[str, ca.SX]
) -> ca.SX:
    """How far a node has moved along the baseline's cycle, in the prior's z-scores.

    The prior is curved enough along the cycle to cancel its slope's pull on a gait that runs early
    or late. With a share of that, the gait would slide out of step with its baseline.
    """
    scales = {n: scale for n, scale in zip(prior.channels, prior.scale, strict=True) if n in moves}
    along = np.array([np.roll(anchor[n], -1) - np.roll(anchor[n], 1) for n in scales]).T
    along /= [*scales.values()]
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    scores = [moves[name] / node.constant(scale) for name, scale in scales.items()]
    return sum(node.series(t) * z for t, z in zip(along[: node.mesh.nodes].T, scores, strict=True))


def rhythm(node: Node, baseline: Solution) -> ca.SX:
    """The squared log of the stride's duration over the baseline's, at an equal speed."""
    speeding = ca.log(node.speed_mps / node.constant(baseline.speed_mps))
    slowing = ca.log(node.half_cycle_s / node.constant(baseline.stride_s / 2))
    return (slowing - STRIDE_BY_SPEED * speeding) ** 2


def _per_carried_weight(node: Node) -> dict[str, ca.SX]:
    """A load raises the ground forces, which the prior would otherwise take for a faster gait."""
    signals, body = seen_signals(node), node.body
    share = node.constant(body.model.mass_kg / body.carried_mass_kg)
    return signals | {name: share * signals[name] for name in FORCES}


def _baseline_signals(baseline: Solution, node: Node) -> dict[str, np.ndarray]:
    """A whole cycle at the spacing of `node`'s mesh, whose bounds need not hold for it."""
    quantities = [
        Quantity(name) for name in baseline.nodes.filter(regex="^(position|force)/").columns
    ]
    quantities += [Quantity(name, per_node=False) for name in (SPEED, HALF_CYCLE)]
    mesh = FullMesh(quantities, round(node.mesh.steps))
    own = Node(baseline.body, mesh)
    signals = _per_carried_weight(own)
    kernel = Kernel(own.trace(dict(signals.items())))
    values = kernel.value((mesh.stencil @ mesh.variables(baseline.nodes))[kernel.signals])
    return dict(zip(signals, values.T, strict=True))
