"""The look that all figures share, and how they are saved."""

import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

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
    """Write a figure atomically.

    Args:
        figure: A Matplotlib figure.
        path: A .png, .pdf or .svg file. An existing one is replaced only if it was written so.
    """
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
