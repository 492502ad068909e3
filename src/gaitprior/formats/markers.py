"""Marker positions in metres: the stated unit, checked against the size of a body."""

import re

import numpy as np

METRES_PER_UNIT = {"mm": 1e-3, "cm": 1e-2, "m": 1.0}
BODY_M = (0.4, 3.0)  # less than tenfold, so at most one unit fits
MARKER_SET_M = (0.03, 6.0)  # from a cluster on one segment to a body with props


def to_metres(positions: np.ndarray, stated: str) -> tuple[np.ndarray, list[str]]:
    """Convert (frame, marker, axis) positions, and say what was assumed.

    Raises ValueError if neither the stated unit nor the markers' spread settles the unit.
    """
    notes = []
    if spelt_out := re.fullmatch(r"(?:(m)illi|(c)enti)?met(?:er|re)s?", stated.lower()):
        stated = f"{spelt_out[1] or spelt_out[2] or ''}m"
    if (at_origin := (positions == 0).all(axis=2)).any():
        notes.append(f"{at_origin.sum()} marker positions of exactly (0, 0, 0) are read as gaps")
        positions = np.where(at_origin[..., None], np.nan, positions)
    size, scale = _spread(positions), METRES_PER_UNIT.get(stated.lower())
    if scale and (size == 0 or MARKER_SET_M[0] < size * scale < MARKER_SET_M[1]):
        if 0 < size * scale < BODY_M[0]:
            notes.append(f"read as {stated}, the markers span only {size * scale:.2g} m")
        return positions * scale, notes
    said = f"the unit is given as {stated[:20]!r}" if stated else "no unit is given"
    for unit, scale in METRES_PER_UNIT.items():
        if BODY_M[0] < size * scale < BODY_M[1] and stated.lower() in ("", *METRES_PER_UNIT):
            notes.append(f"{said}, but the markers span {size:.4g}: read as {unit}")
            return positions * scale, notes
    raise ValueError(f"{said}, and the markers span {size:.4g}; expected a body in mm, cm or m")


def _spread(positions: np.ndarray) -> float:
    """The typical diameter of the marker cloud, ignoring stray markers; 0 if there is no cloud."""
    diameters = []
    for frame in positions[:: max(1, len(positions) // 50)]:
        if len(seen := frame[~np.isnan(frame).any(axis=1)]) > 1:
            radii = np.linalg.norm(seen - np.median(seen, axis=0), axis=1)
            diameters.append(2 * np.quantile(radii, 0.8))
    return float(np.median(diameters)) if diameters else 0.0
