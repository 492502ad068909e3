"""A sweep's measures against its first key, at the width of a journal's page."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

from gaitprior.analysis.catalogue import MEASURES
from gaitprior.analysis.words import capitalised, heading, part_in_words, words_and_unit
from gaitprior.plots.style import PALETTE, add_legend, add_notes, theme

_WIDTH_IN, _ROW_HEIGHT_IN, _COLUMNS = 7.1, 2.1, 3
_LABEL_WIDTH = 30  # characters
_SMALL: Any = dict.fromkeys(
    ("font.size", "legend.fontsize", "xtick.labelsize", "ytick.labelsize"), 8
)
_MARKERS = "osD^vP"
_OF_PARTS = {"loads": "load", "springs": "spring", "exoskeletons": "motor", "cuffs": "cuff"}


def plot_sweep(table: pd.DataFrame, keys: Sequence[str], measures: Sequence[str]) -> Figure:
    """A panel for each measure, and a line for each combination of the other keys and each side."""
    keys = [key for key in keys if table[key].nunique() > 1] or keys[:1]
    (first, *others), columns = keys, min(_COLUMNS, len(measures))
    is_numeric = pd.api.types.is_numeric_dtype(table[first])
    codes, names = pd.factorize(table[first])
    table = table.assign(place=table[first] if is_numeric else codes).sort_values("place")
    is_ordered = len(others) == 1 and pd.api.types.is_numeric_dtype(table[others[0]])
    series = list(table.groupby(others, sort=is_ordered)) if others else [((), table)]
    shades = colormaps["viridis"](np.linspace(0, 0.85, len(series)))
    rows = math.ceil(len(measures) / columns)
    with theme(), rc_context(_SMALL | {"text.parse_math": False}):
        size_in = _WIDTH_IN * max(columns, 1.5) / _COLUMNS, _ROW_HEIGHT_IN * rows + 0.4
        figure = Figure(figsize=size_in, layout="constrained")
        for place, name in enumerate(measures, 1):
            axes = figure.add_subplot(rows, columns, place)
            for number, (_, own) in enumerate(series):
                setting = [_setting(key, own[key].iloc[0]) for key in others]
                color = shades[number] if is_ordered else PALETTE[number % len(PALETTE)]
                for side, line in own.groupby("side", sort=False):
                    if side == "left" and not (name in MEASURES and MEASURES[name].legs):
                        continue  # a measure of the whole body
                    axes.plot(
                        line["place"],
                        line[name].astype(float),
                        color=color,
                        linestyle=("--" if side == "left" else "-") if is_numeric else "",
                        marker=_MARKERS[number % len(_MARKERS)],
                        markersize=4,
                        markerfacecolor="white" if side == "left" else color,
                        label=", ".join(setting) if side != "left" else "",
                    )
            axes.set_ylabel(heading(name))
            if not is_numeric:
                slanted: dict[str, Any] = {"rotation": 30, "ha": "right", "parse_math": False}
                axes.set_xticks(range(len(names)), map(str, names), **slanted)
                axes.set_xlim(-0.5, len(names) - 0.5)
            if place > len(measures) - columns:
                axes.set_xlabel(textwrap.fill(_axis_label(first), _LABEL_WIDTH))
        add_legend(figure)
    notes = ["Filled: right leg. Hollow: left."] if "left" in {*table["side"]} else []
    if failed := table.query("status != 'converged'")["name"].nunique():
        notes.append(f"{failed} of {table['name'].nunique()} solves did not converge.")
    add_notes(figure, notes)
    return figure


def _in_words(key: str) -> tuple[str, str]:
    """`body.loads.torso.mass_kg` is "trunk load: mass" and "kg"."""
    match key.split("."):
        case ["speed"]:
            return "speed", "m/s"
        case ["body", section, part, setting]:
            words, unit = words_and_unit(setting)
            return (
                f"{part_in_words(part)} {_OF_PARTS.get(section, '')}".strip() + f": {words}",
                unit,
            )
        case ["weights", term]:
            return f"weight of {term.replace('_', ' ')}", ""
    return words_and_unit(key.removeprefix("body."))


def _axis_label(key: str) -> str:
    words, unit = _in_words(key)
    return capitalised(words) + (f" ({unit})" if unit else "")


def _setting(key: str, value: object) -> str:
    words, unit = _in_words(key)
    return f"{words} {value}" if isinstance(value, str) else f"{words} {value:g} {unit}".strip()
