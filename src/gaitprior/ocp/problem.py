"""The optimal control problem of a periodic, left-right symmetric gait."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gaitprior.body.model import Model, opposite
from gaitprior.data.channels import FORCES, mirror_source
from gaitprior.errors import InputError
from gaitprior.ocp import costs, dynamics
from gaitprior.ocp.assembly import Assembly
from gaitprior.ocp.kernels import Kernel
from gaitprior.ocp.mesh import Layout, Mesh, Quantity
from gaitprior.ocp.node import HALF_CYCLE, METABOLIC_RATE, SPEED, Node
from gaitprior.ocp.views import prior_kernel
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario

HALF_CYCLE_RANGE_S = (0.15, 1.5)
STRETCH_RANGE = (-2.0, 3.5)
_UNEVEN = 1e-4


class Problem:
    """The variables (`mesh`), the equations and cost terms (`rows`), and what evaluates them."""

    def __init__(self, scenario: Scenario, model: Model, prior: Prior) -> None:
        self.scenario, self.model, self.prior = scenario, model, prior
        self.mesh = mesh = mesh_of(scenario, model)
        self.rows = rows = Layout(rows_of(model), mesh.nodes)
        # The gait's place on the ground is pinned, but not its phase: foot strike settles between
        # two nodes, and a second anchor in time would bend the gait to fit both.
        forward = mesh.index[f"position/{model.root_translation(0)}"][0]
        mesh.lower[forward] = mesh.upper[forward] = 0

        node = Node(model, mesh)
        traces = [
            *dynamics.skeleton_traces(model, mesh, scenario),
            *dynamics.muscle_traces(model, mesh, scenario),
            *(node.trace({f"cost/{name}": term(node)}) for name, term in costs.TERMS.items()),
        ]
        kernels = [*map(Kernel, traces)]
        self._likelihood = prior_kernel(node, prior)
        if scenario.cost_weights["prior"]:  # its Hessian is dense, even at a weight of zero
            kernels.append(self._likelihood)
        self.assembly = Assembly(mesh, rows, kernels)

    def costs(self, variables: np.ndarray) -> dict[str, float]:
        """Each cost term before its weight, whether or not the objective holds it."""
        values, signals = self.assembly.values(variables), self.mesh.stencil @ variables
        prior = self._likelihood.value(signals[self._likelihood.signals]).mean()
        return {"prior": prior} | {n: values[self.rows.index[f"cost/{n}"][0]] for n in costs.TERMS}

    def variables(self, cycle: pd.DataFrame) -> np.ndarray:
        """The variables nearest to a whole cycle, sampled evenly on any mesh."""
        mesh, names = self.mesh, [name for name in cycle.columns if name in self.mesh.index]
        harmonics = np.fft.rfft(cycle[names].to_numpy().T, norm="forward")
        if len(cycle) < 2 * mesh.nodes:
            harmonics[:, -1] = 0  # a zigzag of the coarser mesh
        samples = np.fft.irfft(harmonics, 2 * mesh.nodes, norm="forward")
        values = dict(zip(names, samples[:, : mesh.nodes], strict=True))
        variables = np.clip(mesh.pack(values), mesh.lower, mesh.upper)
        self._check_model(variables)
        return self.with_true_rate(variables)

    def cycle(self, variables: np.ndarray) -> pd.DataFrame:
        """The whole cycle, with a row for each node and a column for each variable."""
        halves = np.array([variables, self.mesh.other_half(variables)])
        return pd.DataFrame({name: halves[:, i].ravel() for name, i in self.mesh.index.items()})

    def with_true_rate(self, variables: np.ndarray) -> np.ndarray:
        """The variables, with the mean metabolic rate set to what the muscles use."""
        excess = self.assembly.values(variables)[self.rows.index[METABOLIC_RATE][0]]
        return variables + self.mesh.pack({METABOLIC_RATE: excess})

    def _check_model(self, variables: np.ndarray) -> None:
        """Refuse a body whose equations overflow, or would hold for one half of the cycle only."""
        rows, source = self.rows, self.scenario.model or self.model.name
        now, later = (
            np.abs(self.assembly.values(v)) for v in (variables, self.mesh.other_half(variables))
        )
        # In reverse order a muscle's own row, which names the cause, comes first.
        if broken := {*rows.names[~np.isfinite(now)]}:
            raise InputError(f"{source}: {max(broken)} is not finite; check the model's values")
        twins = rows.pack({name: now[rows.index[opposite(name)]] for name in rows.index})
        if uneven := {*rows.names[~np.isclose(later, twins, rtol=_UNEVEN, atol=_UNEVEN)]}:
            raise InputError(
                f"{source}: {max(uneven)} differs from its mirror image; "
                "only a left-right symmetric body can be predicted"
            )


def mesh_of(scenario: Scenario, model: Model) -> Mesh:
    return Mesh(variables_of(scenario, model), scenario.nodes)


def variables_of(scenario: Scenario, model: Model) -> Iterator[Quantity]:
    for name, coordinate in model.coordinate.items():
        twin = model.coordinate[opposite(name)]
        sign = coordinate.mirror_sign(twin)
        yield Quantity(
            f"position/{name}", *coordinate.range, mirror=(f"position/{twin.name}", sign)
        )
        if name in model.torque_driven:
            yield Quantity(f"torque/{name}", mirror=(f"torque/{twin.name}", sign))
    ranges = {"activation": (0, scenario.body.max_activation), "stretch": STRETCH_RANGE}
    for muscle in model.muscles:
        for kind, bounds in ranges.items():
            mirror = f"{kind}/{opposite(muscle.name)}", 1
            yield Quantity(f"{kind}/{muscle.name}", *bounds, mirror=mirror)
    for name in FORCES:
        source, sign = mirror_source(name)
        yield Quantity(f"force/{name}", mirror=(f"force/{source}", sign))
    yield Quantity(SPEED, *scenario.speed_range_mps, per_node=False)
    yield Quantity(HALF_CYCLE, *HALF_CYCLE_RANGE_S, per_node=False)
    yield Quantity(METABOLIC_RATE, 0, per_node=False)


def rows_of(model: Model) -> Iterator[Quantity]:
    yield from (Quantity(f"balance/{name}", 0, 0) for name in model.coordinate)
    yield from (Quantity(f"contact/{name}", 0, 0) for name in FORCES)
    yield from (Quantity(f"tendon/{muscle.name}", 0, 0) for muscle in model.muscles)
    yield from (Quantity(f"excitation/{muscle.name}", 0, 1) for muscle in model.muscles)
    yield Quantity(METABOLIC_RATE, 0, 0, per_node=False)
    yield from (Quantity(f"cost/{name}", per_node=False) for name in ("prior", *costs.TERMS))
