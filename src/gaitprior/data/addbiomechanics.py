"""A folder of .b3d files, read a piece of a trial at a time. It has no sheet, and not only gait."""

import logging
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d

from gaitprior.base.channels import PELVIS_ANGLES, SIDES
from gaitprior.base.errors import InputError
from gaitprior.base.progress import progress
from gaitprior.data.build import Outcome, left_out, reason_to_skip, screen_trial
from gaitprior.data.corpus import RATE_HZ
from gaitprior.data.filtering import GRID_HZ
from gaitprior.data.inference import KNEES, MASS_RANGE_KG, Doubt, gait_of, knee_flexion_sign
from gaitprior.data.recording import make_recording, time_series
from gaitprior.data.screening import FAULT_MARGIN_FRAMES
from gaitprior.data.settings import VALIDATION_SETS, CorpusSettings
from gaitprior.data.travel import steady_travel
from gaitprior.data.trials import Entry, Trial
from gaitprior.formats.b3d import B3dFile, Frames

# A longer trial is cut, which bounds the memory, and gives each piece its own speed.
MAX_PIECE_S = 20.0
MIN_PIECE_S = 0.5
_FOOT = "(?:calcn|toes|talus|foot)"
# What the names of one person's files and folders differ by.
_COPY = re.compile(r"_split\d+|(_Formatted)?_?(With|No)_Arm|^(train|test)$", re.IGNORECASE)

log = logging.getLogger(__name__)


def b3d_files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.rglob("*") if p.suffix.lower() == ".b3d" and p.is_file())


def b3d_outcomes(source: Path, settings: CorpusSettings) -> Iterator[Outcome]:
    """What is kept of each piece. A file that cannot be read is reported, and stops no other."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    folder, files = (source.parent, [source]) if source.is_file() else (source, b3d_files(source))
    if not files:
        raise InputError(f"{source}: no .b3d file here; for other files, give a sheet of trials")
    people: dict[Any, str] = {}
    for path in progress(files, "Reading files"):
        relative = path.relative_to(folder)
        names = [_COPY.sub("", part) for part in relative.with_suffix("").parts]
        names = list(dict.fromkeys(filter(None, names))) or [path.stem]
        dataset = names[0] if len(names) > 1 else folder.resolve().name
        entry = Entry(dataset=dataset, person="/".join(names), angle_file=relative.as_posix())
        if found := [name for name in VALIDATION_SETS if name in entry.angle_file.lower()]:
            yield left_out(entry, f"{found[0]} is kept for validation")
            continue
        try:
            file = B3dFile(path)
            person = _person(entry, file.header, people)
            yield from _pieces(file, entry.model_copy(update={"person": person}), settings)
        except InputError as error:
            log.warning("left out: %s", error)
            yield left_out(entry, str(error).removeprefix(f"{path}: "))


def _person(entry: Entry, header: Any, people: dict[Any, str]) -> str:
    """Files of one name are one person's, as are a set's of one sex, age, height and mass."""
    keys: list[Any] = [entry.person.casefold()]
    if header.age_years > 0:
        keys.append((entry.dataset, header.sex, header.age_years, header.height_m, header.mass_kg))
    person = next((people[key] for key in keys if key in people), entry.person)
    people.update(dict.fromkeys(keys, person))
    return person


def _pieces(file: B3dFile, entry: Entry, settings: CorpusSettings) -> Iterator[Outcome]:
    mass_kg = file.header.mass_kg
    if not MASS_RANGE_KG[0] < mass_kg < MASS_RANGE_KG[1]:
        raise InputError(f"{file.path}: header: a mass of {mass_kg:g} kg")
    for number, trial in enumerate(file.header.trials):
        count = math.ceil(round(trial.frames * min(trial.step_s / MAX_PIECE_S, 1), 6))
        for start, stop in pairwise(np.linspace(0, trial.frames, count + 1, dtype=int).tolist()):
            span_s = start * trial.step_s, stop * trial.step_s
            piece = entry.model_copy(update={"valid_s": span_s, "mass_from_grf_kg": mass_kg})
            if not trial.passes:
                outcome = left_out(piece, "not processed")
            elif span_s[1] - span_s[0] < MIN_PIECE_S:
                outcome = left_out(piece, f"shorter than {MIN_PIECE_S:g} s")
            elif span_s[1] - span_s[0] > 2 * MAX_PIECE_S:
                outcome = left_out(piece, f"a time step of {trial.step_s:g} s")
            else:
                frames = file.read(number, start, stop)
                try:
                    outcome = _outcome(piece, frames, settings)
                except InputError as error:
                    cause = error.cause if isinstance(error, Doubt) else str(error)
                    outcome = left_out(piece, cause.removeprefix(f"{entry.angle_file}: "))
            outcome.row["trial"] += f"/{trial.name or number}@{span_s[0]:g}"
            yield outcome


def _outcome(entry: Entry, frames: Frames, settings: CorpusSettings) -> Outcome:
    angles = frames.coordinates.dropna(axis=1, how="all").reset_index()
    needed = [*PELVIS_ANGLES, "pelvis_tx", "pelvis_ty", "pelvis_tz", *KNEES]
    checked = time_series(angles, needed, Path(entry.angle_file))
    speed_mps, heading_deg = steady_travel(checked, frames.joint_centres_m)
    newtons = pd.DataFrame(
        {
            f"{side}_{axis}": frames.forces_n.filter(regex=f"^{_FOOT}_{side}_force_{axis}$").sum(
                axis=1, min_count=1
            )
            for side in SIDES
            for axis in "xyz"
        }
    )
    known = np.isfinite(newtons.to_numpy()).all(axis=1)
    cells = {
        "speed_mps": speed_mps,
        "gait": gait_of(speed_mps, newtons[known][["r_y", "l_y"]]),
        "knee_flexion_sign": knee_flexion_sign(checked[KNEES]),
        "force_file": entry.angle_file,
        "right_force": ("r_",),
        "left_force": ("l_",),
    }
    trial = Trial.model_validate(entry.model_dump() | cells)
    if reason := reason_to_skip(trial, settings):
        return left_out(trial, reason)

    # The filter takes no gaps, so they are bridged, and opened again with a margin.
    bridged = newtons[known].reindex(newtons.index).ffill().bfill().reset_index()
    forces = bridged if known.any() else None
    recording = make_recording(trial, angles, forces, Path(), settings, heading_deg)
    if forces is not None:
        gaps = np.interp(recording.forces.index, newtons.index, ~known) > 0
        smooth = recording.forces.copy()
        smooth[maximum_filter1d(gaps, 2 * FAULT_MARGIN_FRAMES * GRID_HZ // RATE_HZ + 1)] = np.nan
        recording = replace(recording, forces=smooth)
    return screen_trial(trial, recording)
