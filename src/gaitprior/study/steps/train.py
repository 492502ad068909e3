from pathlib import Path

from gaitprior.base.storage import write_table
from gaitprior.data.corpus import Corpus
from gaitprior.data.store import StoredCorpus
from gaitprior.prior.fitting import suited
from gaitprior.prior.settings import PriorSettings
from gaitprior.prior.training import train_prior


def run(corpus: Path, settings: str, prior: Path, losses: Path, stored: bool = False) -> None:
    """Train a prior, on a corpus in memory or on a stored one."""
    given = PriorSettings.model_validate_json(settings)
    if stored:
        on_disk = StoredCorpus.load(corpus)
        trained, table = train_prior(on_disk, suited(given, on_disk))
    else:
        trained, table = train_prior(Corpus.load(corpus), given)
    trained.save(prior)
    write_table(losses, table)
