"""Plain words for the names of measures, keys, muscles and parts of the body."""

import re

from gaitprior.analysis.catalogue import MEASURES
from gaitprior.body.anatomy import usual_name
from gaitprior.body.edits import side_of
from gaitprior.body.model import stem

_SIDES = {"_r": "right ", "_l": "left ", "": ""}
# By the end of a name. The longest that fits counts.
_UNITS = {
    "m": "m", "mm": "mm", "cm": "cm", "s": "s", "ms": "ms", "kg": "kg", "deg": "°", "n": "N",
    "nm": "N·m", "w": "W", "bw": "BW", "hz": "Hz", "percent": "%", "mps": "m/s", "mps2": "m/s²",
    "spm": "steps/min", "per_s": "1/s", "nm_per_rad": "N·m/rad", "nms_per_rad": "N·m·s/rad",
    "nm_per_s": "N·m/s", "n_per_m": "N/m", "n_per_m15": "N/m^1.5", "ns_per_m": "N·s/m",
    "s_per_m": "s/m", "nm_per_kg": "N·m/kg", "w_per_kg": "W/kg", "j_per_kg": "J/kg",
}  # fmt: skip
_PARTS = {
    "torso": "trunk", "femur": "thigh", "tibia": "shank", "talus": "ankle", "calcn": "foot",
    "humerus": "upper arm", "ulna": "forearm", "radius": "forearm", "knee_angle": "knee",
    "ankle_angle": "ankle", "subtalar_angle": "subtalar joint", "mtp_angle": "toe joint",
    "arm_flex": "shoulder flexion", "arm_add": "shoulder adduction", "arm_rot": "shoulder rotation",
    "elbow_flex": "elbow", "pro_sup": "forearm rotation",
    "glut_max": "gluteus maximus", "glut_med": "gluteus medius", "glut_min": "gluteus minimus",
    "add_long": "adductor longus", "add_brev": "adductor brevis", "add_mag": "adductor magnus",
    "semimem": "semimembranosus", "semiten": "semitendinosus", "sar": "sartorius",
    "bifemlh": "biceps femoris, long head", "bifemsh": "biceps femoris, short head",
    "tfl": "tensor fasciae latae", "pect": "pectineus", "grac": "gracilis", "gem": "gemelli",
    "quad_fem": "quadratus femoris", "peri": "piriformis", "rect_fem": "rectus femoris",
    "vas_med": "vastus medialis", "vas_int": "vastus intermedius", "vas_lat": "vastus lateralis",
    "med_gas": "medial gastrocnemius", "lat_gas": "lateral gastrocnemius",
    "tib_post": "tibialis posterior", "tib_ant": "tibialis anterior",
    "flex_dig": "flexor digitorum longus", "flex_hal": "flexor hallucis longus",
    "ext_dig": "extensor digitorum longus", "ext_hal": "extensor hallucis longus",
    "per_brev": "peroneus brevis", "per_long": "peroneus longus", "per_tert": "peroneus tertius",
    "ercspn": "erector spinae", "intobl": "internal oblique", "extobl": "external oblique",
}  # fmt: skip


def part_in_words(name: str) -> str:
    """A muscle, group, segment or coordinate: `glut_med2_r` is "right gluteus medius, part 2"."""
    usual = usual_name(name)
    whole = re.sub(r"\d$", "", usual)
    if whole not in _PARTS:
        return _SIDES[side_of(name)] + stem(name).replace("_", " ")
    number = usual.removeprefix(whole)
    return _SIDES[side_of(name)] + _PARTS[whole] + (f", part {number}" if number else "")


def words_and_unit(name: str) -> tuple[str, str]:
    """A key or column that ends in its unit: `mass_kg` is "mass" and "kg"."""
    ending = max((end for end in _UNITS if name.endswith(f"_{end}")), key=len, default="")
    words = name.removesuffix(f"_{ending}") if ending else name
    return re.sub("[_.]", " ", words), _UNITS.get(ending, "")


def heading(name: str) -> str:
    """The catalogue's heading for a measure, and one of the same form for any other column."""
    if name in MEASURES:
        return MEASURES[name].heading
    words, unit = words_and_unit(name)
    return capitalised(words) + (f" ({unit})" if unit else "")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
