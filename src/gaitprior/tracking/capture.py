"""A lab's marker file, under the model's names."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.body.model import Model
from gaitprior.formats.read import read_table
from gaitprior.formats.table import listing, xyz

FEWEST_MARKERS = 4
MARKER_SUFFIXES = ".trc", ".c3d"


class Capture(NamedTuple):
    """The markers that the model has too, by time, in the file's axes."""

    markers_m: pd.DataFrame
    unmatched: tuple[str, ...]  # of the file's
    warnings: tuple[str, ...]
    has_plates: bool


def read_capture(path: Path, model: Model, only: Sequence[str] = ()) -> Capture:
    """The markers of a .trc or .c3d file. `only` names those of the model's to keep, if not all."""
    if path.suffix.lower() not in MARKER_SUFFIXES:
        raise InputError(f"{path}: expected markers, in a .trc or .c3d file")
    table = read_table(path)
    labels = [
        name.removesuffix("_x")
        for name in table.data.columns
        if name.endswith("_x") and not re.fullmatch(r"plate\d+_(force|cop)_x", name)
    ]
    own = {_plain(marker.name): marker.name for marker in model.markers}
    for name in only:
        if _plain(name) not in own:
            raise InputError(f"only: {unknown('marker', name, own)}")

    matched: dict[str, str] = {}
    for label, name in _match(labels, own).items():
        if matched.setdefault(name, label) != label:
            raise InputError(
                f"{path}: {matched[name]} and {label} are both the model's {name}; "
                "export one person, with each marker once"
            )
    unmatched = tuple(label for label in labels if label not in matched.values())
    wanted = {own[_plain(name)] for name in only} or matched.keys()
    if lacking := sorted(wanted - matched.keys()):
        raise InputError(f"{path}: the file lacks {listing(lacking)}")
    kept = {name: label for name, label in matched.items() if name in wanted}
    if len(kept) < FEWEST_MARKERS:
        raise InputError(
            f"{path}: only {len(kept)} of its markers are the model's, and {FEWEST_MARKERS} are "
            f"needed; it has {listing(labels)}, and the model {listing([*own.values()])}"
        )
    data = table.data.set_index("time")[xyz(kept.values())].set_axis(xyz(kept), axis=1)
    return Capture(data, unmatched, table.warnings, "plate1_force_x" in table.data)


def _match(labels: list[str], own: dict[str, str]) -> dict[str, str]:
    """The model's name for each label, which may have a prefix such as `Ann:` or `S01_`."""
    bare = {label: label.rpartition(":")[2] for label in labels}
    starts = Counter(name[: m.end()] for name in bare.values() for m in re.finditer(r"[\W_]", name))
    prefixes = ["", *(start for start, count in starts.items() if count >= FEWEST_MARKERS)]

    def without(prefix: str) -> dict[str, str]:
        plain = {label: _plain(name.removeprefix(prefix)) for label, name in bare.items()}
        return {label: own[name] for label, name in plain.items() if name in own}

    return max(map(without, prefixes), key=len)


def _plain(name: str) -> str:
    """A name without case or punctuation, as laboratories write R.ASIS, R_ASIS and rasis."""
    return re.sub(r"[\W_]", "", name).casefold()
