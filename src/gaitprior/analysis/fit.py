"""How near a fit came to a person's measurements, and what it found of their body."""

from typing import Any

import numpy as np
import pandas as pd

from gaitprior.body.model import stem
from gaitprior.fitting.problem import columns_of, modelled
from gaitprior.ocp.fitted import MEASURED
from gaitprior.ocp.solution import Solution

SAGITTAL = ("hip_flexion", "knee_angle", "ankle_angle")
_FAR_DEG, _FAR_BW, _UNLIKE_R = 5.0, 0.1, 0.3


def fit_summary(fit: Solution) -> dict[str, Any]:
    """The errors are RMS over the cycle, from the mean of the strides."""
    assert fit.person
    measured = columns_of(fit.nodes, MEASURED)
    own = modelled(fit.nodes, fit.person, measured.columns)
    errors = ((own - measured) ** 2).mean() ** 0.5
    angles_deg, forces_bw = (_of_kind(errors, kind) for kind in ("position", "force"))
    angles_deg = {name: float(np.degrees(error)) for name, error in angles_deg.items()}
    estimates = fit.person.estimates
    return {
        **fit.person.model_dump(include={"trials", "strides", "on_treadmill", "cpu_seconds"}),
        "angle_error_deg": max(e for name, e in angles_deg.items() if stem(name) in SAGITTAL),
        "force_error_bw": max(forces_bw.values(), default=None),
        "angle_errors_deg": angles_deg,
        "force_errors_bw": forces_bw,
        "emg_r": _of_kind(own.filter(regex="^emg/").corrwith(measured).dropna(), "emg"),
        "parameters": {name: estimate.model_dump() for name, estimate in estimates.items()},
        "undetermined": [name for name, each in estimates.items() if each.basis == "undetermined"],
        "warnings": list(fit.person.warnings),
    }


def parameter_table(fit: Solution) -> pd.DataFrame:
    rows = fit_summary(fit)["parameters"]
    return pd.DataFrame.from_dict(rows, orient="index").reset_index(names="parameter")


def doubts(fit: Solution) -> list[str]:
    summary, found = fit_summary(fit), []
    if (error_deg := summary["angle_error_deg"]) > _FAR_DEG:
        found.append(f"an angle is missed by {error_deg:.0f}°; check the body's size and the speed")
    if (error_bw := summary["force_error_bw"] or 0) > _FAR_BW:
        found.append(f"a force is missed by {error_bw:.2f} body weights; check the plates' clock")
    if (values := [*summary["emg_r"].values()]) and np.median(values) < _UNLIKE_R:
        found.append("the muscles cannot follow the EMG; check its clock and its channels' muscles")
    return found


def _of_kind(values: pd.Series, kind: str) -> dict[str, float]:
    own = values.filter(regex=f"^{kind}/").dropna()
    return {str(name).removeprefix(f"{kind}/"): float(value) for name, value in own.items()}
