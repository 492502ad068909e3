"""Degrees or radians: what the header says, checked against what a body can do."""

import re
from typing import NamedTuple

import numpy as np

from gaitprior.formats.columns import SPEED_SUFFIX
from gaitprior.formats.table import listing
from gaitprior.formats.text import Line, TextFile

DEGREE = np.pi / 180
MAX_JOINT_RAD = 3.5
MAX_JOINT_RAD_PER_S = 100.0
MAX_LEAN_RAD = 0.6  # of the pelvis, in gait
MAX_SHOULDER_RAD = 1.75  # unless the arms are raised
MOVING_RAD = 0.2  # a range that is a clear movement in radians, and noise in degrees
LOCKED_RAD = 0.01
NEUTRAL_RAD = 0.05
MAX_TURN_RAD_PER_S = 2 * np.pi  # of the whole body, kept up
SWINGING_DEG = 20.0
DEGREES_RATIO = 8.0  # between 1 and 57, on a logarithmic scale
HIP_OR_KNEE = re.compile(r"(hip_flexion|knee_angle)_[rl]", re.IGNORECASE)
ANKLE = re.compile(r"ankle_angle_[rl]", re.IGNORECASE)
LEAN = re.compile(r"pelvis_(tilt|list|obliquity)", re.IGNORECASE)
BENT_ARM = re.compile(r"(elbow_flex|pro_sup)_[rl]", re.IGNORECASE)  # often beyond 1 rad
SHOULDER = re.compile(r"arm_(flex|add|rot)_[rl]", re.IGNORECASE)
STIFF = re.compile(  # never passes a right angle
    r"pelvis_list|hip_(adduction|rotation)_[rl]|(ankle|subtalar)_angle_[rl]|lumbar_\w+",
    re.IGNORECASE,
)
HEADING = re.compile(r"pelvis_rotation", re.IGNORECASE)
PATELLA = re.compile(r"_beta(?=(_speed)?$)", re.IGNORECASE)


class Flag(NamedTuple):
    """What the header says (None: nothing), and where."""

    in_degrees: bool | None
    line: Line


class Column(NamedTuple):
    name: str
    values: np.ndarray  # a view of the table, scaled in place

    @property
    def peak(self) -> float:
        return float(np.nanmax(np.abs(self.values), initial=0))

    @property
    def range(self) -> float:
        known = self.values[~np.isnan(self.values)]
        return float(known.max()) - float(known.min()) if known.size else 0.0


def convert_to_radians(
    file: TextFile, labels: Line, flag: Flag, names: list[str], units: list[str], values: np.ndarray
) -> None:
    """Scale the columns of `values` whose unit is to be rad or rad/s, in place."""
    columns = list(zip(map(Column, names, values.T), units, strict=True))
    angles = [c for c, unit in columns if unit == "rad" and not PATELLA.search(c.name)]
    speeds, time_s = [c for c, unit in columns if unit == "rad/s"], values[:, 0]
    in_degrees = _in_degrees(file, flag, angles or _travels(speeds, time_s))
    if in_degrees:
        _check_for_radians(file, labels, flag, angles)
        for angle in angles:
            angle.values[:] *= DEGREE
    else:
        _check_for_degrees(file, labels, angles, time_s)

    # The patella's coupled angle equals the knee's, and comes in either unit whatever the flag
    converted = {angle.name: angle for angle in angles}
    for beta in (c for c, unit in columns if unit == "rad" and PATELLA.search(c.name)):
        knee = converted.get(PATELLA.sub("", beta.name))
        own_degrees = beta.peak > (
            DEGREES_RATIO * knee.peak if knee and knee.peak else MAX_JOINT_RAD
        )
        if own_degrees != in_degrees and beta.peak:
            file.warn(labels, f"{beta.name} is in {_word(own_degrees)}, unlike the other angles")
        beta.values[:] *= DEGREE if own_degrees else 1
        converted[beta.name] = beta

    odd = []
    default = in_degrees or any(speed.peak > MAX_JOINT_RAD_PER_S for speed in speeds)
    for speed in speeds:
        ratio = _speed_ratio(speed, converted.get(SPEED_SUFFIX.sub("", speed.name)), time_s)
        own_degrees = default if ratio is None else ratio > DEGREES_RATIO
        if own_degrees != in_degrees and speed.peak:
            odd.append(speed.name)
        speed.values[:] *= DEGREE if own_degrees else 1
    if odd:
        file.warn(labels, f"by their values, in {_word(not in_degrees)} per second: {listing(odd)}")


def _travels(speeds: list[Column], time_s: np.ndarray) -> list[Column]:
    """The angles that speeds add up to, which show the unit where a file has no angles."""
    steps_s = np.diff(time_s, prepend=time_s[0])
    return [
        Column(f"{speed.name}, integrated,", np.nancumsum(speed.values * steps_s))
        for speed in speeds
        if not PATELLA.search(speed.name)
    ]


def _in_degrees(file: TextFile, flag: Flag, angles: list[Column]) -> bool:
    # In radians, only the heading can wind past half a turn
    joints = [angle for angle in angles if not HEADING.match(angle.name)] or angles
    largest = max(joints, key=lambda angle: angle.peak, default=None)
    if largest is None or largest.peak == 0:
        return bool(flag.in_degrees)
    said = {True: "says degrees", False: "says radians", None: "has no inDegrees"}[flag.in_degrees]
    if largest.peak > MAX_JOINT_RAD:
        if not flag.in_degrees:
            _require_angles(file, flag, said, joints)
            evidence = f"{largest.name} reaches {largest.peak:.3g}"
            file.warn(flag.line, f"the header {said}, but {evidence}: read as degrees")
        return True
    if flag.in_degrees is False:
        return False
    doubt = f"the header {said}, and no angle exceeds {largest.peak:.3g}"
    moving = any(angle.range > MOVING_RAD for angle in joints)
    if moving == bool(flag.in_degrees):
        fix = "if they are radians, write inDegrees=no" if moving else "add inDegrees=yes or =no"
        raise file.error(flag.line, f"{doubt}; {fix}")
    file.warn(flag.line, f"{doubt}: read as {_word(not moving)}")
    return not moving


def _require_angles(file: TextFile, flag: Flag, said: str, angles: list[Column]) -> None:
    """Overrule the header only for what legs can do in degrees."""
    for angle in angles:
        for joint, limit_deg in ((ANKLE, 90), (HIP_OR_KNEE, 180)):
            if joint.fullmatch(angle.name) and angle.peak > limit_deg:
                cause = f"{angle.name} reaches {angle.peak:.3g}, more like a moment than an angle"
                raise file.error(flag.line, f"the header {said}, but {cause}")


def _check_for_radians(file: TextFile, labels: Line, flag: Flag, angles: list[Column]) -> None:
    """Among degrees, refuse a hip, knee or ankle that looks like radians, and flag any other."""
    legs = [angle for angle in angles if HIP_OR_KNEE.fullmatch(angle.name)]
    swinging = sum(leg.range > SWINGING_DEG for leg in legs)
    is_gait = swinging >= max(len(legs) / 2, 1)
    is_lively = any(angle.range > SWINGING_DEG for angle in angles)
    largest = max(angles, key=lambda angle: angle.peak, default=None)
    for angle in angles:
        is_leg = HIP_OR_KNEE.fullmatch(angle.name)
        can_pass_1_rad = is_leg or BENT_ARM.fullmatch(angle.name)
        usual_rad = MAX_SHOULDER_RAD if SHOULDER.fullmatch(angle.name) else 1
        if is_gait and LEAN.fullmatch(angle.name):
            usual_rad = MAX_LEAN_RAD
        if not largest or angle.peak >= (MAX_JOINT_RAD if can_pass_1_rad else usual_rad):
            continue
        doubt = (
            f"{angle.name} stays within ±{angle.peak:.3g}, like radians, "
            f"but {largest.name} reaches {largest.peak:.3g}, like degrees"
        )
        must_move = is_leg or ANKLE.fullmatch(angle.name)
        unconfirmed = largest.peak > MAX_JOINT_RAD and not flag.in_degrees
        if angle.range > MOVING_RAD and ((must_move and is_gait) or (is_leg and unconfirmed)):
            raise file.error(labels, f"{doubt}; write all angles in one unit")
        if is_lively and (angle.range > LOCKED_RAD or angle.peak > NEUTRAL_RAD):
            file.warn(labels, f"{doubt}; read as degrees")


def _check_for_degrees(
    file: TextFile, labels: Line, angles: list[Column], time_s: np.ndarray
) -> None:
    """Among radians, refuse a heading that turns impossibly fast, and flag any other excess."""
    for angle in angles:
        is_heading = HEADING.fullmatch(angle.name)
        doubt = f"{angle.name} reaches {angle.peak:.3g}, like degrees, but the others are radians"
        if is_heading and angle.range > np.pi:
            rate = np.nan_to_num(np.abs(np.diff(angle.values)) / np.diff(time_s))
            if np.median(rate) > MAX_TURN_RAD_PER_S:
                raise file.error(labels, f"{doubt}; write all angles in one unit")
        if (is_heading and angle.peak > MAX_JOINT_RAD) or (
            STIFF.fullmatch(angle.name) and angle.peak > np.pi / 2
        ):
            file.warn(labels, f"{doubt}; read as radians")


def _speed_ratio(speed: Column, angle: Column | None, time_s: np.ndarray) -> float | None:
    """A speed as written over its angle's rate: near 1 for rad/s, near 57 for degrees."""
    if angle is None:
        return None
    travel_rad = np.nansum(np.abs(np.diff(angle.values)))
    written = np.nansum(np.abs(speed.values[1:]) * np.diff(time_s))
    return float(written / travel_rad) if travel_rad > 1e-3 and written else None


def _word(in_degrees: bool) -> str:
    return "degrees" if in_degrees else "radians"
