"""What follows from a gait's variables: velocities, moments, muscle forces and energy."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.body import energy
from gaitprior.body.contact import drag_wrench
from gaitprior.body.model import Model
from gaitprior.body.skeleton import Skeleton
from gaitprior.ocp import dynamics
from gaitprior.ocp.devices import device_moments_nm, load_wrenches
from gaitprior.ocp.kernels import Batched
from gaitprior.ocp.mesh import Mesh
from gaitprior.ocp.node import Names, Node, Trace, named
from gaitprior.ocp.problem import Problem, mesh_of
from gaitprior.ocp.solution import Solution
from gaitprior.scenario import Scenario


def outputs(problem: Problem, variables: np.ndarray) -> pd.DataFrame:
    """The whole cycle, in SI units, with a row for each node."""
    traces = output_traces(problem.model, problem.mesh, problem.scenario)
    return _evaluated(traces, problem.mesh, variables)


def output_traces(model: Model, mesh: Mesh, scenario: Scenario) -> list[Trace]:
    return [_skeleton(model, mesh, scenario), *_muscles(model, mesh, scenario)]


def muscle_rate_w(solution: Solution, energy_model: str) -> float:
    """What the muscles of a gait use on average, by a model that it need not be optimal for."""
    scenario = solution.scenario.replace(energy_model=energy_model)
    mesh = mesh_of(scenario, solution.model)
    variables = mesh.pack(
        {n: solution.nodes[n].to_numpy()[: len(i)] for n, i in mesh.index.items()}
    )
    table = _evaluated(_muscles(solution.model, mesh, scenario), mesh, variables)
    return table.filter(regex="^metabolic_rate/").sum(axis=1).mean()


def _evaluated(traces: Iterable[Trace], mesh: Mesh, variables: np.ndarray) -> pd.DataFrame:
    return evaluated(traces, mesh, mesh.whole_cycle(variables))


def evaluated(traces: Iterable[Trace], mesh: Mesh, parts: Sequence[np.ndarray]) -> pd.DataFrame:
    """A row for each node of each vector of variables in turn."""
    signals = [mesh.stencil @ variables for variables in parts]
    columns: dict[str, np.ndarray] = {}
    for trace in traces:
        evaluate = Batched(trace.function, len(trace.signals))
        values = np.array([evaluate(z[trace.signals], trace.constants) for z in signals])
        by_member = values.reshape(len(parts), -1, mesh.nodes, len(trace.outputs))
        for i, names in enumerate(trace.outputs):
            columns |= {name: by_member[:, m, :, i].ravel() for m, name in enumerate(names)}
    return pd.DataFrame(columns)


def _skeleton(model: Model, mesh: Mesh, scenario: Scenario) -> Trace:
    node = Node(model, mesh)
    skeleton = Skeleton(model, node.motion, node.constant(scenario.slope_rad))
    root, body = model.segments[0].name, scenario.body
    columns: dict[Names, ca.SX] = defaultdict(float)
    external = [(root, drag_wrench(skeleton.frames[root])), *load_wrenches(node, skeleton, body)]
    for sphere, wrench in dynamics.ground_wrenches(node, skeleton, scenario.contact):
        external.append((sphere.segment, wrench))
        frame = skeleton.frames[sphere.segment]
        force, moment = (frame.rotation @ part for part in wrench)
        moment += ca.cross(frame.origin_m, force)  # about the origin of the treadmill
        for i, axis in enumerate("xyz"):
            columns[f"ground_force/{axis}_{sphere.side}"] += force[i]
            columns[f"ground_moment/{axis}_{sphere.side}"] += moment[i]
    for name, moment in skeleton.rnea(model.segments, external).items():
        columns[f"moment/{name}"] = moment
        columns[f"velocity/{name}"] = node.motion.velocity[name]
    for name, moment in device_moments_nm(node, body).items():
        columns[f"device_moment/{name}"] = moment
    return node.trace(columns)


def _muscles(model: Model, mesh: Mesh, scenario: Scenario) -> Iterator[Trace]:
    rate_w = energy.MODELS[scenario.energy_model]
    for state in dynamics.muscle_states(model, mesh, scenario):
        columns = {
            "muscle_force": state.properties.max_force_n * state.tendon_force,
            "fibre_length": state.properties.optimal_length_m * state.fibre.length,
            "metabolic_rate": rate_w(state.fibre, state.properties, 0),
        }
        yield state.node.trace({named(kind, state.names): v for kind, v in columns.items()})
