"""A GELU perceptron in NumPy, with exact first and second derivatives over a batch of rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr


class Layer(NamedTuple):
    weight: np.ndarray  # (inputs, outputs)
    bias: np.ndarray


class Pass:
    """One evaluation of `layers`, with a GELU after all but the last, kept for its derivatives."""

    def __init__(self, layers: Sequence[Layer], x: np.ndarray) -> None:
        self._weights = [layer.weight for layer in layers]
        self._slopes, self._bends = [], []  # GELU′ and GELU″ at each hidden layer
        for weight, bias in layers[:-1]:
            a = x @ weight + bias
            cdf, pdf = ndtr(a), np.exp(-0.5 * a**2) / np.sqrt(2 * np.pi)
            self._slopes.append(cdf + a * pdf)
            self._bends.append((2 - a**2) * pdf)
            x = a * cdf
        self.output = x @ layers[-1].weight + layers[-1].bias

    def pull_back(self, adjoint: np.ndarray) -> np.ndarray:
        """The gradient of adjoint·output, (rows, inputs)."""
        return self._adjoints(adjoint)[0]

    @cached_property
    def tangents(self) -> list[np.ndarray]:
        """Each layer's derivatives by the input, before its GELU: (rows, inputs, outputs).

        They are in single precision: a Hessian shapes a solver's steps, but not where they end.
        """
        first, *weights = (weight.astype(np.float32) for weight in self._weights)
        tangents = [first]
        for slope, weight in zip(self._slopes, weights, strict=True):
            scaled = tangents[-1] * slope[:, None].astype(np.float32)
            flat = scaled.reshape(-1, len(weight)) @ weight
            tangents.append(flat.reshape(len(slope), len(first), -1))
        return tangents

    def hessian(self, adjoint: np.ndarray) -> np.ndarray:
        """That of adjoint·output, (rows, inputs, inputs).

        Only the GELUs bend, so it is a sum over hidden layers of T·diag(g·GELU″)·Tᵀ, with T the
        layer's tangents and g the adjoint that comes back to it.
        """
        layers = zip(self.tangents[:-1], self._adjoints(adjoint)[1:], self._bends, strict=True)
        return np.sum([sandwich(tangents, g * bend) for tangents, g, bend in layers], axis=0)

    def _adjoints(self, adjoint: np.ndarray) -> list[np.ndarray]:
        """The gradient of adjoint·output with respect to each layer's input."""
        adjoints = [adjoint @ self._weights[-1].T]
        for weight, slope in zip(self._weights[-2::-1], self._slopes[::-1], strict=True):
            adjoints.append((adjoints[-1] * slope) @ weight.T)
        return adjoints[::-1]


def sandwich(tangents: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    """T·diag(d)·Tᵀ for each row."""
    return (tangents * diagonal[:, None].astype(tangents.dtype)) @ tangents.mT
