"""A clinical exam, as what it suggests of the muscles' strengths and lengths. See docs/fit.md."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gaitprior.base.channels import SIDES
from gaitprior.base.settings import unknown
from gaitprior.base.storage import require_file
from gaitprior.body import polynomial
from gaitprior.body.anatomy import KNEE, muscles_named
from gaitprior.body.model import Model, Muscle
from gaitprior.formats.sheet import read_cells
from gaitprior.formats.text import MISSING, Line, TextFile

Pose = dict[str, float]  # in degrees, with the knee's flexion positive
_HIP, _ANKLE = "hip_flexion", "ankle_angle"
_GRADE_FACTORS = (0.05, 0.1, 0.3, 0.5, 0.7, 1.0)  # for grades 0 to 5
_HALF_GRADES = {"+": 1 / 3, "-": -1 / 3, "": 0.0}
_MAX_BYTES = 1_000_000


class _Strength(NamedTuple):
    group: str
    coordinate: str
    pose: Pose  # in which a dynamometer measures it


class _Range(NamedTuple):
    group: str
    coordinate: str
    sign: int  # of the coordinate, for the angle as an exam gives it
    usual_deg: float
    pose: Pose


_STRENGTHS = {
    "hip_flexion": _Strength("hip_flexors", _HIP, {_HIP: 30, KNEE: 60}),
    "hip_extension": _Strength("hip_extensors", _HIP, {_HIP: 60, KNEE: 60}),
    "hip_abduction": _Strength("hip_abductors", "hip_adduction", {}),
    "knee_extension": _Strength("quadriceps", KNEE, {_HIP: 60, KNEE: 60}),
    "knee_flexion": _Strength("hamstrings", KNEE, {_HIP: 60, KNEE: 30}),
    "plantarflexion": _Strength("triceps_surae", _ANKLE, {KNEE: 30}),
    "dorsiflexion": _Strength("dorsiflexors", _ANKLE, {KNEE: 30}),
}
_RANGES = {
    "hip_extension_deg": _Range("hip_flexors", _HIP, -1, 10, {}),
    "hip_abduction_deg": _Range("hip_adductors", "hip_adduction", -1, 40, {}),
    "prone_knee_flexion_deg": _Range("quadriceps", KNEE, 1, 130, {}),
    "popliteal_deg": _Range("hamstrings", KNEE, 1, 25, {_HIP: 90}),
    "dorsiflexion_knee_straight_deg": _Range("triceps_surae", _ANKLE, 1, 15, {}),
    "dorsiflexion_knee_bent_deg": _Range("triceps_surae", _ANKLE, 1, 25, {KNEE: 90}),
}
_KNEE_STOP = "knee_extension_deg"
_LIMITS = {
    **{f"{name}_grade": (0, 5.4) for name in _STRENGTHS},
    **{f"{name}_nm": (0, 600) for name in _STRENGTHS},
    **dict.fromkeys([*_RANGES, _KNEE_STOP], (-70, 70)),
    "prone_knee_flexion_deg": (20, 170),
    "popliteal_deg": (-110, 110),
}


class Exam(NamedTuple):
    factors: dict[str, float]  # by the name of a parameter
    stops_rad: dict[str, float]  # by coordinate, how far a knee extends


def read_exam(path: Path, model: Model) -> Exam:
    """A sheet with the columns test, right and left. Tests of one parameter are averaged."""
    factors, stops_rad = defaultdict(list), {}
    for (test, side), value in _values(path).items():
        if test == _KNEE_STOP:
            knee = model.coordinate[f"{KNEE}_{side}"]
            stops_rad[knee.name] = -knee.flexion_sign * np.radians(value)
        elif test in _RANGES:
            name = f"{_RANGES[test].group}_{side}.fibre_length"
            deg = abs(value) if test == "popliteal_deg" else value  # labs give it either sign
            factors[name].append(_length(model, _RANGES[test], side, deg))
        else:
            strength = _STRENGTHS[test.rpartition("_")[0]]
            factors[f"{strength.group}_{side}.strength"].append(
                value / _torque_nm(model, strength, side)
                if test.endswith("_nm")
                else np.interp(value, range(6), _GRADE_FACTORS)
            )
    means = {name: float(np.mean(each)) for name, each in factors.items()}
    return Exam({name: mean for name, mean in means.items() if np.isfinite(mean)}, stops_rad)


def _values(path: Path) -> dict[tuple[str, str], float]:
    require_file(path, max_bytes=_MAX_BYTES)
    file, headings = TextFile(path), ("test", "right", "left")
    header, table = read_cells(file, lambda cells: "test" in map(_plain, cells))
    table = table.rename(columns=_plain)
    for name in headings:
        if [*table.columns].count(name) != 1:
            raise file.error(
                header, f"expected the columns test, right and left; {name} is not one"
            )
    values: dict[tuple[str, str], float] = {}
    for number, (test, *cells) in zip(table.index, table[[*headings]].to_numpy(), strict=True):
        line, test = Line(number, ""), _plain(test)
        if test not in _LIMITS:
            raise file.error(line, unknown("test", test, _LIMITS))
        for side, cell in zip(SIDES, cells, strict=True):
            if not cell or re.fullmatch(MISSING, cell):
                continue
            text, (low, high) = cell.replace("\N{MINUS SIGN}", "-").replace(",", "."), _LIMITS[test]
            found = re.fullmatch(r"([-+]?\d*\.?\d+)\s*(°?|[-+])", text)
            if not found or (found[2] in "+-" and found[2] and not test.endswith("_grade")):
                raise file.error(line, f"{test}: {cell!r:.30} is not a number")
            if not low <= (value := float(found[1]) + _HALF_GRADES.get(found[2], 0)) <= high:
                raise file.error(line, f"{test}: {cell} is outside {low:g} to {int(high)}")
            if values.setdefault((test, side), value) != value:
                raise file.error(line, f"{test} is given twice")
    if not values:
        raise file.error(header, "no test has a value")
    return values


def _plain(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.lower()))


def _length(model: Model, test: _Range, side: str, deg: float) -> float:
    """At the end of its range, a short fibre is as stretched as a usual one at the usual end.

    Only the muscles that the usual end stretches set it, so a slack one has little say.
    """
    muscles = _muscles(model, test.group, side)
    own_m, usual_m = (
        np.array(
            [
                _fibre_m(model, m, side, test.pose | {test.coordinate: test.sign * d})
                for m in muscles
            ]
        )
        for d in (deg, test.usual_deg)
    )
    says = [
        m.max_force_n * (u / m.optimal_length_m) ** 4 for m, u in zip(muscles, usual_m, strict=True)
    ]
    return float(np.average(own_m / usual_m, weights=says)) if muscles else np.nan


def _torque_nm(model: Model, test: _Strength, side: str) -> float:
    """What a group gives with the model's own maximal forces, at its fibres' best length."""
    further = test.pose | {test.coordinate: test.pose.get(test.coordinate, 0) + 1}
    torques_nm = [
        m.max_force_n
        * np.degrees(_path_m(model, m, side, further) - _path_m(model, m, side, test.pose))
        for m in _muscles(model, test.group, side)
    ]
    return abs(sum(torques_nm)) or np.nan


def _muscles(model: Model, group: str, side: str) -> list[Muscle]:
    return [muscle for muscle in muscles_named(model, group) if muscle.name.endswith(f"_{side}")]


def _fibre_m(model: Model, muscle: Muscle, side: str, pose: Pose) -> float:
    along_m = max(_path_m(model, muscle, side, pose) - muscle.tendon_slack_length_m, 1e-3)
    return float(np.hypot(along_m, muscle.optimal_length_m * np.sin(muscle.pennation_rad)))


def _path_m(model: Model, muscle: Muscle, side: str, pose: Pose) -> float:
    """Beyond the range over which it was fitted, a path goes straight on."""
    knee, path = model.coordinate[f"{KNEE}_{side}"], muscle.path
    angles = {f"{name}_{side}": np.radians(deg) for name, deg in pose.items()}
    angles[knee.name] = knee.flexion_sign * angles.get(knee.name, 0.0)
    wanted = np.array([angles.get(name, 0.0) for name in path.coordinates])
    inside = np.clip(wanted, *np.transpose([model.coordinate[n].range for n in path.coordinates]))
    near_m, on_m = (
        polynomial.evaluate(path.coefficients_m, list(q), path.order)
        for q in (inside, inside + 1e-3 * (wanted - inside))
    )
    return float(near_m + 1e3 * (on_m - near_m))
