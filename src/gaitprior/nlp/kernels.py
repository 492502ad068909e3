"""A traced function and its derivatives, evaluated at all members and nodes in one call.

Arrays have a row for each member and node. Derivatives come as their nonzeros.
"""

from dataclasses import dataclass

import numpy as np

from gaitprior.nlp.derivatives import derivatives


@dataclass(frozen=True)
class Trace:
    """Outputs y = function(x, p), and what x, p and y stand for at each member and node."""

    function: str  # CasADi's serialisation
    signals: np.ndarray  # (member × node, x): rows of the mesh's stencil
    constants: np.ndarray  # (member × node, p)
    outputs: list[tuple[str, ...]]  # (y, member)


class Kernel:
    def __init__(self, trace: Trace) -> None:
        self.signals, self.outputs, self._constants = trace.signals, trace.outputs, trace.constants
        functions = derivatives(trace.function)
        self._value, self._jacobian, self._hessian = (f.over(len(self.signals)) for f in functions)
        self.jacobian_pattern = functions.jacobian.pattern
        self.hessian_pattern = functions.hessian.pattern

    def value(self, x: np.ndarray) -> np.ndarray:
        return self._value(x, self._constants)

    def jacobian(self, x: np.ndarray) -> np.ndarray:
        return self._jacobian(x, self._constants)

    def slopes(self, x: np.ndarray) -> np.ndarray:
        """The Jacobian with its zeros: (row, output, input)."""
        slopes = np.zeros((len(x), len(self.outputs), x.shape[1]))
        slopes[:, *self.jacobian_pattern] = self.jacobian(x)
        return slopes

    def hessian(self, x: np.ndarray, multipliers: np.ndarray, *, convex: bool) -> np.ndarray:
        return self._hessian(x, self._constants, multipliers)


class Squares(Kernel):
    """The sum of a trace's squared outputs. Its convex Hessian is that of Gauss and Newton."""

    def __init__(self, residuals: Trace, row: str) -> None:
        self._residuals, self.signals = Kernel(residuals), residuals.signals
        self.outputs = [(row,) * len(residuals.outputs[0])]
        inputs = self.signals.shape[1]
        reads = np.zeros((len(residuals.outputs), inputs))
        reads[*self._residuals.jacobian_pattern] = 1
        self.jacobian_pattern = np.array([np.zeros(inputs, int), np.arange(inputs)])
        self.hessian_pattern = np.array(np.triu(reads.T @ reads).nonzero())

    def value(self, x: np.ndarray) -> np.ndarray:
        return (self._residuals.value(x) ** 2).sum(axis=1, keepdims=True)

    def jacobian(self, x: np.ndarray) -> np.ndarray:
        return 2 * np.einsum("nr,nri->ni", self._residuals.value(x), self._residuals.slopes(x))

    def hessian(self, x: np.ndarray, multipliers: np.ndarray, *, convex: bool) -> np.ndarray:
        residuals, slopes = self._residuals, self._residuals.slopes(x)
        hessian = slopes.mT @ slopes
        if not convex:
            bends = residuals.hessian(x, residuals.value(x), convex=False)
            hessian[:, *residuals.hessian_pattern] += bends
        return 2 * multipliers * hessian[:, *self.hessian_pattern]
