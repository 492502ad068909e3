"""Real inertial sensors against optical capture, and what each further measurement adds.

See docs/validation.md.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gaitprior.analysis.catalogue import measure
from gaitprior.analysis.tracking import forces_bw, judged, known_rms
from gaitprior.base.settings import Settings
from gaitprior.body.model import Model
from gaitprior.formats.inertial import words
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.tracked import Tracking, Weights
from gaitprior.prior.density import Prior, require_disjoint
from gaitprior.scenario import Scenario
from gaitprior.study.datasets.worn import Worn, files_of, load_worn
from gaitprior.study.experiment import Experiment
from gaitprior.study.experiments.markers.accuracy import solve_columns
from gaitprior.study.figures.style import page, style_of_case
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.seats import levelled
from gaitprior.tracking.solver import node_times_s, track
from gaitprior.tracking.start import Guess, guess_of

_JOINTS = {"hip": "hip_flexion", "knee": "knee_angle", "ankle": "ankle_angle"}
_FEW_MARKERS = "IAS|ASI|FCC|HEE|FM2|TOE"  # the front of the pelvis, the heels and the toes
_START = "first guess, from all sensors"


class Options(Settings):
    trials: list[str]


class Case(NamedTuple):
    """What a solve sees. Two sensors are on the feet, or in li2020 on the shanks."""

    sensors: int = 2  # 3 adds the pelvis's, and more are all
    prior: bool = True
    extra: tuple[str, ...] = ()  # of standing, forces, markers and knees; or orientations instead
    muscles: bool = False  # to save time, most stop at the skeleton


CASES = {
    "2 sensors, no prior": Case(prior=False),
    "2 sensors": Case(),
    "2 sensors + standing": Case(extra=("standing",)),
    "2 sensors + forces": Case(extra=("forces",)),
    "2 sensors + knee angles": Case(extra=("knees",)),
    "2 sensors + 6 markers": Case(extra=("markers",)),
    "3 sensors, no prior": Case(3, prior=False),
    "3 sensors": Case(3),
    "all sensors, no prior": Case(8, prior=False),
    "all sensors": Case(8),
    "all sensors, with muscles": Case(8, muscles=True),
    "all sensors' orientations alone": Case(8, extra=("orientations",)),
}


def plan(experiment: Experiment) -> None:
    trials, study = experiment.options(Options).trials, experiment.plan
    raw = experiment.data(file for trial in trials for file in files_of(trial))
    given = {"raw": raw, "generic": study.model}
    solving = {"scenario": experiment.scenario, "prior": study.priors[experiment.method]}
    results: dict[str, dict[str, Path]] = {trial: {} for trial in trials}
    for trial in trials:
        for case in cases_of(trial):
            name = f"real-sensors/{trial}/{'_'.join(words(case))}"
            own = {"trial": trial, "case": case}
            results[trial][case] = study.track(name, track_case, **given, **solving, **own)
    table = experiment.table("real_sensors", sensor_table, **given, results=results)
    experiment.figure("real_sensors", plot_sensors, table=table)


def cases_of(trial: str) -> Iterator[str]:
    """li2020 has two sensors, so it varies the other measurements. The rest vary the sensors."""
    dataset = trial.partition("/")[0]
    for name, case in CASES.items():
        if dataset == "li2020":
            is_wanted = case.sensors == 2
        else:
            is_wanted = not case.extra or (dataset == "tan2022" and "orientations" in case.extra)
        if is_wanted:
            yield name


def track_case(
    raw: Path, generic: Model, scenario: Scenario, prior: Prior, trial: str, case: str
) -> Solution:
    require_disjoint([*prior.trained_on, *prior.validated_on], [trial.rpartition("/")[0]])
    worn, own = load_worn(raw, trial, generic), CASES[case]
    seen = visible(worn, own)
    positions, seats, _ = _guess(worn, seen)
    if "standing" in own.extra:
        seats = levelled(worn.model, seats, {name: worn.standing_up[name] for name in seats})
    tracking = Tracking(weights=Weights() if own.prior else Weights(prior=0))
    given = worn.model, replace(seen, seats=seats), worn.span_s, tracking, scenario, prior
    return judged(track(*given, muscles=own.muscles, positions=positions))


def visible(worn: Worn, case: Case) -> Measurements:
    """What a case may see of all that was measured."""
    measured = worn.measured
    two = "calcn" if "calcn_r" in measured.sensors else "tibia"
    segments = {2: two, 3: f"{two}|pelvis"}.get(case.sensors, "")
    readings = worn.oriented if "orientations" in case.extra else measured.inertial
    extras: dict[str, dict[str, Any]] = {
        "markers": {"markers_m": measured.markers_m.filter(regex=_FEW_MARKERS)},
        "forces": {"forces_bw": measured.forces_bw.dropna(axis=1, how="all")},
        "knees": {"angles_rad": measured.angles_rad.filter(like=_JOINTS["knee"])},
    }
    seen = Measurements(inertial=readings.filter(regex=f"^({segments})"))
    for name in extras.keys() & case.extra:
        seen = replace(seen, **extras[name])
    return seen


def sensor_table(
    raw: Path, generic: Model, results: dict[str, dict[str, Solution]]
) -> pd.DataFrame:
    """Each solve's errors in what it did not track; and those of the first guess, as a baseline."""
    rows = []
    for trial, by_case in results.items():
        worn = load_worn(raw, trial, generic)
        true = worn.measured.at(node_times_s(worn.span_s, Tracking().rate_hz))
        positions, _, guessed_bw = _guess(worn, visible(worn, Case(8)))
        assert guessed_bw is not None
        rows.append({"trial": trial, "case": _START} | errors(positions, guessed_bw, true, Case()))
        for case, result in by_case.items():
            own = errors(result.positions, forces_bw(result), true, CASES[case])
            own |= measure(result, ["cost_of_transport"] if CASES[case].muscles else [])
            own |= {"speed_mps": result.speed_mps, **solve_columns(result)}
            rows.append({"trial": trial, "case": case} | own)
    return pd.DataFrame(rows)


def errors(
    positions: pd.DataFrame, own_bw: pd.DataFrame, true: Measurements, case: Case
) -> dict[str, Any]:
    """RMS errors, over the legs that have a reference. That of anything tracked is None."""
    true_rad = true.angles_rad.filter(regex="|".join(_JOINTS.values()))
    errors_deg = (positions[true_rad.columns] - true_rad.to_numpy()).map(np.degrees)
    untracked_deg = errors_deg * np.nan if "knees" in case.extra else errors_deg
    errors_bw = own_bw[true.forces_bw.columns] - true.forces_bw.to_numpy()
    if "forces" in case.extra:
        errors_bw *= np.nan
    return {
        "sagittal_error_deg": known_rms(untracked_deg),
        "shape_error_deg": known_rms(untracked_deg - untracked_deg.mean()),
        "hip_error_deg": known_rms(errors_deg.filter(like=_JOINTS["hip"])),
        "knee_error_deg": known_rms(untracked_deg.filter(like=_JOINTS["knee"])),
        "ankle_error_deg": known_rms(errors_deg.filter(like=_JOINTS["ankle"])),
        "vertical_error_bw": known_rms(errors_bw.filter(like="_y_")),
        "fore_aft_error_bw": known_rms(errors_bw.filter(like="_x_")),
    }


def _guess(worn: Worn, seen: Measurements) -> Guess:
    return guess_of(worn.model, seen.at(node_times_s(worn.span_s, Tracking().rate_hz)))


def plot_sensors(table: pd.DataFrame) -> Figure:
    cases = [name for name in (_START, *CASES) if name in {*table["case"]}]
    panels = {f"{joint}_error_deg": f"{joint.capitalize()} (°)" for joint in _JOINTS}
    panels["vertical_error_bw"] = "Vertical force\n(body weights)"
    key = (
        "RMS errors against optical capture and plates, of what the solve did not track. A mark is "
        "a trial. A cross did not converge."
    )
    has_failed = table["status"].fillna("converged") != "converged"
    with page(5.6, key) as figure:
        row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for number, (dataset, own) in enumerate(
            table.groupby(table["trial"].str.split("/").str[0])
        ):
            color, _, marker = style_of_case(number)
            places = own["case"].map(cases.index) + 0.22 * (number - 1)
            for axes, name in zip(row, panels, strict=True):
                look = {"marker": marker, "color": color, "s": 16}
                axes.scatter(own[name], places, label=dataset, **look)
                axes.plot(own[name][has_failed], places[has_failed], "kx")
        for axes, label in zip(row, panels.values(), strict=True):
            axes.set(xlabel=label, xlim=(0, None))
        row[0].set_yticks(range(len(cases)), cases)
        row[0].invert_yaxis()
    return figure
