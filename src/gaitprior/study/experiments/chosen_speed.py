"""The speed and cadence that an adult and children choose. See docs/validation.md."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pydantic import Field

from gaitprior.analysis.catalogue import measure
from gaitprior.analysis.size import stature_m
from gaitprior.api.scale_model import scale_model
from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, unknown
from gaitprior.body.model import Model
from gaitprior.body.scaling import Size
from gaitprior.data.references import Reference
from gaitprior.data.trials import Entry, read_rows
from gaitprior.ocp.solution import Solution
from gaitprior.plots.style import MEASURED
from gaitprior.study.config import Name
from gaitprior.study.datasets.chosen_speeds import (
    SCHWARTZ_FILE,
    Pace,
    fukuchi2018_pace,
    schwartz2008_pace,
)
from gaitprior.study.datasets.trends import FUKUCHI_FILE
from gaitprior.study.experiment import Experiment
from gaitprior.study.experiments.children import child, stride
from gaitprior.study.figures.style import page, style_of

_ADULT_LIMIT_PERCENT, _CHILD_LIMIT_PERCENT = 8, 15
_LABELS = {"speed_mps": "Chosen speed (m/s)", "cadence_spm": "Chosen cadence (steps/min)"}


class Options(Settings):
    sheet: Path = Path("config/children.csv")
    trials: tuple[str, ...] = ()  # of the sheet: children's walks at their free speeds
    sizes: dict[Name, Size] = Field({})  # of further children, who have no trial


def plan(experiment: Experiment) -> None:
    options, study, name = experiment.options(Options), experiment.plan, experiment.name
    entries = {entry.name: entry for entry in read_rows(options.sheet, Entry).values()}
    if missing := [trial for trial in options.trials if trial not in entries]:
        raise InputError(f"options: trials: {unknown('trial', missing[0], entries)}")
    files = [entries[trial].angle_file for trial in options.trials]
    raw = experiment.data([FUKUCHI_FILE, SCHWARTZ_FILE, *files])

    bodies, strides = {}, {}
    for case, size in options.sizes.items():
        bodies[case] = experiment.body(f"{name}/{case}", sized, model=study.model, size=size)
    for trial in options.trials:
        own = {"sheet": options.sheet, "raw": raw, "trial": trial}
        bodies[trial] = body = experiment.body(f"{name}/{trial}", child, **own, model=study.model)
        files = [f"data/{body}/stride.safetensors", f"data/{body}/speed.json"]
        strides[trial] = [study.add(f"stride_{body}", stride, files, **own)]

    scenario = experiment.scenario.replace(speed="free")
    adult = experiment.solve(f"{name}/adult", scenario)
    walks = {case: experiment.solve(body, scenario, body=body) for case, body in bodies.items()}
    table = experiment.table(
        name, pace_table, adult=adult, children=walks, strides=strides, raw=raw
    )
    experiment.figure(name, plot_paces, table=table)


def sized(model: Model, size: Size) -> Model:
    return scale_model(model, height_m=size.height_m, mass_kg=size.mass_kg)


def pace_table(
    adult: Solution, children: dict[str, Solution], strides: dict[str, list[Reference]], raw: Path
) -> pd.DataFrame:
    """A row for each body and source of measurements. A failed solve keeps its rows."""
    usual = fukuchi2018_pace(raw, stature_m(adult.model))
    rows = [_row("adult", adult, "fukuchi2018", usual, _ADULT_LIMIT_PERCENT)]
    for name, walk in children.items():
        paces = {"schwartz2008": schwartz2008_pace(raw, stature_m(walk.model))}
        if name in strides:
            [own] = strides[name]
            paces["own trial"] = Pace(own.speed_mps, own.cadence_spm)
        rows += [_row(name, walk, *each, _CHILD_LIMIT_PERCENT) for each in paces.items()]
    return pd.DataFrame(rows)


def _row(body: str, walk: Solution, source: str, measured: Pace, limit: float) -> dict[str, Any]:
    predicted = np.full(2, np.nan)
    if walk.converged:
        predicted[:] = walk.speed_mps, measure(walk, ["cadence_spm"])["cadence_spm"]
    errors = 100 * (predicted / measured - 1)
    return {
        "body": body,
        "stature_m": stature_m(walk.model),
        "mass_kg": walk.model.mass_kg,
        "status": walk.record.status,
        "source": source,
        **dict(zip(Pace._fields, predicted, strict=True)),
        **{f"measured_{name}": value for name, value in measured._asdict().items()},
        "speed_error_percent": errors[0],
        "cadence_error_percent": errors[1],
        "limit_percent": limit,
        "within_limit": (abs(errors) <= limit).all(),
    }


def plot_paces(table: pd.DataFrame) -> Figure:
    bodies, ours = table.drop_duplicates("body"), style_of("improved")
    with page(3.6, "A bar spans the target around a measured value.") as figure:
        for axes, (name, label) in zip(figure.subplots(1, 2), _LABELS.items(), strict=True):
            for marker, (source, own) in zip("s^D", table.groupby("source"), strict=False):
                measured = own[f"measured_{name}"]
                reach = measured * own["limit_percent"] / 100
                look = {"color": MEASURED, "markerfacecolor": "white", "elinewidth": 0.7}
                axes.errorbar(own["stature_m"], measured, reach, fmt=marker, label=source, **look)
            points = bodies["stature_m"], bodies[name]
            axes.plot(*points, ours.marker, color=ours.color, label="predicted", zorder=3)
            axes.set(xlabel="Stature (m)", ylabel=label)
    return figure
