"""Where the ground is under a motion, and how fast it moves."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.body.anatomy import shod
from gaitprior.body.contact import sphere_force_n
from gaitprior.body.edited import ground_under
from gaitprior.body.edits import Contact
from gaitprior.body.model import Model
from gaitprior.body.points import points_m
from gaitprior.data.travel import ground_velocity_mps
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.measurements import Measurements

SLOWEST_BELT_MPS = 0.4
STANDING_TIMES_S = np.arange(3) / 50  # one pose, held: a file of standing may have no more
_LARGEST_DROP_M = 0.06
_SINKING_M = 0.015
_LOWEST_SHARE = 0.2  # of the time, in which the lower foot is taken to be flat on the ground


def calibrated(model: Model, standing: Measurements, contact: Contact) -> Model:
    """The model with each sole raised or lowered, to bear half its weight in quiet standing."""
    still = Measurements(pd.DataFrame(dict(standing.markers_m.median()), STANDING_TIMES_S))
    pose = inverse_kinematics(model, still)
    sides = np.array([sphere.side for sphere in model.spheres])

    def moved(drops_m: dict[str, float]) -> Model:
        spheres = [
            s.model_copy(update={"centre_m": (x, y - drops_m[s.side], z)})
            for s in model.spheres
            for x, y, z in [s.centre_m]
        ]
        return model.model_copy(update={"spheres": tuple(spheres)})

    def excess_n(drop_m: float, side: str) -> float:
        heights_m = sole_heights_m(moved(dict.fromkeys(SIDES, drop_m)), pose, contact)
        depths_m, ground = -heights_m.mean(axis=0)[sides == side], ground_under(side, contact)
        borne_n = sum(float(sphere_force_n(depth, np.zeros(3), ground)[1]) for depth in depths_m)
        return borne_n - model.weight_n / 2

    if any(excess_n(-_LARGEST_DROP_M, s) * excess_n(_LARGEST_DROP_M, s) > 0 for s in SIDES):
        height_m = sole_heights_m(model, pose, contact).min()
        raise InputError(f"the soles are at {height_m:.2f} m; expected standing on a floor at 0 m")
    drops_m = (brentq(excess_n, -_LARGEST_DROP_M, _LARGEST_DROP_M, args=(side,)) for side in SIDES)
    return moved(dict(zip(SIDES, drops_m, strict=True)))


def sole_heights_m(model: Model, positions: pd.DataFrame, contact: Contact) -> np.ndarray:
    """The height of the lowest point of each contact sphere, by pose and sphere."""
    spheres = list(shod(model.spheres, contact.toe_reach, contact.heel_drop_m))
    centres_m = points_m(model, positions, ((s.segment, s.centre_m) for s in spheres))
    return centres_m[..., 1] - [sphere.radius_m for sphere in spheres]


def floor_m(model: Model, positions: pd.DataFrame, contact: Contact) -> float:
    """A first estimate of the floor's height."""
    lowest_m = sole_heights_m(model, positions, contact).min(axis=1)
    return float(np.quantile(lowest_m, _LOWEST_SHARE)) + _SINKING_M


def belt_mps(model: Model, positions: pd.DataFrame) -> float:
    """How fast the ground carries the soles backwards; 0 unless it is a treadmill's belt."""
    soles_m = points_m(model, positions, ((s.segment, s.centre_m) for s in model.spheres))
    sides = np.array([sphere.side for sphere in model.spheres])
    time_s, ahead_m = positions.index.to_numpy(), positions[model.root_translation(0)]
    # Each foot by itself, since markers may put a swinging foot lower than the planted one.
    backward_mps = -min(
        float(ground_velocity_mps(time_s, soles_m[:, sides == s])[0]) for s in SIDES
    )
    # A foot that slips at push-off is no belt: on a treadmill, the body stays about in place.
    forward_mps = np.polyfit(time_s, ahead_m, 1)[0]
    return backward_mps if backward_mps > max(SLOWEST_BELT_MPS, forward_mps) else 0.0
