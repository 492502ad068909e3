"""Marker positions in metres: the stated unit, checked against the size of a body."""

import re

import numpy as np

METRES_PER_UNIT = {"mm": 1e-3, "cm": 1e-2, "m": 1.0}
BODY_M = (0.4, 3.0)  # less than tenfold, so at most one unit fits
MARKER_SET_M = (0.03, 6.0)  # from a cluster on one segment to a body with props


def to_metres(positions: np.ndarray, stated: str) -> tuple[np.ndarray, str, list[str]]:
    """Convert (frame, marker, axis) positions, and give their unit and what was assumed."""
    at_origin = (positions == 0).all(axis=2)
    positions = np.where(at_origin[..., None], np.nan, positions)
    unit, notes = length_unit(_spread(positions), stated, "the markers")
    if at_origin.any():
        notes.append(f"{at_origin.sum()} marker positions of exactly (0, 0, 0) are read as gaps")
    return positions * METRES_PER_UNIT[unit], unit, notes


def length_unit(size: float, stated: str, what: str) -> tuple[str, list[str]]:
    """The unit of something of about a body's size, and what was assumed; or a ValueError."""
    unit = re.sub(r"^(?:(m)illi|(c)enti)?met(?:er|re)s?$", r"\1\2m", stated.lower())
    size_m = size * METRES_PER_UNIT.get(unit, np.nan)
    if size_m == 0 or MARKER_SET_M[0] < size_m < MARKER_SET_M[1]:
        is_small = 0 < size_m < BODY_M[0]
        return unit, [f"read as {unit}, {what} span only {size_m:.2g} m"] if is_small else []
    said = f"the unit is given as {stated[:20]!r}" if stated else "no unit is given"
    for fitting, scale in METRES_PER_UNIT.items():
        if BODY_M[0] < size * scale < BODY_M[1] and unit in ("", *METRES_PER_UNIT):
            return fitting, [f"{said}, but {what} span {size:.4g}: read as {fitting}"]
    raise ValueError(f"{said}, and {what} span {size:.4g}; expected a body in mm, cm or m")


def _spread(positions: np.ndarray) -> float:
    """The typical diameter of the marker cloud, ignoring stray markers; 0 if there is no cloud."""
    diameters = []
    for frame in positions[:: max(1, len(positions) // 50)]:
        if len(seen := frame[~np.isnan(frame).any(axis=1)]) > 1:
            radii = np.linalg.norm(seen - np.median(seen, axis=0), axis=1)
            diameters.append(2 * np.quantile(radii, 0.8))
    return float(np.median(diameters)) if diameters else 0.0
