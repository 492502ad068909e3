"""How far the muscles' activations are from EMG envelopes, each of which has an unknown gain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.nlp.kernels import Kernel
from gaitprior.nlp.mesh import Quantity
from gaitprior.ocp.node import Node, named

GAIN = "emg_gain"  # the logarithm of a channel's gain over the usual one, so it starts at 0
# The activation at which an envelope is 1. With no least, a resting muscle would match any shape.
_LEAST_PEAK, _USUAL_PEAK, _MOST_PEAK = 0.05, 0.2, 1.0


def gains(channels: Iterable[str]) -> Iterator[Quantity]:
    """The variables that a mesh needs for this term."""
    lower, upper = np.log(_USUAL_PEAK / _MOST_PEAK), np.log(_USUAL_PEAK / _LEAST_PEAK)
    return (Quantity(f"{GAIN}/{name}", lower, upper, per_node=False) for name in channels)


def emg(
    node: Node, envelopes: pd.DataFrame, muscles: Mapping[str, Sequence[str]]
) -> Iterator[Kernel]:
    """The mean squared error, in an envelope's peak.

    `envelopes` has a row for each node, and a column for each channel, with a peak of about 1.
    A channel sees the mean activation of its `muscles`.
    """
    by_size = defaultdict(list)
    for channel in envelopes.columns:
        by_size[len(muscles[channel])].append(channel)
    for size, channels in by_size.items():
        family = Node(node.body, node.mesh, len(channels))
        seen = sum(map(family.activation, zip(*(muscles[c] for c in channels), strict=True))) / size
        gain = ca.exp(family.variable(named(GAIN, tuple(channels)))) / _USUAL_PEAK
        measured, unit = envelopes[channels].to_numpy().T, np.sqrt(envelopes.shape[1])
        yield family.squares("emg", [family.miss(gain * seen, measured, unit)])


def modelled_envelopes(nodes: pd.DataFrame, muscles: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """What each channel reads of a solution's nodes. One that was not tracked has a usual gain."""
    return pd.DataFrame(
        {
            channel: nodes[[f"activation/{name}" for name in names]].mean(axis=1)
            * np.exp(nodes.get(f"{GAIN}/{channel}", 0.0))
            / _USUAL_PEAK
            for channel, names in muscles.items()
        },
        nodes.index,
    )
