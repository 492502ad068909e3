"""The look that all figures share, and how they are saved."""

import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

from gaitprior.base.errors import InputError
from gaitprior.base.storage import blank_seal, is_sealed, sealed, write_own

# Seaborn's colours for the colour-blind. Importing it would take a fifth of a whole command.
PALETTE = [
    *("#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc"),
    *("#ca9161", "#fbafe4", "#949494", "#ece133", "#56b4e9"),
]
PREDICTED, MEASURED = PALETTE[0], "#555555"
DPI = 150
# At this width the text is still legible when a README scales the figure down.
WIDTH_IN = 11.0

_THEME: dict[str, Any] = {
    "font.family": "DejaVu Sans",  # it comes with matplotlib, so every machine has it
    "font.size": 10.56,
    "axes.titlesize": "medium",
    **dict.fromkeys(("legend.fontsize", "xtick.labelsize", "ytick.labelsize"), 9.68),
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor"), ".15"),
    **dict.fromkeys(("xtick.color", "ytick.color"), ".15"),
    **dict.fromkeys(("xtick.major.size", "ytick.major.size", "lines.markersize"), 4.8),
    **dict.fromkeys(("xtick.major.width", "ytick.major.width", "axes.linewidth"), 1.0),
    **dict.fromkeys(("axes.spines.right", "axes.spines.top", "legend.frameon"), False),
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.axisbelow": True,
    "grid.color": ".8",
    "lines.linewidth": 1.2,
    "lines.solid_capstyle": "round",
    "patch.edgecolor": "white",
    "patch.force_edgecolor": True,
    "patch.linewidth": 0.8,
    "pdf.fonttype": 42,  # journals refuse the default Type 3 fonts
    "svg.hashsalt": "gaitprior",
}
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
    with style.context(_THEME, after_reset=True):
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
    unpacked: dict[str, Any] = {"pil_kwargs": {"compress_level": 0}} if suffix == ".png" else {}
    with theme():
        figure.savefig(file, format=suffix[1:], dpi=DPI, metadata=_METADATA[suffix], **unpacked)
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
        few = image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # An octree averages the white of the page with the palest greys.
    colors = np.reshape(few.getpalette() or [], (-1, 3))
    colors[colors.min(axis=1) >= 253] = 255
    few.putpalette(colors.ravel().tolist())
    few.save(indexed, "PNG", dpi=(DPI, DPI))
    return indexed.getvalue()
