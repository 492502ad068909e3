"""Where each named quantity sits in a vector, and the differences that tie the nodes together."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp


class Quantity(NamedTuple):
    """A variable or an equation, with a value at every node or one for the whole gait."""

    name: str
    lower: float = -np.inf
    upper: float = np.inf
    per_node: bool = True
    mirror: tuple[str, float] | None = None  # whose value, times what, it takes half a cycle later


def violations(values: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    return np.abs(values - np.clip(values, lower, upper))


class Layout:
    """Quantities laid out in one vector."""

    def __init__(self, quantities: Iterable[Quantity], nodes: int) -> None:
        self.quantities = {quantity.name: quantity for quantity in quantities}
        self.nodes = nodes
        sizes = [nodes if quantity.per_node else 1 for quantity in self.quantities.values()]
        self.names = np.repeat(list(self.quantities), sizes)
        self.lower = np.repeat([float(q.lower) for q in self.quantities.values()], sizes)
        self.upper = np.repeat([float(q.upper) for q in self.quantities.values()], sizes)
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
    """What a node can read of a variable. The derivatives are by the share of the half cycle."""

    VALUE = 0
    PREVIOUS = 1
    SLOPE = 2
    CURVATURE = 3


def stencil_of(step: sp.csr_array, steps: float) -> sp.csr_array:
    """Every `Tap` of every variable, from the matrix that advances the variables by one node."""
    same, back = sp.eye_array(step.shape[0]), step.T
    slope, curvature = (step - back) * (steps / 2), (step - 2 * same + back) * steps**2
    return sp.vstack([same, back, slope, curvature], format="csr")


class Mesh(Layout):
    """The variables of half a cycle, which continues in its own mirror image."""

    def __init__(self, quantities: Iterable[Quantity], nodes: int) -> None:
        super().__init__(quantities, nodes)
        self.steps: float = nodes  # in half a cycle
        following, signs = np.arange(len(self)), np.ones(len(self))
        for name, quantity in self.quantities.items():
            twin, sign = quantity.mirror or (name, 1.0)
            following[self.index[name]] = [*self.index[name][1:], self.index[twin][0]]
            signs[self.index[name][-1]] = sign
        self._step = sp.csr_array((signs, (np.arange(len(self)), following)))
        self.stencil = stencil_of(self._step, self.steps)

    def signal(self, name: str, tap: Tap) -> np.ndarray:
        """The rows of `stencil` that give a tap of a variable at each node."""
        return tap * len(self) + self.index[name]

    def other_half(self, variables: np.ndarray) -> np.ndarray:
        """The variables half a cycle later."""
        for _ in range(round(self.steps)):
            variables = self._step @ variables
        return variables

    def whole_cycle(self, variables: np.ndarray) -> list[np.ndarray]:
        """The vectors whose nodes, in turn, make up a cycle."""
        return [variables, self.other_half(variables)]


class FullMesh(Mesh):
    """The variables of a whole cycle, which continues in itself, so that the sides may differ."""

    def __init__(self, quantities: Iterable[Quantity], steps: int) -> None:
        super().__init__((quantity._replace(mirror=None) for quantity in quantities), 2 * steps)
        self.steps = steps
        self.stencil = stencil_of(self._step, steps)

    def whole_cycle(self, variables: np.ndarray) -> list[np.ndarray]:
        return [variables]
