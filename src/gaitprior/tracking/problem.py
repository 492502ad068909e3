"""The problem of a measured motion: prediction's equations, with other terms, on an open mesh."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

import numpy as np

from gaitprior.body.edited import EditedBody
from gaitprior.nlp.mesh import OpenMesh, Quantity
from gaitprior.ocp.node import HALF_CYCLE, METABOLIC_RATE, SPEED
from gaitprior.ocp.problem import Problem, variables_of
from gaitprior.ocp.terms import Term, absent
from gaitprior.ocp.terms.angles import angles
from gaitprior.ocp.terms.effort import exertion, recruitment, skeleton_exertion
from gaitprior.ocp.terms.emg import emg, gains
from gaitprior.ocp.terms.forces import forces
from gaitprior.ocp.terms.inertial import inertial, seat_variables
from gaitprior.ocp.terms.markers import FLOOR, markers
from gaitprior.ocp.terms.posture import posture
from gaitprior.ocp.terms.prior import HEADING, likelihood, turning
from gaitprior.ocp.terms.smoothness import roughness, twitching
from gaitprior.prior.density import Prior
from gaitprior.tracking.measurements import Measurements

Drive = Literal["nothing", "torques", "muscles"]  # "nothing" is kinematics alone

# There is no cycle, but `roughness` counts time in halves of one. This is about a runner's.
TIME_UNIT_S = 0.4


def tracking_terms(targets: Measurements) -> dict[str, Term]:
    """The terms that follow measurements, which have a row for each node of any kind of mesh."""
    return {
        "markers": partial(markers, seen_m=targets.markers_m),
        "forces": partial(forces, measured_bw=targets.forces_bw),
        "angles": partial(angles, measured=targets.angles_rad),
        "inertial": partial(inertial, readings=targets.inertial, seats=targets.seats),
    }


def tracking_problem(
    body: EditedBody,
    targets: Measurements,
    drive: Drive = "nothing",
    *,
    pose: Mapping[str, float | np.ndarray] | None = None,
    prior: Prior | None = None,
    heeds_prior: bool = True,
) -> Problem:
    """The problem of following `targets`, which have a row for each node, and staying near `pose`.

    As in prediction, the forward position is that on a treadmill, which runs at `speed_mps`.
    """
    efforts: dict[Drive, Term] = {
        "nothing": absent,
        "torques": partial(skeleton_exertion, muscled=body.model),
        "muscles": exertion,
    }
    terms = tracking_terms(targets) | {
        "posture": partial(posture, pose=pose or {}),
        "prior": partial(likelihood, prior=prior) if prior else absent,
        "turning": turning if prior and heeds_prior else absent,
        "effort": efforts[drive],
        "roughness": roughness,
    }
    of_muscles: dict[str, Term] = {
        "emg": partial(emg, envelopes=targets.emg, muscles=targets.emg_muscles),
        "recruitment": recruitment,
        "energy": lambda node: node.variable(METABOLIC_RATE),
        "twitching": twitching,
    }
    terms |= of_muscles if drive == "muscles" else dict.fromkeys(of_muscles, absent)
    driven = body if drive == "muscles" else body.without_muscles()
    mesh = _mesh(driven, targets, drive)
    idle = () if heeds_prior else ("prior",)
    return Problem(driven, mesh, terms, idle=idle, dynamics=drive != "nothing")


def _mesh(body: EditedBody, targets: Measurements, drive: Drive) -> OpenMesh:
    time_s = targets.markers_m.index
    unbounded = {SPEED, HALF_CYCLE, *(f"position/{name}" for name in body.model.root_coordinates)}
    quantities = [
        Quantity(quantity.name, per_node=quantity.per_node)
        if quantity.name in unbounded
        else quantity
        for quantity in variables_of(body, (-np.inf, np.inf))
        if drive != "nothing" or not quantity.name.startswith("torque/")
    ]
    quantities += [Quantity(HEADING), Quantity(FLOOR, per_node=False)]
    quantities += seat_variables(targets.inertial.columns)
    quantities += gains(targets.emg.columns if drive == "muscles" else ())
    return OpenMesh(quantities, len(time_s), TIME_UNIT_S / (time_s[1] - time_s[0]))
