"""From a lab's files to what a solve tracks: read them, and check that they fit together."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.body.edits import Contact
from gaitprior.body.model import Model
from gaitprior.formats.table import listing, xyz
from gaitprior.ocp.tracked import Notes, Tracking
from gaitprior.tracking import ground
from gaitprior.tracking.axes import axis_names, turned, upright
from gaitprior.tracking.capture import FEWEST_MARKERS, read_capture
from gaitprior.tracking.measurements import Measurements, interpolated
from gaitprior.tracking.plates import foot_forces, read_plates
from gaitprior.tracking.registration import MISPLACED_MM, registered
from gaitprior.tracking.solver import node_times_s

log = logging.getLogger(__name__)

SHORTEST_S, USUAL_S = 0.2, 2.0
MAX_NODES = 300
_STRIDE_S = 1.0


class Prepared(NamedTuple):
    """A recording in the model's axes, and the model as it fits the recording."""

    model: Model
    measured: Measurements
    span_s: tuple[float, float]
    positions: pd.DataFrame  # inverse kinematics, at the nodes
    tracking: Tracking
    notes: Notes


def prepare(
    path: Path,
    model: Model,
    tracking: Tracking,
    contact: Contact,
    *,
    forces: str | Path | Literal[False] | None = None,
    standing: str | Path | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    only: Sequence[str] = (),
) -> Prepared:
    """Do all that comes before the solve of a marker file. The keywords are `reconstruct`'s."""
    capture = read_capture(path, model, only)
    span_s, warnings = _span_s(path, capture.markers_m, start_s, end_s, tracking.rate_hz)
    time_s = node_times_s(span_s, tracking.rate_hz)
    measured, turn = _oriented(path, model, capture.markers_m, time_s)
    if unseen := sorted({*Measurements(capture.markers_m).markers} - {*measured.markers}):
        warnings.append(f"{path}: never seen in this span: {listing(unseen)}")
    source = path if forces is None and capture.has_plates else forces
    plates = read_plates(Path(source), turn, span_s) if source else None

    log.info("Tracking %d markers from %g to %g s", len(measured.markers), *span_s)
    model, positions, misplaced = registered(model, measured.at(time_s))
    if misplaced:
        warnings.append(
            f"{path}: {listing(misplaced)} are over {MISPLACED_MM:g} mm from where the model has "
            "them, so all markers were placed anew, and the joint angles may be offset"
        )
    if standing:
        model = _calibrated(Path(standing), model, contact)
        tracking = tracking.model_copy(update={"floor_is_known": True})
    if plates:
        belt_mps = (
            ground.belt_mps(model, positions) if tracking.belt_mps is None else tracking.belt_mps
        )
        forces_bw, unclear = foot_forces(plates, model, positions, belt_mps)
        measured = replace(measured, forces_bw=forces_bw)
        warnings += [*plates.warnings, *unclear]
    notes = Notes(
        axes=axis_names(turn),
        unmatched_markers=capture.unmatched,
        warnings=tuple(dict.fromkeys([*capture.warnings, *warnings])),
    )
    return Prepared(model, measured, span_s, positions, tracking, notes)


def _span_s(
    path: Path, markers_m: pd.DataFrame, start_s: float | None, end_s: float | None, rate_hz: float
) -> tuple[tuple[float, float], list[str]]:
    """The span to reconstruct, and a warning if that leaves out more than was asked."""
    counts = markers_m.count(axis=1)
    in_view_s = counts.index[counts >= counts.max() / 2]
    first_s, last_s = (float(markers_m.index[end]) for end in (0, -1))
    for name, time_s in ("start", start_s), ("end", end_s):
        if time_s is not None and not first_s <= time_s <= last_s:
            raise InputError(
                f"{path}: {name}: {time_s:g} s is outside its {first_s:g} to {last_s:g} s"
            )
    if start_s is None:
        start_s = float(in_view_s[0] if end_s is None else min(in_view_s[0], end_s))
    warnings = []
    if end_s is None:
        end_s = float(min(in_view_s[-1], start_s + USUAL_S))
        if end_s < in_view_s[-1]:
            warnings.append(
                f"{path}: it lasts until {last_s:g} s, but only {start_s:g} to {end_s:g} s is "
                "reconstructed; give a start and an end for another part"
            )
    longest_s = (MAX_NODES - 1) / rate_hz
    if not SHORTEST_S <= round(end_s - start_s, 9) <= longest_s:  # 1.2 − 1 is just under 0.2
        raise InputError(
            f"{path}: {start_s:g} to {end_s:g} s: a reconstruction lasts from {SHORTEST_S:g} to "
            f"{longest_s:.3g} s"
        )
    return (start_s, end_s), warnings


def _oriented(
    path: Path, model: Model, markers_m: pd.DataFrame, time_s: np.ndarray
) -> tuple[Measurements, np.ndarray]:
    """The markers that are seen at these times, in the model's axes, and the turn to those."""
    at_nodes = Measurements(markers_m).at(time_s)
    seen = [name for name in at_nodes.markers if at_nodes.markers_m[f"{name}_x"].count()]
    if len(seen) < FEWEST_MARKERS:
        raise InputError(
            f"{path}: {time_s[0]:g} to {time_s[-1]:g} s: only {len(seen)} markers are seen"
        )
    # A stride shows the axes more surely than a part of one, in which the legs may lie level.
    step_s = time_s[1] - time_s[0]
    spare = max(0, round((_STRIDE_S - np.ptp(time_s)) / step_s / 2))
    around_s = time_s[0] + step_s * np.arange(-spare, len(time_s) + spare)
    around_m = interpolated(markers_m[xyz(seen)], around_s)
    try:
        turn = upright(model, around_m.dropna(how="all"))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Measurements(turned(markers_m, turn)).with_markers(seen), turn


def _calibrated(path: Path, model: Model, contact: Contact) -> Model:
    markers_m = read_capture(path, model).markers_m
    time_s = ground.STANDING_TIMES_S
    still_m = pd.DataFrame(dict(markers_m.median()), time_s)
    standing, _ = _oriented(path, model, still_m, time_s)
    try:
        return ground.calibrated(model, standing, contact)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
