"""A laboratory's sheet of trials, in which most cells may be empty, read a trial at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gaitprior.base.errors import InputError
from gaitprior.base.progress import progress
from gaitprior.base.settings import validate
from gaitprior.data.build import (
    Outcome,
    left_out,
    reason_to_skip,
    refuse_validation_sets,
    screen_trial,
)
from gaitprior.data.inference import infer, plates_in
from gaitprior.data.recording import Recording, make_recording, read_forces
from gaitprior.data.settings import CorpusSettings, SignalSettings
from gaitprior.data.trials import Entry, Trial, read_rows
from gaitprior.formats.read import read_angles


class Loaded(NamedTuple):
    trial: Trial
    recording: Recording
    inferred: dict[str, Any]
    warnings: list[str]  # of the files' readers


def sheet_outcomes(sheet: Path, folder: Path, settings: CorpusSettings) -> Iterator[Outcome]:
    """What is kept of each trial, whose files are relative to `folder`."""
    entries = read_rows(sheet, Entry)
    refuse_validation_sets(entries.values(), sheet)
    for place, entry in progress(entries.items(), "Reading trials"):
        named = entry.model_copy(update={"dataset": entry.dataset or sheet.stem})
        try:
            yield _outcome(named, folder, settings)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None


def load_entry(entry: Entry, folder: Path, settings: SignalSettings) -> Loaded:
    """Read an entry's files, and fill its empty cells from them."""
    angles = read_angles(folder / entry.angle_file)
    if not entry.force_file and (entry.right_force or plates_in(angles.data)):
        entry = entry.model_copy(update={"force_file": entry.angle_file})
    warnings, forces = [*angles.warnings], None
    if entry.force_file == entry.angle_file:
        forces = angles.data
    elif entry.force_file:
        table = read_forces(folder / entry.force_file)
        warnings, forces = [*warnings, *table.warnings], table.data

    inferred = infer(entry, angles.data, forces, folder)
    # Only forces are divided by the mass, so without them any will do.
    cells = {"dataset": "", "mass_from_grf_kg": 1.0} | entry.model_dump(exclude_none=True)
    trial = validate(Trial, cells | inferred, source="")
    recording = make_recording(trial, angles.data, forces, folder, settings)
    return Loaded(trial, recording, inferred, warnings)


def _outcome(entry: Entry, folder: Path, settings: CorpusSettings) -> Outcome:
    if reason := reason_to_skip(entry, settings):
        return left_out(entry, reason)
    trial, recording, inferred, warnings = load_entry(entry, folder, settings)
    if reason := reason_to_skip(trial, settings):  # now that its speed is known
        return left_out(trial, reason)
    signals, row = screen_trial(trial, recording)
    cells = "; ".join(f"{name} {_cell(value)}" for name, value in inferred.items())
    return Outcome(signals, row | {"inferred": cells, "warnings": "; ".join(warnings)})


def _cell(value: Any) -> str:
    """As the sheet would hold it."""
    if isinstance(value, tuple):
        return (" " if isinstance(value[0], str) else ":").join(map(_cell, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
