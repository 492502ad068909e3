"""The measures of the paper's hypothesis tests. docs/experiments.md defines them."""

import numpy as np

from gaitprior.analysis.cycle import measured_cycle, of_kind
from gaitprior.base.channels import SIDES
from gaitprior.body.anatomy import muscles_named
from gaitprior.body.energy import cost_of_transport
from gaitprior.body.points import joints_m
from gaitprior.data.cycles import STRIKE_BW, cycle_start_s
from gaitprior.ocp.outputs import muscle_rate_w
from gaitprior.ocp.solution import Solution

SATURATED = 0.9
PLYOMETRIC_BW = 4.0  # sprinters stay below this


def push_off_bw(solution: Solution) -> float:
    return solution.nodes["force/grf_x_r"].max()


def triceps_surae_peak(solution: Solution) -> float:
    return _activation(solution, "triceps_surae").max()


def positive_power_w_per_kg(solution: Solution) -> float:
    """Of the joints that muscles drive, each taken apart, as a mean over the cycle."""
    model, nodes = solution.model, solution.nodes
    powers_w = of_kind(nodes, "moment") * of_kind(nodes, "velocity")
    driven_w = powers_w.drop(columns=[*model.root_coordinates, *model.torque_driven])
    return driven_w.clip(lower=0).sum(axis=1).mean() / model.mass_kg


def trunk_lean_deg(solution: Solution) -> float:
    """The peak frontal angle of the line from the lumbar joint to between the shoulders."""
    lumbar, *shoulders = _joints_m(solution, "torso", "humerus_r", "humerus_l")
    _, up, right = np.mean(shoulders, axis=0) - lumbar
    return np.degrees(np.abs(np.arctan2(right, up)).max())


def pelvic_drop_deg(solution: Solution) -> float:
    return measured_cycle(solution)["pelvis_list"].abs().max()


def abductor_saturation(solution: Solution) -> float:
    """The share of stance in which the hip abductors are all but fully active."""
    stance = solution.nodes["force/grf_y_r"].to_numpy() > STRIKE_BW
    return (_activation(solution, "hip_abductors")[stance] > SATURATED).mean()


def step_width_m(solution: Solution) -> float:
    """Between the ankles, each where it bears its load. Negative if the feet cross."""
    ankles_m = _joints_m(solution, *(f"talus_{side}" for side in SIDES))
    lateral_m = {
        side: np.average(ankle_m[2], weights=solution.nodes[f"force/grf_y_{side}"])
        for side, ankle_m in zip(SIDES, ankles_m, strict=True)
    }
    return lateral_m["r"] - lateral_m["l"]


def cost_umberger(solution: Solution) -> float:
    """The cost of transport that the paper reports, whatever was optimised."""
    rate_w_per_kg = muscle_rate_w(solution, "umberger") / solution.model.mass_kg
    return cost_of_transport(rate_w_per_kg, solution.speed_mps)


def prior_value(solution: Solution) -> float:
    return solution.record.costs["prior"]


def loading_nodes(solution: Solution) -> int:
    """The nodes from foot strike to the first peak of the vertical force, that one included."""
    vertical_bw = solution.nodes["force/grf_y_r"]
    first = int(np.ceil(cycle_start_s(vertical_bw, len(vertical_bw))))
    return int(np.argmax(np.diff(np.roll(vertical_bw, -first)) < 0)) + 1


def plyometric(solution: Solution) -> bool:
    return bool(solution.nodes["force/grf_y_r"].max() > PLYOMETRIC_BW)


MEASURES = (
    *(push_off_bw, triceps_surae_peak, positive_power_w_per_kg),
    *(trunk_lean_deg, pelvic_drop_deg, abductor_saturation, step_width_m),
    *(cost_umberger, prior_value, loading_nodes, plyometric),
)


def _activation(solution: Solution, group: str) -> np.ndarray:
    """Of the right side's muscles, weighted by their maximal forces."""
    muscles = [m for m in muscles_named(solution.model, group) if m.name.endswith("_r")]
    activations = solution.nodes[[f"activation/{muscle.name}" for muscle in muscles]]
    return np.average(activations, axis=1, weights=[muscle.max_force_n for muscle in muscles])


def _joints_m(solution: Solution, *segments: str) -> list[np.ndarray]:
    """The origin of each segment, as (x y z, node)."""
    located_m = joints_m(solution.model, of_kind(solution.nodes, "position"), segments)
    return list(located_m.transpose(1, 2, 0))
