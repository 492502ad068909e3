"""The skeleton's equations of motion along a recording, which are linear in the ground's loads."""

from functools import lru_cache
from typing import NamedTuple

import casadi as ca
import numpy as np
import pandas as pd

from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.body.model import Model
from gaitprior.body.skeleton import Motion, Skeleton, Wrench
from gaitprior.inverse.body import JOINTS, LEG_COORDINATES, TRANSLATIONS, joint_signs
from gaitprior.inverse.features import FEATURES, Seen, all_coordinates, rates, resampled
from gaitprior.nlp.tape import Batched

CUTOFF_HZ = 12.0
ROOT = 6  # three forces and three moments on the pelvis, which nothing can supply


class Equations(NamedTuple):
    """By time: the generalised forces are `unloaded` plus `by_load` times the feet's loads.

    They are those on the root and then on `LEG_COORDINATES`, in body weights and metres, with the
    standard body's signs. A foot's load is its force, and its moment about the sole's middle, in
    its leg's axes; the right foot's is first.
    """

    unloaded: np.ndarray
    by_load: np.ndarray

    def joint_moments(self, loads: np.ndarray) -> np.ndarray:
        """By time, side and `JOINTS`, from loads by time, side and component."""
        forces = self.unloaded + np.einsum("tij,tj->ti", self.by_load, loads.reshape(-1, 12))
        return forces[:, ROOT:].reshape(-1, 2, len(JOINTS))


def equations(
    skeleton: Model, positions: pd.DataFrame, seen: Seen, cutoff_hz: float = CUTOFF_HZ
) -> Equations:
    """Those of standardised coordinates, at the frames that `see` made of them."""
    values = all_coordinates(skeleton, positions)
    pose = resampled(positions.index.to_numpy(), values, seen.time_s, cutoff_hz)
    evaluate = Batched(_function(skeleton), len(pose))
    results = evaluate(pose, *rates(pose), seen.soles_m, seen.axes().swapaxes(2, 3))
    both = results.reshape(len(pose), 13, -1).swapaxes(1, 2).astype(np.float32)
    if not seen.features[0, FEATURES.index("has_trunk")]:
        both[:, :ROOT] = 0  # nothing is known of half the body's mass
    return Equations(both[..., 0], both[..., 1:])


@lru_cache(maxsize=32)
def _function(skeleton: Model) -> ca.Function:
    turns = [name for name in skeleton.root_coordinates if name not in TRANSLATIONS]
    rows, signs = [*TRANSLATIONS, *turns, *LEG_COORDINATES], joint_signs(skeleton)
    if len(turns) != 3 or not {*rows} <= {*skeleton.coordinate}:
        raise InputError("training needs a model whose pelvis and hips move in three dimensions")
    states = [ca.SX.sym(name, len(skeleton.coordinates)) for name in Motion._fields]
    named = (dict(zip(skeleton.coordinate, ca.vertsplit(part), strict=True)) for part in states)
    body = Skeleton(skeleton, Motion(*named))
    soles, axes, loads = ca.SX.sym("soles", 3, 2), ca.SX.sym("axes", 3, 6), ca.SX.sym("loads", 6, 2)
    external = []
    for i, side in enumerate(SIDES):
        foot, own = body.frames[f"calcn_{side}"], axes[:, 3 * i : 3 * i + 3]
        force = own @ loads[:3, i]
        moment = (-1) ** i * own @ loads[3:, i]  # a mirror reverses the sense of a turn
        moment += ca.cross(soles[:, i] - foot.origin_m, force)
        wrench = Wrench(*(skeleton.weight_n * foot.rotation.T @ part for part in (force, moment)))
        external.append((f"calcn_{side}", wrench))

    def generalised(forces: dict[str, ca.SX]) -> ca.SX:
        return ca.vertcat(*(signs.get(name, 1) * forces[name] for name in rows)) / skeleton.weight_n

    unloaded = generalised(body.rnea(skeleton.segments))
    by_load = ca.jacobian(generalised(body.rnea((), external)), ca.vec(loads))
    both = ca.densify(ca.horzcat(unloaded, by_load))
    return ca.Function("equations", [*states, soles, axes], [both], {"cse": True})
