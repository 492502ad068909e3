from dataclasses import replace

import pytest

from gaitprior import InputError, Scenario, Solution
from gaitprior.analysis.tracking import tracking_summary
from gaitprior.ocp.tracked import Tracking
from gaitprior.study.packing import MARGIN
from gaitprior.study.reconstructions import FILE_NAME, Reconstructions
from gaitprior.study.verify.tracked import (
    rebuilt,
    reconstruction_checks,
    restore_in_place_of_tracking,
)
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.solver import track
from tests.tracking.conftest import model, prior, truth  # noqa: F401


def test_a_reconstruction_comes_back_and_a_changed_one_misses_its_equations(
    model,  # noqa: F811
    prior,  # noqa: F811
    truth,  # noqa: F811
    tmp_path,
):
    measured, tracking = Measurements(truth.markers_m, truth.forces_bw), Tracking(rate_hz=25)
    original = track(model, measured, (0.2, 0.32), tracking, Scenario(), prior)
    assert original.converged
    Reconstructions.of({"own/walk": original}).save(tmp_path / FILE_NAME)
    archive = Reconstructions.load(tmp_path / FILE_NAME)
    entry, nodes = archive.entries["own/walk"], archive.variables["own/walk"]
    assert nodes.filter(like="measured").empty

    def checked(nodes):
        result = rebuilt(entry, nodes, entry.scenario, model, measured)
        return result, list(reconstruction_checks({"own/walk": result}))

    result, [check] = checked(nodes)
    assert check.agrees
    residuals = (own.record.diagnosis.max_constraint_violation for own in (result, original))
    assert next(residuals) <= next(residuals) + MARGIN
    for key in "marker_error_mm", "force_error_bw":
        assert tracking_summary(result)[key] == pytest.approx(tracking_summary(original)[key], 1e-4)

    bent = nodes.copy()
    bent.loc[2, "position/knee_angle_r"] += 1e-3
    _, (check, fault) = checked(bent)
    assert not check.agrees
    assert fault.detail.startswith("recorded as converged, but")


def test_the_archive_must_hold_just_the_reconstructions_of_its_config(plan_of, tmp_path):
    plan = plan_of("config")
    markers, path = plan.study.reconstruction, tmp_path / FILE_NAME
    stored = Solution.load("tests/stored/reconstruction-1.safetensors")
    one = Reconstructions.of({"any": stored})

    def save(names):
        entries, variables = (dict.fromkeys(names, own["any"]) for own in vars(one).values())
        replace(one, entries=entries, variables=variables).save(path)

    first, *others = markers.solves
    save(others)
    with pytest.raises(InputError, match="is missing"):
        restore_in_place_of_tracking(plan, markers, path)
    save(markers.solves)
    inputs = plan.maker(restore_in_place_of_tracking(plan, markers, path)[first]).inputs
    assert {path.name for path in inputs} == {FILE_NAME, "markers.sha256", "participant.json"}
