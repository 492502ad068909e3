"""The optimal control problem of a periodic gait: half a cycle and its mirror image, or a whole."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gaitprior.body.model import Model, opposite
from gaitprior.data.channels import FORCES, mirror_source
from gaitprior.errors import InputError
from gaitprior.ocp import costs, dynamics, impulse
from gaitprior.ocp.assembly import Assembly
from gaitprior.ocp.devices import exoskeleton_limits_nm
from gaitprior.ocp.kernels import Kernel
from gaitprior.ocp.mesh import FullMesh, Layout, Mesh, Quantity
from gaitprior.ocp.node import HALF_CYCLE, METABOLIC_RATE, SPEED, TORQUE_UNIT_NM, Node
from gaitprior.ocp.own_costs import own_trace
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
        further = [Quantity(f"cost/{name}", per_node=False) for name in scenario.costs]
        further += [impulse.ROW] if scenario.slope_percent else []
        self.rows = rows = Layout([*rows_of(model), *further], mesh.nodes)
        # The gait's place on the ground is pinned, but not its phase: foot strike settles between
        # two nodes, and a second anchor in time would bend the gait to fit both.
        axes = (0, 2) if scenario.full_cycle else (0,)  # a mirror image centres the gait by itself
        pinned = [mesh.index[f"position/{model.root_translation(axis)}"][0] for axis in axes]
        mesh.lower[pinned] = mesh.upper[pinned] = 0

        node = Node(model, mesh)
        traces = [
            *dynamics.skeleton_traces(model, mesh, scenario),
            *dynamics.muscle_traces(model, mesh, scenario),
            *(node.trace({f"cost/{name}": term(node)}) for name, term in costs.TERMS.items()),
            *(own_trace(node, name, cost) for name, cost in scenario.costs.items()),
        ]
        if scenario.slope_percent:
            traces.append(node.trace({impulse.ROW.name: impulse.excess_force_bw(node, scenario)}))
        kernels = [*map(Kernel, traces)]
        self._likelihood = prior_kernel(node, prior, slope_rad=scenario.slope_rad)
        if scenario.cost_weights["prior"]:  # its Hessian is dense, even at a weight of zero
            kernels.append(self._likelihood)
        self.assembly = Assembly(mesh, rows, kernels)

    def costs(self, variables: np.ndarray) -> dict[str, float]:
        """Each cost term before its weight, whether or not the objective holds it."""
        values, signals = self.assembly.values(variables), self.mesh.stencil @ variables
        prior = self._likelihood.value(signals[self._likelihood.signals]).mean()
        names = *costs.TERMS, *self.scenario.costs
        return {"prior": prior} | {n: values[self.rows.index[f"cost/{n}"][0]] for n in names}

    def variables(self, cycle: pd.DataFrame) -> np.ndarray:
        """The variables nearest to a whole cycle, sampled evenly on any mesh."""
        mesh, names = self.mesh, [name for name in cycle.columns if name in self.mesh.index]
        harmonics = np.fft.rfft(cycle[names].to_numpy().T, norm="forward")
        if len(cycle) < 2 * mesh.steps:
            harmonics[:, -1] = 0  # a zigzag of the coarser mesh
        samples = np.fft.irfft(harmonics, round(2 * mesh.steps), norm="forward")
        values = dict(zip(names, samples[:, : mesh.nodes], strict=True))
        # A whole cycle starts on the centre line, and half of one is mirrored about it.
        path_m = cycle[sideways := f"position/{self.model.root_translation(2)}"]
        offset_m = path_m.iloc[0] if self.scenario.full_cycle else round(path_m.mean(), 9)
        values[sideways] = values[sideways] - offset_m
        variables = np.clip(mesh.pack(values), mesh.lower, mesh.upper)
        self._check_finite(variables)
        return self.with_true_rate(variables)

    def cycle(self, variables: np.ndarray) -> pd.DataFrame:
        """The whole cycle, with a row for each node and a column for each variable."""
        parts = np.array(self.mesh.whole_cycle(variables))
        return pd.DataFrame({name: parts[:, i].ravel() for name, i in self.mesh.index.items()})

    def with_true_rate(self, variables: np.ndarray) -> np.ndarray:
        """The variables, with the mean metabolic rate set to what the muscles use."""
        excess = self.assembly.values(variables)[self.rows.index[METABOLIC_RATE][0]]
        return variables + self.mesh.pack({METABOLIC_RATE: excess})

    def asymmetry(self, variables: np.ndarray) -> str | None:
        """On half a cycle, a row or a bound that would differ in the other half, if any does."""
        rows, quantities = self.rows, self.mesh.quantities
        now, later = (np.abs(self.assembly.values(v)) for v in self.mesh.whole_cycle(variables))
        twins = rows.pack({n: now[rows.index.get(opposite(n), i)] for n, i in rows.index.items()})
        uneven = {*rows.names[~np.isclose(later, twins, rtol=_UNEVEN, atol=_UNEVEN)]}
        if self.scenario.costs:
            uneven |= self._one_sided_costs(variables)
        for name, lower, upper, _, mirror in quantities.values():
            if mirror and (twin := quantities[mirror[0]]).name != name:
                mirrored = sorted(mirror[1] * bound for bound in (twin.lower, twin.upper))
                if not np.allclose((lower, upper), mirrored, atol=_UNEVEN):
                    uneven.add(name)
        return max(uneven, default=None)

    def _one_sided_costs(self, variables: np.ndarray) -> set[str]:
        """Judged at a stirred point, since a start may hold a term's variables constant."""
        stirred = variables + np.random.default_rng(0).uniform(0, 0.05, len(variables))
        now, later = map(self.assembly.values, self.mesh.whole_cycle(stirred))
        differs = ~np.isclose(now, later, rtol=1e-7, atol=1e-12)
        return {*self.rows.names[differs]} & {f"cost/{name}" for name in self.scenario.costs}

    def _check_finite(self, variables: np.ndarray) -> None:
        source = self.scenario.model or self.model.name
        broken = {*self.rows.names[~np.isfinite(self.assembly.values(variables))]}
        for name in self.scenario.costs:
            if f"cost/{name}" in broken:
                raise InputError(f"costs.{name}: it is not finite at the starting gait")
        if broken:  # in reverse order a muscle's own row, which names the cause, comes first
            raise InputError(f"{source}: {max(broken)} is not finite; check the model's values")


def mesh_of(scenario: Scenario, model: Model) -> Mesh:
    kind = FullMesh if scenario.full_cycle else Mesh
    return kind(variables_of(scenario, model), scenario.nodes)


def variables_of(scenario: Scenario, model: Model) -> Iterator[Quantity]:
    motors_nm = exoskeleton_limits_nm(model, scenario.body)
    for name, coordinate in model.coordinate.items():
        twin = model.coordinate[opposite(name)]
        sign = coordinate.mirror_sign(twin)
        yield Quantity(
            f"position/{name}", *coordinate.range, mirror=(f"position/{twin.name}", sign)
        )
        if name in model.torque_driven:
            yield Quantity(f"torque/{name}", mirror=(f"torque/{twin.name}", sign))
        if name in motors_nm:
            low, high = motors_nm[name] / TORQUE_UNIT_NM
            twin_motor = f"exoskeleton/{twin.name}", sign
            yield Quantity(f"exoskeleton/{name}", low, high, mirror=twin_motor)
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
