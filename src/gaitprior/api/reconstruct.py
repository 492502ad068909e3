"""From a lab's files to a reconstruction: read them, check that they fit together, and track."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from gaitprior import assets
from gaitprior.analysis.tracking import doubts
from gaitprior.base.errors import InputError
from gaitprior.base.settings import validate
from gaitprior.body.anatomy import gait_obstacles
from gaitprior.body.model import Model
from gaitprior.body.osim import import_model
from gaitprior.formats.table import listing
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.tracked import Tracking
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.tracking import ground
from gaitprior.tracking.capture import FEWEST_MARKERS, axis_names, read_capture, turned, upright
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.plates import foot_forces, read_plates
from gaitprior.tracking.registration import MISPLACED_MM, registered
from gaitprior.tracking.solver import node_times_s, track

log = logging.getLogger(__name__)

SHORTEST_S, USUAL_S = 0.2, 2.0
MAX_NODES = 300


def reconstruct(
    markers: str | Path,
    *,
    model: Model | str | Path,
    forces: str | Path | Literal[False] | None = None,
    standing: str | Path | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    only: Sequence[str] = (),
    scenario: Scenario | str | Path | None = None,
    **settings: Any,
) -> Solution:
    """Find the muscle-driven motion that follows a .trc or .c3d file. See docs/reconstruct.md.

    A .c3d file's own plates are used, unless `forces` is another file or False. Further keywords
    are `weights`, `rate_hz` and `belt_mps`. Bad input raises `InputError`.

    >>> reconstruct("run.trc", model="ann.osim", forces="run_grf.mot")  # doctest: +SKIP
    """
    path, tracking = Path(markers), validate(Tracking, settings, source="")
    given = path, model, forces, standing, scenario
    if not isinstance(scenario, Scenario):
        scenario = Scenario.load(scenario) if scenario else Scenario()
    for key in "slope_percent", "costs":
        if getattr(scenario, key):
            raise InputError(f"scenario: {key}: a reconstruction does not take this key")
    prior, body = Prior.load(scenario.prior or assets.PRIOR), _model(model)
    capture = read_capture(path, body, only)
    span_s, warnings = _span_s(path, capture.markers_m, start_s, end_s, tracking.rate_hz)
    time_s = node_times_s(span_s, tracking.rate_hz)
    measured, turn = _oriented(path, body, capture.markers_m, time_s)
    if unseen := sorted({*Measurements(capture.markers_m).markers} - {*measured.markers}):
        warnings.append(f"{path}: never seen in this span: {listing(unseen)}")
    log.info("Tracking %d markers from %g to %g s", len(measured.markers), *span_s)
    at_nodes = measured.at(time_s)
    body, moved = registered(body, at_nodes)
    if moved:
        warnings.append(
            f"{body.name}: {listing(moved)} are over {MISPLACED_MM:g} mm from where they were "
            "seen, so all markers were placed anew, and the joint angles may be offset"
        )

    if standing:
        body = _calibrated(Path(standing), body, scenario)
        tracking = tracking.model_copy(update={"floor_is_known": True})
    if source := (path if forces is None and capture.has_plates else forces):
        plates = read_plates(Path(source), turn, span_s)
        positions = inverse_kinematics(body, at_nodes)
        belt_mps = (
            ground.belt_mps(body, positions) if tracking.belt_mps is None else tracking.belt_mps
        )
        forces_bw, unclear = foot_forces(plates, body, positions, belt_mps)
        measured = replace(measured, forces_bw=forces_bw)
        warnings += [*plates.warnings, *unclear]

    result = track(body, measured, span_s, tracking, scenario, prior)
    found = {
        "axes": axis_names(turn),
        "unmatched_markers": capture.unmatched,
        "warnings": tuple(dict.fromkeys([*capture.warnings, *warnings, *doubts(result)])),
    }
    inputs = tuple(
        Path(f).absolute() for f in (*given, scenario.prior) if isinstance(f, str | Path)
    )
    return replace(result, notes=result.notes.model_copy(update=found), inputs=inputs)


def _model(given: Model | str | Path) -> Model:
    if isinstance(given, Model):
        model, name = given, given.name
    elif Path(given).suffix.lower() == ".osim":
        log.info("Importing %s; 'gaitprior import-model' would do that once for all trials.", given)
        model, name = import_model(given), str(given)
    else:
        model, name = Model.load(given), str(given)
    if obstacles := gait_obstacles(model) + ([] if model.markers else ["it has no markers"]):
        raise InputError(f"{name}: cannot reconstruct with this model: {'; '.join(obstacles)}")
    return model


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
    if not SHORTEST_S <= end_s - start_s <= longest_s:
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
    turn = upright(model, at_nodes.with_markers(seen).markers_m)
    return Measurements(turned(markers_m, turn)).with_markers(seen), turn


def _calibrated(path: Path, model: Model, scenario: Scenario) -> Model:
    markers_m = read_capture(path, model).markers_m
    time_s = ground.STANDING_TIMES_S
    still_m = pd.DataFrame(dict(markers_m.median()), time_s)
    standing, _ = _oriented(path, model, still_m, time_s)
    try:
        return ground.calibrated(model, standing, scenario.contact)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
