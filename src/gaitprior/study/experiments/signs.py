"""Whether impaired muscles give the signs that textbooks describe. See docs/validation.md."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pydantic import Field, PositiveFloat, field_validator

from gaitprior.analysis.catalogue import MEASURES, measure
from gaitprior.base.grids import nest
from gaitprior.base.settings import Settings, unknown
from gaitprior.ocp.solution import Solution
from gaitprior.plots.style import MEASURED
from gaitprior.study.config import Name
from gaitprior.study.experiment import Experiment
from gaitprior.study.figures.style import page, style_of

_COST = "net_cost_of_transport"


class Sign(Settings):
    expected: Literal["rises", "falls"]
    by: PositiveFloat  # the least change that counts, in the measure's unit


class Impairment(Settings):
    key: str  # of the scenario, dotted: a factor that is 1 in the unedited body
    values: list[float] = Field(min_length=1)  # from mild to severe
    signs: dict[str, Sign] = Field(min_length=1)  # by measure

    @field_validator("signs")
    @classmethod
    def _check_measures(cls, signs: dict[str, Sign]) -> dict[str, Sign]:
        if odd := signs.keys() - MEASURES.keys():
            raise ValueError(unknown("measure", min(odd), MEASURES))
        return signs


class Options(Settings):
    impairments: dict[Name, Impairment] = Field(min_length=1)


def plan(experiment: Experiment) -> None:
    """Each severity is solved from the one before, and the mildest from the unedited walk."""
    impairments, name = experiment.options(Options).impairments, experiment.name
    unedited = experiment.solve(f"{name}/unedited", experiment.scenario)
    walks: dict[str, list[Path]] = {}
    for case, impairment in impairments.items():
        start = f"{name}/unedited"
        for value in impairment.values:
            scenario = experiment.scenario.replace(**nest(impairment.key, value))
            solve = f"{name}/{case}={value:g}"
            walks.setdefault(case, []).append(experiment.solve(solve, scenario, start=start))
            start = solve
    given = {"impairments": impairments, "unedited": unedited, "walks": walks}
    experiment.figure(name, plot_signs, table=experiment.table(name, signs_table, **given))


def signs_table(
    impairments: dict[str, Impairment], unedited: Solution, walks: dict[str, list[Solution]]
) -> pd.DataFrame:
    """A row for each impairment, sign and severity. A failed solve shows no sign."""
    return pd.DataFrame(
        {"impairment": case} | row
        for case, impairment in impairments.items()
        for row in _rows(impairment, [unedited, *walks[case]])
    )


def _rows(impairment: Impairment, walks: list[Solution]) -> Iterator[dict[str, Any]]:
    names = [*impairment.signs, _COST]
    rows = [measure(walk, names) if walk.converged else {} for walk in walks]
    values = pd.DataFrame(rows, columns=names, dtype=float)
    for name, sign in impairment.signs.items():
        own, cost = values[name], values[_COST]
        shown = (own - own[0]) * (1 if sign.expected == "rises" else -1)
        for step, value in enumerate(impairment.values, 1):
            yield {
                "key": impairment.key,
                "value": value,
                "status": walks[step].record.status,
                "measure": name,
                "expected": sign.expected,
                "least_change": sign.by,
                "unedited": own[0],
                "predicted": own[step],
                "has_sign": shown[step] >= sign.by,
                "grows": shown[step] > np.maximum(shown[step - 1], 0),
                _COST: cost[step],
                "net_cost_change_percent": 100 * (cost[step] / cost[0] - 1),
            }


def plot_signs(table: pd.DataFrame) -> Figure:
    """A column for each impairment: its signs, and below them its cost."""
    cases = dict(list(table.groupby("impairment", sort=False)))
    most = max(own["measure"].nunique() for own in cases.values())
    solves = table.drop_duplicates(["impairment", "value"])
    note = (
        f"{(solves['status'] == 'converged').sum()} of {len(solves)} solves converged. "
        "In the shaded range, a measure shows the textbook's sign."
    )
    line = style_of("improved").line | {"marker": "o"}
    with page(2.2 * (most + 1), note) as figure:
        grid = figure.subplots(most + 1, len(cases), sharex="col", squeeze=False)
        for column, (case, own) in zip(grid.T, cases.items(), strict=True):
            for axes, (name, rows) in zip(column, own.groupby("measure", sort=False), strict=False):
                first, entry = rows.iloc[0], MEASURES[str(name)]
                factors = [1, *rows["value"]]
                axes.plot(factors, [first["unedited"], *rows["predicted"]], **line)
                rises = first["expected"] == "rises"
                edge = first["unedited"] + first["least_change"] * (1 if rises else -1)
                if np.isfinite(edge):
                    axes.update_datalim([(1, 2 * edge - first["unedited"])])
                    axes.autoscale_view()
                    limits = axes.get_ylim()
                    axes.axhspan(edge, limits[int(rises)], color=MEASURED, alpha=0.15, linewidth=0)
                    axes.set_ylim(limits)
                axes.set_ylabel(f"{entry.label} ({entry.unit})", fontsize="small")
            column[0].set_title(str(case).replace("_", " ").capitalize())
            column[-1].axhline(0, color=MEASURED, linewidth=0.5)
            column[-1].plot(factors, [0, *rows["net_cost_change_percent"]], **line)
            column[-1].set_ylabel("Change of net cost (%)", fontsize="small")
            factor = first["key"].rpartition(".")[2].replace("_", " ").capitalize()
            column[-1].set(xlabel=f"{factor} (×)", xticks=[0, 0.5, 1])
            column[-1].set_xlim(1.05, min(factors) - 0.05)
    return figure
