"""The training corpus: frames of measured gait in the one convention, and where each came from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from gaitprior.base.channels import ANGLES, FORCES, PELVIS_ANGLES, RATES, mirror_source
from gaitprior.base.storage import load_arrays, save_arrays

RATE_HZ = 100
SIGNAL_COLUMNS = (*ANGLES, *RATES, *FORCES, *PELVIS_ANGLES)
FRAME_COLUMNS = ("dataset", "person", "trial", "speed_mps", "gait", "mirrored", "time_s")
_TEXT_COLUMNS = ("dataset", "person", "trial", "gait")
_VERSION = 1


@dataclass(frozen=True, eq=False)
class Corpus:
    """Two tables with one row per frame, sampled at `RATE_HZ`.

    `signals` holds `SIGNAL_COLUMNS` as float32 (rad, rad/s, body weights), NaN where unknown.
    `frames` holds `FRAME_COLUMNS`; `gait` is "walk" or "run", and `time_s` is the trial's clock.
    """

    signals: pd.DataFrame
    frames: pd.DataFrame

    def save(self, path: Path) -> None:
        arrays: dict[str, np.ndarray] = {"signals": self.signals.to_numpy(np.float32)}
        labels = {}
        for name in FRAME_COLUMNS:
            if name in _TEXT_COLUMNS:
                codes, values = pd.factorize(self.frames[name])
                arrays[name], labels[name] = codes.astype(np.int32), values.tolist()
            else:
                arrays[name] = self.frames[name].to_numpy()
        meta = {"columns": self.signals.columns.tolist(), "labels": labels}
        save_arrays(path, arrays, meta, kind="corpus", version=_VERSION)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, meta = load_arrays(path, kind="corpus", version=_VERSION)
        for name, values in meta["labels"].items():
            arrays[name] = np.array(values)[arrays[name]]
        return cls(
            signals=pd.DataFrame(arrays["signals"], columns=meta["columns"]),
            frames=pd.DataFrame({name: arrays[name] for name in FRAME_COLUMNS}),
        )


def mirror(signals: pd.DataFrame) -> pd.DataFrame:
    """The same frames with left and right exchanged."""
    sources = {name: mirror_source(name) for name in signals.columns}
    return pd.DataFrame({name: sign * signals[source] for name, (source, sign) in sources.items()})
