"""The training corpus: frames of measured gait in the one convention, and where each came from."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from gaitprior.base.channels import ANGLES, FORCES, PELVIS_ANGLES, RATES, mirror_source
from gaitprior.base.errors import InputError
from gaitprior.base.storage import atomic_path, is_of_kind, load_arrays, require_file, save_arrays

RATE_HZ = 100
SIGNAL_COLUMNS = (*ANGLES, *RATES, *FORCES, *PELVIS_ANGLES)
LABELS = ("dataset", "person", "trial", "speed_mps", "gait")
_FRAME = np.dtype(("<f4", len(SIGNAL_COLUMNS)))
_WHOLE, _INDEX, _VERSION = "corpus", "stored-corpus", 1  # one file, or an index beside its frames

Labelled = tuple[pd.DataFrame, Mapping[str, Any]]  # a trial's signals by time, and its `LABELS`


@dataclass(frozen=True, eq=False)
class Corpus:
    """Trials of `SIGNAL_COLUMNS` at `RATE_HZ` (rad, rad/s, body weights), NaN where unknown.

    The three tables have a row for each trial and for each mirror image of one. `trials` has
    `LABELS`, `mirrored`, its `first` frame and its number of `frames`; `sums` and `counts` are
    those of each signal's known values.
    """

    trials: pd.DataFrame
    sums: pd.DataFrame
    counts: pd.DataFrame
    source: pd.DataFrame | Path  # all frames by time, or a file of any size of the recorded ones

    @classmethod
    def gather(cls, trials: Iterable[Labelled], *, images: bool) -> Self:
        """A corpus in memory. With `images`, each trial is followed by its mirror image."""
        kept = [
            (mirror(signals) if is_image else signals, {**labels, "mirrored": is_image})
            for signals, labels in trials
            for is_image in ((False, True) if images else (False,))
            if len(signals)
        ]
        return cls(*_tabulated(kept), pd.concat(signals for signals, _ in kept).astype(np.float32))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Open a stored corpus.

        Args:
            path: A file that `save` wrote, which is read whole; or the index that `store` wrote,
                whose frames stay on disk.
        """
        if is_of_kind(path, _INDEX):
            return cls(*_read_index(path), frames_path(path))
        arrays, meta = load_arrays(path, kind=_WHOLE, version=_VERSION)
        signals = pd.DataFrame(arrays.pop("signals"), arrays["time_s"], meta["columns"])
        texts = {name: np.array(values)[arrays[name]] for name, values in meta["labels"].items()}
        groups = pd.DataFrame(arrays | texts).groupby(
            [*LABELS, "mirrored"], sort=False, dropna=False
        )
        trials = [(signals.iloc[rows.index], dict(rows.iloc[0])) for _, rows in groups]
        return cls(*_tabulated(trials), pd.concat(own for own, _ in trials))

    def save(self, path: Path) -> None:
        """Write every frame into one file. The corpus must fit in memory."""
        signals, frames = self.read(self.trials)
        arrays, labels = {name: frames[name].to_numpy() for name in frames.columns}, {}
        for name in ("dataset", "person", "trial", "gait"):
            codes, values = pd.factorize(frames[name])
            arrays[name], labels[name] = codes.astype(np.int32), values.tolist()
        arrays["signals"], meta = signals.to_numpy(), {"columns": list(signals), "labels": labels}
        save_arrays(path, arrays, meta, kind=_WHOLE, version=_VERSION)

    @property
    def people(self) -> tuple[str, ...]:
        return tuple(sorted(self.trials["person"].unique()))

    @property
    def minutes(self) -> float:
        return float(self.recorded.trials["frames"].sum() / RATE_HZ / 60)

    @property
    def recorded(self) -> Self:
        """The corpus without mirror images."""
        return self.where(~self.trials["mirrored"])

    def of(self, people: Collection[str]) -> Self:
        return self.where(self.trials["person"].isin(people))

    def where(self, kept: pd.Series) -> Self:
        """The trials for which `kept` is true."""
        return replace(
            self, trials=self.trials[kept], sums=self.sums[kept], counts=self.counts[kept]
        )

    @property
    def signals(self) -> pd.DataFrame:
        return self.read(self.trials)[0]

    @property
    def frames(self) -> pd.DataFrame:
        return self.read(self.trials)[1]

    def read(self, runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The signals of runs of frames, and each frame's `LABELS`, `mirrored` and `time_s`.

        `runs` has the columns of `trials`. A file of frames keeps no times.
        """
        frames = runs[[*LABELS, "mirrored"]].iloc[np.arange(len(runs)).repeat(runs["frames"])]
        spans = zip(runs["first"], runs["frames"], strict=True)
        if isinstance(self.source, Path):
            signals = _read_frames(self.source, spans)
            signals = signals.mask(
                frames["mirrored"].reset_index(drop=True), mirror(signals), axis=0
            )
            frames = frames.assign(time_s=np.nan)
        else:
            signals = self.source.iloc[np.concatenate([first + np.arange(n) for first, n in spans])]
            frames = frames.assign(time_s=signals.index)
        return signals.reset_index(drop=True), frames.reset_index(drop=True)


def store(trials: Iterable[Labelled], path: Path, *, images: bool) -> None:
    """Write each trial as it comes, and then an index at `path`, if there was any frame."""
    path.unlink(missing_ok=True)
    with atomic_path(frames_path(path)) as scratch, scratch.open("wb") as file:

        def written() -> Iterator[Labelled]:
            for signals, labels in trials:
                if len(signals):
                    file.write(signals.to_numpy(_FRAME.base).tobytes())
                    yield signals, {**labels, "mirrored": False}

        table, sums, counts = _tabulated(written())
    if len(table):
        meta = {"trials": table.drop(columns="mirrored").to_dict("list"), "mirror": images}
        arrays = {"sums": sums.to_numpy(), "counts": counts.to_numpy()}
        save_arrays(path, arrays, meta, kind=_INDEX, version=_VERSION)


def frames_path(path: Path) -> Path:
    return path.with_suffix(".frames")


def mirror(signals: pd.DataFrame) -> pd.DataFrame:
    """The same frames with left and right exchanged."""
    sources = {name: mirror_source(name) for name in signals.columns}
    return pd.DataFrame({name: sign * signals[source] for name, (source, sign) in sources.items()})


def _tabulated(trials: Iterable[Labelled]) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    rows, sums, counts, first = [], [], [], 0
    for signals, labels in trials:
        values = signals.to_numpy(np.float32)
        span = {"first": first, "frames": len(values)}
        rows.append({name: labels[name] for name in (*LABELS, "mirrored")} | span)
        sums.append(np.nansum(values, axis=0, dtype=float))
        counts.append(np.isfinite(values).sum(axis=0))
        first += len(values)
    return pd.DataFrame(rows), _named(sums), _named(counts)


def _read_index(path: Path) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    arrays, meta = load_arrays(path, kind=_INDEX, version=_VERSION)
    trials = pd.DataFrame(meta["trials"]).assign(mirrored=False)
    require_file(source := frames_path(path))
    if source.stat().st_size != trials["frames"].sum() * _FRAME.itemsize:
        raise InputError(f"{source}: not the frames that {path.name} lists")
    sums, counts = _named(arrays["sums"]), _named(arrays["counts"])
    if meta["mirror"]:
        pairs = (
            [trials, trials.assign(mirrored=True)],
            [sums, mirror(sums)],
            [counts, abs(mirror(counts))],
        )
        trials, sums, counts = (
            pd.concat(p).sort_index(kind="stable", ignore_index=True) for p in pairs
        )
    return trials, sums, counts


def _read_frames(path: Path, spans: Iterable[tuple[int, int]]) -> pd.DataFrame:
    """The frames are read, as a memory map would count towards a limit on memory."""
    content = bytearray()
    with path.open("rb", buffering=0) as file:
        for first, count in spans:
            file.seek(first * _FRAME.itemsize)
            content += file.read(count * _FRAME.itemsize)
    return _named(np.frombuffer(content, _FRAME))


def _named(rows: np.ndarray | list[np.ndarray]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=SIGNAL_COLUMNS)
