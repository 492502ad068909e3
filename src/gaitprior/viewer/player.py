"""The player's markup, style, scripts and data, joined into one fragment of HTML."""

import base64
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from gaitprior.analysis.catalogue import MEASURES, measure
from gaitprior.analysis.words import capitalised, part_in_words
from gaitprior.body.edited import EditedBody
from gaitprior.body.model import Model
from gaitprior.data.cycles import SAMPLES
from gaitprior.ocp.solution import Solution
from gaitprior.plots.body import Ball, flesh, size_of
from gaitprior.plots.muscles import COLORS, LEGEND_ACTIVATIONS, routes, shade
from gaitprior.plots.playback import ARROW_COLOR, ARROW_M_PER_BW, Playback, playback, title_of
from gaitprior.viewer import gear
from gaitprior.viewer.setup import edits_of, settings_of

STATIC = Path(__file__).parent / "static"
_FILES: tuple[str, ...] = "player.html", "player.css", "three.min.js", "body.js", "terrain.js"
_FILES += "differences.js", "player.js"
COMPARED = (
    *("speed_mps", "cadence_spm", "duty_factor", "step_width_m", "peak_force_bw"),
    *("forward_lean_deg", "net_cost_of_transport"),
)
# The step to which each kind of curve is rounded, in the order in which they are stored.
STEPS = {
    "positions": 0.001,
    "shades": 0.005,  # the root of activation, which is then good to two decimals
    "forces": 0.01,
    "centres": 0.002,
    "markers": 0.002,
}


def player_html(gaits: Mapping[str, Solution]) -> str:
    """Make a 3D player of gaits, as a fragment of HTML that needs no network.

    Args:
        gaits: Solutions by label. The first two are shown side by side, and the player's lists
            group the labels by their text before "/".

    A click on any element of the page that has the attribute `data-play="LABEL"` plays that gait
    in the first pane, and moves the view and the focus there.
    """
    return player_of(payload(gaits))


def player_of(content: Mapping[str, Any]) -> str:
    """The player of a `payload`."""
    markup, style, *scripts = ((STATIC / name).read_text(encoding="utf-8") for name in _FILES)
    data = json.dumps(content, separators=(",", ":"), allow_nan=False)
    ticks = (f'<span style="left:{shade(a):.1%}">{a:g}</span>' for a in LEGEND_ACTIVATIONS)
    return Template(markup).substitute(
        style=style,
        colors=",".join(COLORS),
        ticks="".join(ticks),
        arrow_color=ARROW_COLOR,
        arrow_m=ARROW_M_PER_BW,
        data=data.replace("<", "\\u003c"),  # or a label could end the script element
        scripts="\n".join(scripts),
    )


def payload(gaits: Mapping[str, Solution]) -> dict[str, Any]:
    """What the scripts in static/ read. Gaits whose bodies look the same share one."""
    bodies: list[dict[str, Any]] = []
    entries: list[dict[str, Any]] = []
    for label, solution in gaits.items():
        if (body := shape_of(solution.model)) not in bodies:
            bodies.append(body)
        motion, repeats = playback(solution), solution.is_periodic
        cadence = f", {120 / solution.stride_s:.0f} steps/min" if repeats else ""
        entries.append(
            {
                "label": label,
                "title": title_of(solution) + cadence,
                "failure": None if solution.converged else solution.record.status,
                "speedMps": round(solution.speed_mps, 4),
                "strideS": round(solution.stride_s, 4),
                "body": bodies.index(body),
                "repeats": repeats,
                "headingRad": round(motion.heading_rad, 3),
                "markers": motion.markers_m.shape[1],
                "curves": _curves(motion, list(body["muscles"])),
                "slopeRad": round(solution.scenario.slope_rad, 4),
                "gear": gear_of(solution.body),
                "edits": edits_of(solution),
                "settings": settings_of(solution),
                "measures": _measures(solution),
            }
        )
    _drop_shared([entry["settings"] for entry in entries])
    return {
        "samples": SAMPLES,
        "steps": STEPS,
        "style": {
            "colors": COLORS,
            "arrowColor": ARROW_COLOR,
            "arrowMPerBw": ARROW_M_PER_BW,
            "gearColors": gear.COLORS,
        },
        "measures": [[MEASURES[name].heading, MEASURES[name].decimals] for name in COMPARED],
        "bodies": bodies,
        "gaits": entries,
    }


def _measures(solution: Solution) -> list[float | None]:
    """A solve that failed has none."""
    values = measure(solution, COMPARED) if solution.converged else {}
    found = (values.get(name) for name in COMPARED)
    return [None if v is None or not np.isfinite(v) else round(v, 5) for v in found]


def _drop_shared(settings: list[dict[str, str]]) -> None:
    """What all gaits have in common can tell no two apart."""
    shared = set.intersection(*(set(own.items()) for own in settings)) if settings else set()
    for own in settings:
        for key, _ in shared:
            del own[key]


def gear_of(body: EditedBody) -> list[dict[str, Any]]:
    return [
        {"kind": kind, "name": name, "hulls": [_balls(hull) for hull in hulls]}
        for kind, name, hulls in gear.gear(body)
    ]


def _balls(balls: list[Ball]) -> list[list[Any]]:
    return [[b.segment, *(round(v, 4) for v in (*b.centre_m, b.radius_m))] for b in balls]


def shape_of(model: Model) -> dict[str, Any]:
    muscles = routes(model)
    return {
        "size": size_of(model),
        "coordinates": list(model.coordinate),
        "segments": [s.model_dump(include={"name", "parent", "joint"}) for s in model.segments],
        "flesh": [_balls(part.balls) for part in flesh(model, lean=bool(muscles))],
        "muscles": {name: _balls(part.balls) for name, part in muscles.items()},
        "names": {name: capitalised(part_in_words(name)) for name in muscles},
        "undrawn": [muscle.name for muscle in model.muscles if muscle.name not in muscles],
    }


def _curves(motion: Playback, muscles: list[str]) -> str:
    """The left side's curves repeat the right's, so they take almost no room."""
    curves = {
        "positions": motion.positions.to_numpy(),
        "shades": np.sqrt(motion.activations[muscles].clip(lower=0).to_numpy()),
        "forces": motion.forces_bw.reshape(SAMPLES, -1),
        "centres": motion.centres_m.reshape(SAMPLES, -1),
        "markers": motion.markers_m.reshape(SAMPLES, -1),
    }
    return packed(np.hstack([curves[kind] / step for kind, step in STEPS.items()]))


def packed(counts: np.ndarray) -> str:
    """Column after column, as 16-bit differences between rows, deflated."""
    counts = counts.round().clip(-(2**14) + 1, 2**14 - 1)
    differences = np.diff(counts, axis=0, prepend=0).T.astype("<i2")
    return base64.b64encode(zlib.compress(differences.tobytes())).decode()
