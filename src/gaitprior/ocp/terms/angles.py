"""How far the coordinates are from measured ones."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.node import Node, named

_UNITS = {"rotation": np.radians(1), "translation": 0.01}  # what makes a residual of 1


def angles(
    node: Node, measured: pd.DataFrame, trust: Mapping[str, float] | None = None
) -> Iterator[Kernel]:
    """The mean squared error in degrees², in which a centimetre counts as a degree.

    `measured` has a row for each node, and a column for some coordinates, in radians and metres.
    `trust` multiplies the errors of those that it names.
    """
    if names := tuple(measured.columns):
        coordinates, family = node.model.coordinate, Node(node.body, node.mesh, len(names))
        factors = [(trust or {}).get(n, 1.0) / _UNITS[coordinates[n].kind] for n in names]
        position = family.variable(named("position", names))
        miss = family.miss(position, measured.to_numpy().T, np.sqrt(len(names)))
        yield family.squares("angles", [family.constant(factors) * miss])
