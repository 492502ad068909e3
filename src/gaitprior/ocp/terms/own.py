"""A user's own cost terms: found in Python or in a file, and traced with errors that name them."""

import logging
import runpy
import traceback
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import casadi as ca

from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.base.storage import require_file
from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.node import Node
from gaitprior.scenario import OwnCost

log = logging.getLogger(__name__)


def own_term(node: Node, name: str, cost: OwnCost) -> list[Kernel]:
    """A user's function as the term `name`."""
    function = function_of(name, cost)
    try:
        value = function(node)
    except Exception as error:
        raise _refusal(name, error) from error
    if not isinstance(value, ca.SX) or not value.is_scalar() or value.is_constant():
        raise InputError(
            f"costs.{name}: expected one number that depends on the node, not {value!r:.60}; "
            "use CasADi's functions, not those of math"
        )
    try:
        return [Kernel(node.trace({f"cost/{name}": value}))]
    except KeyError as error:
        raise InputError(f"costs.{name}: the gait has no variable {error}") from None


def function_of(name: str, cost: OwnCost) -> Callable[[Node], ca.SX]:
    if cost.function:
        return cost.function
    if cost.file is None:
        raise InputError(
            f"costs.{name}: give its file, or in Python its function; a stored gait holds neither"
        )
    require_file(cost.file)
    try:
        defined = _run(cost.file.resolve(), cost.file.read_bytes())
    except Exception as error:
        raise _refusal(name, error) from error
    functions = {key: value for key, value in defined.items() if callable(value)}
    if name not in functions:
        raise InputError(f"{cost.file}: {unknown('function', name, functions)}")
    return functions[name]


@lru_cache(maxsize=8)
def _run(path: Path, content: bytes) -> dict[str, Any]:
    """Once for each `content`, however many problems a solve builds."""
    log.info("Running %s for its cost terms.", path)
    return runpy.run_path(str(path))


def _refusal(name: str, error: Exception) -> InputError:
    """It names the user's outermost line: the first after ours and runpy's."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f.filename != __file__ and "runpy" not in f.filename]
    place = f"{own[0].filename}: line {own[0].lineno}: " if own else ""
    cause = " ".join(str(error).split())
    return InputError(f"{place}costs.{name}: {type(error).__name__}: {cause:.200}")
