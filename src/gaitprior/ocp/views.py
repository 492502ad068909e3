"""What the prior sees of a node."""

from collections.abc import Mapping, Sequence

import casadi as ca

from gaitprior.body.anatomy import measured_angles
from gaitprior.body.skeleton import Skeleton, levelling, pelvis_angles
from gaitprior.data.channels import ANGLES, FORCES, RATES, mirror_source, prior_channels
from gaitprior.ocp.kernels import PriorKernel
from gaitprior.ocp.node import Names, Node
from gaitprior.prior.density import Prior
from gaitprior.prior.masking import unscored


def prior_kernel(
    node: Node, prior: Prior, heading: ca.SX | None = None, slope_rad: float = 0.0
) -> PriorKernel:
    """The row `cost/prior`. `heading` is the direction of travel: 0 is +x, and +π/2 is −z.

    On a slope, the prior sees the pelvis and the forces against the vertical.
    """
    signals = _signals(node, heading, slope_rad)
    # Both sides of a channel are left blank together, so that a node's two views hide the same.
    lacking = {name for name in (*ANGLES, *RATES) if {name, mirror_source(name)[0]} - {*signals}}
    offsets = zip(prior.channels, prior.offset, strict=True)
    blanks = {name: ca.SX(offset) for name, offset in offsets if name in lacking}
    views = _views(signals | blanks, prior.channels)
    views |= {f"mirrored/{name}": blank for name, blank in blanks.items()}
    return PriorKernel(node.trace(views), unscored(prior, blanks), "cost/prior")


def _signals(node: Node, heading: ca.SX | None, slope_rad: float) -> dict[str, ca.SX]:
    rates = measured_angles(node.model, node.motion.velocity)
    signals = measured_angles(node.model, node.motion.position)
    signals |= {f"{name}_rate": rates[name] for name in ANGLES if name in rates}
    signals |= {name: node.ground_force_bw(name) for name in FORCES}
    pelvis = Skeleton(node.model, node.motion).frames[node.model.segments[0].name].rotation
    back = levelling(node.constant(slope_rad))
    if heading is not None:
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
