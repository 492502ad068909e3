"""The steps from inverse kinematics to a muscle-driven motion. See docs/reconstruct.md."""

from typing import NamedTuple

from gaitprior.nlp.solver import Limits
from gaitprior.tracking.problem import Drive


class Planned(NamedTuple):
    drive: Drive
    penalty: float | None  # on missing an equation; None allows no miss
    limits: Limits | None  # None leaves them to the scenario
    soft_contact: bool = False
    holds_motion: bool = False


def _loosely(iterations: int, first_barrier: float = 1e-3, last_barrier: float = 1e-3) -> Limits:
    barrier = {"last_barrier": last_barrier, "barrier_tolerance": last_barrier}
    return Limits(iterations, tolerance=0.5, first_barrier=first_barrier, **barrier)


POSE = Planned("nothing", 1, _loosely(25))  # the prior fills in what the markers leave open
# An iteration without muscles takes a quarter of the time, so these settle motion and contact.
SKELETON = (
    Planned("torques", 30, _loosely(8), soft_contact=True),
    Planned("torques", 300, _loosely(10)),
    Planned("torques", 3000, _loosely(10)),
    Planned("torques", None, _loosely(40)),
)
# Under a small barrier, thousands of bounds on the muscles would cut each step to a hundredth.
MUSCLES = (
    Planned("muscles", 30, _loosely(6, 0.3, 0.03), holds_motion=True),
    Planned("muscles", 300, _loosely(7, 0.03, 0.01)),
    Planned("muscles", 5000, _loosely(5, 0.003)),
    Planned("muscles", None, None),
)


def plan(*, is_marked: bool, prior: bool, muscles: bool) -> list[Planned]:
    """Without markers, the start is a whole gait, and only the ground holds the body in place."""
    return [*([POSE] if is_marked and prior else []), *SKELETON, *(MUSCLES if muscles else [])]
