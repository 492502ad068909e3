"""Fits to measured and simulated patients, and predictions from them. See docs/validation.md."""

from pathlib import Path
from typing import Any

from gaitprior.study.datasets import patients
from gaitprior.study.experiment import Experiment
from gaitprior.study.experiments.patients import held_out, measured, surgery, synthetic
from gaitprior.study.jobs import Step
from gaitprior.study.steps.data import import_model


def plan(experiment: Experiment) -> None:
    """Whatever the method, each fit has the package's defaults and the shipped prior."""
    name, study, raw = experiment.name, experiment.plan, experiment.data(patients.FILES)

    def gait(case: str, step: Step, /, *others: str, **arguments: Any) -> Path:
        files = [f"extras/{name}/{case}{suffix}" for suffix in (".safetensors", *others)]
        return study.add(f"{name}_{step.__name__}", step, files, **arguments)

    osim = study.raw(name, patients.STROKE_MODEL)
    stroke = study.bodies[experiment.body(f"{name}/stroke", import_model, osim=osim)]
    fits = {
        who: gait(who, measured.fit_patient, ".csv", patient=who, raw=raw, model=body)
        for who, body in (dict.fromkeys(measured.PATIENTS) | {"stroke_nmsm": stroke}).items()
    }
    usage = [path.with_suffix(".csv") for path in fits.values()]
    experiment.table(name, measured.patients_table, fits=fits, usage=usage)

    cases = [
        study.add(f"{name}_case", synthetic.recovery, [f"extras/{name}/{case}.csv"], case=case)
        for case in synthetic.CASES
    ]
    experiment.table(f"{name}_synthetic", synthetic.recoveries_table, cases=cases)

    halves = [
        gait(f"emg_{half}", held_out.fit_some_emg, raw=raw, model=stroke, half=half)
        for half in held_out.HALVES
    ]
    experiment.table(f"{name}_emg", held_out.emg_table, fits=halves, raw=raw)
    contact = gait("contact", held_out.fit_contact, raw=raw)
    experiment.table(f"{name}_contact", held_out.contact_table, fitted=contact, raw=raw)

    before = fits["cp_surgery2025"]
    after = gait("surgery", surgery.predict_surgery, before=before)
    experiment.table(f"{name}_surgery", surgery.surgery_table, before=before, after=after, raw=raw)
