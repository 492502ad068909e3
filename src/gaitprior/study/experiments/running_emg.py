"""The timing of a run's muscles against a runner's EMG. See docs/validation.md."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gaitprior.analysis.cycle import sampled
from gaitprior.base.errors import InputError
from gaitprior.data.cycles import SAMPLES
from gaitprior.formats.sheet import read_sheet
from gaitprior.ocp.solution import Solution
from gaitprior.plots.style import MEASURED
from gaitprior.study.experiment import Experiment
from gaitprior.study.experiments.sweep import kinetics
from gaitprior.study.figures.style import page, style_of

EMG_FILE = "hamner2013/subject01/emg_normalized_registered.csv"
CYCLES_FILE = "hamner2013/subject01/emg_cycle_index.csv"
# Each electrode's name in the file, and ours.
_ELECTRODES = {
    "glmax1_r": "gluteus_maximus",
    "glmed1_r": "gluteus_medius",
    "bflh_r": "biceps_femoris",
    "semimem_r": "semimembranosus",
    "recfem_r": "rectus_femoris",
    "vasmed_r": "vastus_medialis",
    "vaslat_r": "vastus_lateralis",
    "gasmed_r": "gastrocnemius_medialis",
    "gaslat_r": "gastrocnemius_lateralis",
    "soleus_r": "soleus",
    "tibant_r": "tibialis_anterior",
}


def plan(experiment: Experiment) -> None:
    given = {"runs": experiment.solutions(), "raw": experiment.data([EMG_FILE, CYCLES_FILE])}
    experiment.table(f"{experiment.name}_scores", emg_table, **given)
    experiment.figure(experiment.name, plot_emg, **given)


def measured_activations(raw: Path, speed_mps: float | str) -> pd.DataFrame:
    """The runner's mean envelopes from foot strike, delayed as an activation would be."""
    emg = read_sheet(raw / EMG_FILE, ["speed_m_s", "phase_pct", "emg_norm"], ["muscle"])
    durations_s = read_sheet(raw / CYCLES_FILE, ["speed_m_s", "duration_s"]).groupby("speed_m_s")
    if speed_mps not in durations_s.groups:
        known = ", ".join(f"{speed:g}" for speed in durations_s.groups)
        raise InputError(f"{raw / EMG_FILE}: has runs at {known} m/s, and none at {speed_mps}")
    mean = emg[emg["speed_m_s"] == speed_mps].pivot_table("emg_norm", "phase_pct", "muscle")
    envelopes = mean[list(_ELECTRODES)].head(SAMPLES).rename(columns=_ELECTRODES)
    return kinetics.as_activation(envelopes, durations_s["duration_s"].mean()[speed_mps])


def emg_table(runs: list[Solution], raw: Path) -> pd.DataFrame:
    """A row for each run and muscle, with the measures of a walk's. A failure keeps its rows."""
    tables = []
    for run in runs:
        measured = measured_activations(raw, run.scenario.speed)
        scores = kinetics.compare_kinetics(_predicted(run), measured)
        scores = scores[["r", "peak", "timing_error_percent"]].rename_axis("muscle").reset_index()
        scores.insert(0, "status", run.record.status)
        scores.insert(0, "speed_mps", run.scenario.speed)
        if not run.converged:
            scores[["r", "peak", "timing_error_percent"]] = np.nan
        tables.append(scores)
    return pd.concat(tables, ignore_index=True)


def _predicted(run: Solution) -> pd.DataFrame:
    return kinetics.predicted_activations(sampled(run), _ELECTRODES.values())


def plot_emg(runs: list[Solution], raw: Path) -> Figure:
    """A row for each muscle, and a column for each run."""
    note = "Each curve is scaled to its own peak. A run that failed has no curve."
    with page(1 + 0.75 * len(_ELECTRODES), note) as figure:
        grid = figure.subplots(len(_ELECTRODES), len(runs), sharex=True, sharey=True, squeeze=False)
        for column, run in zip(grid.T, runs, strict=True):
            measured, ours = measured_activations(raw, run.scenario.speed), _predicted(run)
            measured, ours = measured / measured.max(), (ours / ours.max()).fillna(0)
            for axes, name in zip(column, measured, strict=True):
                look = {"color": MEASURED, "alpha": 0.3, "linewidth": 0}
                axes.fill_between(measured.index, measured[name], label="from EMG", **look)
                if run.converged:
                    axes.plot(ours[name], label="predicted", **style_of("improved").line)
            column[0].set_title(f"{run.scenario.speed} m/s")
            column[-1].set(xlabel="Gait cycle (%)", yticks=[])
        for axes, name in zip(grid[:, 0], _ELECTRODES.values(), strict=True):
            axes.set_ylabel(name.replace("_", "\n"), rotation=0, ha="right", va="center")
    return figure
