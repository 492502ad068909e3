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
from gaitprior.data.emg import ChannelMap, read_emg
from gaitprior.formats.table import listing, xyz
from gaitprior.ocp.tracked import Notes, Tracking
from gaitprior.tracking import ground
from gaitprior.tracking.angles import read_joint_angles
from gaitprior.tracking.axes import axis_names, turned, upright
from gaitprior.tracking.capture import FEWEST_MARKERS, MARKER_SUFFIXES, read_capture
from gaitprior.tracking.measurements import Measurements, interpolated
from gaitprior.tracking.plates import foot_forces, read_plates, read_unplaced_plates
from gaitprior.tracking.registration import MISPLACED_MM, registered
from gaitprior.tracking.seats import levelled
from gaitprior.tracking.sensors import SensorMap, read_sensors
from gaitprior.tracking.solver import node_times_s
from gaitprior.tracking.start import belt_under, guess_of
from gaitprior.tracking.stillness import are_moving, moving_from_s, standing_up

log = logging.getLogger(__name__)

SHORTEST_S, USUAL_S = 0.2, 2.0
MAX_NODES = 300
_STRIDE_S = 1.0
_NOTABLE_S = 0.1


class Others(NamedTuple):
    """The files beside those of markers and forces. The fields are `reconstruct`'s keywords."""

    sensors: Sequence[Path] = ()
    sensor_map: SensorMap | Path | None = None
    angles: Path | None = None
    emg: Path | None = None
    channels: ChannelMap | Path | None = None


class Prepared(NamedTuple):
    """A recording in the model's axes, and the model as it fits the recording."""

    model: Model
    measured: Measurements
    span_s: tuple[float, float]
    positions: pd.DataFrame  # of a `Guess`, at the nodes
    tracking: Tracking
    notes: Notes


def prepare(
    markers: Path | None,
    model: Model,
    tracking: Tracking,
    contact: Contact,
    others: Others | None = None,
    *,
    forces: str | Path | Literal[False] | None = None,
    standing: str | Path | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    only: Sequence[str] = (),
) -> Prepared:
    """Do all that comes before the solve. The keywords are `reconstruct`'s."""
    others, standing = others or Others(), Path(standing) if standing else None
    capture = read_capture(markers, model, only) if markers else None
    measured, doubts = _read_others(others, model)
    measured = replace(measured, markers_m=capture.markers_m) if capture else measured
    records = _records(markers, others, measured)
    span_s, warnings = _span_s(*records[0], measured, start_s, end_s, tracking.rate_hz)
    time_s = node_times_s(span_s, tracking.rate_hz)
    for path, table in records[1:]:
        warnings += _gaps(path, table, span_s)
    measured, silent = _without_silent_sensors(others.sensors, measured, time_s)
    log.info("Tracking from %g to %g s", *span_s)

    turn, marked, plates = np.eye(3), None, None
    source = markers if forces is None and capture and capture.has_plates else forces
    if markers:
        seen, turn = _oriented(markers, model, measured.markers_m, time_s)
        if unseen := sorted({*measured.markers} - {*seen.markers}):
            warnings.append(f"{markers}: never seen in this span: {listing(unseen)}")
        measured = replace(measured, markers_m=seen.markers_m)
        plates = read_plates(Path(source), turn, span_s) if source else None
        model, marked, misplaced = registered(model, seen.at(time_s))
        if misplaced:
            warnings.append(
                f"{markers}: {listing(misplaced)} are over {MISPLACED_MM:g} mm from where the "
                "model has them, so all markers were placed anew, and the joint angles may be "
                "offset"
            )
    elif others.sensors and not are_moving(measured.inertial.loc[span_s[0] : span_s[1]]):
        raise InputError(
            f"{others.sensors[0]}: {span_s[0]:g} to {span_s[1]:g} s: the sensors hardly turn, and "
            "only gait tells how they sit; choose another span"
        )
    positions, seats, expected_bw = guess_of(model, measured.at(time_s), marked)

    if standing and others.sensors and standing.suffix.lower() not in MARKER_SUFFIXES:
        still = read_sensors([standing], model, others.sensor_map).readings
        seats = levelled(model, seats, standing_up(standing, still, measured.sensors))
    elif standing:
        model = _calibrated(standing, model, contact)
        tracking = tracking.model_copy(update={"floor_is_known": True})
    measured = replace(measured, seats=seats)
    if source and expected_bw is not None:
        plates, turn = read_unplaced_plates(Path(source), expected_bw)
    if plates:
        belt_mps = belt_under(model, positions, tracking, is_marked=bool(markers))
        forces_bw, unclear = foot_forces(plates, model, positions, belt_mps)
        measured = replace(measured, forces_bw=forces_bw)
        warnings += [*plates.warnings, *unclear]
    warnings = [*(capture.warnings if capture else ()), *doubts, *silent, *warnings]
    notes = Notes(
        axes=axis_names(turn),
        unmatched_markers=capture.unmatched if capture else (),
        warnings=tuple(dict.fromkeys(warnings)),
    )
    return Prepared(model, measured, span_s, positions, tracking, notes)


def _read_others(files: Others, model: Model) -> tuple[Measurements, list[str]]:
    """What the files hold, and their readers' warnings."""
    measured, warnings = Measurements(), list[str]()
    if files.sensors:
        readings, doubts = read_sensors(files.sensors, model, files.sensor_map)
        measured, warnings = replace(measured, inertial=readings), [*warnings, *doubts]
    if files.angles:
        angles_rad, doubts = read_joint_angles(files.angles, model)
        measured, warnings = replace(measured, angles_rad=angles_rad), [*warnings, *doubts]
    if files.emg:
        emg, muscles, doubts = read_emg(files.emg, model, files.channels)
        measured, warnings = replace(measured, emg=emg, emg_muscles=muscles), [*warnings, *doubts]
    return measured, warnings


def _records(
    markers: Path | None, others: Others, measured: Measurements
) -> list[tuple[Path, pd.DataFrame]]:
    """Each file that was given, and its table. The first one leads in choosing the span."""
    paths = markers, next(iter(others.sensors), None), others.angles, others.emg
    tables = measured.markers_m, measured.inertial, measured.angles_rad, measured.emg
    return [(path, table) for path, table in zip(paths, tables, strict=True) if path]


def _gaps(path: Path, table: pd.DataFrame, span_s: tuple[float, float]) -> list[str]:
    """A warning if a further record covers only a part of the span. It must cover some."""
    (start_s, end_s), (first_s, last_s) = span_s, table.index[[0, -1]]
    lasts = f"{path}: it lasts from {first_s:g} to {last_s:g} s"
    if table.loc[start_s:end_s].isna().all(axis=None):
        raise InputError(f"{lasts}, and has nothing from {start_s:g} to {end_s:g} s; use one clock")
    is_short = max(first_s - start_s, end_s - last_s) > _NOTABLE_S
    return [f"{lasts}, so it is tracked in only a part of the span"] if is_short else []


def _without_silent_sensors(
    paths: Sequence[Path], measured: Measurements, time_s: np.ndarray
) -> tuple[Measurements, list[str]]:
    heard = measured.at(time_s).inertial.dropna(axis=1, how="all")
    kept = replace(measured, inertial=measured.inertial[heard.columns])
    silent = [segment for segment in measured.sensors if segment not in kept.sensors]
    return kept, [f"{paths[0]}: no reading in this span: {listing(silent)}"] if silent else []


def _span_s(
    path: Path,
    table: pd.DataFrame,
    measured: Measurements,
    start_s: float | None,
    end_s: float | None,
    rate_hz: float,
) -> tuple[tuple[float, float], list[str]]:
    """The span to reconstruct, and a warning if that leaves out more than was asked."""
    counts = table.count(axis=1)
    in_view_s = counts.index[counts >= counts.max() / 2]
    first_s, last_s = (float(table.index[end]) for end in (0, -1))
    if table is measured.inertial and start_s is None:  # a recording often starts with standing
        in_view_s = in_view_s[in_view_s >= moving_from_s(table)]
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
