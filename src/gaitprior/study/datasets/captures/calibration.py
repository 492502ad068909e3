"""The generic body with a person's segment lengths, and that person's markers on it."""

import numpy as np
import pandas as pd

from gaitprior.base.channels import SIDES
from gaitprior.body.model import Marker, Model, Segment, stem
from gaitprior.body.points import default_pose, markers_m
from gaitprior.body.scaling import scaled
from gaitprior.formats.table import xyz
from gaitprior.study.datasets.captures.landmarks import Layout
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.registration import with_markers_placed

# The landmarks whose distance gives a segment's size. Any other segment keeps the generic one.
_SPANS = {
    "pelvis": ("pelvis", "knee"),
    "femur": ("pelvis", "knee"),
    "tibia": ("knee", "ankle"),
    "talus": ("knee", "ankle"),
    "calcn": ("knee", "ankle"),
    "torso": ("pelvis", "neck"),
    "humerus": ("shoulder", "elbow"),
    "ulna": ("elbow", "wrist"),
    "radius": ("elbow", "wrist"),
}
_FLAT_SHARE = 0.15  # of a walk, in which a foot is lowest, and so lies flat on the ground


def calibrated(generic: Model, layout: Layout, seen_m: pd.DataFrame) -> Model:
    """Size the body, pose it by the landmarks alone, and then put every marker where it is seen.

    `seen_m` has evenly spaced frames of standing, or else of a stride or two.
    """
    seen = Measurements(seen_m)
    layout = layout.of(seen.markers)
    worn = [marker for marker in layout.markers if marker.name in seen.markers]
    front = layout.names("asis", "iliac_crest")
    model = _levelled(generic.with_parts(markers=worn), "pelvis", seen_m, front)
    model = _sized(model, layout, seen_m)
    for side, base in zip(SIDES, layout.names("ankle") or layout.names("heel"), strict=True):
        foot = f"calcn_{side}"
        heights_m = seen_m[[f"{marker.name}_y" for marker in worn if marker.segment == foot]]
        total_m = heights_m.sum(axis=1, skipna=False)
        model = _levelled(model, foot, seen_m[total_m <= total_m.quantile(_FLAT_SHARE)], [base])
    known = [marker.name for marker in worn if marker in layout.located]
    positions = inverse_kinematics(model, seen.with_markers(known))
    return with_markers_placed(model, positions, seen.with_markers(marker.name for marker in worn))


def _sized(model: Model, layout: Layout, seen_m: pd.DataFrame) -> Model:
    """Each segment's markers, and the joints that it bears, from the body scaled to that segment.

    With one scale for all, a short trunk would be fitted by curling the back.
    """
    pelvis = [marker.name for marker in model.markers if marker.segment == "pelvis"]
    middles = {"pelvis": pelvis, "neck": layout.names("shoulder")}
    upright_m = markers_m(model, default_pose(model))

    def places_m(table_m: pd.DataFrame, landmark: str) -> np.ndarray:
        """By side, frame and axis. The middle of the pelvis stays over the hips as they bend."""
        names = middles.get(landmark) or layout.names(landmark)
        each_m = np.array([table_m[xyz([name])] for name in names])
        return each_m.mean(axis=0, keepdims=True) if landmark in middles else each_m

    def span_m(table_m: pd.DataFrame, top: str, end: str) -> float:
        apart_m = places_m(table_m, top) - places_m(table_m, end)
        return float(np.nanmedian(np.linalg.norm(apart_m, axis=2)))

    copies = {
        span: scaled(model, length=span_m(seen_m, *span) / span_m(upright_m, *span), mass=1)
        for span in set(_SPANS.values())
        if all(middles.get(landmark) or layout.names(landmark) for landmark in span)
    }
    like = {segment: copies[span] for segment, span in _SPANS.items() if span in copies}
    model = model.with_parts(
        segments=[
            like.get(stem(s.parent), model).segments[i] for i, s in enumerate(model.segments)
        ],
        markers=[like.get(stem(m.segment), model).markers[i] for i, m in enumerate(model.markers)],
    )
    if not (shoulders := layout.names("shoulder")):
        return model
    right_m, left_m = places_m(seen_m, "shoulder")
    return _broadened(
        model, shoulders, float(np.nanmedian(np.linalg.norm(right_m - left_m, axis=1)))
    )


def _broadened(model: Model, shoulders: list[str], width_m: float) -> Model:
    """Move the shoulders' markers this far apart, and the joints under them as much."""
    half_m = next(marker.location_m[2] for marker in model.markers if marker.name == shoulders[0])
    out_m = width_m / 2 - half_m

    def marker_of(marker: Marker) -> Marker:
        x, y, z = marker.location_m
        return marker.model_copy(update={"location_m": (x, y, z + np.sign(z) * out_m)})

    def arm_of(segment: Segment) -> Segment:
        offset, *turns = segment.joint
        axis = (0.0, 0.0, float(np.sign(offset.axis[2])))
        shift = offset.model_copy(update={"axis": axis, "polynomial": (out_m,)})
        return segment.model_copy(update={"joint": (offset, shift, *turns)})

    return model.with_parts(
        segments=[arm_of(s) if stem(s.name) == "humerus" else s for s in model.segments],
        markers=[marker_of(m) if m.name in shoulders else m for m in model.markers],
    )


def _levelled(model: Model, segment: str, level_m: pd.DataFrame, bases: list[str]) -> Model:
    """Give a segment's markers the heights, over `bases`, that they have while it is level.

    Laboratories differ in them by centimetres, and each would turn a foot or the pelvis by 3°.
    """
    rises_m = level_m.mean() - markers_m(model, default_pose(model)).iloc[0]
    rises_m -= rises_m[[f"{name}_y" for name in bases]].mean()

    def raised(marker: Marker) -> Marker:
        x, y, z = marker.location_m
        return marker.model_copy(update={"location_m": (x, y + rises_m[f"{marker.name}_y"], z)})

    return model.with_parts(
        markers=[
            raised(marker) if marker.segment == segment else marker for marker in model.markers
        ]
    )
