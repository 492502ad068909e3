"""How far the ground forces are from the measured ones."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.node import Node

_UNIT_BW = 1e-2


def forces(node: Node, measured_bw: pd.DataFrame) -> Iterator[Kernel]:
    """The mean squared error in (% of body weight)². `measured_bw` has a row for each node."""
    unit_bw = _UNIT_BW * np.sqrt(measured_bw.shape[1])
    misses = [
        node.miss(node.ground_force_bw(name), measured_bw[name].to_numpy(), unit_bw)
        for name in measured_bw.columns
    ]
    if misses:
        yield node.squares("forces", misses)
