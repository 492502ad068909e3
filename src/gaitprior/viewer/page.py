"""The page that `gaitprior view` writes: the player, and each run's figures and convergence."""

import os
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from gaitprior.analysis.summary import summarise
from gaitprior.analysis.words import part_in_words
from gaitprior.ocp.solution import Solution
from gaitprior.viewer.player import STATIC, player_html

_FIGURES = {
    "Gait": "{gait}",
    "Speed (m/s)": "{speed_mps:.2f}",
    "Cadence (steps/min)": "{cadence_spm:.0f}",
    "Duty factor": "{duty_factor:.2f}",
    "Peak force (body weights)": "{peak_force_bw:.2f}",
    "Cost of transport (J/kg/m)": "{cost_of_transport:.2f}",
    "Prior surprise": "{prior_surprise:.1f}",
}
_CONVERGENCE = {
    "Status": "{status}",
    "Iterations": "{iterations}",
    "Time (s)": "{solve_seconds:.1f}",
    "Largest violation": "{max_constraint_violation:.1e}",
    "Worst constraint": "{worst}",
    "Active bounds": "{bounds}",
    "Saturated muscles": "{saturated}",
}


def load_runs(paths: Sequence[Path]) -> dict[str, Solution]:
    """Solutions or their folders, each labelled by its path below the folder that holds all."""
    solutions = {path.resolve(): Solution.load(path) for path in paths}
    common = os.path.commonpath([path.parent for path in solutions])
    return {path.relative_to(common).as_posix(): solution for path, solution in solutions.items()}


def page_html(runs: Mapping[str, Solution]) -> str:
    cells = {label: _cells(solution) for label, solution in runs.items()}
    page = Template((STATIC / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape(next(iter(runs))),
        player=player_html(runs),
        figures=_table(_FIGURES, cells),
        convergence=_table(_CONVERGENCE, cells),
    )
    return page.encode(errors="replace").decode()  # a folder's name need not be valid UTF-8


def _cells(solution: Solution) -> dict[str, Any]:
    summary = summarise(solution)
    return summary | {
        "worst": next(iter(summary["worst_constraints"]), "none"),
        "bounds": ", ".join(summary["active_bounds"]) or "none",
        "saturated": "; ".join(map(part_in_words, summary["saturated_muscles"])) or "none",
    }


def _filled(style: str, cells: Mapping[str, Any]) -> str:
    """Empty for what a reconstruction without a whole stride lacks."""
    return "" if cells[style.strip("{}").partition(":")[0]] is None else style.format_map(cells)


def _table(columns: Mapping[str, str], runs: Mapping[str, Mapping[str, Any]]) -> str:
    """On a narrow screen, each cell has a line of its own, after its `data-label`."""
    rows = [f"<thead><tr>{''.join(f'<th>{name}</th>' for name in ['Run', *columns])}</tr></thead>"]
    for label, cells in runs.items():
        mark = "" if cells["status"] == "converged" else ' class="failed"'
        button = f'<button data-play="{escape(label)}">{escape(label)}</button>'
        values = "".join(
            f'<td data-label="{name}">{escape(_filled(style, cells))}</td>'
            for name, style in columns.items()
        )
        rows.append(f"<tr{mark}><td>{button}</td>{values}</tr>")
    return "\n".join(rows)
