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
def corpus():
    """Sinusoids of one phase, larger in running, with an offset for each trial."""
    random = np.random.default_rng(0)
    lags = random.uniform(0, 2 * np.pi, len(SIGNAL_COLUMNS))
    signals, frames = [], []
    for person, gait, seconds in TRIALS:
        time_s = np.arange(seconds * RATE_HZ) / RATE_HZ
        for mirrored in (False, True):
            phase = 2 * np.pi * time_s[:, None] + lags + np.pi * mirrored
            values = {"walk": 0.3, "run": 0.6}[gait] * np.sin(phase)
            values += random.normal(0.2, 0.02, len(lags))
            table = pd.DataFrame(values, columns=SIGNAL_COLUMNS, dtype=np.float32)
            if person == "lab/armless":
                table[[name for name in ANGLES + RATES if name.startswith(ARM_ANGLES)]] = np.nan
            signals.append(table)
            labels = {"dataset": "lab", "person": person, "trial": gait, "speed_mps": 2.0}
            frames.append(
                pd.DataFrame(labels | {"gait": gait, "mirrored": mirrored, "time_s": time_s})
            )
    return Corpus(pd.concat(signals, ignore_index=True), pd.concat(frames, ignore_index=True))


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
