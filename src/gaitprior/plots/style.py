"""The look that all figures share, and how they are saved."""

import io
import textwrap
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import seaborn as sns
from matplotlib.figure import Figure
from PIL import Image

from gaitprior.base.errors import InputError
from gaitprior.base.storage import blank_seal, is_sealed, sealed, write_own

PALETTE = sns.color_palette("colorblind").as_hex()
PREDICTED, MEASURED = PALETTE[0], "#555555"
DPI = 150
# At this width the text is still legible when a README scales the figure down.
WIDTH_IN = 11.0

_SEAL = blank_seal("figure")
# Without the date and the library's version, equal figures give equal bytes.
_METADATA: dict[str, dict[str, Any]] = {
    ".png": {"Software": None},
    ".pdf": {"CreationDate": None, "Creator": None, "Producer": None, "Keywords": _SEAL},
    ".svg": {"Date": None, "Creator": None, "Keywords": [_SEAL]},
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


def add_legend(figure: Figure, columns: int = 5) -> None:
    """One legend above all panels, with each label once, in as many of `columns` as fit."""
    handles = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    for count in range(min(columns, len(handles)), 0, -1):
        legend = figure.legend(
            handles=handles.values(), loc="outside upper center", ncols=count, handlelength=3
        )
        if count == 1 or legend.get_window_extent().width <= figure.bbox.width:
            return
        legend.remove()


def add_notes(figure: Figure, notes: Sequence[str]) -> None:
    """Set sentences under a figure, which grows to hold them."""
    if lines := textwrap.wrap(" ".join(filter(None, notes)), int(14.5 * figure.get_figwidth())):
        figure.set_figheight(figure.get_figheight() + 0.15 * len(lines))
        with theme():
            figure.supxlabel("\n".join(lines), x=0.004, ha="left", fontsize=9, parse_math=False)


@contextmanager
def theme() -> Iterator[None]:
    """Draw inside this, on a bare `Figure`: it needs no display and changes no global state."""
    with mpl.rc_context():
        mpl.rcdefaults()
        own = {
            "axes.spines.right": False,
            "axes.spines.top": False,
            "legend.frameon": False,
            "pdf.fonttype": 42,  # journals refuse the default Type 3 fonts
            "svg.hashsalt": "gaitprior",
        }
        # The font comes with matplotlib, so every machine has it.
        sns.set_theme("paper", "ticks", PALETTE, font="DejaVu Sans", font_scale=1.1, rc=own)
        yield


def save_figure(figure: Figure, path: Path) -> None:
    """Write a .png, .pdf or .svg file atomically. It replaces only a figure that it wrote."""
    suffix, file = path.suffix.lower(), io.BytesIO()
    if suffix not in _METADATA:
        raise InputError(f"{path}: a figure's name must end in one of {', '.join(_METADATA)}")
    with theme():
        figure.savefig(file, format=suffix[1:], dpi=DPI, metadata=_METADATA[suffix])
    if suffix == ".png":
        write_own(path, _with_palette(file), is_own_png)
    else:
        write_own(path, sealed(file.getvalue(), "figure"), lambda old: is_sealed(old, "figure"))


def is_own_png(path: Path) -> bool:
    """Whether it has the form that `save_figure` gives, which an image editor does not keep."""
    try:
        with Image.open(path, formats=["PNG"]) as image:
            has_form = image.mode == "P" and [*image.info] == ["dpi"]
            has_form = has_form and round(image.info["dpi"][0]) == DPI
            image.verify()
    except (OSError, SyntaxError, Image.DecompressionBombError):
        return False
    return has_form and path.read_bytes()[-8:-4] == b"IEND"


def _with_palette(png: io.BytesIO) -> bytes:
    """A plot has few colours, so a palette more than halves its size, to no visible effect."""
    indexed = io.BytesIO()
    with Image.open(png) as image:
        image.convert("RGB").quantize().save(indexed, "PNG", dpi=(DPI, DPI))
    return indexed.getvalue()
