from pathlib import Path

from gaitprior.base.storage import write_table
from gaitprior.data.corpus import Corpus
from gaitprior.prior.fitting import suited
from gaitprior.prior.settings import PriorSettings
from gaitprior.prior.training import train_prior


def run(corpus: Path, settings: str, prior: Path, losses: Path, stored: bool = False) -> None:
    """Train a prior. The settings are suited to a `stored` corpus, which is not the sheet's."""
    given, loaded = PriorSettings.model_validate_json(settings), Corpus.load(corpus)
    trained, table = train_prior(loaded, suited(given, loaded) if stored else given)
    trained.save(prior)
    write_table(losses, table)
