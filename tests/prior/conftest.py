import numpy as np
import pandas as pd
import pytest

from gaitprior.base.channels import ANGLES, ARM_ANGLES, RATES
from gaitprior.data.corpus import RATE_HZ, SIGNAL_COLUMNS, Corpus
from gaitprior.prior.settings import PriorSettings
from gaitprior.prior.training import train_prior

TRIALS = [  # person, gait, seconds
    ("lab/ann", "walk", 2),
    ("lab/ann", "run", 3),
    ("lab/bob", "walk", 1),
    ("lab/cat", "run", 3),
    ("lab/armless", "walk", 30),
    ("lab/val", "walk", 3),
    ("lab/val", "run", 9),
]


@pytest.fixture(scope="session")
def trials():
    """Sinusoids of one phase, larger in running, with an offset for each trial."""
    random = np.random.default_rng(0)
    lags, found = random.uniform(0, 2 * np.pi, len(SIGNAL_COLUMNS)), []
    for person, gait, seconds in TRIALS:
        time_s = np.arange(seconds * RATE_HZ) / RATE_HZ
        values = {"walk": 0.3, "run": 0.6}[gait] * np.sin(2 * np.pi * time_s[:, None] + lags)
        values += random.normal(0.2, 0.02, len(lags))
        table = pd.DataFrame(values, time_s, SIGNAL_COLUMNS, dtype=np.float32)
        if person == "lab/armless":
            table[[name for name in ANGLES + RATES if name.startswith(ARM_ANGLES)]] = np.nan
        labels = {"dataset": "lab", "person": person, "trial": gait, "speed_mps": 2.0, "gait": gait}
        found.append((table, labels))
    return found


@pytest.fixture(scope="session")
def corpus(trials):
    return Corpus.gather(trials, images=True)


@pytest.fixture(scope="session")
def edited(trials):
    """The corpus, with `edit` applied to the signals of one person."""

    def build(person, edit):
        changed = [(edit(s) if row["person"] == person else s, row) for s, row in trials]
        return Corpus.gather(changed, images=True)

    return build


@pytest.fixture(scope="session")
def settings():
    return PriorSettings(
        encoder_widths=(32, 20, 16),
        decoder_widths=(24, 32),
        latents=6,
        epochs=4,
        steps_per_epoch=100,
        batch_size=64,
        learning_rate=5e-3,
        validation_people=("lab/val",),
    )


@pytest.fixture(scope="session")
def trained(corpus, settings):
    return train_prior(corpus, settings)


@pytest.fixture(scope="session")
def prior(trained):
    return trained[0]
