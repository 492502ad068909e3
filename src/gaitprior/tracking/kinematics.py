"""Motion that follows the measurements with no regard for forces: inverse kinematics."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gaitprior.body.anatomy import KNEE
from gaitprior.body.model import Model, stem
from gaitprior.body.points import default_pose, markers_m
from gaitprior.nlp.mesh import padded
from gaitprior.nlp.solver import Limits
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.stages import Step, run_steps
from gaitprior.ocp.terms.markers import FLOOR
from gaitprior.scenario import Scenario
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.problem import TIME_UNIT_S, tracking_problem

# Where the markers leave a joint free it is bent, which also says which way it bends.
_BENT_RAD = {KNEE: 0.5, "elbow_flex": 1.0}
_WEIGHTS = {"markers": 0.1, "angles": 1.0, "inertial": 0.2, "roughness": 1.0, "posture": 0.1}
_LIMITS = Limits(40, tolerance=1e-2, last_barrier=1e-4, barrier_tolerance=1e-3)


def inverse_kinematics(
    model: Model, targets: Measurements, start: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The coordinates at the targets' times, in the laboratory. It uses no force and no prior.

    The targets have markers. The search starts from a bent pose, or from the positions `start`.
    """
    pose = default_pose(model).iloc[0]
    for name, coordinate in model.coordinate.items():
        if stem(name) in _BENT_RAD:
            sign = coordinate.flexion_sign if stem(name) == KNEE else 1
            pose[name] = sign * _BENT_RAD[stem(name)]
    positions = pd.DataFrame(dict(pose), targets.markers_m.index) if start is None else start.copy()
    positions[model.root_translations] += _mean_offset_m(model, positions, targets)
    pose = pose.drop(model.root_translations)

    kinematic = replace(targets, forces_bw=pd.DataFrame())
    problem = tracking_problem(Scenario().edited(model), kinematic, pose=dict(pose))
    table = positions.add_prefix("position/")
    step = Step("inverse kinematics", problem, _WEIGHTS, _LIMITS, 1, [HALF_CYCLE, SPEED, FLOOR])
    outcome = run_steps([step], padded(table.assign(**{HALF_CYCLE: TIME_UNIT_S})))
    fitted = problem.mesh.motion(outcome.variables)[table.columns]
    return pd.DataFrame(fitted.to_numpy(), positions.index, positions.columns)


def _mean_offset_m(model: Model, positions: pd.DataFrame, targets: Measurements) -> np.ndarray:
    """The mean offset from the model's markers to the measured ones, at each node."""
    measured_m = targets.markers_m
    offsets_m = measured_m - markers_m(model, positions)[measured_m.columns]
    means_m = offsets_m.T.groupby(np.arange(offsets_m.shape[1]) % 3).mean().T
    return means_m.interpolate(limit_direction="both").to_numpy()
