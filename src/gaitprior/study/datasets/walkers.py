"""The walking reference that the package can ship, pooled from people kept out of the corpus.

Most of their trials hold the angles of one step. In it the two legs pass through the two halves
of a cycle, so a step gives a whole cycle if the walk is taken as symmetric.
"""

from bisect import bisect
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline

from gaitprior.base.channels import FORCES, SCORED_ANGLES, SCORED_FORCES
from gaitprior.base.errors import InputError
from gaitprior.data.corpus import mirror
from gaitprior.data.cycles import SAMPLES, foot_strikes, resample_cycle
from gaitprior.data.recording import Recording, load_recording
from gaitprior.data.references import POSTURE_ANGLES, Reference, Stride, pool
from gaitprior.data.screening import screen
from gaitprior.data.settings import CorpusSettings, ReferenceSettings
from gaitprior.data.trials import Trial, read_trials, require_people
from gaitprior.study.datasets.strides import whole_strides

NAME = "held-out walkers"
# The angles must cover this share of a step. The rest is continued in a straight line.
MIN_STEP_COVERED = 0.85


def walker_references(
    trials_csv: Path, raw_folder: Path, corpus: CorpusSettings, settings: ReferenceSettings
) -> list[Reference]:
    """One reference for each band of speed in which `corpus.reference_people` walked."""
    trials = read_trials(trials_csv)
    require_people(corpus.reference_people, trials, setting="reference_people", source=trials_csv)
    bands: dict[int, list[Stride]] = {}
    for trial in walker_trials(trials, corpus):
        stride = stride_from_step(trial, load_recording(trial, raw_folder, settings))
        band = bisect(settings.walk_band_edges_mps, trial.speed_mps)
        bands.setdefault(band, []).append(stride)
    return [pool(bands[band], name=NAME, gait="walk") for band in sorted(bands)]


def walker_trials(trials: list[Trial], corpus: CorpusSettings) -> list[Trial]:
    """The trials that `walker_references` reads."""
    held_out = [trial for trial in trials if trial.person in corpus.reference_people]
    return [trial for trial in held_out if trial.gait == "walk" and not trial.drop]


def trial_strides(trial: Trial, recording: Recording) -> list[Stride]:
    """A trial's whole strides, or else the one that a step of a walk gives, or else none."""
    signals = screen(trial, recording).signals
    angles = signals.columns.difference(list(FORCES))
    in_degrees = signals.assign(**dict(signals[angles].apply(np.degrees)))
    strides = whole_strides(in_degrees, trial.person, trial.speed_mps)
    if not strides and trial.gait == "walk":
        with suppress(InputError):
            return [stride_from_step(trial, recording)]
    return strides


def stride_from_step(trial: Trial, recording: Recording) -> Stride:
    """A cycle from the step in the middle of a trial, and from its whole stances."""
    screened = screen(trial, recording)
    if screened.signals.empty or recording.forces.empty:
        cause = next(iter(screened.dropped_s)) if screened.signals.empty else "it has no forces"
        raise InputError(f"{trial.angle_file}: cannot join the walking reference: {cause}")
    feet = [foot[list(SCORED_FORCES)] for foot in (recording.forces, mirror(recording.forces))]
    strikes_s = [foot_strikes(foot.index, foot["grf_y_r"]) for foot in feet]
    if not all(map(len, strikes_s)):
        raise InputError(f"{trial.force_file}: the walking reference needs a strike of each foot")
    stride_s = 2 * np.diff(np.sort(np.concatenate(strikes_s))).mean()

    stances = [
        resample_cycle(foot, strike_s, stride_s)
        for foot, strikes in zip(feet, strikes_s, strict=True)
        for strike_s in strikes
        if (foot["grf_y_r"].loc[strike_s:] == 0).any()
    ]
    angles = screened.signals
    covered = np.ptp(angles.index.to_numpy()) / (stride_s / 2)
    if covered < MIN_STEP_COVERED or not stances:
        raise InputError(f"{trial.angle_file}: the walking reference needs a whole step")
    angles_deg = _join_legs(angles, strikes_s[0][0], stride_s).apply(np.degrees)
    forces_bw = pd.concat(stances).groupby(level=0).mean()
    return Stride(trial.person, trial.speed_mps, stride_s, angles_deg.join(forces_bw))


def _join_legs(angles: pd.DataFrame, right_strike_s: float, stride_s: float) -> pd.DataFrame:
    half = SAMPLES // 2
    middle_s = (angles.index[0] + angles.index[-1]) / 2
    first = round((middle_s - right_strike_s) / stride_s * SAMPLES - half / 2)
    time_s = right_strike_s + (first + np.arange(half + 1)) / SAMPLES * stride_s
    legs = angles, mirror(angles)
    known = [name for name in POSTURE_ANGLES if all(leg[name].notna().all() for leg in legs)]
    names = [*SCORED_ANGLES, *known]
    right, left = (make_interp_spline(angles.index, leg[names], k=1)(time_s) for leg in legs)
    # Legs differ by a few degrees. A ramp over each half makes them meet halfway, with no jump.
    halves = [
        own + np.linspace(other[-1] - own[0], other[0] - own[-1], half + 1) / 2
        for own, other in ((right, left), (left, right))
    ]
    cycle = np.concatenate([values[:-1] for values in halves])
    return pd.DataFrame(np.roll(cycle, first, axis=0), columns=names)
