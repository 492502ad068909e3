"""What a model's file does not say of a person: strength, muscle mass, damping and basal rate."""

import numpy as np

from gaitprior.body.anatomy import KNEE, TOES
from gaitprior.body.model import Model, stem
from gaitprior.body.muscle import SPECIFIC_TENSION_PA

ADULT_KG = 75.0
# Rajagopal et al. 2016 turned the muscle volumes of living adults into forces with this.
LIVING_TENSION_PA = 0.6e6
# Maximal force times optimal length, summed over their model's legs, for each kilogram of the body.
_TYPICAL_J_PER_KG = 113.3
_MOST_STRENGTHENING = 1.6  # a little more than the published gait2392 needs
_ADULT_BASAL_W_PER_KG = 1.15
STANDING_PER_BASAL = 1.3  # quiet standing, over which studies report a net cost
_ADULT_DAMPING_NMS_PER_RAD = 1.0
# A leg swings almost freely. The toes stand for the whole foot, which absorbs work in a push-off.
_OWN_DAMPING_NMS_PER_RAD = {"hip_flexion": 0.3, KNEE: 0.3, TOES: 2.0}


def strength(model: Model) -> float:
    """The factor on a model's maximal forces. Only gait2392 and its descendants need one.

    Theirs go back to elderly cadavers, unless someone has raised them already. Any other model's
    forces are taken as they are, so that a patient's stay weak.
    """
    if model.strength is not None:
        return model.strength
    if not any(stem(muscle.name) == "glut_med1" for muscle in model.muscles):
        return 1.0
    legs = [m for m in model.muscles if not any("lumbar" in name for name in m.path.coordinates)]
    own_j_per_kg = sum(m.max_force_n * m.optimal_length_m for m in legs) / model.mass_kg
    return round(float(np.clip(_TYPICAL_J_PER_KG / own_j_per_kg, 1, _MOST_STRENGTHENING)), 2)


def muscle_mass(model: Model) -> float:
    """The factor that gives muscles of that `strength` the mass of living ones."""
    return strength(model) * SPECIFIC_TENSION_PA / LIVING_TENSION_PA


def basal_w_per_kg(model: Model) -> float:
    """It follows Schofield's (1985) equations from a child of 25 kg to an adult of 110 kg."""
    return _ADULT_BASAL_W_PER_KG * (ADULT_KG / model.mass_kg) ** 0.5


def joint_damping_nms_per_rad(model: Model, coordinate: str) -> float:
    """Between dynamically similar bodies of one build, damping grows as the mass to the 1.5."""
    adult = _OWN_DAMPING_NMS_PER_RAD.get(stem(coordinate), _ADULT_DAMPING_NMS_PER_RAD)
    return adult * (model.mass_kg / ADULT_KG) ** 1.5
