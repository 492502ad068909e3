"""From a laboratory's recordings to a prior of its own. See docs/training.md."""

import logging
import tempfile
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from gaitprior import assets
from gaitprior.api import unlisted
from gaitprior.base.errors import InputError
from gaitprior.base.folders import ResultFolder
from gaitprior.base.settings import unknown, validate
from gaitprior.base.storage import write_table
from gaitprior.data.addbiomechanics import b3d_outcomes
from gaitprior.data.build import Outcome, require_frames, store_corpus
from gaitprior.data.corpus import Corpus
from gaitprior.data.lab_sheet import sheet_outcomes
from gaitprior.data.settings import CorpusSettings
from gaitprior.formats.table import listing
from gaitprior.plots.style import save_figure
from gaitprior.prior.density import Prior
from gaitprior.prior.fitting import suited
from gaitprior.prior.settings import PriorSettings

PRIOR_FILE, CORPUS_FILE, SCORES_FILE = "prior.safetensors", "corpus.csv", "scores.csv"
# A short, gentle schedule, which leaves much of what the prior knew.
FINE_TUNING = {"epochs": 20, "steps_per_epoch": 25, "learning_rate": 5e-4}
_FIXED_BY_START = ("sees", "encoder_widths", "decoder_widths", "latents")

log = logging.getLogger(__name__)


def train(
    recordings: str | Path,
    out: str | Path,
    *,
    start: str | Path = "shipped",
    hold_out: Sequence[str] = (),
    files: str | Path | None = None,
    **settings: Any,
) -> Path:
    """Fine-tune or train a prior on a laboratory's recordings, and return the prior's file.

    Args:
        recordings: A sheet of trials, or a folder of .b3d files.
        out: The folder for the prior, its losses, its scores and the report on each trial.
        start: The prior to fine-tune: "shipped", a file, or "new" for none.
        hold_out: People who are only scored.
        files: The folder in which a sheet's paths start. By default, the sheet's own.
        **settings: Fields of `PriorSettings`; and `corpus`, a dict of those of `CorpusSettings`.

    >>> simulate(prior=train("trials.csv", "ours", hold_out=["ann"]))  # doctest: +SKIP
    """
    if not (find_spec("torch") and find_spec("lightning")):
        raise InputError('training needs PyTorch; in the project\'s folder: pip install ".[train]"')
    source, out = Path(recordings), Path(out)
    hold_out = [hold_out] if isinstance(hold_out, str) else list(dict.fromkeys(hold_out))
    reading = validate(CorpusSettings, settings.pop("corpus", None), source="corpus")
    if unused := reading.model_fields_set & {"b3d_folder", "reference_people"}:
        raise InputError(f"corpus: {min(unused)}: only the workflow takes this setting")
    base = _load_start(start)
    chosen = _settings(base, settings)
    names = PRIOR_FILE, CORPUS_FILE, SCORES_FILE, "losses.csv", "losses.png"
    inputs = [source, *(base.inputs if base else ())]
    folder = ResultFolder(out, "training", names, inputs, unlisted.training_files)
    report = None
    try:
        # Beside the results, as the system's folder for scratch files may be small, or in memory.
        with folder.replacing() as new, tempfile.TemporaryDirectory(dir=new) as scratch:
            index = Path(scratch, "corpus.safetensors")
            report = store_corpus(_outcomes(source, files, reading), index, mirror=reading.mirror)
            write_table(new / CORPUS_FILE, report)
            require_frames(report, source)
            _log_report(report, out / CORPUS_FILE)
            corpus = Corpus.load(index)
            for person in hold_out:
                _check_held_out(person, corpus, base, chosen.validation_people)
            used = corpus.of({*corpus.people} - {*hold_out})
            _train(corpus, used, suited(chosen, used, keep_arms=base is not None), base, new)
    except InputError:
        # The table tells what to mend, but must not stand beside a prior of other recordings.
        if report is not None and not (out / PRIOR_FILE).exists():
            with folder.replacing() as new:
                write_table(new / CORPUS_FILE, report)
        raise
    return out / PRIOR_FILE


def _load_start(start: str | Path) -> Prior | None:
    word = start.lower() if isinstance(start, str) else ""
    return None if word == "new" else Prior.load(assets.PRIOR if word == "shipped" else Path(start))


def _settings(base: Prior | None, given: dict[str, Any]) -> PriorSettings:
    if base is None:
        return validate(PriorSettings, given, source="")
    inherited = base.settings.model_dump(exclude={"validation_people"})
    settings = validate(PriorSettings, inherited | FINE_TUNING | given, source="")
    for key in _FIXED_BY_START:
        if getattr(settings, key) != getattr(base.settings, key):
            raise InputError(f"{key}: fine-tuning cannot change it; start from 'new'")
    if gained := {*settings.channels} - {*base.channels}:
        raise InputError(f"without: the prior to start from has no {min(gained)}")
    return settings


def _outcomes(source: Path, files: str | Path | None, reading: CorpusSettings) -> Iterable[Outcome]:
    if source.is_dir() or source.suffix.lower() == ".b3d":
        return b3d_outcomes(source, reading)
    return sheet_outcomes(source, Path(files or source.parent), reading)


def _log_report(report: pd.DataFrame, path: Path) -> None:
    kept_s, dropped_s = report["kept_s"].sum(), report["dropped_s"].sum()
    log.info("kept %.1f s and dropped %.1f s; %s says why", kept_s, dropped_s, path)
    lost = report[report["kept_s"] == 0]
    reasons = lost["why_dropped"].str.replace(r" \([\d.]+ s\)", "", regex=True)
    for reason, trials in list(lost["trial"].groupby(reasons))[:10]:
        log.warning("nothing is kept of %s: %s", listing(list(trials)), reason)


def _check_held_out(
    person: str, corpus: Corpus, base: Prior | None, validating: Sequence[str]
) -> None:
    if person not in corpus.people:
        raise InputError(f"hold_out: {unknown('person', person, corpus.people)}")
    if person in validating:
        raise InputError(f"hold_out: {person} is among the validation_people too")
    if base and person in (*base.trained_on, *base.validated_on):
        raise InputError(f"hold_out: the prior to start from has already seen {person}")


def _train(
    corpus: Corpus, used: Corpus, settings: PriorSettings, base: Prior | None, out: Path
) -> None:
    # These import torch, which takes seconds, so bad input is refused before them.
    from gaitprior.plots.training import plot_losses
    from gaitprior.prior.scores import score_people
    from gaitprior.prior.training import train_prior
    from gaitprior.prior.tuning import narrowed

    prior, losses = train_prior(used, settings, narrowed(base, settings) if base else None)
    held_out = [person for person in corpus.people if person not in used.people]
    scores = [
        score_people(each, corpus, people, prior.channels).assign(role=role, prior=name)
        for role, people in (("validation", prior.validated_on), ("held out", held_out))
        for name, each in (("start", base), ("trained", prior))
        if each and people
    ]
    write_table(out / SCORES_FILE, pd.concat(scores))
    write_table(out / "losses.csv", losses)
    save_figure(plot_losses(losses), out / "losses.png")
    prior.save(out / PRIOR_FILE)
