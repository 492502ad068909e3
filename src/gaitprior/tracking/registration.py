"""Markers that the model has in the wrong place, as when it was scaled but they were not placed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior.body.model import Marker, Model
from gaitprior.body.points import marker_errors_mm, points_m
from gaitprior.formats.table import xyz
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.measurements import Measurements

MISPLACED_MM = 40.0  # on average; soft tissue moves a marker by half of this
_OUTLIER_MEDIANS = 2.0


class Registered(NamedTuple):
    """A model whose markers fit a recording."""

    model: Model
    positions: pd.DataFrame  # the inverse kinematics of the targets, with that model
    misplaced: list[str]


def registered(model: Model, targets: Measurements) -> Registered:
    """Fit the model to the targets. If any marker is misplaced, put each where it was seen."""
    positions = inverse_kinematics(model, targets)
    errors_mm = marker_errors_mm(model, positions, targets.markers_m).mean()
    if errors_mm.max() <= MISPLACED_MM:
        return Registered(model, positions, [])
    # Without the outliers, which would bend the pose that all are then placed by.
    trusted = errors_mm <= max(MISPLACED_MM, _OUTLIER_MEDIANS * errors_mm.median())
    positions = inverse_kinematics(model, targets.with_markers(errors_mm.index[trusted]))
    errors_mm = marker_errors_mm(model, positions, targets.markers_m).mean()
    misplaced = list(errors_mm.index[errors_mm > MISPLACED_MM])
    placed = with_markers_placed(model, positions, targets)
    return Registered(placed, inverse_kinematics(placed, targets), misplaced)


def with_markers_placed(model: Model, positions: pd.DataFrame, targets: Measurements) -> Model:
    """The model with each of the targets' markers where, on average, it was seen in these poses."""
    markers = [
        _placed(model, marker, positions, targets) if marker.name in targets.markers else marker
        for marker in model.markers
    ]
    return model.model_copy(update={"markers": tuple(markers)})


def _placed(model: Model, marker: Marker, positions: pd.DataFrame, targets: Measurements) -> Marker:
    corners = [(marker.segment, place) for place in ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1))]
    origin_m, tips_m = np.split(points_m(model, positions, corners), [1], axis=1)
    seen_m = targets.markers_m[xyz([marker.name])].to_numpy()[:, None] - origin_m
    local_m = np.nanmean(((tips_m - origin_m) * seen_m).sum(axis=2), axis=0)
    return marker.model_copy(update={"location_m": tuple(local_m.tolist())})
