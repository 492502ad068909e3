"""One trial's files, as strides that head along +x."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file
from gaitprior.body.edits import Contact
from gaitprior.body.model import Model
from gaitprior.body.points import points_m
from gaitprior.data.emg import ChannelMap, read_emg
from gaitprior.data.filtering import smooth_angles
from gaitprior.data.force_columns import force_columns
from gaitprior.data.recording import heading_deg_of
from gaitprior.fitting.angles import coordinates_of, pelvis_of, with_pelvis
from gaitprior.fitting.strides import stride_times_s
from gaitprior.formats.mot import read_mot
from gaitprior.formats.read import read_table
from gaitprior.ocp.tracked import Tracking
from gaitprior.tracking.axes import turned
from gaitprior.tracking.capture import MARKER_SUFFIXES, read_capture
from gaitprior.tracking.ground import floor_m
from gaitprior.tracking.measurements import interpolated
from gaitprior.tracking.plates import foot_forces, read_plates
from gaitprior.tracking.preparation import prepare

log = logging.getLogger(__name__)

_CUTOFF_HZ, _EVERY_MS = 10.0, 5
_MARKER_RATE_HZ, _LONGEST_MARKERS_S = 40.0, 6.0
_VEER_DEG, _ALONG_AN_AXIS_DEG = 30.0, 8.0
_FADE_S = 0.3
_LEAST_EMG_HZ = 20.0
_LEAST_COVER = 0.5  # of a stride, that forces or EMG must share with the motion


class Files(NamedTuple):
    motion: Path
    forces: Path | Literal[False] | None = None  # None takes those of the motion's file, if any
    emg: Path | None = None


class Motion(NamedTuple):
    """The coordinates that were measured, by time, and the file that has their forces."""

    coordinates: pd.DataFrame
    axes: np.ndarray  # the turn from the file's axes to those of the coordinates
    forces: Path | None
    warnings: tuple[str, ...]


class Trial(NamedTuple):
    # By stride, a row for each sample under its weight, and the columns position/…, force/…, emg/….
    strides: list[pd.DataFrame]
    stride_s: float
    speed_mps: float
    is_treadmill: bool
    size: float | None  # the person's height over the model's, if the pelvis's height tells
    muscles: dict[str, tuple[str, ...]]  # under each channel
    warnings: tuple[str, ...]


def read_motion(files: Files, model: Model, span_s: Sequence[float | None]) -> Motion:
    path = files.motion
    require_file(path)
    if path.suffix.lower() in MARKER_SUFFIXES:
        return _from_markers(files, model, span_s)
    table = (read_mot if path.suffix.lower() in (".csv", ".txt") else read_table)(path)
    time_s = table.data["time"]
    if not (is_kept := time_s.between(*_within(span_s, time_s))).any():
        raise InputError(f"{path}: its {time_s.min():g} to {time_s.max():g} s are all left out")
    coordinates = coordinates_of(type(table)(table.data[is_kept], table.units), model, path)
    has_forces = files.forces is None and force_columns(table.data.columns)
    warnings = tuple(warning for warning in table.warnings if "unit unknown" not in warning)
    return Motion(coordinates, np.eye(3), path if has_forces else files.forces or None, warnings)


def _within(span_s: Sequence[float | None], time_s: pd.Series | pd.Index) -> tuple[float, float]:
    start_s, end_s = (np.nan if limit is None else limit for limit in span_s)
    return float(np.fmax(start_s, time_s.min())), float(np.fmin(end_s, time_s.max()))


def _from_markers(files: Files, model: Model, span_s: Sequence[float | None]) -> Motion:
    """Inverse kinematics, of the joints that have markers beyond them."""
    if not model.markers:
        raise InputError(f"{files.motion}: the model has no markers to follow these with")
    capture = read_capture(files.motion, model)
    counts = capture.markers_m.count(axis=1)
    start_s, last_s = _within(span_s, counts.index[counts >= 0.75 * counts.max()])
    end_s = min(last_s, start_s + _LONGEST_MARKERS_S)
    tracking = Tracking(rate_hz=_MARKER_RATE_HZ)
    found = prepare(
        files.motion, model, tracking, Contact(), forces=False, start_s=start_s, end_s=end_s
    )
    seen = {marker.segment for marker in model.markers if marker.name in found.measured.markers}
    for segment in reversed(model.segments):
        seen |= {segment.parent} if segment.name in seen else set()
    names = [
        m.coordinate for s in model.segments if s.name in seen for m in s.joint if m.coordinate
    ]
    axes = np.array([int(f"{a[0]}1") * np.eye(3)["xyz".index(a[1])] for a in found.notes.axes])
    warnings = found.notes.warnings
    if end_s < last_s:
        warnings += (f"{files.motion}: only {start_s:g} to {end_s:g} s of it are used",)
    forces = files.motion if files.forces is None and capture.has_plates else files.forces or None
    return Motion(found.positions[list(dict.fromkeys(names))], axes, forces, warnings)


def trial_of(
    files: Files,
    motion: Motion,
    model: Model,
    belt_mps: float | None = None,
    channels: ChannelMap | Path | None = None,
) -> Trial:
    """`belt_mps` is a treadmill's speed, if known."""
    coordinates, heading = _heading_forward(model, motion.coordinates)
    coordinates = smooth_angles(coordinates, _CUTOFF_HZ).iloc[::_EVERY_MS]
    try:
        times_s = stride_times_s(model, coordinates)
    except InputError as error:
        raise InputError(f"{files.motion}: {error}") from None
    stride_s = float(np.ptp(times_s, axis=1).mean() / (1 - 1 / times_s.shape[1]))
    defaults = {name: c.default for name, c in model.coordinate.items() if name not in coordinates}
    pose, forward = coordinates.assign(**defaults), model.root_translation(0)
    travel_mps = _travel_mps(pose[forward], stride_s)
    if belt_mps is None and forward not in coordinates:
        raise InputError(
            f"{files.motion}: with no {forward} to tell the speed, give it as a belt's"
        )
    if belt_mps is None:
        belt_mps = _belt_mps(model, pose)
        belt_mps = belt_mps if belt_mps > abs(travel_mps) else 0.0  # else a foot only slips

    angles = coordinates.drop(columns=model.root_translations, errors="ignore")
    tables, warnings = [angles.add_prefix("position/")], motion.warnings
    muscles: dict[str, tuple[str, ...]] = {}
    if motion.forces:
        is_placed = forward in coordinates
        axes = heading @ motion.axes
        forces_bw, doubts = _forces_bw(motion.forces, axes, model, pose, belt_mps, is_placed)
        _require_cover(motion.forces, "forces", forces_bw, pose.index, stride_s)
        tables, warnings = [*tables, forces_bw.add_prefix("force/")], (*warnings, *doubts)
    if files.emg:
        envelopes, muscles, doubts = read_emg(files.emg, model, channels)
        _require_cover(files.emg, "EMG", envelopes, pose.index, stride_s)
        tables, warnings = [*tables, envelopes.add_prefix("emg/")], (*warnings, *doubts)

    facings = pd.DataFrame(pelvis_of(model, pose).apply([1.0, 0, 0]), pose.index)
    strides = []
    for own_s in times_s:
        facing = interpolated(facings, own_s).mean().to_numpy()
        if abs(heading_deg_of(facing)) < _VEER_DEG:  # a stride beyond the record is NaN
            stride = pd.concat(
                [interpolated(t, own_s).reset_index(drop=True) for t in tables], axis=1
            )
            # Without a fade, the mean would jump wherever one of the records starts or ends.
            inside_s = np.minimum(own_s - pose.index[0], pose.index[-1] - own_s)
            weights = pd.Index(np.clip(inside_s / _FADE_S, 0.01, 1))
            strides.append(stride.where(stride.iloc[:, 0].notna(), axis=0).set_axis(weights))
    if not strides:
        raise InputError(f"{files.motion}: the person does not face the way that they go")
    speed_mps, size = travel_mps + belt_mps, _size(model, coordinates, pose)
    return Trial(strides, stride_s, speed_mps, belt_mps > 0, size, muscles, warnings)


def _heading_forward(model: Model, coordinates: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The coordinates, turned about the vertical to head along +x; and that turn."""
    pelvis, places = pelvis_of(model, coordinates), model.root_translations
    place_m = coordinates.reindex(columns=places, fill_value=0.0)
    facings = pelvis.apply([1.0, 0, 0])
    # A walk there and back keeps the way that it goes for longer.
    is_along = facings @ facings[(facings @ facings[::10].T > 0.8).sum(axis=1).argmax()] > 0.5
    velocity_mps = np.gradient(place_m, place_m.index, axis=0)[is_along].mean(axis=0)
    is_under_way = np.linalg.norm(velocity_mps) > 0.25
    heading_deg = heading_deg_of(velocity_mps if is_under_way else facings[is_along].mean(axis=0))
    # Walkways and belts follow the laboratory's axes, from which sway takes a short walk.
    axis_deg = 90 * round(heading_deg / 90)
    if abs(heading_deg - axis_deg) < (_ALONG_AN_AXIS_DEG if is_under_way else _VEER_DEG):
        heading_deg = axis_deg
    turn = Rotation.from_euler("y", -heading_deg, degrees=True)
    if {*coordinates} & ({*model.root_coordinates} - {*places}):
        coordinates = with_pelvis(model, coordinates, turn * pelvis)
    if {places[0], places[2]} & {*coordinates}:
        level_m = turned(place_m, turn.as_matrix())
        coordinates = coordinates.assign(**{name: level_m[name] for name in places[::2]})
    if not is_along.all():  # only the longest stretch of it
        stretches = pd.Series((~is_along).cumsum())[is_along]
        coordinates = coordinates.iloc[stretches.index[stretches == stretches.mode()[0]]]
    return coordinates, turn.as_matrix()


def _travel_mps(forward_m: pd.Series, stride_s: float) -> float:
    """The median over whole strides, which a start or a stop does not lower."""
    time_s = forward_m.index.to_numpy()
    span_s = min(stride_s, np.ptp(time_s))
    starts_s = time_s[time_s <= time_s[-1] - span_s + 1e-9]
    strides_m = np.interp(starts_s + span_s, time_s, forward_m) - forward_m.iloc[: len(starts_s)]
    return float(np.median(strides_m) / span_s)


def _belt_mps(model: Model, pose: pd.DataFrame) -> float:
    """How fast the lowest point of a foot goes backwards while the other foot swings past it."""
    soles_m = points_m(model, pose, ((s.segment, s.centre_m) for s in model.spheres))
    forward_mps, rows = np.gradient(soles_m[..., 0], pose.index, axis=0), np.arange(len(pose))
    feet_mps = []
    for side in SIDES:
        is_own = np.array([sphere.side == side for sphere in model.spheres])
        feet_mps.append(forward_mps[:, is_own][rows, soles_m[:, is_own, 1].argmin(axis=1)])
    apart_mps = np.abs(feet_mps[0] - feet_mps[1])
    return -float(np.median(np.min(feet_mps, axis=0)[apart_mps > np.median(apart_mps)]))


def _size(model: Model, coordinates: pd.DataFrame, pose: pd.DataFrame) -> float | None:
    if (up := model.root_translation(1)) not in coordinates:
        return None
    height_m = pose[up].mean()
    return float(height_m / (height_m - floor_m(model, pose, Contact())))


def _forces_bw(
    path: Path, axes: np.ndarray, model: Model, pose: pd.DataFrame, belt_mps: float, is_placed: bool
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    plates = read_plates(path, axes, (pose.index[0], pose.index[-1]))
    if (peak_n := np.nanmax(plates.forces_n[..., 1])) < 0.1 * model.weight_n:
        raise InputError(f"{path}: its forces reach only {peak_n:.3g}; they must be in newtons")
    if not is_placed:
        plates = plates._replace(centres=np.full_like(plates.centres, np.nan))
    forces_bw, doubts = foot_forces(plates, model, pose, belt_mps)
    more = f", as at {len(doubts) - 1} more" if doubts[1:] else ""
    return forces_bw, (*plates.warnings, *(first + more for first in doubts[:1]))


def _require_cover(
    path: Path, what: str, table: pd.DataFrame, motion_s: pd.Index, stride_s: float
) -> None:
    own_s = table.index.to_numpy()
    is_shared = (motion_s[0] <= own_s) & (own_s <= motion_s[-1])
    step_s = float(np.median(np.diff(own_s)))
    if step_s > 1 / _LEAST_EMG_HZ or is_shared.sum() * step_s < _LEAST_COVER * stride_s:
        raise InputError(
            f"{path}: its {what} and the motion are not on one clock: it lasts from "
            f"{own_s[0]:.4g} to {own_s[-1]:.4g} s, in steps of {step_s:.2g} s, and the motion from "
            f"{motion_s[0]:.4g} to {motion_s[-1]:.4g} s"
        )
    if not (table[is_shared] > 0).to_numpy().any():
        raise InputError(
            f"{path}: none of its {what} can be given to one foot or muscle; "
            "check that it has the motion's clock and axes"
        )
