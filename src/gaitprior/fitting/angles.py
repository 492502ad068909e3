"""A lab's joint angles as a model's coordinates, whichever model they were computed with."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.body.anatomy import KNEE, SUBTALAR, TOES
from gaitprior.body.model import Model, stem
from gaitprior.data.inference import Doubt, knee_flexion_sign
from gaitprior.formats.table import Table, listing

_ROOT = "(pelvis|lower_torso)"
_USUAL_NAMES = {
    "hip_flex(ion)?": "hip_flexion",
    "hip_add(uction)?": "hip_adduction",
    "hip_rot(ation)?": "hip_rotation",
    "knee_(angle|flex(ion)?)": KNEE,
    "ankle_(angle|(dorsi)?flex(ion)?)": "ankle_angle",
    "subt(alar)?_angle": SUBTALAR,
    "lumbar_(extension|pitch)": "lumbar_extension",
    "lumbar_(bending|roll)": "lumbar_bending",
    "lumbar_(rotation|yaw)": "lumbar_rotation",
    "(arm|shoulder)_flex(ion)?": "arm_flex",
    "(arm|shoulder)_add(uction)?": "arm_add",
    "(arm|shoulder)_rot(ation)?": "arm_rot",
    "elbow_flex(ion)?": "elbow_flex",
    f"{_ROOT}_(list|obliquity|rx)": "X",
    f"{_ROOT}_(rot(ation)?|ry)": "Y",
    f"{_ROOT}_(tilt|rz)": "Z",
    **{f"{_ROOT}_t{axis}": axis for axis in "xyz"},
}
_SAGITTAL = ("hip_flexion", KNEE, "ankle_angle")
_STILL_RAD = 1e-3  # the range of an angle that was locked, and not measured
_LONGEST_GAP_S = 0.2
_FARTHEST_M = 1.0  # that a pelvis moves in a tenth of a second


def coordinates_of(table: Table, model: Model, path: Path) -> pd.DataFrame:
    """By time, those of the model's coordinates that a file measured, in the lab's axes."""
    data = table.data.set_index("time").dropna(axis=1, how="all")
    labels = {_usual(label): label for label in reversed(data.columns)}
    known = [name for name in labels if name in model.coordinate or name in {*"xyzXYZ"}]
    # Models turn their toes either way, and few marker sets see them.
    known = [name for name in known if stem(name) != TOES]
    for label in (labels[name] for name in known):
        if table.units[label] not in ("rad", "m"):
            raise InputError(f"{path}: {label} does not hold a joint's angle")
    data = data[[labels[name] for name in known]].set_axis(known, axis=1)
    _require_both_legs(data, path)
    data = _without_gaps(data, path)
    moving = data.loc[:, data.max() - data.min() > _STILL_RAD]
    _require_both_legs(moving, path)
    if not any(name.startswith(("hip_adduction", "X")) for name in moving.columns):
        raise InputError(
            f"{path}: the motion is planar, as no hip_adduction or pelvis_list moves; "
            "a fit needs angles in three dimensions"
        )

    angles = moving.drop(columns=[*"xyzXYZ"], errors="ignore")
    knees = [f"{KNEE}_{side}" for side in SIDES]
    try:
        sign = knee_flexion_sign(angles[knees])
    except Doubt as doubt:
        raise InputError(f"{path}: this is no gait: {doubt.cause}") from None
    angles = angles.assign(
        **{k: sign * model.coordinate[k].flexion_sign * angles[k] for k in knees}
    )
    if {*"XYZ"} & {*moving}:
        order = _order({axis: labels[axis] for axis in "XYZ" if axis in labels}, table, model)
        turns = data.reindex(columns=[*order], fill_value=0.0).to_numpy(copy=True)
        angles = with_pelvis(model, angles, Rotation.from_euler(order, turns))
    places = {model.root_translation(i): moving[a] for i, a in enumerate("xyz") if a in moving}
    for name, place_m in places.items():
        if np.median(np.abs(np.gradient(place_m, place_m.index))) > 10 * _FARTHEST_M:
            raise InputError(f"{path}: {name} moves too fast to be in metres")
    return angles.assign(**places)


def pelvis_of(model: Model, coordinates: pd.DataFrame) -> Rotation:
    """The pelvis's orientation at each row. It is upright about an axis that has no column."""
    order, names, signs = _root_turns(model)
    return Rotation.from_euler(
        order, signs * coordinates.reindex(columns=names, fill_value=0.0).to_numpy()
    )


def with_pelvis(model: Model, coordinates: pd.DataFrame, pelvis: Rotation) -> pd.DataFrame:
    order, names, signs = _root_turns(model)
    turns = np.unwrap(pelvis.as_euler(order, suppress_warnings=True), axis=0)
    return coordinates.assign(**dict(zip(names, (signs * turns).T, strict=True)))


def _root_turns(model: Model) -> tuple[str, list[str], np.ndarray]:
    """The axes, as SciPy names them, the coordinates and the signs of the pelvis's turns."""
    turns = [model.coordinate[name] for name in model.root_coordinates]
    turns = [coordinate for coordinate in turns if coordinate.kind == "rotation"]
    axes = np.round([coordinate.axis for coordinate in turns])
    order = "".join("XYZ"[i] for i in np.abs(axes).argmax(axis=1))
    return order, [coordinate.name for coordinate in turns], axes.sum(axis=1)


def _usual(label: str) -> str:
    """The usual name of a column. X is the pelvis's turn about that axis, and x its place."""
    words = re.split(r"[\W_]+", label.lower())
    sides = [word[0] for word in words if word in ("r", "l", "right", "left")]
    plain = "_".join(word for word in words if word not in ("r", "l", "right", "left"))
    name = next((usual for key, usual in _USUAL_NAMES.items() if re.fullmatch(key, plain)), None)
    return "_".join([name, *sides]) if name else label


def _order(labels: dict[str, str], table: Table, model: Model) -> str:
    """That of a file's turns of the pelvis, which only their names tell."""
    order, names, _ = _root_turns(model)
    if {*labels.values()} == {*names}:
        return order
    about_x = labels.get("X", "list").lower()
    if about_x.endswith("rx") and len(labels) == 3:
        return "".join(sorted(labels, key=lambda axis: [*table.units].index(labels[axis])))
    return "YXZ" if about_x.endswith("obliquity") else "ZXY"


def _require_both_legs(data: pd.DataFrame, path: Path) -> None:
    lacking = [f"{name}_{s}" for s in SIDES for name in _SAGITTAL if f"{name}_{s}" not in data]
    if len(lacking) == 2 * len(_SAGITTAL):
        raise InputError(f"{path}: it has no moving joint angles, such as hip_flexion_r")
    if lacking:
        raise InputError(
            f"{path}: a fit needs the hip, knee and ankle of both sides, and it has no motion of "
            f"{listing(lacking)}"
        )


def _without_gaps(data: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The rows in which the legs are in view, with short gaps bridged."""
    legs = [f"{name}_{side}" for side in SIDES for name in _SAGITTAL]
    seen_s = data[legs].dropna().index
    if len(seen_s) < 10:
        raise InputError(f"{path}: it holds no whole stride: {len(seen_s)} rows have both legs")
    data = data.loc[seen_s[0] : seen_s[-1]]
    for name in data.columns[data.isna().any()]:
        known_s = np.unique([seen_s[0], *data[name].dropna().index, seen_s[-1]])
        if (gaps_s := np.diff(known_s)).max() <= _LONGEST_GAP_S:
            continue
        if name in legs:
            start_s, end_s = known_s[gaps_s.argmax() :][:2]
            raise InputError(
                f"{path}: {name} has no values from {start_s:g} to {end_s:g} s; "
                "give a start or an end that leaves this out"
            )
        data = data.drop(columns=name)
    return data.interpolate("index", limit_direction="both")
