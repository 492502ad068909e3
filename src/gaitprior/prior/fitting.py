"""Settings that suit a corpus: who validates, and which channels there are to learn."""

import logging
import math
from collections.abc import Collection

import numpy as np
import pandas as pd

from gaitprior.base.channels import ARM_ANGLES, mirror_source, prior_channels
from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.data.corpus import Corpus
from gaitprior.formats.table import listing
from gaitprior.prior.settings import PriorSettings

VALIDATION_SHARE = 0.15

log = logging.getLogger(__name__)


def suited(settings: PriorSettings, corpus: Corpus, *, keep_arms: bool = False) -> PriorSettings:
    """The default validation people, who are the public corpus's, give way to this one's."""
    people = settings.validation_people
    if people == PriorSettings().validation_people and not {*people} <= {*corpus.people}:
        settings = settings.model_copy(update={"validation_people": choose_validation(corpus)})
    validating(corpus, settings)
    if absent := _absent_channels(corpus, settings, keep_arms):
        log.warning("the recordings lack, so the prior will not see: %s", listing(absent))
    return settings.model_copy(update={"without": (*settings.without, *absent)})


def validating(corpus: Corpus, settings: PriorSettings) -> pd.Series:
    """Which trials are the validation people's. A split is always by person."""
    for name in settings.validation_people:
        if name not in corpus.people:
            raise InputError(f"validation_people: {unknown('person', name, corpus.people)}")
    held_out = corpus.trials["person"].isin(settings.validation_people)
    if held_out.all():
        raise InputError("validation_people: nobody is left to train on")
    return held_out


def choose_validation(corpus: Corpus) -> tuple[str, ...]:
    """A share of each gait's people, those with the most channels first. Someone stays to train."""
    corpus = corpus.recorded
    known = (corpus.counts.groupby(corpus.trials["person"]).sum() > 0).sum(axis=1)
    shuffled = known.iloc[np.random.default_rng(0).permutation(len(known))]
    ranked = shuffled.sort_values(ascending=False, kind="stable").index
    gaits = [set(people) for _, people in corpus.trials.groupby("gait")["person"]]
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


def _absent_channels(corpus: Corpus, settings: PriorSettings, keep_arms: bool) -> tuple[str, ...]:
    """Those that all training people lack, or all validation people, with their mirror images."""
    training = {*corpus.people} - {*settings.validation_people}
    absent = _lacking(corpus, training, settings)
    absent |= _lacking(corpus, settings.validation_people, settings)
    absent |= {mirror_source(name)[0] for name in absent}
    kept = ARM_ANGLES if keep_arms else ()
    return tuple(name for name in settings.channels if name in absent and not name.startswith(kept))


def _lacking(corpus: Corpus, people: Collection[str], settings: PriorSettings) -> set[str]:
    counts = corpus.of(people).recorded.counts.sum()
    known = {"speed_mps": 1.0, **counts.where(counts > 0)}
    values = pd.Series(prior_channels(settings.channels, known), settings.channels)
    return set(values.index[values.isna()])
