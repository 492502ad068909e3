"""A model's size, and the measured gait of a body of that size."""

from collections.abc import Iterable

import numpy as np
from numpy.polynomial.polynomial import polyval

from gaitprior.body.model import Model
from gaitprior.data.references import LEG_SHARE_OF_STATURE, Reference, reference_at
from gaitprior.ocp.solution import Solution

# The joints that lie at the far ends of the thigh and of the shank.
_KNEE_AND_ANKLE = {"knee_angle_r", "ankle_angle_r"}


def leg_length_m(model: Model) -> float:
    """Thigh plus shank, between the centres of the joints, with the knee straight."""
    bearing = {segment.parent for segment in model.segments}  # a kneecap follows the knee too
    offsets_m = [
        sum(
            polyval(0.0, move.polynomial) * np.array(move.axis)
            for move in segment.joint
            if move.kind == "translation"
        )
        for segment in model.segments
        if segment.name in bearing and _KNEE_AND_ANKLE & {move.coordinate for move in segment.joint}
    ]
    return float(sum(map(np.linalg.norm, offsets_m)))


def stature_m(model: Model) -> float:
    """That of a person with the model's legs. A model has no crown to measure to."""
    return leg_length_m(model) / LEG_SHARE_OF_STATURE


def reference_for(
    solution: Solution, references: Iterable[Reference], *, gait: str | None = None
) -> Reference | None:
    """The reference at a solution's Froude number, with speed and cadence at the model's size."""
    length_m = leg_length_m(solution.model)
    return reference_at(references, solution.speed_mps, gait=gait, leg_length_m=length_m)
