"""How far the body's markers are from where they were seen."""

from collections import defaultdict
from collections.abc import Iterator

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.formats.table import xyz
from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.node import Node

FLOOR = "floor_m"  # a mesh may have this variable: the floor's height in the laboratory
_UNIT_M = 1e-3


def markers(node: Node, seen_m: pd.DataFrame) -> Iterator[Kernel]:
    """The mean squared error in mm². `seen_m` has a row for each node, and NAME_x and so on."""
    by_segment = defaultdict(list)
    for marker in node.model.markers:
        if f"{marker.name}_x" in seen_m:
            by_segment[marker.segment].append(marker.name)
    unit_m = _UNIT_M * np.sqrt(seen_m.shape[1])
    # A segment's markers are a family, so another marker set compiles nothing.
    for segment, names in by_segment.items():
        family = Node(node.body, node.mesh, len(names))
        local_m = [family.parameter(tuple(f"{n}/location_m/{i}" for n in names)) for i in range(3)]
        point_m = family.skeleton.frames[segment].point_m(ca.vertcat(*local_m))
        if FLOOR in node.mesh.index:
            point_m[1] += family.variable(FLOOR)
        measured_m = np.array([seen_m[xyz([name])] for name in names])
        misses = (family.miss(point_m[i], measured_m[..., i], unit_m) for i in range(3))
        yield family.squares("markers", misses)
