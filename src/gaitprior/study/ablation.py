"""Corpora that lack some speeds or some people, to learn what a prediction owes to its data."""

import math

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings
from gaitprior.data.corpus import Corpus
from gaitprior.prior.settings import PriorSettings
from gaitprior.study.extras import Gap

SPEED_BLUR_MPS = 0.05


class Draw(Settings):
    """A share of the training people. For one seed, a smaller share is part of a larger one."""

    share: float
    seed: int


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
