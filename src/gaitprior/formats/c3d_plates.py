"""A .c3d force plate's channels, turned into a force and a centre of pressure in the lab's axes."""

import re

import numpy as np

from gaitprior.formats.c3d_file import C3dFile
from gaitprior.formats.markers import METRES_PER_UNIT, length_unit

NEWTONS_PER_UNIT = {"n": 1.0, "kn": 1e3, "lb": 4.4482216, "lbf": 4.4482216}
UNLOADED_N = 10.0  # below this, the centre of pressure is noise divided by noise
LOADED_N = 100.0
USUAL_REACH = (0.002, 10.0)  # of a centre of pressure, in plate radii; a wrong unit is 1000 off


def read_plate(file: C3dFile, plate: int, point_unit: str) -> tuple[np.ndarray, list[str]]:
    """Rows of force (N) and centre of pressure (m) of plate 0, 1, …, and what was assumed."""

    def parameter(name: str, *shape: int) -> np.ndarray:
        values = file.numbers(f"FORCE_PLATFORM:{name}")
        values = values.reshape(-1, *(shape or values.shape[1:]))
        if len(values) <= plate:
            raise ValueError(f"FORCE_PLATFORM:{name} lacks plate {plate + 1}")
        return np.array(values[plate])

    kind = int(parameter("TYPE", 1)[0])
    if kind not in (1, 2, 3, 4):
        raise ValueError(f"plate {plate + 1} is of type {kind}; expected 1 to 4")
    width = 8 if kind == 3 else 6
    channels = parameter("CHANNEL", file.numbers("FORCE_PLATFORM:CHANNEL").shape[-1] or width)
    channels = channels[:width].astype(int) - 1
    if len(channels) < width or not 0 <= channels.min() <= channels.max() < file.analog.shape[1]:
        raise ValueError(f"FORCE_PLATFORM:CHANNEL of plate {plate + 1} names no analog channel")
    corners, origin = parameter("CORNERS", 4, 3), parameter("ORIGIN", 3)
    radius = float(np.linalg.norm(corners[0] - corners[2])) / 2
    unit, notes = length_unit(2 * radius, point_unit, f"the corners of plate {plate + 1}")
    metres = METRES_PER_UNIT[unit]

    signals = file.analog[:, channels]
    if kind == 4 and file.numbers("FORCE_PLATFORM:CAL_MATRIX").size:
        signals = signals @ parameter("CAL_MATRIX")[:6, :6]
    else:
        units = dict(enumerate(file.texts("ANALOG:UNITS")))
        signals *= [_factor(units.get(channel, ""), metres) for channel in channels]

    if kind == 3:
        force, arm = _kistler(signals, *origin[:2])
        origin[:2] = 0
    else:
        force = signals[:, :3]
        arm = signals[:, 3:5] if kind == 1 else signals[:, [4, 3]] * [-1, 1] / force[:, 2:]
    loaded = (np.abs(force[:, 2]) > LOADED_N) & np.isfinite(arm).all(axis=1)
    if loaded.any() and kind != 3:
        reach = np.quantile(np.hypot(*arm[loaded].T), 0.9) / radius
        if reach > 0 and not USUAL_REACH[0] < reach < USUAL_REACH[1]:
            arm = arm * (1e3 if reach < 1 else 1e-3)
            notes.append(
                f"plate {plate + 1}: its moments are 1000 times off ANALOG:UNITS; rescaled"
            )
    if kind != 1:  # from the sensor to the middle of the surface, which makers give in either sense
        origin *= -1 if origin[2] > 0 else 1
        arm = arm - origin[:2] + origin[2] * force[:, :2] / force[:, 2:]
    if kind == 3 and file.numbers("FORCE_PLATFORM:FPCOPPOLY").size:
        arm -= _bending(arm, parameter("FPCOPPOLY", 2, 2, 3))

    x, normal = corners[0] - corners[1], np.cross(corners[0] - corners[1], corners[0] - corners[3])
    axes = np.array([axis / np.linalg.norm(axis) for axis in (x, np.cross(normal, x), normal)])
    centre_m = (corners.mean(axis=0) + arm @ axes[:2]) * metres
    centre_m[np.linalg.norm(force, axis=1) < UNLOADED_N] = np.nan
    values = np.hstack([force @ axes, centre_m])
    return np.where(np.isfinite(values), values, np.nan), notes


def _factor(unit: str, metres: float) -> float:
    """From a channel's unit to newtons and the plate's lengths. Volts have been scaled to those."""
    parts = re.fullmatch(r"(k?n|lbf?)?[\W_]*(mm|cm|m)?", unit.lower())
    force, length = parts.groups("") if parts else ("", "")
    return NEWTONS_PER_UNIT.get(force, 1) * METRES_PER_UNIT.get(length, metres) / metres


def _kistler(signals: np.ndarray, a: float, b: float) -> tuple[np.ndarray, np.ndarray]:
    """The force on four sensors at (±a, ±b), and where it crosses their plane."""
    force = np.add.reduceat(signals, [0, 2, 4], axis=1)
    return force, signals[:, 4:] @ np.array([[a, b], [-a, b], [-a, -b], [a, -b]]) / force[:, 2:]


def _bending(centre: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Kistler's polynomial for the error in the centre of pressure of a plate that bends."""
    errors = [
        np.polyval(cubic, across**2) * along**3 + np.polyval(linear, across**2) * along
        for (cubic, linear), along, across in zip(
            coefficients, centre.T, centre.T[::-1], strict=True
        )
    ]
    return np.column_stack(errors)
