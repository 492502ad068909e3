"""Motion that follows the measurements with no regard for forces: inverse kinematics."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gaitprior.body.anatomy import KNEE
from gaitprior.body.model import Model, stem
from gaitprior.body.points import default_pose, markers_m
from gaitprior.ocp import ipopt
from gaitprior.ocp.node import HALF_CYCLE, METABOLIC_RATE, SPEED
from gaitprior.ocp.program import Elastic, Exact
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.mesh import padded
from gaitprior.tracking.problem import TIME_UNIT_S, Problem
from gaitprior.tracking.residuals import FLOOR

# Where the markers leave a joint free it is bent, which also says which way it bends.
_BENT_RAD = {KNEE: 0.5, "elbow_flex": 1.0}
_WEIGHTS = {"markers": 0.1, "inertial": 10.0, "roughness": 1.0, "posture": 0.1}
_OPTIONS = {"max_iter": 40, "tol": 1e-2, "mu_target": 1e-4, "compl_inf_tol": 1e-3}


def inverse_kinematics(model: Model, targets: Measurements) -> pd.DataFrame:
    """The coordinates at the targets' times, in the laboratory. It uses no force and no prior."""
    pose = default_pose(model).iloc[0]
    for name, coordinate in model.coordinate.items():
        if stem(name) in _BENT_RAD:
            sign = coordinate.flexion_sign if stem(name) == KNEE else 1
            pose[name] = sign * _BENT_RAD[stem(name)]
    positions = pd.DataFrame(dict(pose), targets.markers_m.index)
    if targets.markers:  # only they say where the body is, and which way it faces
        translations = model.root_translations
        positions[translations] += _mean_offset_m(model, positions, targets)
        pose = pose.drop(translations)

    problem = Problem(
        model, Measurements(targets.markers_m, inertial=targets.inertial), posture=dict(pose)
    )
    start = positions.add_prefix("position/").assign(**{HALF_CYCLE: TIME_UNIT_S})
    fitted, _ = descend(problem, padded(start), _WEIGHTS, 1, _OPTIONS, held=[SPEED, FLOOR])
    return (
        fitted[start.columns[:-1]][1:-1]
        .set_axis(positions.columns, axis=1)
        .set_axis(positions.index)
    )


def descend(
    problem: Problem,
    start: pd.DataFrame,
    weights: Mapping[str, float],
    penalty: float | None,
    options: Mapping[str, Any],
    *,
    held: Iterable[str],
) -> tuple[pd.DataFrame, ipopt.Run]:
    """IPOPT from a table of variables: on elastic equations, or with no `penalty` on exact ones."""
    variables = problem.mesh.variables(start)
    exact = Exact(problem, variables, weights, held=[*held, HALF_CYCLE, METABOLIC_RATE])
    exact.bounds[:, problem.is_unread] = variables[problem.is_unread]
    run = ipopt.minimise(Elastic(exact, penalty) if penalty else exact, options)
    return problem.mesh.table(run.x), run


def _mean_offset_m(model: Model, positions: pd.DataFrame, targets: Measurements) -> np.ndarray:
    """From the model's markers to the measured ones, at each node."""
    measured_m = targets.markers_m
    offsets_m = measured_m - markers_m(model, positions)[measured_m.columns]
    means_m = offsets_m.T.groupby(np.arange(offsets_m.shape[1]) % 3).mean().T
    return means_m.interpolate(limit_direction="both").to_numpy()
