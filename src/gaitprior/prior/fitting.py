"""Settings that suit a stored corpus: who validates, and which channels there are to learn."""

import logging
from collections.abc import Collection

import pandas as pd

from gaitprior.base.channels import ARM_ANGLES, mirror_source, prior_channels
from gaitprior.data.store import StoredCorpus
from gaitprior.formats.table import listing
from gaitprior.prior.people import choose_validation, validating
from gaitprior.prior.settings import PriorSettings

log = logging.getLogger(__name__)


def suited(
    settings: PriorSettings, corpus: StoredCorpus, *, keep_arms: bool = False
) -> PriorSettings:
    """The default validation people, who are the public corpus's, give way to this one's."""
    people = settings.validation_people
    if people == PriorSettings().validation_people and not {*people} <= {*corpus.people}:
        chosen = choose_validation(corpus.trials, corpus.counts)
        settings = settings.model_copy(update={"validation_people": chosen})
    validating(corpus.trials["person"], settings)
    if absent := _absent_channels(corpus, settings, keep_arms):
        log.warning("the recordings lack, so the prior will not see: %s", listing(absent))
    return settings.model_copy(update={"without": (*settings.without, *absent)})


def _absent_channels(
    corpus: StoredCorpus, settings: PriorSettings, keep_arms: bool
) -> tuple[str, ...]:
    """Those that all training people lack, or all validation people, with their mirror images."""
    training = {*corpus.people} - {*settings.validation_people}
    absent = _lacking(corpus, training, settings)
    absent |= _lacking(corpus, settings.validation_people, settings)
    absent |= {mirror_source(name)[0] for name in absent}
    kept = ARM_ANGLES if keep_arms else ()
    return tuple(name for name in settings.channels if name in absent and not name.startswith(kept))


def _lacking(corpus: StoredCorpus, people: Collection[str], settings: PriorSettings) -> set[str]:
    counts = corpus.of(people).counts.sum()
    known = {"speed_mps": 1.0, **counts.where(counts > 0)}
    values = pd.Series(prior_channels(settings.channels, known), settings.channels)
    return set(values.index[values.isna()])
