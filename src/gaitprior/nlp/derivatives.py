"""A small function's derivatives: derived once, and cached by its content."""

import logging
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import casadi as ca
import numpy as np

from gaitprior.nlp import native
from gaitprior.nlp.cache import Arrays, cache_path, cached
from gaitprior.nlp.tape import Batched, Tape, record

log = logging.getLogger(__name__)


class Part(NamedTuple):
    over: Callable[[int], Callable[..., np.ndarray]]  # it, over so many rows of its inputs
    pattern: np.ndarray  # the rows, and the columns, of the nonzeros that it gives


class Derivatives(NamedTuple):
    value: Part  # (x, p) -> y
    jacobian: Part  # (x, p) -> dy/dx
    hessian: Part  # (x, p, multipliers) -> the upper triangle of d²(multipliers·y)/dx²


def derivatives(function: str) -> Derivatives:
    """Those of a serialised function. They are the same with a C compiler and without."""
    path = cache_path("tapes" if native.library() else "functions", ca.__version__, function)
    return _loaded(path, function)


@lru_cache(maxsize=256)
def _loaded(path: Path, function: str) -> Derivatives:
    arrays = cached(path, lambda: _build(ca.Function.deserialize(function)))
    return Derivatives(*(_part(arrays, name) for name in Derivatives._fields))


def _part(arrays: Arrays, name: str) -> Part:
    own = {key.partition("/")[2]: a for key, a in arrays.items() if key.startswith(f"{name}/")}
    if "tape" in own and (library := native.library()):
        return Part(partial(Tape, library, own), own["pattern"])
    function = ca.Function.deserialize(own["function"].tobytes().decode())
    return Part(partial(Batched, function), own["pattern"])


def _build(function: ca.Function) -> Arrays:
    _announce()
    x, p = function.sx_in()
    y = ca.cse(function(x, p))
    multipliers = ca.SX.sym("multipliers", y.numel())
    hessian = ca.triu(ca.hessian(ca.dot(multipliers, y), x)[0])
    arrays: Arrays = {}
    for part in (
        ca.Function("value", [x, p], [y]),
        ca.Function("jacobian", [x, p], [ca.cse(ca.jacobian(y, x))]),
        ca.Function("hessian", [x, p, multipliers], [ca.cse(hessian)]),
    ):
        own = record(part) if native.library() else {}
        own = own or {"function": np.frombuffer(part.serialize().encode(), np.uint8)}
        own["pattern"] = np.array(part.sparsity_out(0).get_triplet(), int)
        arrays |= {f"{part.name()}/{key}": array for key, array in own.items()}
    return arrays


@cache
def _announce() -> None:
    log.info("Deriving the equations of this model, once; this takes a few seconds.")
