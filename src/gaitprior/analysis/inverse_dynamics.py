"""Inverse dynamics of a measured motion under measured ground loads."""

import casadi as ca
import pandas as pd

from gaitprior.base.channels import SIDES
from gaitprior.body.model import Model
from gaitprior.body.points import Replay
from gaitprior.body.skeleton import Wrench


def residuals(model: Model, positions: pd.DataFrame, loads: pd.DataFrame) -> pd.DataFrame:
    """The forces and moments that the root's coordinates would need, at the times of `loads`.

    Those have each foot's force as `grf_x_r` …, and its moment about the world's origin as
    `moment_grf_x_r` …, in SI units. Their times are among those of `positions`.
    """
    replay = Replay(model, positions)
    symbols = {
        n: replay.series(load.to_numpy()) for n, load in loads.reindex(positions.index).items()
    }
    skeleton, external = replay.skeleton, []
    for side in SIDES:
        frame = skeleton.frames[foot := f"calcn_{side}"]
        force, moment = (
            ca.vertcat(*(symbols[f"{kind}_{axis}_{side}"] for axis in "xyz"))
            for kind in ("grf", "moment_grf")
        )
        moment -= ca.cross(frame.origin_m, force)
        external.append((foot, Wrench(frame.rotation.T @ force, frame.rotation.T @ moment)))
    generalised = skeleton.rnea(model.segments, external)
    roots = {name: generalised[name] for name in model.root_coordinates}
    return replay.evaluate(roots).loc[loads.index]
