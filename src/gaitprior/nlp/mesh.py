"""Where each named quantity sits in a vector, and the differences that tie the nodes together."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

EVERY_NODE = -1  # the node of a quantity that has one value for the whole motion


class Quantity(NamedTuple):
    """A variable or an equation, with a value at every node or one for the whole motion."""

    name: str
    lower: float = -np.inf
    upper: float = np.inf
    per_node: bool = True
    mirror: tuple[str, float] | None = None  # whose value, times what, it takes half a cycle later
    starts_at_rest: bool = False  # on an open mesh, it does not change before the first node


def violations(values: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    return np.abs(values - np.clip(values, lower, upper))


class Layout:
    """Quantities laid out in one vector. `names`, `node_of` and the bounds go by its entries."""

    def __init__(self, quantities: Iterable[Quantity], nodes: int) -> None:
        self.quantities = {quantity.name: quantity for quantity in quantities}
        self.nodes = nodes
        sizes = [nodes if quantity.per_node else 1 for quantity in self.quantities.values()]
        self.names = np.repeat(list(self.quantities), sizes)
        self.lower = np.repeat([float(q.lower) for q in self.quantities.values()], sizes)
        self.upper = np.repeat([float(q.upper) for q in self.quantities.values()], sizes)
        self.node_of = np.concatenate(
            [np.arange(nodes) if q.per_node else [EVERY_NODE] for q in self.quantities.values()]
        )
        # The place of each quantity at each node: the same place throughout, if it has one value.
        self.index = {
            name: end - size + np.arange(nodes) % size
            for name, size, end in zip(self.quantities, sizes, np.cumsum(sizes), strict=True)
        }

    def __len__(self) -> int:
        return len(self.names)

    def pack(self, values: Mapping[str, np.ndarray | float]) -> np.ndarray:
        """A vector of the named values, and zero elsewhere."""
        vector = np.zeros(len(self))
        for name, value in values.items():
            vector[self.index[name]] = value
        return vector


class Tap(IntEnum):
    """What a node can read of a variable. The derivatives are by a time of `Mesh.steps` steps."""

    VALUE = 0
    PREVIOUS = 1
    SLOPE = 2
    CURVATURE = 3


class Mesh(Layout, ABC):
    """Variables at evenly spaced nodes. The kinds of mesh differ in what follows the last node."""

    steps: float  # in the unit of time, which is half a cycle if the motion repeats
    stencil: sp.csr_array  # from the variables to every `Tap` of each
    is_periodic = True

    def signal(self, name: str, tap: Tap) -> np.ndarray:
        """The rows of `stencil` that give a tap of a variable at each node."""
        return tap * len(self) + self.index[name]

    def parts(self, variables: np.ndarray) -> list[np.ndarray]:
        """The vectors whose nodes, in turn, make up the whole motion."""
        return [variables]

    def motion(self, variables: np.ndarray) -> pd.DataFrame:
        """A row for each node of the whole motion, and a column for each variable."""
        places = np.transpose(list(self.index.values()))
        rows = np.vstack([part[places] for part in self.parts(variables)])
        return pd.DataFrame(rows, columns=list(self.index))

    def table(self, variables: np.ndarray) -> pd.DataFrame:
        """The variables in the form that `variables` reads, on this mesh or another of its kind."""
        return self.motion(variables)

    @abstractmethod
    def variables(self, table: pd.DataFrame) -> np.ndarray:
        """The variables nearest to a table, within their bounds. Those that it lacks are zero."""


class _PeriodicMesh(Mesh):
    """The `anchored` variables, of which only changes matter, are zero at the first node."""

    def __init__(
        self, quantities: Iterable[Quantity], nodes: int, steps: int, anchored: Collection[str]
    ) -> None:
        super().__init__(quantities, nodes)
        self._anchored, first = anchored, [self.index[name][0] for name in anchored]
        self.lower[first] = self.upper[first] = 0
        following, signs = np.arange(len(self)), np.ones(len(self))
        for name, quantity in self.quantities.items():
            twin, sign = quantity.mirror or (name, 1.0)
            following[self.index[name]] = [*self.index[name][1:], self.index[twin][0]]
            signs[self.index[name][-1]] = sign
        self._step = sp.csr_array((signs, (np.arange(len(self)), following)))
        self.steps, self.stencil = steps, _stencil(self._step, steps)

    def variables(self, table: pd.DataFrame) -> np.ndarray:
        """The table is a whole cycle, sampled evenly at any rate."""
        names = [name for name in table.columns if name in self.index]
        harmonics = np.fft.rfft(table[names].to_numpy().T, norm="forward")
        if len(table) < 2 * self.steps:
            harmonics[:, -1] = 0  # a zigzag of the coarser mesh
        samples = np.fft.irfft(harmonics, round(2 * self.steps), norm="forward")
        values = dict(zip(names, samples[:, : self.nodes], strict=True))
        values |= {name: values[name] - values[name][0] for name in self._anchored}
        return np.clip(self.pack(values), self.lower, self.upper)


class HalfMesh(_PeriodicMesh):
    """Half a cycle, which continues in its own mirror image."""

    def __init__(
        self, quantities: Iterable[Quantity], steps: int, anchored: Collection[str] = ()
    ) -> None:
        super().__init__(quantities, steps, steps, anchored)

    def other_half(self, variables: np.ndarray) -> np.ndarray:
        """The variables half a cycle later."""
        for _ in range(self.nodes):
            variables = self._step @ variables
        return variables

    def parts(self, variables: np.ndarray) -> list[np.ndarray]:
        return [variables, self.other_half(variables)]


class FullMesh(_PeriodicMesh):
    """A whole cycle, which continues in itself, so that its halves may differ."""

    def __init__(
        self, quantities: Iterable[Quantity], steps: int, anchored: Collection[str] = ()
    ) -> None:
        super().__init__(
            (each._replace(mirror=None) for each in quantities), 2 * steps, steps, anchored
        )


class OpenMesh(Mesh):
    """A motion that does not repeat. Each variable has one more value beyond each end.

    The differences at the ends read those, so the motion starts and stops in any state.
    """

    is_periodic = False

    def __init__(self, quantities: Iterable[Quantity], nodes: int, steps: float) -> None:
        super().__init__(quantities, nodes + 2)
        self._padded, self.nodes, self.steps = self.index, nodes, steps
        self.index = {name: places[1:-1] for name, places in self._padded.items()}
        inside = np.clip(self.node_of - 1, 0, nodes - 1)
        self.node_of = np.where(self.node_of == EVERY_NODE, EVERY_NODE, inside)
        pairs = np.unique(np.hstack([[i[:-1], i[1:]] for i in self._padded.values()]), axis=1)
        step = sp.csr_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(self),) * 2)
        same = np.arange(len(self))
        for name, places in self._padded.items():
            if self.quantities[name].starts_at_rest:
                same[places[0]] = places[1]
        self.stencil = _stencil(step, steps) @ sp.eye_array(len(self), format="csr")[same]

    def table(self, variables: np.ndarray) -> pd.DataFrame:
        """It has a row for each node, and one more at each end."""
        return pd.DataFrame({name: variables[places] for name, places in self._padded.items()})

    def variables(self, table: pd.DataFrame) -> np.ndarray:
        variables = np.zeros(len(self))
        for name in table.columns.intersection(list(self.index)):
            variables[self._padded[name]] = table[name]
        return np.clip(variables, self.lower, self.upper)


def padded(nodes: pd.DataFrame) -> pd.DataFrame:
    """A table of nodes as an `OpenMesh.table`, with each column continued in a straight line."""
    values = np.pad(nodes, ((1, 1), (0, 0)), "reflect", reflect_type="odd")
    return pd.DataFrame(values, columns=nodes.columns)


def _stencil(step: sp.csr_array, steps: float) -> sp.csr_array:
    """Every `Tap` of every variable, from the matrix that advances the variables by one node."""
    same, back = sp.eye_array(step.shape[0]), step.T
    slope, curvature = (step - back) * (steps / 2), (step - 2 * same + back) * steps**2
    return sp.vstack([same, back, slope, curvature], format="csr")
