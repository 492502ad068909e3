"""Markers and force plates in .c3d files, in the file's lab axes."""

import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file
from gaitprior.formats.c3d_file import BLOCK_BYTES, C3dFile
from gaitprior.formats.c3d_plates import read_plate
from gaitprior.formats.markers import to_metres
from gaitprior.formats.table import MAX_FILE_BYTES, Table, listing, make_table, xyz

# Vicon stores joint angles and moments as if they were points
MODEL_OUTPUTS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


def read_c3d(path: Path) -> Table:
    """Markers, and each plate's force and centre of pressure sampled at the marker frames."""
    return _read(path, partial(_table, with_markers=True))


def read_force_plates(path: Path) -> Table:
    """Read the force plates of a .c3d file at their own rate, in SI units.

    Args:
        path: The file. One without readable plates raises `InputError`.

    Returns:
        The columns `time` and `plate1_force_x` … `plate1_cop_z`, and so on for each plate.
    """
    return _read(path, partial(_table, with_markers=False))


def read_analog(path: Path) -> Table:
    """The analog channels that are no force plate's, at their own rate and in their own units."""
    return _read(path, _analog)


def _read(path: Path, table_of: Callable[[Path, C3dFile], Table]) -> Table:
    require_file(path, max_bytes=MAX_FILE_BYTES)
    raw = path.read_bytes()
    processor = raw[(raw[0] - 1) * BLOCK_BYTES + 3 :][:1]
    if raw[1:2] != b"P" or processor not in (b"T", b"U", b"V"):  # Intel, DEC or SGI
        raise InputError(f"{path}: not a .c3d file, or damaged in its header")
    try:
        with np.errstate(all="ignore"):  # an unloaded plate divides by zero
            return table_of(path, C3dFile(raw))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    except (ArithmeticError, AssertionError, LookupError, TypeError, struct.error) as error:
        raise InputError(f"{path}: damaged .c3d file ({error})") from None


def _table(path: Path, file: C3dFile, with_markers: bool) -> Table:
    outputs = [label for kind in MODEL_OUTPUTS for label in file.texts(f"POINT:{kind}")]
    labels = file.texts("POINT:LABELS")[: file.points.shape[1]]
    kept = [i for i, label in enumerate(labels) if label not in outputs] if with_markers else []
    unit, notes = "".join(file.texts("POINT:UNITS")[:1]), list[str]()
    names, blocks = xyz(labels[i] for i in kept), []
    if kept:
        positions_m, unit, notes = to_metres(file.points[:, kept], unit)
        blocks.append(positions_m.reshape(len(positions_m), -1))
        if outputs:
            notes.append(f"model outputs stored as points were left out: {listing(outputs)}")

    step = max(file.samples, 1) if kept else 1
    try:
        plates = [read_plate(file, i, unit) for i in range(int(file.number("FORCE_PLATFORM:USED")))]
        fault = "" if plates else "the file has no force plates"
    except ValueError as error:
        plates, fault = [], f"the force plates cannot be read ({error})"
    if fault and not kept:
        raise ValueError(f"no marker is named, and {fault}" if with_markers else fault)
    units = ["m"] * len(names) + (["N"] * 3 + ["m"] * 3) * len(plates)
    for number, (values, assumed) in enumerate(plates, 1):
        names += xyz([f"plate{number}_force", f"plate{number}_cop"])
        blocks.append(values[::step])
        notes += assumed

    # The recording's own clock, on which frame 1 is at 0 s
    frames = file.first - 1 + np.arange(len(blocks[0])) / (1 if kept else file.samples)
    values = np.column_stack([frames / file.rate_hz, *blocks])
    return make_table(path, ["time", *names], values, ["s", *units], filter(None, [*notes, fault]))


def _analog(path: Path, file: C3dFile) -> Table:
    labels = file.texts("ANALOG:LABELS")[: file.analog.shape[1]]
    kept = [i for i in range(len(labels)) if i + 1 not in file.numbers("FORCE_PLATFORM:CHANNEL")]
    if not kept:
        raise ValueError("it has no analog channels but those of force plates")
    frames = file.first - 1 + np.arange(len(file.analog)) / file.samples
    values = np.column_stack([frames / file.rate_hz, file.analog[:, kept]])
    return make_table(
        path, ["time", *(labels[i] for i in kept)], values, ["s"] + [""] * len(kept), ()
    )
