"""From the sheet of trials and the raw files to the training corpus."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import pandas as pd

from gaitprior.base.errors import InputError
from gaitprior.data.corpus import RATE_HZ, Corpus, store
from gaitprior.data.recording import Recording, load_recording
from gaitprior.data.screening import Screened, screen
from gaitprior.data.settings import VALIDATION_SETS, CorpusSettings
from gaitprior.data.trials import Entry, Trial, read_trials, require_people


class Outcome(NamedTuple):
    """What is kept of one trial, and its row of the report."""

    signals: pd.DataFrame
    row: dict[str, Any]


def build_corpus(
    trials_csv: Path, raw_folder: Path, settings: CorpusSettings
) -> tuple[Corpus, pd.DataFrame]:
    """Filter and screen the trials of a sheet into a corpus in memory.

    Args:
        trials_csv: The sheet of trials. A trial of a validation set is refused.
        raw_folder: The folder in which the sheet's paths start.
        settings: How trials are filtered, and which are left out.

    Returns:
        The corpus, and a table of what was kept of each trial, what was not, and why.
    """
    trials = training_trials(trials_csv, settings)
    return gathered(screen_trials(trials, raw_folder, settings), trials_csv, settings)


def training_trials(trials_csv: Path, settings: CorpusSettings) -> list[Trial]:
    trials = read_trials(trials_csv)
    refuse_validation_sets(trials, trials_csv)
    require_people(settings.reference_people, trials, setting="reference_people", source=trials_csv)
    return trials


def screen_trials(trials: Iterable[Trial], folder: Path, settings: CorpusSettings) -> list[Outcome]:
    return [
        left_out(trial, reason)
        if (reason := reason_to_skip(trial, settings))
        else screen_trial(trial, load_recording(trial, folder, settings))
        for trial in trials
    ]


def gathered(
    outcomes: list[Outcome], source: Path, settings: CorpusSettings
) -> tuple[Corpus, pd.DataFrame]:
    """The corpus of screened trials, and their report."""
    report = pd.DataFrame(outcome.row for outcome in outcomes)
    require_frames(report, source)
    return Corpus.gather(outcomes, images=settings.mirror), report


def store_corpus(outcomes: Iterable[Outcome], path: Path, *, mirror: bool) -> pd.DataFrame:
    """Write a corpus of any size, with one trial in memory at a time, and return the report."""
    report = []

    def reported() -> Iterator[Outcome]:
        for outcome in outcomes:
            report.append(outcome.row)
            yield outcome

    store(reported(), path, images=mirror)
    return pd.DataFrame(report)


def require_frames(report: pd.DataFrame, source: Path) -> None:
    if not report["kept_s"].any():
        first = report.iloc[0]
        raise InputError(
            f"{source}: no frame of any trial is left to train on; "
            f"the first, {first['trial']}: {first['why_dropped']}"
        )


def screen_trial(trial: Trial, recording: Recording) -> Outcome:
    result = screen(trial, recording)
    return Outcome(result.signals, _report(trial, result, recording.corrections))


def left_out(trial: Entry, reason: str) -> Outcome:
    start_s, end_s = trial.valid_s or (0, 0)
    nothing = Screened(pd.DataFrame(), {reason: end_s - start_s})
    return Outcome(nothing.signals, _report(trial, nothing, []))


def refuse_validation_sets(trials: Iterable[Entry], trials_csv: Path) -> None:
    for trial in trials:
        for label in (trial.dataset or "", trial.person, *trial.files):
            if found := set(PurePosixPath(label.lower()).parts).intersection(VALIDATION_SETS):
                raise InputError(
                    f"{trials_csv}: {trial.name}: {min(found)} is kept for validation, "
                    "and cannot enter the corpus"
                )


def reason_to_skip(trial: Entry, settings: CorpusSettings) -> str:
    """Why a trial's files are not even read for the corpus; empty if they are."""
    if trial.drop:
        return trial.drop
    if trial.person in settings.reference_people:
        return "held out for the walking reference"
    if trial.speed_mps and trial.speed_mps > settings.max_speed_mps:
        return f"faster than {settings.max_speed_mps:g} m/s"
    return ""


def _report(trial: Entry, screened: Screened, corrections: list[str]) -> dict[str, Any]:
    by_reason: dict[str, list[str]] = {}
    for channel, reason in screened.masked.items():
        by_reason.setdefault(reason, []).append(channel)
    return {
        "trial": trial.name,
        **trial.model_dump(include={"dataset", "person", "gait", "speed_mps"}),
        "kept_s": len(screened.signals) / RATE_HZ,
        "with_forces_s": screened.signals.filter(["grf_y_r"]).count().sum() / RATE_HZ,
        "dropped_s": round(sum(screened.dropped_s.values()), 2),
        "why_dropped": "; ".join(f"{why} ({s:.2f} s)" for why, s in screened.dropped_s.items()),
        "masked": "; ".join(f"{why}: {' '.join(names)}" for why, names in by_reason.items()),
        "corrections": "; ".join(corrections),
        "note": trial.note,
    }
