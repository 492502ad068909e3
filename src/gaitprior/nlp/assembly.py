"""Kernels summed into the rows of one sparse problem, with its exact derivatives.

Kernels read signals z = A·w, for the mesh's constant stencil A, and their outputs y add up to
rows r = B·y. So the Jacobian is B·blockdiag(Jₖ)·A and the Hessian Aᵀ·blockdiag(Hₖ)·A. Both are
linear in the kernels' nonzeros, and that linear map is worked out once.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import scipy.sparse as sp

from gaitprior.nlp.kernels import Kernel
from gaitprior.nlp.mesh import Layout, Mesh


class Assembly:
    """A row that has one value for the whole motion is the mean of its outputs over the nodes."""

    def __init__(self, mesh: Mesh, rows: Layout, kernels: Sequence[Kernel]) -> None:
        self.mesh, self.rows = mesh, rows
        self._stencil, self._kernels = mesh.stencil, kernels
        # For each kernel, the row of each output at each member and node.
        self._targets = [
            np.reshape([[rows.index[n] for n in ns] for ns in k.outputs], (len(k.outputs), -1)).T
            for k in kernels
        ]
        self._shares = np.array(
            [1 if rows.quantities[n].per_node else 1 / rows.nodes for n in rows.names]
        )

        outputs = _join(t[:, k.jacobian_pattern[0]] for k, t in self._pairs())
        inputs = _join(k.signals[:, k.jacobian_pattern[1]] for k in kernels)
        shares = sp.diags_array(self._shares, format="csr")
        entries = _outer_products(shares[outputs], self._stencil[inputs])
        self._jacobian = _Scatter(*entries, shape=(len(rows), len(mesh)), sources=len(inputs))

        first, second = (_join(k.signals[:, k.hessian_pattern[i]] for k in kernels) for i in (0, 1))
        source, row, column, factor = _outer_products(self._stencil[first], self._stencil[second])
        # An entry of a kernel's upper triangle stands for its twin below as well.
        factor *= np.where(row == column, 2, 1) / np.where(first == second, 2, 1)[source]
        upper = np.minimum(row, column), np.maximum(row, column)
        self._hessian = _Scatter(source, *upper, factor, shape=(len(mesh),) * 2, sources=len(first))

        self.jacobian_pattern, self.hessian_pattern = self._jacobian.pattern, self._hessian.pattern

    def values(self, variables: np.ndarray) -> np.ndarray:
        z = self._stencil @ variables
        outputs = _join(kernel.value(z[kernel.signals]) for kernel in self._kernels)
        return self._shares * np.bincount(_join(self._targets), outputs, len(self._shares))

    def jacobian(self, variables: np.ndarray) -> sp.csc_array:
        z = self._stencil @ variables
        return self._jacobian(_join(kernel.jacobian(z[kernel.signals]) for kernel in self._kernels))

    def hessian(
        self, variables: np.ndarray, multipliers: np.ndarray, *, convex: bool = False
    ) -> sp.csc_array:
        """The upper triangle for multipliers·rows; `convex` lets kernels drop concave parts."""
        z, weights = self._stencil @ variables, self._shares * multipliers
        return self._hessian(
            _join(
                kernel.hessian(z[kernel.signals], weights[targets], convex=convex)
                if weights[targets].any()
                else np.zeros((len(targets), kernel.hessian_pattern.shape[1]))
                for kernel, targets in self._pairs()
            )
        )

    def _pairs(self) -> Iterator[tuple[Kernel, np.ndarray]]:
        return zip(self._kernels, self._targets, strict=True)


class _Scatter:
    """A sparse matrix of fixed pattern, whose entries are weighted sums of source values."""

    def __init__(
        self,
        source: np.ndarray,
        row: np.ndarray,
        column: np.ndarray,
        factor: np.ndarray,
        *,
        shape: tuple[int, int],
        sources: int,
    ) -> None:
        places, place = np.unique(column.astype(np.int64) * shape[0] + row, return_inverse=True)
        self._sums = sp.csr_array((factor, (place, source)), shape=(len(places), sources))
        columns, rows = np.divmod(places, shape[0])
        self.pattern = sp.csc_array((np.ones(len(places)), (rows, columns)), shape=shape)

    def __call__(self, values: np.ndarray) -> sp.csc_array:
        content = self._sums @ values, self.pattern.indices, self.pattern.indptr
        return sp.csc_array(content, shape=self.pattern.shape)


def _outer_products(
    left: sp.csr_array, right: sp.csr_array
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The nonzeros of outer(left[i], right[i]) for every i, as i, row, column and value."""
    entries = left.tocoo()
    products = right[entries.row].tocoo()
    entry = products.row
    return entries.row[entry], entries.col[entry], products.col, entries.data[entry] * products.data


def _join(arrays: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([array.ravel() for array in arrays])
