"""What a column of a .mot or .sto file holds, which only its name tells."""

import re

# The first pattern that matches decides. The header's flag says nothing about a single column:
# OpenSim writes `inDegrees=yes` over forces and activations too.
UNIT_BY_NAME = (
    (r"^time$", "s"),
    (r"(activation|excitation)$", "1"),
    (r"^f\d+_[123xyz]$", "N"),  # a plate, as OpenSim exports it from a .c3d file
    (r"^p\d+_[123xyz]$", "m"),
    (r"^m\d+_[123xyz]$", "N·m"),
    (r"(torque|moment)(_[rl]|_?\d+)?(_?[xyz])?(_[rl])?$|(force|moment).*_m[xyz](_[rl])?$", "N·m"),
    (r"_[tp][xyz](_[rl])?$|(^|_)cop(_[rl])?_?[xyz](_[rl])?$|(fiber|tendon)_length$", "m"),
    (r"normalized_tendon_force$", "1"),
    (r"force(_[rl])?$|force.*_[vf]?[xyz](_[rl])?$", "N"),
    (r"_translation(_[rl])?$", "m"),
    (
        r"(^|_)(angle|tilt|list|obliquity|rot|rotation|flex|flexion|extension|bending|add|"
        r"adduction|abduction|dev|deviation|pro_sup|elv)(_[rl])?(_beta)?$",
        "rad",
    ),
    (r"^lumbar_(pitch|roll|yaw)$|^(pelvis|lower_torso)_r[xyz]$|^ankle_dorsiflexion_[rl]$", "rad"),
)
SPEED_SUFFIX = re.compile(r"_(speed|vel|u)$", re.IGNORECASE)
# OpenSim names an actuator after its coordinate, so these tables look like angles
ACTUATOR_TITLE = re.compile(
    r"(name[ =]+)?(actuator ?\w+|controls|excitations|static optimization|model ?forces"
    r"|inverse dynamics.*|(.*_)?actuation_\w+(\.sto)?|moment(arm)?_\w+_[rl])"
)
ACTUATOR_HINT = re.compile(r"actuat(or|ion)|(forces?|torques?|moments?|powers?|controls)(\.\w+)?$")
RESIDUALS = {"FX", "FY", "FZ", "MX", "MY", "MZ"}
TIME = re.compile(r"time ?([(\[]s(ec|econds)?[)\]])?", re.IGNORECASE)


def describe_all(labels: list[str], titles: list[str], in_degrees: bool) -> list[tuple[str, str]]:
    """`describe` for a table, whose `titles` are its first line and its file's name."""
    described = [describe(label, titles[0]) for label in labels]
    if _holds_actuators(titles, described, in_degrees):
        for i, (name, unit) in enumerate(described):
            is_coordinate = unit.startswith("rad") or re.search("_t[xyz]$", name)
            if is_coordinate and "/" not in labels[i]:  # a whole path says what it is
                described[i] = name, ""
    return described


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


def _holds_actuators(titles: list[str], described: list[tuple[str, str]], in_degrees: bool) -> bool:
    """Whether names of coordinates stand for their actuators, by the header and the file's name."""
    if any(ACTUATOR_TITLE.fullmatch(title) for title in titles):
        return True
    if in_degrees or {"coordinates", "states"} & {*titles}:
        return False
    if any(unit in ("N", "N·m", "1") for _, unit in described):  # those would explain a hint
        return False
    return any(map(ACTUATOR_HINT.search, titles)) or any(name in RESIDUALS for name, _ in described)
