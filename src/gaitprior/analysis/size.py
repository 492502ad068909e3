"""A model's size, and the measured gait of a body of that size."""

from collections.abc import Iterable

from gaitprior.body.model import Model
from gaitprior.body.scaling import leg_length_m
from gaitprior.data.references import LEG_SHARE_OF_STATURE, Reference, reference_at
from gaitprior.ocp.solution import Solution


def stature_m(model: Model) -> float:
    """That of a person with the model's legs. A model has no crown to measure to."""
    return leg_length_m(model) / LEG_SHARE_OF_STATURE


def reference_for(
    solution: Solution, references: Iterable[Reference], *, gait: str | None = None
) -> Reference | None:
    """The reference at a solution's Froude number, with speed and cadence at the model's size."""
    length_m = leg_length_m(solution.model)
    return reference_at(references, solution.speed_mps, gait=gait, leg_length_m=length_m)
