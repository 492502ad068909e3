"""A corpus on disk, of any size: only its table of trials is ever in memory as a whole."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.base.storage import atomic_path, load_arrays, require_file, save_arrays
from gaitprior.data.build import Outcome
from gaitprior.data.corpus import SIGNAL_COLUMNS

LABELS = ("dataset", "person", "trial", "gait", "speed_mps")
_FRAME = np.dtype(("<f4", len(SIGNAL_COLUMNS)))
_KIND, _VERSION = "stored-corpus", 1


@dataclass(frozen=True, eq=False)
class StoredCorpus:
    """An index at `path`, and beside it the frames of `SIGNAL_COLUMNS`, without mirror images.

    The tables have a row for each trial. `trials` has `LABELS`, its `first` frame and its number
    of `frames`; `sums` and `counts` are those of each signal's known values.
    """

    path: Path
    trials: pd.DataFrame
    sums: pd.DataFrame
    counts: pd.DataFrame
    mirror: bool  # whether training also draws mirror images

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, meta = load_arrays(path, kind=_KIND, version=_VERSION)
        trials = pd.DataFrame(meta["trials"])
        require_file(frames_path(path))
        if frames_path(path).stat().st_size != trials["frames"].sum() * _FRAME.itemsize:
            raise InputError(f"{frames_path(path)}: not the frames that {path.name} lists")
        sums, counts = (pd.DataFrame(arrays[n], columns=SIGNAL_COLUMNS) for n in ("sums", "counts"))
        return cls(path, trials, sums, counts, meta["mirror"])

    @property
    def people(self) -> tuple[str, ...]:
        return tuple(sorted(self.trials["person"].unique()))

    def of(self, people: Collection[str]) -> Self:
        rows = self.trials["person"].isin(people)
        return replace(
            self, trials=self.trials[rows], sums=self.sums[rows], counts=self.counts[rows]
        )

    def read(self, first: np.ndarray, frames: np.ndarray) -> pd.DataFrame:
        """Runs of frames, joined. They are read, as a memory map would count towards a limit."""
        content = bytearray()
        with frames_path(self.path).open("rb", buffering=0) as file:
            for start, count in zip(first.tolist(), frames.tolist(), strict=True):
                file.seek(start * _FRAME.itemsize)
                content += file.read(count * _FRAME.itemsize)
        return pd.DataFrame(np.frombuffer(content, _FRAME), columns=SIGNAL_COLUMNS)


def frames_path(path: Path) -> Path:
    return path.with_suffix(".frames")


def store_corpus(outcomes: Iterable[Outcome], path: Path, *, mirror: bool) -> pd.DataFrame:
    """Write each trial as it comes, and return the report. Without frames, there is no index."""
    report, trials, sums, counts, first = [], [], [], [], 0
    path.unlink(missing_ok=True)
    with atomic_path(frames_path(path)) as scratch, scratch.open("wb") as file:
        for signals, row in outcomes:
            report.append(row)
            if len(signals):
                values = signals.to_numpy(_FRAME.base)
                file.write(values.tobytes())
                trials.append({n: row[n] for n in LABELS} | {"first": first, "frames": len(values)})
                sums.append(np.nansum(values, axis=0, dtype=float))
                counts.append(np.isfinite(values).sum(axis=0))
                first += len(values)
    if trials:
        meta = {"trials": pd.DataFrame(trials).to_dict("list"), "mirror": mirror}
        arrays = {"sums": np.array(sums), "counts": np.array(counts)}
        save_arrays(path, arrays, meta, kind=_KIND, version=_VERSION)
    return pd.DataFrame(report)


def require_frames(report: pd.DataFrame, source: Path) -> None:
    if not report["kept_s"].any():
        first = report.iloc[0]
        raise InputError(
            f"{source}: no frame of any trial is left to train on; "
            f"the first, {first['trial']}: {first['why_dropped']}"
        )
