"""The player's markup, style, scripts and data, joined into one fragment of HTML."""

import json
from collections.abc import Mapping
from pathlib import Path
from string import Template

from gaitprior.ocp.solution import Solution
from gaitprior.plots.muscles import COLORS, LEGEND_ACTIVATIONS, shade
from gaitprior.plots.playback import ARROW_COLOR, ARROW_M_PER_BW
from gaitprior.viewer.payload import payload

STATIC = Path(__file__).parent / "static"
_FILES = ("player.html", "player.css", "three.min.js", "body.js", "player.js")


def player_html(gaits: Mapping[str, Solution]) -> str:
    """Make a 3D player of gaits, as a fragment of HTML that needs no network.

    Args:
        gaits: Solutions by label. The first two are shown side by side, and the player's lists
            group the labels by their text before "/".

    A click on any element of the page that has the attribute `data-play="LABEL"` shows that gait,
    and scrolls to the player.
    """
    markup, style, *scripts = ((STATIC / name).read_text(encoding="utf-8") for name in _FILES)
    data = json.dumps(payload(gaits), separators=(",", ":"), allow_nan=False)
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
