"""The page that `gaitprior challenge` writes: some of its walks in the player, on their ground."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from html import escape
from string import Template
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from gaitprior.body.edited import PointMass
from gaitprior.control.crowd import TRUNK
from gaitprior.control.humanoid import Humanoid
from gaitprior.control.terrain import Terrain
from gaitprior.control.trials import Walk
from gaitprior.viewer.player import STATIC, STEPS, gear_of, packed, payload, player_of, shape_of

_SHOWN = 3  # of the walks that end upright, and of those that do not
_SPACING_M, _HEIGHT_STEP_M = 0.06, 0.0005
_MARGIN_M = np.array([2.5, 1.0])  # of ground beyond the path, along and across it
_MEASURES = {
    "seconds": ("Time on its feet (s)", 1),
    "distance_m": ("Distance (m)", 1),
    "speed_mps": ("Speed (m/s)", 2),
    "centre_error_mm": ("Sway from the planned path (mm)", 0),
}
_NO_FORCES = 12  # curves: each foot's force and centre of pressure


def walks_html(
    humanoid: Humanoid, trials: pd.DataFrame, walks: Sequence[Walk], paragraphs: Iterable[str]
) -> str:
    """It opens with a walk that ends upright beside one that falls, if there are both."""
    ranks = trials.groupby("fell").cumcount()
    shown = trials.assign(rank=ranks)[ranks < _SHOWN].sort_values(["rank", "fell"])
    content = payload({}) | {
        "measures": list(_MEASURES.values()),
        "bodies": [shape_of(humanoid.body.without_muscles().model)],
        "gaits": [_entry(humanoid, trials.loc[i], walks[i]) for i in shown.index],
    }
    return Template((STATIC / "walks.html").read_text(encoding="utf-8")).substitute(
        paragraphs="\n".join(f"<p>{escape(text)}</p>" for text in paragraphs),
        player=player_of(content),
    )


def _entry(humanoid: Humanoid, trial: pd.Series, walk: Walk) -> dict[str, Any]:
    body, model = humanoid.body, humanoid.body.model
    positions = pd.DataFrame(walk.qpos, columns=humanoid.coordinates)
    positions = positions.assign(
        **{n: q for n, q in humanoid.welded_rad.items() if n not in positions}
    )
    path_m = positions[model.root_translations].to_numpy(copy=True)
    path_m[:, 1] = walk.terrain.hills(path_m[None, :, 0])[0]
    path_m[:, 2] = uniform_filter1d(path_m[:, 2], 25)  # or the view would sway with the body
    positions[model.root_translations] -= path_m
    counts = positions[list(model.coordinate)].to_numpy() / STEPS["positions"]
    centre_m = next(segment.mass_centre_m for segment in model.segments if segment.name == TRUNK)
    carried = PointMass(TRUNK, round(trial["payload_percent"] / 100 * model.mass_kg, 1), centre_m)
    ending = f"Falls {trial['fall_direction']}" if trial["fell"] else "Still upright"
    return {
        "label": f"{'falls' if trial['fell'] else 'upright'}/trial {trial['trial']}",
        "title": f"{ending} after {trial['seconds']:.1f} s and {trial['distance_m']:.1f} m",
        "failure": None,
        "speedMps": 0,
        "strideS": round(walk.time_s[-1] + walk.time_s[1], 4),
        "samples": len(counts),
        "body": 0,
        "repeats": False,
        "headingRad": 0,
        "markers": 0,
        "curves": packed(np.hstack([counts, np.zeros((len(counts), _NO_FORCES))])),
        "slopeRad": round(body.slope_rad, 4),
        "terrain": _terrain(walk.terrain, path_m),
        "gear": gear_of(replace(body, loads=(*body.loads, carried))),
        "measures": [round(trial[name], 3) for name in _MEASURES],
    }


def _terrain(terrain: Terrain, path_m: np.ndarray) -> dict[str, Any]:
    """In our axes, whose z is to the right."""
    corner_m, far_m = path_m[:, ::2].min(axis=0) - _MARGIN_M, path_m[:, ::2].max(axis=0) + _MARGIN_M
    x_m, z_m = (np.arange(*ends, _SPACING_M) for ends in zip(corner_m, far_m, strict=True))
    along_m, across_m = (grid.reshape(1, -1) for grid in np.meshgrid(x_m, z_m, indexing="ij"))
    heights_m = terrain.surface(along_m, -across_m)[0].reshape(len(x_m), len(z_m))
    return {
        "cornerM": corner_m.tolist(),
        "spacingM": _SPACING_M,
        "stepM": _HEIGHT_STEP_M,
        "along": len(x_m),
        "heights": packed(heights_m / _HEIGHT_STEP_M),
        "hillsM": terrain.hills(x_m[None])[0][0].round(4).tolist(),
        "shadeM": max(1.15 * float(np.ptp(terrain.bumps_m)), 0.03),
        "pathM": path_m.T.round(3).tolist(),
    }
