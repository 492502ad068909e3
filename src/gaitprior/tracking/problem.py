"""The optimal control problem of a measured motion: prediction's equations, on an open mesh."""

from collections.abc import Iterator, Mapping

import casadi as ca
import numpy as np

from gaitprior.body.model import Model
from gaitprior.ocp import costs, dynamics
from gaitprior.ocp.assembly import Assembly
from gaitprior.ocp.kernels import Kernel
from gaitprior.ocp.mesh import Layout, Quantity, Tap
from gaitprior.ocp.node import HALF_CYCLE, METABOLIC_RATE, SPEED, Names, Node, named
from gaitprior.ocp.problem import rows_of, variables_of
from gaitprior.ocp.views import prior_kernel
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.tracking import residuals
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.mesh import OpenMesh
from gaitprior.tracking.plan import Drive
from gaitprior.tracking.residuals import FLOOR, HEADING

# There is no cycle, but `roughness` counts time in halves of one. This is about a runner's.
TIME_UNIT_S = 0.4
_TERMS = (
    *("markers", "forces", "inertial", "posture"),
    *("prior", "turning", "effort", "twitching", "roughness"),
)
_FULL_TORQUE_NM = 100.0  # of a joint without muscles
_TWITCH_PER_S = 30.0  # the rate of tendon stretch that makes a cost of 1
_TORQUE_EFFORT = 3.0  # a joint's muscles pull against each other too


class Problem:
    """`targets` have a row for each node. `posture` is a pose to stay near.

    As in prediction, the forward position is that on a treadmill, which runs at `speed_mps`.
    """

    def __init__(
        self,
        model: Model,
        targets: Measurements,
        drive: Drive = "nothing",
        scenario: Scenario | None = None,
        prior: Prior | None = None,
        posture: Mapping[str, float] | None = None,
    ) -> None:
        muscled, scenario = model, scenario or Scenario()
        if drive != "muscles":
            model = model.model_copy(update={"muscles": ()})
            scenario = scenario.model_copy(
                update={"body": scenario.body.model_copy(update={"muscles": {}})}
            )
        time_s, quantities = targets.markers_m.index, _variables(model, scenario, drive)
        self.model = model
        self.mesh = mesh = OpenMesh(quantities, len(time_s), TIME_UNIT_S / (time_s[1] - time_s[0]))
        self.rows = Layout(_rows(model, drive), mesh.nodes)

        node = Node(model, mesh)
        traces = [node.trace({"cost/roughness": costs.roughness(node)})]
        if drive != "nothing":
            traces += dynamics.skeleton_traces(model, mesh, scenario)
            traces += dynamics.muscle_traces(model, mesh, scenario)
            traces.append(node.trace(_efforts(node) if model.muscles else _stand_in(node, muscled)))
        kernels = [*map(Kernel, traces), *residuals.tracking_kernels(model, mesh, targets)]
        if prior:
            kernels.append(prior_kernel(node, prior, node.variable(HEADING)))
            kernels.append(residuals.turning_kernel(node))
        if posture:
            kernels.append(residuals.posture_kernel(node, posture))
        self.assembly = Assembly(mesh, self.rows, kernels)
        self.is_unread = np.diff(self.assembly.jacobian_pattern.indptr) == 0

    def costs(self, variables: np.ndarray) -> dict[str, float]:
        """Each cost term before its weight; 0 for one that the problem lacks."""
        values = self.assembly.values(variables)
        return {name: values[self.rows.index[f"cost/{name}"][0]] for name in _TERMS}


def _efforts(node: Node) -> dict[Names, ca.SX]:
    """Prediction's effort, whatever the speed, and the squared rate of the tendons' stretch.

    A lengthening fibre is stronger, so without the latter a solve shakes its tendons, and crawls.
    """
    torques = costs.arm_torque(node) * (costs.ARM_TORQUE_SCALE_NM / _FULL_TORQUE_NM) ** 2
    stretches = [named("stretch", muscle.name) for muscle in node.model.muscles]
    steps = ca.vertcat(*(node.variable(n) - node.variable(n, Tap.PREVIOUS) for n in stretches))
    return {
        "cost/effort": ca.substitute(costs.effort(node) + torques, node.speed_mps, 1),
        "cost/twitching": ca.sumsqr(steps / node.step_s / _TWITCH_PER_S) / len(stretches),
    }


def _stand_in(node: Node, muscled: Model) -> dict[Names, ca.SX]:
    """The effort of a skeleton's torques, each as a share of what its muscles could give."""
    strengths_nm = dict.fromkeys(node.model.torque_driven, 0.0)
    for muscle in muscled.muscles:
        arms_m = muscle.path.coefficients_m[1:]  # the linear terms come first
        for name, arm_m in zip(muscle.path.coordinates, arms_m, strict=False):
            if name in strengths_nm:
                strengths_nm[name] += muscle.max_force_n * abs(arm_m)
    shares = [
        node.torque_nm(name) / node.constant(strength_nm or _FULL_TORQUE_NM)
        for name, strength_nm in strengths_nm.items()
    ]
    return {"cost/effort": _TORQUE_EFFORT * ca.sumsqr(ca.vertcat(*shares)) / len(shares)}


def _variables(model: Model, scenario: Scenario, drive: Drive) -> Iterator[Quantity]:
    unbounded = {SPEED, HALF_CYCLE, *(f"position/{name}" for name in model.root_coordinates)}
    for quantity in variables_of(scenario, model):
        if quantity.name in unbounded:
            yield Quantity(quantity.name, per_node=quantity.per_node)
        elif drive != "nothing" or not quantity.name.startswith("torque/"):
            yield quantity
    yield Quantity(HEADING)
    yield Quantity(FLOOR, per_node=False)


def _rows(model: Model, drive: Drive) -> Iterator[Quantity]:
    if drive == "nothing":  # a program needs an equation; nothing enters these, so they are met
        yield from (Quantity(name, 0, 0, per_node=False) for name in ("nothing", METABOLIC_RATE))
    else:
        yield from (row for row in rows_of(model) if not row.name.startswith("cost/"))
    yield from (Quantity(f"cost/{name}", per_node=False) for name in _TERMS)
