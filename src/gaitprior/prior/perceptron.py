"""A GELU perceptron in NumPy, with exact first and second derivatives over a batch of rows."""

from collections.abc import Sequence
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

    def expand(self, adjoint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The output's tangents, (rows, inputs, outputs), and the Hessian of adjoint·output.

        Only the GELUs bend, so the Hessian is a sum over hidden layers of T·diag(g·GELU″)·Tᵀ,
        with T the tangents that enter the layer and g the adjoint that comes back to it.
        Both are in single precision: a Hessian shapes a solver's steps, but not where they end.
        """
        tangents, *weights = (weight.astype(np.float32) for weight in self._weights)
        rows, inputs = len(adjoint), len(tangents)
        hessian = np.zeros((rows, inputs, inputs), np.float32)
        for g, slope, bend, weight in zip(
            self._adjoints(adjoint)[1:], self._slopes, self._bends, weights, strict=True
        ):
            hessian += sandwich(tangents, g * bend)
            scaled = tangents * slope[:, None].astype(np.float32)
            tangents = (scaled.reshape(-1, len(weight)) @ weight).reshape(rows, inputs, -1)
        return tangents, hessian

    def _adjoints(self, adjoint: np.ndarray) -> list[np.ndarray]:
        """The gradient of adjoint·output with respect to each layer's input."""
        adjoints = [adjoint @ self._weights[-1].T]
        for weight, slope in zip(self._weights[-2::-1], self._slopes[::-1], strict=True):
            adjoints.append((adjoints[-1] * slope) @ weight.T)
        return adjoints[::-1]


def sandwich(tangents: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    """T·diag(d)·Tᵀ for each row."""
    return (tangents * diagonal[:, None].astype(tangents.dtype)) @ tangents.mT
