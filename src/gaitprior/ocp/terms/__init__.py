"""Cost terms: a file for each kind of cost, and for each kind of measurement.

A term is a function of a node, and the objective holds its mean over the nodes. It returns its
value; or, where that is more than one expression, kernels that add up to the row `cost/NAME`.
"""

from collections.abc import Callable, Iterable

import casadi as ca

from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.node import Node

Term = Callable[[Node], ca.SX | Iterable[Kernel]]


def absent(node: Node) -> list[Kernel]:
    """A term that is zero, such as that of the muscles in a body without any."""
    return []
