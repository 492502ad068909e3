"""The mesh of a motion that does not repeat."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gaitprior.ocp.mesh import Layout, Mesh, Quantity, stencil_of


class OpenMesh(Mesh):
    """Each variable has one more value before the first node and after the last.

    The differences at the ends read those, so the motion starts and stops in any state.
    """

    def __init__(self, quantities: Iterable[Quantity], nodes: int, steps: float) -> None:
        Layout.__init__(self, quantities, nodes + 2)
        self._padded, self.nodes, self.steps = self.index, nodes, steps
        self.index = {name: places[1:-1] for name, places in self._padded.items()}
        pairs = np.unique(np.hstack([[i[:-1], i[1:]] for i in self._padded.values()]), axis=1)
        step = sp.csr_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(self),) * 2)
        self.stencil = stencil_of(step, steps)
        # A muscle starts at rest. With a free past, its first force would cost nothing.
        same = np.arange(len(self))
        for name, places in self._padded.items():
            if name.startswith(("activation/", "stretch/")):
                same[places[0]] = places[1]
        self.stencil = self.stencil @ sp.eye_array(len(self), format="csr")[same]

    def variables(self, table: pd.DataFrame) -> np.ndarray:
        """From a `table`."""
        variables = np.zeros(len(self))
        for name in table.columns.intersection(list(self.index)):
            variables[self._padded[name]] = table[name]
        return np.clip(variables, self.lower, self.upper)

    def table(self, variables: np.ndarray) -> pd.DataFrame:
        """A row for each node, and one more at each end."""
        return pd.DataFrame({name: variables[places] for name, places in self._padded.items()})


def padded(nodes: pd.DataFrame) -> pd.DataFrame:
    """As an `OpenMesh.table`, by continuing each column in a straight line."""
    values = np.pad(nodes, ((1, 1), (0, 0)), "reflect", reflect_type="odd")
    return pd.DataFrame(values, columns=nodes.columns)
