"""A page to draw on, the label of each column, and the look of each method and case."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from gaitprior.analysis.catalogue import MEASURES
from gaitprior.plots.style import WIDTH_IN, add_legend, add_notes, theme

LABELS = {name: measure.heading for name, measure in MEASURES.items()} | {
    "shape_error_deg": "Shape error (°)",
    "force_error_bw": "Force error (body weights)",
    "w2_angle_deg": "W2 of angles (°)",
    "w2_force_bw": "W2 of forces (body weights)",
    "iterations": "Iterations (count)",
}


class Style(NamedTuple):
    """How a method is drawn. Its dashes and its marker identify it without its colour."""

    color: str
    linestyle: Any
    marker: str

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.color, "linestyle": self.linestyle, "linewidth": 1.7}


# The colours are Okabe and Ito's. Leaving out the prior gives a lighter one of the same family.
_STYLES = {
    "improved": Style("#0072B2", "-", "o"),
    "improved_no_prior": Style("#56B4E9", (0, (3, 1)), "v"),
    "faithful": Style("#D55E00", (0, (7, 1)), "s"),
    "faithful_no_prior": Style("#E69F00", (0, (1, 1)), "^"),
    "faithful_effort": Style("#009E73", (0, (5, 1, 1, 1)), "D"),
    "faithful_no_task": Style("#CC79A7", (0, (3, 1, 1, 1, 1, 1)), "P"),
    "faithful_pelvis": Style("#882255", (0, (2, 1, 6, 1)), "X"),
    "improved_no_pelvis": Style("#332288", (0, (1, 2, 4, 2)), "p"),
    "first_default": Style("#444444", (0, (6, 2)), "X"),
    # The baselines.
    "regression": Style("#777777", (0, (2, 2)), "h"),
    "predsim_falisse2022": Style("#BBBBBB", (0, (4, 4)), "8"),
    "predsim_dhondt2024": Style("#999999", (0, (1, 3)), "d"),
}
_SPARE_COLORS = ("#332288", "#882255", "#117733", "#999933", "#AA4499", "#44AA99", "#661100")
_SPARE_DASHES = ((5, 3), (2, 3), (7, 2, 2, 2))
_SPARE_MARKERS = "Xp*<>"
# Tol's colours, so that a case of an experiment is not taken for a method.
_CASE_COLORS = ("#332288", "#CC6677", "#117733", "#999933", "#882255", "#44AA99", "#AA4499")
_CASE_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)))
_CASE_MARKERS = "osDvp"


def style_of(method: str) -> Style:
    """The same in every figure: a method that is not listed gets a style from its name."""
    # The three counts share no factor, so all their combinations occur.
    number = zlib.crc32(method.encode())
    color = _SPARE_COLORS[number % len(_SPARE_COLORS)]
    dashes = _SPARE_DASHES[number % len(_SPARE_DASHES)]
    marker = _SPARE_MARKERS[number % len(_SPARE_MARKERS)]
    return _STYLES.get(method, Style(color, (0, dashes), marker))


def style_of_case(number: int) -> Style:
    color, dashes, marker = (
        options[number % len(options)] for options in (_CASE_COLORS, _CASE_DASHES, _CASE_MARKERS)
    )
    return Style(str(color), dashes, str(marker))


@contextmanager
def page(
    height_in: float, *notes: str, legend_columns: int = 5, width_in: float = WIDTH_IN
) -> Iterator[Figure]:
    """A figure in the project's look. It gets a legend of all labels above, and `notes` below."""
    with theme():
        figure = Figure(figsize=(width_in, height_in), layout="constrained")
        yield figure
        add_legend(figure, legend_columns)
    add_notes(figure, notes)
