"""What an OpenSim file does not say, by the names that gait models share.

Passive limits, fibre types and contact spheres are those of Gambietz et al. (2026).
The knee's angles are given with flexion positive, and the toes' with raising them positive.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from gaitprior.base.channels import ANGLES, LEG_ANGLES, SIDES
from gaitprior.body.model import Coordinate, Model, Muscle, Sphere, opposite, stem

KNEE = "knee_angle"
SUBTALAR = "subtalar_angle"
TOES = "mtp_angle"

GAIT_RANGE_DEG = {
    "pelvis_tilt": (-45, 45),
    "pelvis_list": (-30, 30),
    "pelvis_obliquity": (-30, 30),
    "pelvis_rotation": (-45, 45),
    "hip_flexion": (-40, 90),
    "hip_adduction": (-25, 22),
    "hip_rotation": (-25, 28),
    KNEE: (-10, 135),
    "ankle_angle": (-48, 45),
    SUBTALAR: (-25, 25),
    TOES: (-20, 60),
    "lumbar_extension": (-45, 15),
    "lumbar_bending": (-20, 20),
    "lumbar_rotation": (-32, 32),
    "arm_add": (-70, 45),  # well clear of the shoulder's gimbal lock
}

PASSIVE_LIMITS_DEG = {
    "hip_flexion": (-28, 78),
    "hip_adduction": (-13, 13),
    "hip_rotation": (-3, 18),
    KNEE: (-8, 118),
    "ankle_angle": (-38, 38),
    SUBTALAR: (-13, 13),
    TOES: (-8, 48),
    "lumbar_extension": (-38, 3),
    "lumbar_bending": (-8, 8),
    "lumbar_rotation": (-18, 18),
}

_FAST_TWITCH_SHARE = {
    "soleus": 0.25,
    "tfl|tib_ant": 0.3,
    "bifem|add_long": 0.35,
    "per_long": 0.4,
    "ercspn": 0.4335,
    "add_mag|grac|med_gas|lat_gas|tib_post": 0.45,
    "add_brev|pect|rect_fem|vas_lat|per_brev": 0.55,
    "flex_dig|ext_dig": 0.6,
    "per_tert": 0.65,
}

MUSCLE_GROUPS = {
    "hip_flexors": "iliacus|psoas|rect_fem|sar|tfl",
    "hip_extensors": "glut_max[123]|bifemlh|semimem|semiten|add_mag3",
    "hip_abductors": "glut_med[123]|glut_min[123]|glut_max1|tfl|sar|peri",
    "hip_adductors": "add_long|add_brev|add_mag[123]|pect|grac",
    "quadriceps": "rect_fem|vas_med|vas_int|vas_lat",
    "hamstrings": "semimem|semiten|bifemlh|bifemsh",
    "triceps_surae": "soleus|med_gas|lat_gas",
    "plantarflexors": "soleus|med_gas|lat_gas|tib_post|flex_dig|flex_hal|per_brev|per_long",
    "dorsiflexors": "tib_ant|ext_dig|ext_hal|per_tert",
}

# The tables above have gait2392's names. These are Rajagopal's, where they differ.
_GAIT2392_NAME = {
    **{f"gl{part}{i}": f"glut_{part}{i}" for part in ("max", "med", "min") for i in "123"},
    "piri": "peri", "sart": "sar", "addlong": "add_long", "addbrev": "add_brev",
    "addmagProx": "add_mag1", "addmagMid": "add_mag2", "addmagDist": "add_mag2",
    "addmagIsch": "add_mag3", "bflh": "bifemlh", "bfsh": "bifemsh", "recfem": "rect_fem",
    "vasmed": "vas_med", "vasint": "vas_int", "vaslat": "vas_lat", "gasmed": "med_gas",
    "gaslat": "lat_gas", "tibpost": "tib_post", "tibant": "tib_ant", "fdl": "flex_dig",
    "fhl": "flex_hal", "edl": "ext_dig", "ehl": "ext_hal", "perlong": "per_long",
    "perbrev": "per_brev",
}  # fmt: skip

# The world's axis about which each angle turns in the recordings; for a pair, the right one.
_RECORDED_AXES = {
    "hip_flexion_r": "z", "hip_adduction_r": "x", "hip_rotation_r": "y", "ankle_angle_r": "z",
    "lumbar_extension": "z", "lumbar_bending": "x", "lumbar_rotation": "y",
}  # fmt: skip

# Right foot, (x, z) in metres, for a foot whose toe joint lies this far ahead of the heel.
_HEEL_TO_TOE_JOINT_M = 0.1788
_SPHERES_M = {
    "calcn": [(0.0019, -0.0038), (0.1484, -0.0287), (0.1330, 0.0516), (0.0662, 0.0264)],
    "toes": [(0.060, -0.0188), (0.045, 0.0619)],
}
_SPHERE_HEIGHT_M = -0.01
_SPHERE_RADIUS_M = 0.032


def usual_name(muscle: str) -> str:
    return _GAIT2392_NAME.get(stem(muscle), stem(muscle))


def fast_twitch_share(muscle: str) -> float:
    name = usual_name(muscle)
    shares = (share for names, share in _FAST_TWITCH_SHARE.items() if re.match(names, name))
    return next(shares, 0.5)


def muscles_named(model: Model, name: str) -> list[Muscle]:
    """Those of both sides that a group's name, or a muscle's without its side, stands for.

    gait2392's name for a muscle finds Rajagopal's too.
    """
    matches = re.compile(MUSCLE_GROUPS.get(name) or re.escape(name), re.IGNORECASE).fullmatch
    return [m for m in model.muscles if matches(stem(m.name)) or matches(usual_name(m.name))]


def muscles_spelt(model: Model, plain: str) -> list[Muscle]:
    """`muscles_named`, for gait2392's or Rajagopal's name, without its case and underscores."""
    names = {*MUSCLE_GROUPS, *_GAIT2392_NAME.values(), *(stem(m.name) for m in model.muscles)}
    spellings = {name: name for name in names} | _GAIT2392_NAME
    found = (usual for name, usual in spellings.items() if name.lower().replace("_", "") == plain)
    return muscles_named(model, min(found, default=plain))


def rests_at_zero(coordinate: str) -> bool:
    """Whether a coordinate is zero in a body that stands upright at the origin, facing forward."""
    return stem(coordinate) in (*GAIT_RANGE_DEG, "arm_flex", "arm_rot", "pelvis_tx", "pelvis_tz")


def with_gait_limits(coordinate: Coordinate) -> Coordinate:
    """Narrow a coordinate's range to that of gait, and give it its passive limits."""
    name = stem(coordinate.name)
    sign = {KNEE: coordinate.flexion_sign, TOES: -coordinate.flexion_sign}.get(name, 1.0)

    def radians(degrees: tuple[int, int]) -> tuple[float, ...]:
        return tuple(sorted((sign * np.radians(degrees)).tolist()))

    update = {}
    if name in GAIT_RANGE_DEG:
        update["range"] = tuple(np.clip(radians(GAIT_RANGE_DEG[name]), *coordinate.range).tolist())
    if name in PASSIVE_LIMITS_DEG:
        update["passive_limits"] = radians(PASSIVE_LIMITS_DEG[name])
    return coordinate.model_copy(update=update)


def foot_spheres(side: str, heel_to_toe_joint_m: float) -> list[Sphere]:
    """Six contact spheres, sized and spread in proportion to the foot's length."""
    scale = heel_to_toe_joint_m / _HEEL_TO_TOE_JOINT_M
    outward = 1 if side == "r" else -1
    return [
        Sphere.model_validate(
            {
                "segment": f"{segment}_{side}",
                "side": side,
                "centre_m": (scale * x, scale * _SPHERE_HEIGHT_M, scale * outward * z),
                "radius_m": round(scale * _SPHERE_RADIUS_M, 6),
            }
        )
        for segment, centres in _SPHERES_M.items()
        for x, z in centres
    ]


def shod(spheres: Sequence[Sphere], toe_reach: float, heel_drop_m: float) -> Iterator[Sphere]:
    """The spheres, with those on the toes drawn towards their joint, and each heel's lowered."""
    for sphere in spheres:
        x, y, z = sphere.centre_m
        if stem(sphere.segment) == "toes":
            x *= toe_reach
        elif stem(sphere.segment) == "calcn" and x == _hindmost_m(spheres, sphere.segment):
            y -= heel_drop_m
        yield sphere.model_copy(update={"centre_m": (x, y, z)})


def _hindmost_m(spheres: Sequence[Sphere], segment: str) -> float:
    return min(sphere.centre_m[0] for sphere in spheres if sphere.segment == segment)


def measured_angles(model: Model, values: Any) -> dict[str, Any]:
    """A mapping or table by coordinate, in the recordings' convention: with `knee_flexion`."""
    angles = dict(values)
    for side in SIDES:
        knee = model.coordinate[f"{KNEE}_{side}"]
        angles[f"knee_flexion_{side}"] = knee.flexion_sign * angles.pop(knee.name)
    return angles


def one_sided_drives(model: Model) -> list[str]:
    """The muscles, and the coordinates driven by torques, that the other side lacks."""
    return _unpaired([muscle.name for muscle in model.muscles]) + _unpaired(model.torque_driven)


def _unpaired(names: Collection[str]) -> list[str]:
    return sorted(name for name in names if opposite(name) not in names)


def gait_obstacles(model: Model) -> list[str]:
    """Why this model's gait cannot be solved for, or seen by the prior. Empty if it can."""
    needed = [name.replace("knee_flexion", KNEE) for name in ANGLES if stem(name) in LEG_ANGLES]
    lacking = {
        "coordinates": [name for name in needed if name not in model.coordinate],
        "counterparts on the other side for": _unpaired(model.coordinate),
        "contact spheres on side": sorted({*SIDES} - {sphere.side for sphere in model.spheres}),
    }
    obstacles = [f"it lacks {what} {', '.join(names)}" for what, names in lacking.items() if names]
    obstacles += [
        f"{name} does not turn about +{axis}, as it does in the prior's recordings"
        for name, axis in _RECORDED_AXES.items()
        if name in model.coordinate and model.coordinate[name].axis["xyz".index(axis)] < 0.7
    ]
    if not model.muscles:
        obstacles.append("it has no muscles")
    try:
        for axis in range(3):
            model.root_translation(axis)
    except ValueError as error:
        obstacles.append(str(error))
    return obstacles
