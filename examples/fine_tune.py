"""Fine-tune the prior on eight children's walks, and predict a walk with it.

From the project's folder: python examples/fine_tune.py
It downloads 9 MB, and writes to results/example/. See docs/training.md.
"""

import logging
from pathlib import Path

import gaitprior
from gaitprior.data.download import fetch_all
from gaitprior.data.sources import load_sources

logging.basicConfig(format="%(message)s", level=logging.INFO)
raw, out = Path("results/raw"), Path("results/example")

# With your own recordings, only a sheet like config/children.csv is needed.
fetch_all(load_sources(Path("config")).files_of("liu2008"), raw)
prior = gaitprior.train("config/children.csv", out, files=raw, hold_out=["liu2008/GIL03"])
print((out / "scores.csv").read_text())

walk = gaitprior.simulate(speed=1.2, prior=prior)
gaitprior.export(walk, out / "walk")
print("{status}: {cadence_spm:.0f} steps/min".format_map(gaitprior.summarise(walk)))
