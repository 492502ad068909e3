"""The report's table of what a clinician reads."""

import math

from matplotlib.figure import SubFigure

from gaitprior.analysis.catalogue import MEASURES, measure, shown_in
from gaitprior.ocp.solution import Solution

_BLOCKS, _LINE_IN, _VALUE_WIDTH = 3, 0.18, 8


def measures_height_in() -> float:
    return _LINE_IN * (_lines_per_block() + 1.5)


def draw_measures(strip: SubFigure, solution: Solution, baseline: Solution | None) -> None:
    """One text for each block, since a text for each cell takes as long as a row of panels."""
    heading, *lines = measure_lines(solution, baseline)
    for number in range(_BLOCKS):
        block = lines[number * _lines_per_block() :][: _lines_per_block()]
        text = "\n".join([heading, *block])
        size = min(8.5, 490 / len(heading))  # as large as fits its third of the page
        strip.text(0.01 + number / _BLOCKS, 0.95, text, va="top", family="monospace", size=size)


def measure_lines(solution: Solution, baseline: Solution | None) -> list[str]:
    """A heading, and a line for each measure. One of the whole body stands in the first column."""
    names = shown_in("report")
    columns = {"edited" if baseline else "": measure(solution, names, "r")}
    if solution.scenario.full_cycle:
        left = measure(solution, (name for name in names if MEASURES[name].legs), "l")
        columns = {"right": next(iter(columns.values())), "left": left}
    if baseline:
        columns["unedited"] = measure(baseline, names, "r")
    rows = [["", *columns]]
    for name in names:
        cells = (_cell(name, column[name]) if name in column else "" for column in columns.values())
        rows.append([MEASURES[name].heading, *cells])
    width = max(len(label) for label, *_ in rows)
    return [
        label.ljust(width) + "".join(cell.rjust(_VALUE_WIDTH + 1) for cell in cells)
        for label, *cells in rows
    ]


def _cell(name: str, value: float | None) -> str:
    return "none" if value is None else f"{value:z.{MEASURES[name].decimals}f}"


def _lines_per_block() -> int:
    return math.ceil(len(shown_in("report")) / _BLOCKS)
