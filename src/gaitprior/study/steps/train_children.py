from pathlib import Path

from gaitprior.api.train import train
from gaitprior.study.children import HELD_OUT


def run(sheet: Path, raw: Path, out: Path, start: str = "new") -> None:
    """Train a prior on the children who are not held out, as `gaitprior train` would."""
    train(sheet, out, start=start, hold_out=list(HELD_OUT), files=raw)
