"""Who validates a prior. A split is always by person."""

import math

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.prior.settings import PriorSettings

VALIDATION_SHARE = 0.15


def validating(person: pd.Series, settings: PriorSettings) -> np.ndarray:
    """Which rows are the validation people's."""
    people = set(person)
    for name in settings.validation_people:
        if name not in people:
            raise InputError(f"validation_people: {unknown('person', name, people)}")
    held_out = person.isin(settings.validation_people).to_numpy()
    if held_out.all():
        raise InputError("validation_people: nobody is left to train on")
    return held_out


def choose_validation(trials: pd.DataFrame, counts: pd.DataFrame) -> tuple[str, ...]:
    """A share of each gait's people, those with the most channels first. Someone stays to train."""
    known = (counts.groupby(trials["person"]).sum() > 0).sum(axis=1)
    shuffled = known.iloc[np.random.default_rng(0).permutation(len(known))]
    ranked = shuffled.sort_values(ascending=False, kind="stable").index
    gaits = [set(people) for _, people in trials.groupby("gait")["person"]]
    chosen: set[str] = set()
    for people in gaits:
        for person in ranked:
            wanted = len(chosen & people) < math.ceil(VALIDATION_SHARE * len(people))
            if wanted and person in people and all(own - chosen - {person} for own in gaits):
                chosen.add(person)
    if not chosen:
        raise InputError(
            "a prior needs two people or more in one gait, as one of them must validate it; "
            f"these are left: {', '.join(sorted(ranked))}"
        )
    return tuple(sorted(chosen))
