"""A solution as a gait cycle of 100 samples from right foot strike, in the units people read."""

from dataclasses import replace

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.base.channels import SIDES
from gaitprior.body import skeleton
from gaitprior.body.anatomy import measured_angles
from gaitprior.body.model import Model
from gaitprior.data.cycles import SAMPLES, cycle_start_s, resample_cycle
from gaitprior.ocp.solution import Solution

_IN_A_CYCLE = "^(position|force|ground_force)/|^[^/]*$"  # sampling all columns is much slower


def gait_cycle(solution: Solution) -> pd.DataFrame:
    """Sample a gait at 0 to 99 % of its cycle, from right foot strike.

    Args:
        solution: A prediction, or a reconstruction, whose first stride is taken.

    Returns:
        The model's coordinates in degrees and metres, and the ground forces `grf_x_r` … `grf_z_l`
        in body weights.
    """
    samples = sampled(replace(solution, nodes=solution.nodes.filter(regex=_IN_A_CYCLE)))
    forces_bw = of_kind(samples, "ground_force").add_prefix("grf_") / solution.model.weight_n
    return coordinates(solution, samples).join(forces_bw).reset_index(drop=True)


def measured_cycle(solution: Solution) -> pd.DataFrame:
    """The gait cycle in the convention of the references: their knee and their pelvis angles."""
    model, cycle = solution.model, gait_cycle(solution)
    measured = pd.DataFrame(measured_angles(model, cycle))
    return measured.drop(columns=_pelvis_rotations(model)).assign(
        **dict(pelvis_angles(model, cycle))
    )


def pelvis_angles(model: Model, cycle: pd.DataFrame) -> pd.DataFrame:
    """The recordings' pelvis angles, from a table of the model's coordinates. All in degrees."""
    names = _pelvis_rotations(model)
    symbols, still = ca.SX.sym("q", len(names)), dict.fromkeys(model.coordinate, 0.0)
    pose = still | dict(zip(names, ca.vertsplit(symbols), strict=True))
    frames = skeleton.Skeleton(model, skeleton.Motion(pose, still, still)).frames
    angles = skeleton.pelvis_angles(frames[model.segments[0].name].rotation)
    convert = ca.Function("convert", [symbols], [ca.vertcat(*angles.values())])
    radians = convert(np.radians(cycle[names].to_numpy().T)).full().T
    return pd.DataFrame(np.degrees(radians), cycle.index, list(angles))


def _pelvis_rotations(model: Model) -> list[str]:
    return [name for name in model.root_coordinates if model.coordinate[name].kind == "rotation"]


def sampled(solution: Solution) -> pd.DataFrame:
    """Every column of `solution.nodes`, indexed by the time since right foot strike.

    Coordinates follow `_spline`, and all else follows straight lines, as its accelerations do.
    """
    stride_s = solution.stride_s
    index = pd.Index(stride_s * np.arange(SAMPLES) / SAMPLES, name="time")
    if not solution.is_periodic:
        return resample_cycle(timed(solution), solution.cycle_span_s[0], stride_s).set_axis(index)
    time_s = np.linspace(0, stride_s, len(solution.nodes), endpoint=False)
    nodes = solution.nodes.set_axis(pd.Index(time_s))
    start_s = cycle_start_s(nodes["force/grf_y_r"], stride_s)
    samples = resample_cycle(nodes, start_s, stride_s, periodic=True).set_axis(index)

    positions = nodes.filter(regex="^position/")
    phases = (start_s + index.to_numpy()) / stride_s
    samples[positions.columns] = _spline(positions.to_numpy(), phases)
    return samples


def timed(result: Solution) -> pd.DataFrame:
    """Its nodes, indexed by the time since the first."""
    return result.nodes.set_axis(pd.Index(result.elapsed_s, name="time"))


def _spline(values: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """At shares of its period, the cubic B-spline that has `values` as its control points.

    At the nodes its velocity and acceleration are the mesh's central differences, so it is the
    motion that the forces balance. A spline through the nodes has up to three times the
    acceleration, which inverse dynamics reports as residual forces.
    """
    count = len(values)
    steps = np.abs((count * phases[:, None] - np.arange(count) + count / 2) % count - count / 2)
    return (np.maximum(2 - steps, 0) ** 3 - 4 * np.maximum(1 - steps, 0) ** 3) / 6 @ values


def of_kind(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The columns `kind/name`, as `name`."""
    prefix, names = f"{kind}/", table.columns.tolist()
    places = [place for place, name in enumerate(names) if name.startswith(prefix)]
    own = pd.Index([names[place].removeprefix(prefix) for place in places], dtype=str)
    return table.take(places, axis=1).set_axis(own, axis=1)


def powers_w(table: pd.DataFrame, kind: str = "moment") -> pd.DataFrame:
    """Each moment of a kind times its coordinate's velocity, from a table like `nodes`."""
    moments_nm = of_kind(table, kind)
    return moments_nm * of_kind(table, "velocity")[moments_nm.columns]


def travel_m(solution: Solution, samples: pd.DataFrame) -> np.ndarray:
    """What turns a forward position on the treadmill into one over ground."""
    return solution.speed_mps * samples.index.to_numpy()


def coordinates(solution: Solution, samples: pd.DataFrame) -> pd.DataFrame:
    """In degrees and metres, over ground."""
    model, positions = solution.model, of_kind(samples, "position")
    positions[model.root_translation(0)] += travel_m(solution, samples)
    angles = [coordinate.name for coordinate in model.coordinates if coordinate.kind == "rotation"]
    positions[angles] = np.degrees(positions[angles])
    return positions


def ground_loads(solution: Solution, samples: pd.DataFrame) -> pd.DataFrame:
    """Each foot's force, centre of pressure and free moment, under OpenSim's usual names."""
    columns: dict[str, np.ndarray] = {}
    for side in SIDES:
        force, moment = (
            samples[[f"ground_{kind}/{axis}_{side}" for axis in "xyz"]].to_numpy()
            for kind in ("force", "moment")
        )
        # Smoothing leaves a trace of force in swing, so the division is always defined.
        centre = np.cross([0, 1, 0], moment) / force[:, [1]]
        free = (moment - np.cross(centre, force)) * [0, 1, 0]
        centre[:, 0] += travel_m(solution, samples)
        parts = {f"force_{side}_v": force, f"force_{side}_p": centre, f"torque_{side}_": free}
        for prefix, values in parts.items():
            columns |= {f"ground_{prefix}{axis}": values[:, i] for i, axis in enumerate("xyz")}
    return pd.DataFrame(columns, index=samples.index)
