"""Our joint forces against those that implants measured. See docs/joint-loads.md.

No fit or prediction sees an implant's force, and no setting was chosen by it.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.constants import g

from gaitprior.analysis.cycle import sampled
from gaitprior.analysis.measures import correlation, rms
from gaitprior.analysis.size import stature_m
from gaitprior.api.fit import fit
from gaitprior.api.scale_model import scale_model
from gaitprior.api.simulate import simulate
from gaitprior.formats.mot import write_mot
from gaitprior.ocp.joint_forces import with_joint_forces
from gaitprior.ocp.solution import Solution
from gaitprior.plots.curves import draw_band, draw_cycle
from gaitprior.study.datasets import implants
from gaitprior.study.experiment import Experiment
from gaitprior.study.figures.style import page, style_of_case

FITTED, PREDICTED = "fitted", "predicted"
MAX_RMS_BW, MAX_PEAK_ERROR_PERCENT = 0.5, 20.0  # the targets
_PEAKS = {"first": slice(0, 30), "second": slice(30, 65)}  # in percent of the cycle


def plan(experiment: Experiment) -> None:
    """Whatever the method, each gait has the package's defaults and the shipped prior."""
    study, raw, gaits = experiment.plan, experiment.data(implants.FILES), {}
    for trial in implants.TRIALS:
        fitted, predicted = (
            [f"extras/implants/{trial}_{k}.safetensors"] for k in (FITTED, PREDICTED)
        )
        own = study.add("implants_fit", fit_trial, fitted, raw=raw, trial=trial)
        typical = study.add("implants_predict", predict_like, predicted, fitted=own)
        gaits[trial] = {FITTED: own, PREDICTED: typical}
    experiment.table("implant_knee", knee_table, gaits=gaits, raw=raw)
    experiment.table("implant_hip", hip_table, gaits=gaits, raw=raw)
    experiment.figure("implant_knee", plot_knee, gaits=gaits, raw=raw)


def fit_trial(raw: Path, trial: str) -> Solution:
    """The shipped body, sized by the pelvis's height and the plates, fitted to the trial."""
    with tempfile.TemporaryDirectory() as folder:
        motion, forces = Path(folder, "ik.mot"), Path(folder, "grf.mot")
        write_mot(motion, implants.angles(raw, trial).reset_index(), name="ik", in_degrees=True)
        write_mot(forces, implants.plates(raw, trial).reset_index(), name="grf", in_degrees=False)
        return fit(motion, forces=forces, mass_kg=implants.weight_n(raw) / g)


def predict_like(fitted: Solution) -> Solution:
    """A walk that knows only the person's size and speed."""
    model = scale_model(height_m=stature_m(fitted.model), mass_kg=fitted.model.mass_kg)
    return simulate(model=model, speed=fitted.speed_mps)


def knee_table(gaits: dict[str, dict[str, Solution]], raw: Path) -> pd.DataFrame:
    """The force along the tibia against the implant's mean stride. A failure keeps its row."""
    rows = []
    for trial, own in gaits.items():
        strides_bw = implants.knee_cycles_bw(raw, trial)
        measured_bw = strides_bw.mean(axis=1)
        for kind, gait in own.items():
            row = _described(trial, kind, gait) | {"strides": strides_bw.shape[1], "met": False}
            rows.append(row | (knee_scores(_knee_bw(gait), measured_bw) if gait.converged else {}))
    return pd.DataFrame(rows)


def knee_scores(own_bw: pd.Series, measured_bw: pd.Series) -> dict[str, float]:
    """Both cycles start at foot strike, and neither is shifted."""
    scores = {
        "rms_bw": rms((own_bw - measured_bw).to_numpy()),
        "r": correlation(own_bw, measured_bw),
    }
    for name, span in _PEAKS.items():
        own, measured = own_bw.iloc[span].max(), measured_bw.iloc[span].max()
        scores |= {f"{name}_peak_bw": own, f"measured_{name}_peak_bw": measured}
        scores[f"{name}_peak_error_percent"] = 100 * (own / measured - 1)
    worst_percent = max(abs(scores[f"{name}_peak_error_percent"]) for name in _PEAKS)
    is_met = scores["rms_bw"] <= MAX_RMS_BW and worst_percent <= MAX_PEAK_ERROR_PERCENT
    return scores | {"met": is_met}


def hip_table(gaits: dict[str, dict[str, Solution]], raw: Path) -> pd.DataFrame:
    """The mean of the right hip's two peaks, beside the range of ten other people's implants."""
    measured_bw, rows = implants.hip_forces_bw(raw), []
    for trial, own in gaits.items():
        for kind, gait in own.items():
            force_bw = sampled(with_joint_forces(gait))["joint_force/hip_r"]
            peaks_bw = [force_bw.iloc[span].max() for span in _PEAKS.values()]
            mean_bw = float(np.mean(peaks_bw)) if gait.converged else np.nan
            rows.append(
                _described(trial, kind, gait)
                | {
                    "mean_peak_bw": mean_bw,
                    "error_percent": 100 * (mean_bw / measured_bw.mean() - 1),
                }
                | {f"measured_{name}_bw": measured_bw.agg(name) for name in ("mean", "min", "max")}
            )
    return pd.DataFrame(rows)


def plot_knee(gaits: dict[str, dict[str, Solution]], raw: Path) -> Figure:
    failed = [
        f"{t}, {k}" for t, own in gaits.items() for k, gait in own.items() if not gait.converged
    ]
    with page(3.8, f"Did not converge: {'; '.join(failed)}." if failed else "") as figure:
        panels = figure.subplots(1, len(gaits), sharey=True, squeeze=False)[0]
        for axes, (trial, own) in zip(panels, gaits.items(), strict=True):
            strides_bw = implants.knee_cycles_bw(raw, trial)
            spread_bw = strides_bw.std(axis=1).fillna(0)
            draw_band(axes, strides_bw.mean(axis=1), spread_bw, "implant, mean ± SD of its strides")
            for number, (kind, gait) in enumerate(own.items()):
                if gait.converged:
                    draw_cycle(axes, _knee_bw(gait), label=kind, **style_of_case(number).line)
            title = f"{trial.capitalize()}, {own[FITTED].speed_mps:.2f} m/s"
            axes.set(title=title, xlim=(0, 100), xlabel="Gait cycle (%)")
        panels[0].set_ylabel("Knee force along the tibia (BW)")
    return figure


def _described(trial: str, kind: str, gait: Solution) -> dict[str, object]:
    return {"trial": trial, "gait": kind, "speed_mps": gait.speed_mps, "status": gait.record.status}


def _knee_bw(gait: Solution) -> pd.Series:
    return -sampled(with_joint_forces(gait))["joint_force/knee_y_r"].reset_index(drop=True)
