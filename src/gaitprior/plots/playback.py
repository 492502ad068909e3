"""What moves when a solution is played, in the 3D player or in an animation."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior.analysis.cycle import ground_loads, of_kind, sampled, timed, travel_m
from gaitprior.analysis.summary import gait_of
from gaitprior.base.channels import SIDES
from gaitprior.data.cycles import SAMPLES, resample_cycle
from gaitprior.formats.table import xyz
from gaitprior.ocp.solution import Solution

ARROW_M_PER_BW, ARROW_COLOR = 0.5, "#0072B2"
_LEAST_FORCE_BW = 0.02  # below it, a centre of pressure means nothing
_NEEDED = "^(position|activation|force|ground_force|ground_moment)/|^[^/]*$"


class Playback(NamedTuple):
    """A row for each percent of the cycle, on a treadmill whose origin is below the body."""

    positions: pd.DataFrame  # in radians and metres
    activations: pd.DataFrame
    forces_bw: np.ndarray  # by row, side and axis
    centres_m: np.ndarray  # of pressure, likewise
    heading_rad: float  # of travel, from +x towards −z
    markers_m: np.ndarray  # that a reconstruction tracked, by row, marker and axis; 0 in a gap


def playback(solution: Solution) -> Playback:
    """Every value is finite, even if the solve failed."""
    nodes = solution.nodes.filter(regex=_NEEDED)  # sampling all columns is much slower
    model, samples = solution.model, sampled(replace(solution, nodes=_finite(nodes)))
    with np.errstate(all="ignore"):
        loads = _finite(ground_loads(solution, samples))
    forces_n, centres_m = (
        np.stack([loads.filter(like=f"force_{side}_{kind}") for side in SIDES], axis=1)
        for kind in "vp"
    )
    centres_m[..., 0] -= travel_m(solution, samples)[:, None]
    positions = of_kind(samples, "position")[list(model.coordinate)]
    markers_m, drift_mps = np.zeros((len(samples), 0, 3)), np.zeros(3)
    if not solution.is_periodic:  # it need not end where it began
        markers_m = _tracked_m(solution)
        root_m = positions[model.root_translations].to_numpy()
        drift_mps = (root_m[-1] - root_m[0]) / samples.index[-1]
    for axis in 0, 2:
        name, drift_m = model.root_translation(axis), drift_mps[axis] * samples.index.to_numpy()
        middle_m = drift_m + (positions[name] - drift_m).mean()
        positions[name] -= middle_m
        centres_m[..., axis] -= middle_m[:, None]
        markers_m[..., axis] -= middle_m[:, None]
    forces_bw = forces_n / model.weight_n
    loaded = forces_bw[..., [1]] > _LEAST_FORCE_BW
    activations = of_kind(samples, "activation")
    heading_rad = float(np.arctan2(-drift_mps[2], solution.speed_mps + drift_mps[0]))
    loads_shown = loaded * forces_bw, loaded * centres_m
    return Playback(positions, activations, *loads_shown, heading_rad, np.nan_to_num(markers_m))


def _tracked_m(result: Solution) -> np.ndarray:
    """On the solver's treadmill."""
    names = [f"measured/{name}" for name in xyz(marker.name for marker in result.model.markers)]
    tracked_m = timed(result).filter(names)
    tracked_m -= np.tile(result.laboratory_offset_m, tracked_m.shape[1] // 3)
    cycle_m = resample_cycle(tracked_m, result.cycle_span_s[0], result.stride_s)
    return cycle_m.to_numpy(float, copy=True).reshape(SAMPLES, tracked_m.shape[1] // 3, 3)


def title_of(solution: Solution) -> str:
    if not solution.is_periodic:
        return f"Reconstruction of {solution.stride_s:.2f} s at {solution.speed_mps:.2f} m/s"
    return f"{gait_of(solution).capitalize()} at {solution.speed_mps:.2f} m/s"


def _finite(table: pd.DataFrame) -> pd.DataFrame:
    return table.where(np.isfinite(table), 0.0)
