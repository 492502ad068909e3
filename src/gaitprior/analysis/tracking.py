"""How closely a reconstruction follows its measurements, and a reference that it never saw."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gaitprior.analysis.cycle import of_kind
from gaitprior.analysis.measures import correlation, rms
from gaitprior.base.channels import FORCES
from gaitprior.body.model import Model, stem
from gaitprior.body.points import joints_m, marker_errors_mm, trunk_leans_deg
from gaitprior.formats.inertial import ACCELERATION, SPIN
from gaitprior.formats.table import xyz
from gaitprior.ocp.solution import TIME, Solution
from gaitprior.ocp.terms.emg import GAIN, modelled_envelopes
from gaitprior.ocp.terms.inertial import UP, kinds_by_segment
from gaitprior.ocp.tracked import Tracking

UNLIKE_GAIT_SURPRISE = 5.0
# The limits of a success. The errors of the paper's trials are at most about half as large.
MAX_MARKER_ERROR_MM, MAX_SINGLE_MARKER_ERROR_MM = 40.0, 100.0
MAX_FORCE_ERROR_BW, MAX_ANGLE_ERROR_DEG = 0.15, 8.0
MAX_SPIN_ERROR_RADPS, MAX_SPIN_ERROR_SHARE = 1.0, 0.7  # both; the second is of the RMS reading
MAX_ZIGZAG_DEG, MAX_ZIGZAG_SHARE = 8.0, 0.25  # the second is of the highest ground force
_ZIGZAG_HZ = 50.0  # nodes that are farther apart see corners in a smooth motion
_SENSOR_UNITS = {ACCELERATION: ("mps2", 1), SPIN: ("radps", 1), UP: ("deg", np.degrees(1))}
_ANGLE_GROUPS = {
    "pelvis": ("pelvis_",),
    "leg": ("hip_", "knee_", "ankle_"),
    "trunk": ("lumbar_",),
    "arm": ("arm_", "elbow_"),
}


def measured(result: Solution) -> pd.DataFrame:
    """What was tracked, by time."""
    return of_kind(result.nodes.set_index(TIME), "measured")


def forces_bw(result: Solution) -> pd.DataFrame:
    return of_kind(result.nodes.set_index(TIME), "force")[list(FORCES)]


def tracking_errors(result: Solution) -> pd.DataFrame:
    """By time, the misses of all that was tracked. docs/reconstruct.md lists the columns."""
    seen, nodes = measured(result), result.nodes.set_index(TIME)
    parts = [
        marker_errors_mm(result.model, result.positions, seen).add_suffix("_mm"),
        (forces_bw(result) - seen.filter(FORCES)).dropna(axis=1, how="all").add_suffix("_bw"),
    ]
    angles_rad, sensed = of_kind(seen, "angle"), of_kind(nodes, "sensed")
    parts.append(
        (result.positions[angles_rad.columns] - angles_rad).map(np.degrees).add_suffix("_deg")
    )
    misses = sensed - seen[sensed.columns]
    for segment, kinds in kinds_by_segment(sensed.columns).items():
        for kind in kinds:
            unit, factor = _SENSOR_UNITS[kind]
            sizes = factor * np.linalg.norm(misses[xyz([f"{segment}/{kind}"])], axis=1)
            parts.append(pd.DataFrame({f"{segment}/{kind}_{unit}": sizes}, nodes.index))
    if not nodes.filter(regex=f"^{GAIN}/").empty:  # a skeleton has no muscles to follow it with
        envelopes = modelled_envelopes(nodes, result.notes.emg_muscles)
        parts.append((envelopes - of_kind(seen, "emg")).add_suffix("_emg"))
    return pd.concat(parts, axis=1)


def tracking_summary(result: Solution) -> dict[str, Any]:
    """Plain JSON data; docs/reconstruct.md explains each key."""
    errors, tracking = tracking_errors(result), result.tracking or Tracking()
    by_marker_mm = errors.filter(regex="_mm$").rename(columns=lambda n: n.removesuffix("_mm"))
    return {
        "start_s": result.nodes[TIME].iloc[0],
        "end_s": result.nodes[TIME].iloc[-1],
        "belt_mps": tracking.belt_mps,
        "floor_m": result.laboratory_offset_m[0, 1],
        "marker_error_mm": known_rms(by_marker_mm),
        "marker_errors_mm": {name: known_rms(by_marker_mm[[name]]) for name in by_marker_mm},
        "force_error_bw": known_rms(errors.filter(regex="_bw$")),
        "angle_error_deg": known_rms(errors.filter(regex="^[^/]*_deg$")),
        "emg_error": known_rms(errors.filter(regex="_emg$")),
        "acceleration_error_mps2": known_rms(errors.filter(regex="_mps2$")),
        "spin_error_radps": known_rms(errors.filter(regex="_radps$")),
        "sensors": {
            segment: seat.model_dump(mode="json") | _sensor_errors(of_kind(errors, segment))
            for segment, seat in result.notes.seats.items()
        },
        "is_like_gait": result.record.prior_surprise <= UNLIKE_GAIT_SURPRISE,
        **result.notes.model_dump(mode="json", exclude={"seats"}),
        "tracking": tracking.model_dump(),
    }


def _sensor_errors(errors: pd.DataFrame) -> dict[str, float | None]:
    return {name.replace("_", "_error_"): known_rms(errors[[name]]) for name in errors.columns}


def doubts(result: Solution) -> list[str]:
    """Reasons not to trust a reconstruction, even if it converged."""
    summary, found = tracking_summary(result), []
    if not summary["is_like_gait"]:
        advice = ", and may bend it towards gait; compare with a prior weight of 0"
        found.append(
            f"the prior finds this motion unlike gait (surprise {result.record.prior_surprise:.1f},"
            f" limit {UNLIKE_GAIT_SURPRISE:g}){advice if result.record.weights['prior'] else ''}"
        )
    return found


def judged(result: Solution) -> Solution:
    """The result, with a status that says so if it converged to a motion that is no answer."""
    if not result.converged or not (found := [*_misses(result), *_shakes(result)]):
        return result
    return replace(result, record=result.record.model_copy(update={"status": "; ".join(found)}))


def _misses(result: Solution) -> Iterator[str]:
    summary = tracking_summary(result)
    by_marker_mm = pd.Series(summary["marker_errors_mm"], dtype=float)
    advice = "check the labels, and that the model is scaled to this person"
    if (error_mm := summary["marker_error_mm"] or 0) > MAX_MARKER_ERROR_MM:
        yield f"misses the markers by {error_mm:.0f} mm ({advice})"
    elif by_marker_mm.max() > MAX_SINGLE_MARKER_ERROR_MM:
        yield f"misses {by_marker_mm.idxmax()} by {by_marker_mm.max():.0f} mm ({advice})"
    if (error_deg := summary["angle_error_deg"] or 0) > MAX_ANGLE_ERROR_DEG:
        yield f"misses the angles by {error_deg:.0f} degrees (check their clock, names and signs)"
    for segment, own in summary["sensors"].items():
        read_radps = known_rms(measured(result).filter(like=f"{segment}/{SPIN}_")) or 0
        limit_radps = max(MAX_SPIN_ERROR_RADPS, MAX_SPIN_ERROR_SHARE * np.sqrt(3) * read_radps)
        if (error_radps := own.get("spin_error_radps") or 0) > limit_radps:
            advice = "check its segment, side, units and clock"
            yield f"misses the sensor on {segment} by {error_radps:.1f} rad/s ({advice})"
    error_bw = summary["force_error_bw"] or 0
    if result.record.weights["forces"] and error_bw > MAX_FORCE_ERROR_BW:
        advice = "check their clock and axes, and the model's mass"
        yield f"misses the forces by {error_bw:.2f} body weights ({advice})"


def _shakes(result: Solution) -> Iterator[str]:
    turning = [c.name for c in result.model.coordinates if c.kind == "rotation"]
    coarseness = max(1, _ZIGZAG_HZ * result.elapsed_s[1])
    ground_bw = forces_bw(result)
    for table, limit, unit in (
        (result.positions[turning].map(np.degrees), MAX_ZIGZAG_DEG, "degrees"),
        (ground_bw, MAX_ZIGZAG_SHARE * max(1, ground_bw.max().max()), "body weights"),
    ):
        sizes = zigzag(table)
        if sizes.max() > coarseness * limit:
            yield (
                f"shakes: {sizes.idxmax()} zigzags by {sizes.max():.1f} {unit} between nodes "
                "(check the feet's markers, or raise the weights of effort and roughness)"
            )


def zigzag(table: pd.DataFrame) -> pd.Series:
    """For each column, the height of the largest alternation from node to node.

    It is an eighth of the fourth difference, which a smooth motion hardly has.
    """
    return pd.Series(abs(np.diff(table, 4, axis=0)).max(axis=0, initial=0) / 8, table.columns)


def known_rms(values: pd.DataFrame) -> float | None:
    known = values.to_numpy(float)[values.notna()]
    return rms(known) if known.size else None


def accuracy(model: Model, positions: pd.DataFrame, reference: pd.DataFrame) -> dict[str, float]:
    """Coordinates against a reference's at the same times. docs/measures.md defines the errors."""
    segments = [segment.name for segment in model.segments[1:]]
    own_m, true_m = (joints_m(model, table, segments) for table in (positions, reference))
    errors_deg = pd.DataFrame(np.degrees(positions - reference[positions.columns].to_numpy()))
    turning = [c.name for c in model.coordinates if c.kind == "rotation"]
    leans_deg = [trunk_leans_deg(model, table)[0].mean() for table in (positions, reference)]
    return {
        "mpjpe_mm": 1e3 * np.linalg.norm(own_m - true_m, axis=2).mean(),
        **{
            f"{group}_error_deg": rms(
                errors_deg[[n for n in turning if stem(n).startswith(starts)]]
            )
            for group, starts in _ANGLE_GROUPS.items()
        },
        "forward_lean_deg": leans_deg[0],
        "forward_lean_error_deg": leans_deg[0] - leans_deg[1],
    }


def force_accuracy(own_bw: pd.DataFrame, true_bw: pd.DataFrame) -> dict[str, float]:
    """Over both feet, wherever the true force is known."""
    scores: dict[str, float] = {}
    for axis, name in zip("xyz", ("fore_aft", "vertical", "lateral"), strict=True):
        own, true = (t.filter(like=f"grf_{axis}_").melt()["value"] for t in (own_bw, true_bw))
        own, true = own[true.notna()], true.dropna()
        scores |= {
            f"{name}_error_bw": rms((own - true).to_numpy()),
            f"{name}_r": correlation(own, true),
        }
    return scores
