"""How near a fit comes to a measured patient, and whether a prediction stays there."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.analysis.fit import SAGITTAL, fit_summary
from gaitprior.api.fit import fit
from gaitprior.api.simulate import simulate
from gaitprior.body.model import Model
from gaitprior.ocp.solution import Solution
from gaitprior.study.datasets.patients import CHILDREN_KG, arguments_of

PATIENTS = (
    *("falisse2020", "stroke_nmsm", "cp_surgery2025"),
    *(path.removesuffix(".mot") for path in CHILDREN_KG),
)
# With no edit a solve starts at its optimum. A load this slight shows whether that is a stable one.
NUDGE = 0.005  # of the body's mass


def fit_patient(patient: str, raw: Path, model: Model | None) -> tuple[Solution, pd.DataFrame]:
    """The fit, and the peak memory of the process that made it."""
    import resource  # Windows has none, and every experiment is imported to plan the workflow

    with tempfile.TemporaryDirectory() as folder:
        person = fit(**arguments_of(patient, raw, Path(folder)), model=model)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return person, pd.DataFrame([{"patient": patient, "fit_memory_mb": peak_mb}])


def patients_table(fits: dict[str, Solution], usage: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name, person in fits.items():
        summary = fit_summary(person)
        of_hips = [e for n, e in summary["angle_errors_deg"].items() if n.startswith("hip_")]
        row = {"patient": name, "status": person.record.status, "speed_mps": person.speed_mps}
        row |= {key: summary[key] for key in ("strides", "angle_error_deg", "force_error_bw")}
        row |= {
            "hip_3d_error_deg": max(of_hips),
            "emg_r": pd.Series(summary["emg_r"], dtype=float).median(),
            "determined": sum(each["basis"] == "gait" for each in summary["parameters"].values()),
            "parameters": len(summary["parameters"]),
            "fit_cpu_s": summary["cpu_seconds"],
        }
        nudge = {"loads": {"pelvis": {"mass_kg": NUDGE * person.model.mass_kg}}}
        for case, body in {"unedited": {}, "nudged": nudge}.items() if person.converged else ():
            started = time.process_time()
            gait = simulate(person=person, body=body)
            row[f"{case}_status"] = gait.record.status
            row[f"{case}_drift_deg"] = np.sqrt(
                ((legs_deg(gait) - legs_deg(person)) ** 2).mean()
            ).max()
            row[f"{case}_cpu_s"] = time.process_time() - started
        rows.append(row)
    return pd.DataFrame(rows).merge(usage[["patient", "fit_memory_mb"]], on="patient")


def legs_deg(gait: Solution) -> pd.DataFrame:
    return np.degrees(1) * gait.nodes.filter(regex=f"^position/({'|'.join(SAGITTAL)})_")
