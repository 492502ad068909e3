"""A lab's joint angles, as the model's coordinates."""

from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.body.anatomy import KNEE
from gaitprior.body.model import Model, stem
from gaitprior.formats.read import read_angles
from gaitprior.formats.table import listing


def read_joint_angles(path: Path, model: Model) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Those that the model has, by time; and warnings. The pelvis's depend on the lab's axes."""
    table = read_angles(path)
    data = table.data.set_index("time").dropna(axis=1, how="all")
    joints = [name for name in model.coordinate if name not in model.root_coordinates]
    # Inverse kinematics leaves a joint that is locked, or that no marker shows, at one value.
    angles_rad = data[[name for name in joints if name in data and data[name].nunique() > 1]].copy()
    if angles_rad.empty:
        raise InputError(f"{path}: no column that changes is a joint, such as {listing(joints)}")
    for name in (name for name in angles_rad.columns if stem(name) == KNEE):
        # Models differ in its sign, but a knee bends much further than it overstretches.
        farthest_rad = angles_rad[name].max() + angles_rad[name].min()
        angles_rad[name] *= model.coordinate[name].flexion_sign * np.copysign(1, farthest_rad)
    return angles_rad, table.warnings
