"""The steps from inverse kinematics to a muscle-driven motion. See docs/reconstruct.md."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Drive = Literal["nothing", "torques", "muscles"]


class Step(NamedTuple):
    drive: Drive  # "nothing" is kinematics alone
    penalty: float | None  # on missing an equation; None allows no miss
    options: Mapping[str, Any]  # IPOPT's
    soft_contact: bool = False
    holds_motion: bool = False


def _loosely(
    iterations: int, first_barrier: float = 1e-3, last_barrier: float = 1e-3
) -> dict[str, Any]:
    barrier = {"mu_init": first_barrier, "mu_target": last_barrier, "compl_inf_tol": last_barrier}
    return {"max_iter": iterations, "tol": 0.5, **barrier}


POSE = Step("nothing", 1, _loosely(25))  # the prior fills in what the markers leave open
# An iteration without muscles takes a quarter of the time, so these settle motion and contact.
SKELETON = (
    Step("torques", 30, _loosely(8), soft_contact=True),
    Step("torques", 300, _loosely(10)),
    Step("torques", 3000, _loosely(10)),
    Step("torques", None, _loosely(40)),
)
# Under a small barrier, thousands of bounds on the muscles would cut each step to a hundredth.
MUSCLES = (
    Step("muscles", 30, _loosely(6, 0.3, 0.03), holds_motion=True),
    Step("muscles", 300, _loosely(7, 0.03, 0.01)),
    Step("muscles", 5000, _loosely(5, 0.003)),
    Step("muscles", None, {}),
)
