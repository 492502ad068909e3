"""How results show in a notebook."""

import base64
import io
from html import escape

from matplotlib.figure import Figure

from gaitprior.api.export import report_of
from gaitprior.ocp.solution import Solution
from gaitprior.plots.style import theme
from gaitprior.viewer.player import player_html

_SCREEN_DPI = 110
_PLAYER_HEIGHT_PX = 940


def solution_html(solution: Solution) -> str:
    """Its player and its report. A frame keeps the player's scripts and styles to itself."""
    label = "reconstruction" if solution.tracking else "prediction"
    page = f'<!doctype html><body style="font: 15px system-ui">{player_html({label: solution})}'
    style = f"width: 100%; height: {_PLAYER_HEIGHT_PX}px; border: 0; background: white"
    frame = f'<iframe title="The gait in 3D" sandbox="allow-scripts" style="{style}" '
    frame += f'srcdoc="{escape(page)}"></iframe>'
    return frame + image_html(report_of(solution), "The gait's report")


def image_html(figure: Figure, description: str) -> str:
    png = io.BytesIO()
    with theme():
        figure.savefig(png, format="png", dpi=_SCREEN_DPI)
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return f'<img alt="{escape(description)}" style="max-width: 100%" src="{source}">'
