"""A CasADi function over the rows of NumPy arrays: by tape.c, or else by CasADi's interpreter."""

import ctypes
import re
from functools import partial
from pathlib import Path

import casadi as ca
import numpy as np

from gaitprior.nlp.cache import Arrays
from gaitprior.nlp.native import address, aligned_zeros

_LANES = 32
_SOURCE = Path(__file__).with_suffix(".c").read_text(encoding="utf-8")
_KNOWN = {getattr(ca, name) for name in re.findall(r"case (OP_\w+):", _SOURCE)}


class Batched:
    """CasADi's interpreter, without copying the arrays. Each result is a row of nonzeros."""

    def __init__(self, function: ca.Function, rows: int) -> None:
        self._mapped = function.map(rows)
        self._buffer, self._run = self._mapped.buffer()
        self._shape = rows, function.nnz_out(0)

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        result = np.empty(self._shape)
        arrays = [np.ascontiguousarray(array, dtype=float).ravel() for array in inputs]
        for i, array in enumerate(arrays):
            self._buffer.set_arg(i, memoryview(array))  # type: ignore[arg-type]
        self._buffer.set_res(0, memoryview(result.ravel()))  # type: ignore[arg-type]
        self._run()
        return result


class Tape:
    """The same to the last bit, and several times as fast."""

    def __init__(self, library: ctypes.CDLL, recorded: Arrays, rows: int) -> None:
        tape, constants, widths = (recorded[name] for name in ("tape", "constants", "widths"))
        self._result, *self._inputs = (np.empty((rows, width)) for width in widths)
        addresses = np.array([array.ctypes.data for array in self._inputs], np.uintp)
        work = aligned_zeros(_LANES * (tape[:, 1].max(initial=0) + 1))
        arrays = map(address, (addresses, widths, self._result, work))
        self._run = partial(
            library.run_tape, address(tape), len(tape), address(constants), rows, *arrays
        )

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        for own, given in zip(self._inputs, inputs, strict=True):
            own[:] = given.reshape(own.shape)
        self._run()
        return self._result.copy()


def record(function: ca.Function) -> Arrays:
    """What a `Tape` needs. It is empty if the function has an operation that tape.c lacks."""
    tape = []
    constants: list[float] = []
    for k in range(function.n_instructions()):
        op = function.instruction_id(k)
        to, read = function.instruction_output(k), function.instruction_input(k)
        if op not in _KNOWN:
            return {}
        if op == ca.OP_CONST:
            tape.append((op, to[0], len(constants), 0))
            constants.append(function.instruction_constant(k))
        elif op == ca.OP_OUTPUT:
            tape.append((op, 0, read[0], to[1]))
        else:
            tape.append((op, to[0], read[0], read[-1]))
    widths = [function.nnz_out(0), *map(function.nnz_in, range(function.n_in()))]
    return {
        "tape": np.array(tape, np.intc).reshape(-1, 4),
        "constants": np.array(constants, float),
        "widths": np.array(widths, np.intc),
    }
