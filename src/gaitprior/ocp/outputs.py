"""What follows from a motion's variables: velocities, moments, muscle forces and energy."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.body import energy
from gaitprior.body.contact import drag_wrench
from gaitprior.body.devices import choice_of
from gaitprior.body.edited import EditedBody
from gaitprior.nlp.kernels import Trace
from gaitprior.nlp.mesh import FullMesh, Mesh, OpenMesh, Quantity, padded
from gaitprior.nlp.tape import Batched
from gaitprior.ocp.devices import band_moments_nm, joint_device_moments_nm
from gaitprior.ocp.dynamics import ground_wrenches, load_wrenches
from gaitprior.ocp.formulas import Formula, traces
from gaitprior.ocp.muscles import muscle_states
from gaitprior.ocp.node import HALF_CYCLE, Names, Node, named
from gaitprior.ocp.problem import variables_of
from gaitprior.ocp.solution import Solution


def outputs(body: EditedBody, mesh: Mesh, variables: np.ndarray) -> pd.DataFrame:
    """The whole motion, in SI units, with a row for each node."""
    skeleton, muscles = (traces(write, body, mesh) for write in (_skeleton, _muscles))
    return evaluated(skeleton + muscles, mesh, variables)


def muscle_rate_w(solution: Solution, energy_model: str) -> float:
    """What the muscles of a motion use on average, by a model that it need not be optimal for."""
    table = replayed(_muscles, replace(solution.body, energy_model=energy_model), solution)
    return table.filter(regex="^metabolic_rate/").sum(axis=1).mean()


def replayed(
    write: Callable[[EditedBody], Iterable[Formula]],
    body: EditedBody,
    solution: Solution,
    others: Iterable[Quantity] = (),
) -> pd.DataFrame:
    """Formulas at a solution's nodes. They may read its variables, and its `others` columns."""
    nodes, quantities = solution.nodes, [*variables_of(body, (0, np.inf)), *others]
    mesh: Mesh
    if solution.is_periodic:
        mesh = FullMesh(quantities, len(nodes) // 2)
    else:
        steps = nodes[HALF_CYCLE].iloc[0] / solution.elapsed_s[1]
        mesh, nodes = OpenMesh(quantities, len(nodes), steps), _beyond_the_ends(solution)
    return evaluated(traces(write, body, mesh), mesh, mesh.variables(nodes))


def _beyond_the_ends(solution: Solution) -> pd.DataFrame:
    """A reconstruction as an `OpenMesh.table`. Its velocities tell the positions there."""
    table, model = padded(solution.nodes), solution.model
    positions, velocities = (
        list(named(k, tuple(model.coordinate))) for k in ("position", "velocity")
    )
    treadmill_mps = [
        solution.speed_mps * (n == model.root_translation(0)) for n in model.coordinate
    ]
    changes = 2 * solution.elapsed_s[1] * (solution.nodes[velocities].to_numpy() - treadmill_mps)
    inner = solution.nodes[positions].to_numpy()
    table.loc[table.index[[0, -1]], positions] = [inner[1] - changes[0], inner[-2] + changes[-1]]
    return table


def evaluated(traced: Iterable[Trace], mesh: Mesh, variables: np.ndarray) -> pd.DataFrame:
    """The outputs of some traces, with a row for each node of the whole motion."""
    signals = [mesh.stencil @ part for part in mesh.parts(variables)]
    columns: dict[str, np.ndarray] = {}
    for trace in traced:
        evaluate = Batched(ca.Function.deserialize(trace.function), len(trace.signals))
        values = np.array([evaluate(z[trace.signals], trace.constants) for z in signals])
        by_member = values.reshape(len(signals), -1, mesh.nodes, len(trace.outputs))
        for i, names in enumerate(trace.outputs):
            columns |= {name: by_member[:, m, :, i].ravel() for m, name in enumerate(names)}
    return pd.DataFrame(columns)


def _skeleton(body: EditedBody) -> Iterator[Formula]:
    node = Node(body)
    skeleton, root = node.skeleton, node.model.segments[0].name
    columns: dict[Names, ca.SX] = defaultdict(float)
    external = [(root, drag_wrench(skeleton.frames[root])), *load_wrenches(node)]
    for sphere, wrench in ground_wrenches(node):
        external.append((sphere.segment, wrench))
        frame = skeleton.frames[sphere.segment]
        force, moment = (frame.rotation @ part for part in wrench)
        moment += ca.cross(frame.origin_m, force)  # about the origin of the treadmill
        for i, axis in enumerate("xyz"):
            columns[f"ground_force/{axis}_{sphere.side}"] += force[i]
            columns[f"ground_moment/{axis}_{sphere.side}"] += moment[i]
    for name, moment in skeleton.rnea(node.model.segments, external).items():
        columns[f"moment/{name}"] = moment
        columns[f"velocity/{name}"] = node.motion.velocity[name]
    for name, moment in *joint_device_moments_nm(node).items(), *band_moments_nm(node).items():
        columns[f"device_moment/{name}"] += moment
    for key, (parameter, *_) in body.devices.free.items():
        columns[f"chosen/{key}"] = node.parameter(parameter) / choice_of(key).per_given
    yield node.formula(columns)


def _muscles(body: EditedBody) -> Iterator[Formula]:
    rate_w = energy.MODELS[body.energy_model]
    for state in muscle_states(body):
        columns = {
            "muscle_force": state.properties.max_force_n * state.tendon_force,
            "fibre_length": state.properties.optimal_length_m * state.fibre.length,
            "metabolic_rate": rate_w(state.fibre, state.properties, 0),
        }
        yield state.node.formula({named(kind, state.names): v for kind, v in columns.items()})
