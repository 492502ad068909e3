"""Corpora that lack some speeds or some people, to learn what a prediction owes to its data."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pydantic import Field

from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings
from gaitprior.data.corpus import Corpus
from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution
from gaitprior.plots.style import MEASURED, PALETTE
from gaitprior.prior.density import Prior
from gaitprior.prior.settings import PriorSettings
from gaitprior.study.blocks import BASELINE, DataAmount, Gap, Withheld
from gaitprior.study.experiment import Experiment
from gaitprior.study.figures.style import LABELS, page
from gaitprior.study.rows import is_emergent, measure_row

SPEED_BLUR_MPS = 0.05
PAPER_MINUTES = 58 * 60
_ERRORS = {name: LABELS[name] for name in ("shape_error_deg", "force_error_bw")}
_MARKERS = "osD^vP"


class Draw(Settings):
    """A share of the training people. For one seed, a smaller share is part of a larger one."""

    share: float
    seed: int


class Options(Settings):
    gaps: dict[str, Withheld] = Field({})
    draws: DataAmount | None = None


def plan(experiment: Experiment) -> None:
    """A prior for each reduced corpus, and its gaits after those of the whole corpus."""
    options, study, name = experiment.options(Options), experiment.plan, experiment.name
    if bool(options.gaps) == bool(options.draws):
        raise InputError("options: expected either 'gaps' or 'draws'")
    if study.study.corpus.b3d_folder:
        raise InputError("this needs the sheet's corpus, so leave out corpus.b3d_folder")
    rules: dict[str, Gap | Draw] = {}
    speeds: dict[str, Sequence[float | str]] = {}
    for corpus, gap in options.gaps.items():  # another speed must train nothing again
        rules[corpus], speeds[corpus] = Gap(**gap.model_dump(exclude={"speeds"})), gap.speeds
    if draws := options.draws:
        for seed, share in product(draws.seeds, sorted(draws.shares)):
            corpus = f"share={share}+seed={seed}"
            rules[corpus], speeds[corpus] = Draw(share=share, seed=seed), draws.speeds_mps
    speeds = {BASELINE: tuple(dict.fromkeys(v for own in speeds.values() for v in own))} | speeds

    method = experiment.method
    whole = {"corpus": study.corpus_of(method), "settings": study.study.methods[method].prior}
    priors = {n: experiment.prior(n, train_reduced, **whole, rule=r) for n, r in rules.items()}
    gaits = {
        n: [
            experiment.solve(
                f"{n}/speed={v}", experiment.scenario.replace(speed=v), prior=priors.get(n)
            )
            for v in own
        ]
        for n, own in speeds.items()
    }
    table = experiment.table(name, less_data_table, **whole, rules=rules, gaits=gaits)
    experiment.figure(name, plot_withheld if options.gaps else plot_data_amount, table=table)


def train_reduced(
    corpus: Corpus, settings: PriorSettings, rule: Gap | Draw
) -> tuple[Prior, pd.DataFrame]:
    from gaitprior.prior.training import train_prior  # torch is slow to import

    return train_prior(*reduced(corpus, settings, rule))


def less_data_table(
    corpus: Corpus,
    settings: PriorSettings,
    rules: dict[str, Gap | Draw],
    gaits: dict[str, list[Solution]],
    references: list[Reference],
) -> pd.DataFrame:
    """A row for each gait, by its prior's corpus. The whole corpus has no rule."""
    blank = {key: None for rule in rules.values() for key in _fields(rule)}
    corpora = {name: blank | _describe(corpus, settings, rules.get(name)) for name in gaits}
    return pd.DataFrame(
        {"corpus": name, **corpora[name], "speed": gait.scenario.speed}
        | {"speed_mps": gait.speed_mps, "emergent": is_emergent(gait)}
        | measure_row(gait, references)
        for name, own in gaits.items()
        for gait in own
    )


def _fields(rule: Gap | Draw | None) -> dict[str, Any]:
    if isinstance(rule, Gap):
        return {f"withheld_{key}": value for key, value in rule}
    return dict(rule or {})


def _describe(corpus: Corpus, settings: PriorSettings, rule: Gap | Draw | None) -> dict[str, Any]:
    from gaitprior.prior.sampling import split  # torch is slow to import

    training, validation = split(*(reduced(corpus, settings, rule) if rule else (corpus, settings)))
    trials = training.corpus.trials.assign(recorded=lambda t: t["frames"], weighted=training.chance)
    walks = trials[trials["gait"] == "walk"].groupby("speed_mps")[["recorded", "weighted"]].sum()
    return _fields(rule) | {
        "people": len(training.corpus.people),
        "minutes": training.corpus.minutes,
        "walking_minutes": training.corpus.where(trials["gait"] == "walk").minutes,
        **{f"commonest_{kind}_mps": commonest_speed_mps(walks[kind]) for kind in walks},
        "validation_people": " ".join(validation.corpus.people),
    }


def reduced(
    corpus: Corpus, settings: PriorSettings, rule: Gap | Draw
) -> tuple[Corpus, PriorSettings]:
    """What a rule leaves of a corpus, and the settings with validation people who are in it."""
    frames = corpus.frames
    if isinstance(rule, Gap):
        kept = ~_in_gap(frames, rule)
    else:
        training = frames[~frames["person"].isin(settings.validation_people)]
        kept = frames["person"].isin([*_drawn(training, rule), *settings.validation_people])
    left = corpus.where(corpus.trials["trial"].isin(frames["trial"][kept]))
    people = _validation_people(left.frames, settings.validation_people)
    return left, settings.model_copy(update={"validation_people": people})


def _in_gap(frames: pd.DataFrame, gap: Gap) -> pd.Series:
    inside = frames["speed_mps"].between(gap.from_mps, gap.to_mps)
    if gap.gait:
        inside &= frames["gait"] == gap.gait
    place = f"extras.withheld: {gap.from_mps:g} to {gap.to_mps:g} m/s"
    if not inside.any():
        raise InputError(f"{place}: the corpus has no such recording to withhold")
    for gait in sorted(set(frames["gait"])):
        if frames["person"][~inside & (frames["gait"] == gait)].nunique() < 2:
            raise InputError(f"{place}: fewer than two people are left who {gait}")
    return inside


def _drawn(frames: pd.DataFrame, draw: Draw) -> list[str]:
    """The share, rounded up, of those who walk, of those who run, and of those who do both."""
    gaits = frames.groupby("person")["gait"].agg(lambda own: " ".join(sorted(set(own))))
    random, drawn = np.random.default_rng(draw.seed), []
    for _, alike in gaits.groupby(gaits):
        count = math.ceil(round(draw.share * len(alike), 9))
        drawn += random.permutation(alike.index)[:count].tolist()
    return drawn


def _validation_people(frames: pd.DataFrame, usual: tuple[str, ...]) -> tuple[str, ...]:
    """Those of `usual` who are left. A gait without any gets its most briefly recorded person."""
    people = [person for person in usual if (frames["person"] == person).any()]
    for _, own in frames.groupby("gait")["person"]:
        if not own.isin(people).any() and own.nunique() > 1:
            people.append(str(own.groupby(own).size().idxmin()))
    return tuple(people)


def commonest_speed_mps(weight_by_speed: pd.Series) -> float:
    """The peak of the weights after a Gaussian blur, to 0.01 m/s."""
    speeds_mps = weight_by_speed.index.to_numpy()
    grid_mps = np.arange(100 * speeds_mps.max() + 1) / 100
    closeness = np.exp(-(((grid_mps[:, None] - speeds_mps) / SPEED_BLUR_MPS) ** 2) / 2)
    return float(grid_mps[(closeness @ weight_by_speed.to_numpy()).argmax()])


def plot_withheld(table: pd.DataFrame) -> Figure:
    """For each corpus, the errors at fixed speeds, and the chosen speed beside its commonest."""
    corpora = list(table["corpus"].unique())
    table = table.assign(place=table["corpus"].map(corpora.index))
    free = table["speed"] == "free"
    bounded = table["corpus"][free & (table["status"] == "converged") & ~table["emergent"]]
    at_bound = f"No speed emerged, as a bound is active: {', '.join(bounded)}."
    notes = _failures(table), at_bound if len(bounded) else ""
    with page(1.9 + 0.4 * len(corpora), *notes, legend_columns=0) as figure:
        *panels, last = figure.subplots(1, 3, sharey=True, width_ratios=(1, 1, 1.3))
        for axes, (error, label) in zip(panels, _ERRORS.items(), strict=True):
            for number, (speed_mps, own) in enumerate(table[~free].groupby("speed_mps")):
                axes.plot(own[error], own["place"], linestyle="", **_look(number, speed_mps))
            axes.set(xlabel=label, xlim=(0, 1.1 * axes.get_xlim()[1]))
            axes.locator_params(axis="x", nbins=5)
        _draw_chosen_speeds(last, table[free])
        for axes in figure.axes:
            axes.grid(axis="y", color="0.9")
        for axes in panels[0], last:
            if axes.get_legend_handles_labels()[0]:
                axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
        labels = [name.replace("_", " ") for name in corpora]
        last.set_yticks(range(len(corpora)), labels)
        last.set_ylim(len(corpora) - 0.5, -0.5)
    return figure


def _draw_chosen_speeds(axes: Axes, free: pd.DataFrame) -> None:
    for kind, marker in ("recorded", "|"), ("weighted", "x"):
        speeds_mps, label = free[f"commonest_{kind}_mps"], f"commonest, as {kind}"
        axes.plot(speeds_mps, free["place"], marker, color=MEASURED, ms=10, mew=1.5, label=label)
    chosen = free[free["emergent"]]
    axes.plot(chosen["speed_mps"], chosen["place"], "*", color=PALETTE[2], ms=12, label="chosen")
    axes.set_xlabel("Walking speed (m/s)")


def plot_data_amount(table: pd.DataFrame) -> Figure:
    """The errors against minutes of training data. A line joins the nested corpora of one seed."""
    key = "Each line is one draw of people, up to the whole corpus."
    with page(3.8, key, _failures(table)) as figure:
        for axes, (error, label) in zip(figure.subplots(1, 2), _ERRORS.items(), strict=True):
            for number, (speed_mps, own) in enumerate(table.groupby("speed_mps")):
                whole = own[own["seed"].isna()]
                for _, draw in own.groupby("seed"):
                    chain = pd.concat([draw, whole]).sort_values("minutes")
                    axes.plot(chain["minutes"], chain[error], **_look(number, speed_mps))
            axes.axvline(PAPER_MINUTES, color=MEASURED, linestyle=":", label="the paper's 58 h")
            axes.set(xscale="log", xlabel="Training data (minutes)", ylabel=label)
            axes.set_xlim(table["minutes"].min() / 1.5, 1.5 * PAPER_MINUTES)
            axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
            axes.xaxis.set_major_formatter("{x:g}")
    return figure


def _look(number: int, speed_mps: Any) -> dict[str, Any]:
    color, marker = (options[number % len(options)] for options in (PALETTE, _MARKERS))
    return {"color": color, "marker": marker, "markersize": 7, "label": f"{speed_mps:g} m/s"}


def _failures(table: pd.DataFrame) -> str:
    failed = table[table["status"] != "converged"]
    names = [f"{row.corpus} at speed {row.speed}" for row in failed.itertuples()]
    return f"Not converged: {'; '.join(names)}." if names else ""
