"""The optimal control problem: a body's equations and some cost terms, on a mesh.

A prediction and a reconstruction differ only in the mesh and the terms that they give it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.base.channels import FORCES, mirror_source
from gaitprior.base.errors import InputError
from gaitprior.body.edited import EditedBody
from gaitprior.body.model import opposite
from gaitprior.nlp.assembly import Assembly
from gaitprior.nlp.kernels import Kernel
from gaitprior.nlp.mesh import Layout, Mesh, Quantity
from gaitprior.nlp.program import Exact
from gaitprior.ocp.conditions import Condition, body_conditions
from gaitprior.ocp.dynamics import IMPULSE, impulse_trace, skeleton_formulas
from gaitprior.ocp.formulas import traces
from gaitprior.ocp.muscles import muscle_formulas
from gaitprior.ocp.node import HALF_CYCLE, METABOLIC_RATE, SPEED, TORQUE_UNIT_NM, Node
from gaitprior.ocp.terms import Term

HALF_CYCLE_RANGE_S = (0.15, 1.5)
STRETCH_RANGE = (-2.0, 3.5)
# A program needs an equation. Nothing enters these, so they are met.
_NO_EQUATIONS = [Quantity(name, 0, 0, per_node=False) for name in ("nothing", METABOLIC_RATE)]


class Problem:
    """The variables (`mesh`), the equations and cost terms (`rows`), and what evaluates them.

    An `idle` term has a value in `costs`, but no place in the objective or its derivatives.
    Without `dynamics`, the body moves as it pleases. `conditions` gives further rows to meet.
    """

    def __init__(
        self,
        body: EditedBody,
        mesh: Mesh,
        terms: Mapping[str, Term],
        *,
        idle: Collection[str] = (),
        dynamics: bool = True,
        conditions: Callable[[Node], Iterable[Condition]] = lambda _: (),
    ) -> None:
        self.body, self.model, self.mesh = body, body.model, mesh
        self._node, self.terms, self._idle = Node(body, mesh), terms, idle
        rows = [*_equations(body)] if dynamics else [*_NO_EQUATIONS]
        rows += [Quantity(f"cost/{name}", per_node=False) for name in terms]
        writers = (skeleton_formulas, muscle_formulas) if dynamics else ()
        kernels = [Kernel(trace) for write in writers for trace in traces(write, body, mesh)]
        kernels += [k for name in terms if name not in idle for k in self._kernels(name)]
        if dynamics and mesh.is_periodic and body.slope_rad:
            rows.append(IMPULSE)
            kernels.append(Kernel(impulse_trace(self._node)))
        for condition in (
            *(body_conditions(self._node) if dynamics else ()),
            *conditions(self._node),
        ):
            rows += condition.rows
            kernels.append(Kernel(condition.trace))
        self.rows = Layout(rows, mesh.nodes)
        self.assembly = Assembly(mesh, self.rows, kernels)

    def _kernels(self, term: str) -> list[Kernel]:
        value = self.terms[term](self._node)
        if isinstance(value, ca.SX):
            return [Kernel(self._node.trace({f"cost/{term}": value}))]
        return list(value)

    def costs(self, variables: np.ndarray) -> dict[str, float]:
        """Each cost term before its weight, whether or not the objective holds it."""
        values, signals = self.assembly.values(variables), self.mesh.stencil @ variables
        costs = {name: values[self.rows.index[f"cost/{name}"][0]] for name in self.terms}
        for name in self._idle:
            total = sum(k.value(signals[k.signals]).sum() for k in self._kernels(name))
            costs[name] = total / self.mesh.nodes
        return costs

    def variables(self, table: pd.DataFrame) -> np.ndarray:
        """The variables nearest to a `Mesh.table`. Refuses those at which a row is not finite."""
        variables = self.mesh.variables(table)
        # In reverse order a muscle's own row, which names the cause, comes first.
        row = max(self.rows.names[~np.isfinite(self.assembly.values(variables))], default="")
        if row.startswith("cost/"):
            raise InputError(
                f"costs.{row.removeprefix('cost/')}: it is not finite at the starting gait"
            )
        if row:
            raise InputError(f"{self.model.name}: {row} is not finite; check the model's values")
        return self.with_true_rate(variables)

    def with_true_rate(self, variables: np.ndarray) -> np.ndarray:
        """The variables, with the mean metabolic rate set to what the muscles use."""
        excess = self.assembly.values(variables)[self.rows.index[METABOLIC_RATE][0]]
        return variables + self.mesh.pack({METABOLIC_RATE: excess})

    def program(
        self, start: np.ndarray, weights: Mapping[str, float], held: Collection[str] = ()
    ) -> Exact:
        """The program that minimises the terms with these weights, while `held` variables stay."""
        unused = () if weights.get("energy") else (METABOLIC_RATE,)
        by_row = {f"cost/{name}": weight for name, weight in weights.items() if weight}
        return Exact(self.assembly, start, by_row, held=[*held, *unused], dropped=unused)


def _equations(body: EditedBody) -> Iterator[Quantity]:
    yield from (Quantity(f"balance/{name}", 0, 0) for name in body.model.coordinate)
    yield from (Quantity(f"contact/{name}", 0, 0) for name in FORCES)
    yield from (Quantity(f"tendon/{name}", 0, 0) for name in body.muscles)
    for name in body.muscles:  # a paralysed muscle's row is constant, and would sit on its bound
        bounds = (0, 1) if body.activation_cap(name) else (-np.inf, np.inf)
        yield Quantity(f"excitation/{name}", *bounds)
    yield Quantity(METABOLIC_RATE, 0, 0, per_node=False)


def variables_of(
    body: EditedBody,
    speed_range_mps: tuple[float, float],
    half_cycle_range_s: tuple[float, float] = HALF_CYCLE_RANGE_S,
) -> Iterator[Quantity]:
    """What a mesh needs for a body's equations."""
    coordinates, torque_driven = body.model.coordinate, body.model.torque_driven
    for name, coordinate in coordinates.items():
        twin = opposite(name)
        sign = coordinate.mirror_sign(coordinates[twin])
        allowed = body.devices.ranges_rad.get(name, coordinate.range)
        yield Quantity(f"position/{name}", *allowed, mirror=(f"position/{twin}", sign))
        if name in torque_driven:
            yield Quantity(f"torque/{name}", mirror=(f"torque/{twin}", sign))
        if name in body.devices.braced:
            yield Quantity(f"brace/{name}", mirror=(f"brace/{twin}", sign))
        if name in body.devices.cuffs:
            yield Quantity(f"cuff/{name}", mirror=(f"cuff/{twin}", sign))
        if motor := body.devices.motors.get(name):
            low, high = motor.min_nm / TORQUE_UNIT_NM, motor.max_nm / TORQUE_UNIT_NM
            yield Quantity(f"exoskeleton/{name}", low, high, mirror=(f"exoskeleton/{twin}", sign))
    for name in body.muscles:
        ranges = {"activation": (0, body.activation_cap(name)), "stretch": STRETCH_RANGE}
        for kind, bounds in ranges.items():
            # With a free past, a muscle's first force would cost nothing.
            mirror = f"{kind}/{opposite(name)}", 1
            yield Quantity(f"{kind}/{name}", *bounds, mirror=mirror, starts_at_rest=True)
    for name in FORCES:
        source, sign = mirror_source(name)
        yield Quantity(f"force/{name}", mirror=(f"force/{source}", sign))
    yield Quantity(SPEED, *speed_range_mps, per_node=False)
    yield Quantity(HALF_CYCLE, *half_cycle_range_s, per_node=False)
    yield Quantity(METABOLIC_RATE, 0, per_node=False)
    for name, unknown in body.unknowns.items():
        yield Quantity(f"unknown/{name}", unknown.lower, unknown.upper, per_node=False)
