"""The torque that each joint's motor may give."""

import numpy as np

from gaitprior.body.edited import EditedBody
from gaitprior.body.edits import Body, Contact
from gaitprior.body.model import stem
from gaitprior.body.polynomial import design_matrices

# Round values for a fit young adult, against and with the joint's name. Extension is positive
# at the lumbar joint, dorsiflexion at the ankle, and flexion at the knee.
TORQUE_NM_PER_KG = {
    "hip_flexion": (3.0, 2.2),
    "hip_adduction": (2.0, 2.0),
    "hip_rotation": (0.8, 0.8),
    "knee_angle": (3.2, 1.8),
    "ankle_angle": (2.8, 0.7),
    "subtalar_angle": (0.5, 0.5),
    "mtp_angle": (0.3, 0.3),
    "lumbar_extension": (2.5, 3.5),
    "lumbar_bending": (2.0, 2.0),
    "arm_flex": (0.9, 0.9),
    "arm_add": (0.8, 0.8),
    "elbow_flex": (0.6, 0.8),
}


def torque_limits_nm(body: EditedBody, joints: list[str]) -> dict[str, np.ndarray]:
    """The least and the greatest: a person's, less what edited muscles lack, plus a device's."""
    model = body.model
    usual = EditedBody.of(model, Body(), Contact(), 0.0, body.energy_model)
    own_nm, usual_nm = _capacities_nm(body), _capacities_nm(usual)
    limits = {}
    for name in joints:
        sizes = np.array(TORQUE_NM_PER_KG[stem(name)])
        if stem(name) == "knee_angle" and model.coordinate[name].flexion_sign < 0:
            sizes = sizes[::-1]
        left = np.divide(own_nm[name], usual_nm[name], out=np.ones(2), where=usual_nm[name] > 0)
        limits[name] = model.mass_kg * sizes * np.minimum(left, 1) * (-1, 1)
        if motor := body.devices.motors.get(name):
            limits[name] += motor.min_nm, motor.max_nm
    return limits


def _capacities_nm(body: EditedBody) -> dict[str, np.ndarray]:
    """The muscles' greatest moments either way, in the default pose and at optimal length."""
    coordinates = body.model.coordinate
    capacities = {name: np.zeros(2) for name in coordinates}
    for muscle in body.model.muscles:
        path = muscle.path
        pose = np.array([[coordinates[name].default for name in path.coordinates]])
        arms_m = -design_matrices(pose, path.order)[1][0] @ path.coefficients_m
        force_n = body.muscles[muscle.name].max_force_n * body.activation_cap(muscle.name)
        for name, arm_m in zip(path.coordinates, arms_m, strict=True):
            capacities[name][int(arm_m > 0)] += force_n * abs(arm_m)
    return capacities
