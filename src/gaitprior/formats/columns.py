"""What a column of a .mot or .sto file holds, which only its name tells."""

import re

# The first pattern that matches decides. The header's flag says nothing about a single column:
# OpenSim writes `inDegrees=yes` over forces and activations too.
UNIT_BY_NAME = (
    (r"^time$", "s"),
    (r"(activation|excitation)$", "1"),
    (r"(torque|moment)(_[rl]|_?\d+)?(_?[xyz])?(_[rl])?$|force.*_m[xyz](_[rl])?$", "N·m"),
    (r"_[tp][xyz](_[rl])?$|(^|_)cop(_[rl])?_?[xyz](_[rl])?$|(fiber|tendon)_length$", "m"),
    (r"normalized_tendon_force$", "1"),
    (r"force(_[rl])?$|force.*_[vf]?[xyz](_[rl])?$", "N"),
    (r"_translation(_[rl])?$", "m"),
    (
        r"(^|_)(angle|tilt|list|obliquity|rot|rotation|flex|flexion|extension|bending|add|"
        r"adduction|abduction|dev|deviation|pro_sup|elv)(_[rl])?(_beta)?$",
        "rad",
    ),
)
SPEED_SUFFIX = re.compile(r"_(speed|vel|u)$", re.IGNORECASE)
TIME = re.compile(r"time ?([(\[]s(ec|econds)?[)\]])?", re.IGNORECASE)


def describe(label: str, title: str) -> tuple[str, str]:
    """The plain name of a column and its SI unit, which is empty if the name does not tell."""
    name, is_coordinate = label, title in ("coordinates", "speeds")
    if TIME.fullmatch(label):
        return "time", "s"
    if state := re.search(r"(?:^|/)([^/]+)/(?:value|(speed))$", label, re.IGNORECASE):
        name, is_coordinate = state[1] + ("_speed" if state[2] else ""), True
    elif title in ("speeds", "accelerations"):  # OpenSim's Kinematics analysis reuses the names
        name = f"{label}_{title[:-1]}"
    elif label.startswith("/"):
        # A component's own path: an actuator may well be named after the coordinate it drives
        if label.count("/") < 3:
            return label[1:], ""
        name = label.split("/", 2)[2]
    stem = SPEED_SUFFIX.sub("", name)
    default = "rad" if is_coordinate else ""
    unit = next((u for pattern, u in UNIT_BY_NAME if re.search(pattern, stem.lower())), default)
    if stem != name:
        unit = f"{unit}/s" if unit in ("rad", "m") else ""
    return name, unit
