"""Which columns of a table are which plate's force and centre of pressure. Only names tell.

A column is an axis amid other words: `ground_force_r_vx`, `1_ground_force_px`, `plate2_cop_y`,
`Fz1`, or OpenSim's `f1_1` and `p1_1`. A plate is named as a sheet names it, by its force
columns without the axis: `ground_force_r_v`, `F1`, `f1_`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

_KINDS = {
    **dict.fromkeys(["force", "forces", "grf", "f"], "force"),
    **dict.fromkeys(["cop", "point", "position", "p"], "centre"),
    **dict.fromkeys(["torque", "moment", "grm", "m", "t"], "moment"),
}
_FILLERS = {"ground", "reaction", "v"}
_LETTERED = re.compile(r"(.*?)([xyz])((?:[_. ]?\d+|[_. ](?:[rl]|right|left))*)", re.IGNORECASE)
_NUMBERED = re.compile(r"([fp]\d+_)([123])()", re.IGNORECASE)
_AXES = dict(zip("xyz123", "xyzxyz", strict=True))
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def force_columns(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """By plate and axis, the names that are forces. A plate may lack an axis."""
    return _vectors(names, "force")


def centre_columns(plate: str, names: Iterable[str]) -> dict[str, str]:
    """By axis, the names that are a plate's centre of pressure, if there are any."""
    return _of_plate(plate, names, "centre")


def moment_columns(plate: str, names: Iterable[str]) -> dict[str, str]:
    """The same for the moment about that centre."""
    return _of_plate(plate, names, "moment")


def _of_plate(plate: str, names: Iterable[str], kind: str) -> dict[str, str]:
    own = [axes for stem, axes in _vectors(names, kind).items() if _tags(stem) == _tags(plate)]
    return own[0] if len(own) == 1 else {}


def columns_along(plate: str, axes: str, names: Iterable[str]) -> list[str]:
    """A plate's force columns. Those that are not named like forces end in their axis."""
    known = force_columns(names).get(plate, {})
    return [known.get(axis, plate + axis) for axis in axes]


def _vectors(names: Iterable[str], kind: str) -> dict[str, dict[str, str]]:
    vectors: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        if match := _NUMBERED.fullmatch(name) or _LETTERED.fullmatch(name):
            before, axis, after = match.groups()
            if _kind(before) == kind:
                vectors[before + after][_AXES[axis.lower()]] = name
    return dict(vectors)


def _kind(before_axis: str) -> str | None:
    """The last word that tells decides, as in `ground_force_p`."""
    words = _words(before_axis)
    if before_axis[-1:].isalpha() and words[-1:] != ["v"] and not _KINDS.keys() & words[-1:]:
        return None  # the axis is the end of a word, as in `force_max`
    return next((_KINDS[word] for word in reversed(words) if word in _KINDS), None)


def _tags(stem: str) -> list[str]:
    """What tells one plate from another."""
    return [word for word in _words(stem) if word not in _KINDS and word not in _FILLERS]


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(re.sub("(?i)cop", "_cop", text))]
