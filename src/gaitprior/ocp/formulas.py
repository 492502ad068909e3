"""Equations apart from any mesh and from the values of a body's parameters.

Writing a body's equations down takes longer than many a solve. As formulas they are written once
for a model and its kinds of edit, and then read from the cache.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

import casadi as ca
import numpy as np

from gaitprior.body.edited import EditedBody
from gaitprior.nlp.cache import Arrays, cache_path, cached
from gaitprior.nlp.kernels import Trace
from gaitprior.nlp.mesh import Mesh, Tap

STEPS = "steps"  # the one constant that is the mesh's
# A name for each member of a family, such as the muscles of one shape of path.
Members: TypeAlias = Sequence[str]


class Formula(NamedTuple):
    """Outputs y = function(x, p), and the names of x, p and y."""

    function: str  # CasADi's serialisation
    signals: Sequence[tuple[Members, Tap]]
    constants: Sequence[Members | np.ndarray]  # among the body's `numbers`; or values, as given
    outputs: Sequence[Members]

    def on(self, body: EditedBody, mesh: Mesh) -> Trace:
        members, numbers = len(self.outputs[0]), body.numbers
        signals = np.empty((members, mesh.nodes, len(self.signals)), int)
        for i, (names, tap) in enumerate(self.signals):
            signals[..., i] = [mesh.signal(name, tap) for name in names]
        constants = np.empty((members, mesh.nodes, len(self.constants)))
        for i, given in enumerate(self.constants):
            if not isinstance(given, np.ndarray):
                given = np.array([[mesh.steps if n == STEPS else numbers[n]] for n in given])
            constants[..., i] = given
        rows, outputs = members * mesh.nodes, [*map(tuple, self.outputs)]
        return Trace(self.function, signals.reshape(rows, -1), constants.reshape(rows, -1), outputs)


def traces(
    write: Callable[[EditedBody], Iterable[Formula]], body: EditedBody, mesh: Mesh
) -> list[Trace]:
    """The formulas that a function of this package writes, whose constants all have names."""

    def build() -> Arrays:
        return {"json": np.frombuffer(json.dumps(list(write(body))).encode(), np.uint8)}

    path = cache_path("formulas", _code(), write.__name__, body.form)
    return [
        Formula(*each).on(body, mesh)
        for each in json.loads(cached(path, build)["json"].data.tobytes())
    ]


@cache
def _code() -> str:
    """All that writes formulas, so that whoever changes an equation gets the new one."""
    package = Path(__file__).parents[1]
    files = sorted(
        file for part in ("base", "body", "ocp") for file in (package / part).glob("*.py")
    )
    return ca.__version__ + "".join(file.read_text(encoding="utf-8") for file in files)
