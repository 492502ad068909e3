"""The paper's trials as the solver may see them."""

from pathlib import Path

from gaitprior.body.model import Model
from gaitprior.data import nitschke2023
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.tracked import Tracking, Weights
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.study.markers.settings import NO_MARKERS, Case
from gaitprior.study.markers.virtual import noisy_sensors
from gaitprior.tracking.ground import calibrated
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.solver import track


def visible(measured: Measurements, markers: str) -> Measurements:
    """With only the markers of a set."""
    names = () if markers == NO_MARKERS else nitschke2023.MARKER_SETS[markers]
    return measured if names is None else measured.with_markers(names)


def reconstruct_trial(
    raw: Path,
    name: str,
    case: Case,
    model: Model,
    weights: Weights,
    scenario: Scenario,
    prior: Prior,
) -> Solution:
    standing, trial = (nitschke2023.load_trial(raw, own) for own in ("standing", name))
    model = calibrated(model, Measurements(standing.markers_m), scenario.contact)
    others = {"forces_bw": trial.forces_bw} if case.forces else {}
    if case.markers == NO_MARKERS:
        recorded = nitschke2023.load_coordinates(raw, name)[list(model.coordinate)]
        others["inertial"] = noisy_sensors(model, recorded, seed=0)
    measured = visible(Measurements(trial.markers_m, **others), case.markers)
    # Sensors do not say how fast the ground goes by.
    tracking = Tracking(
        weights=weights, floor_is_known=True, belt_mps=0 if measured.markers else None
    )
    return track(model, measured, trial.span_s, tracking, scenario, prior)
