"""Which scenarios have a baseline, where it comes from, and what it does to their gaits."""

from dataclasses import replace

import numpy as np
import pytest

from gaitprior import Scenario, scale_model, simulate, summarise
from gaitprior.body.edits import Body
from gaitprior.cli.text import describe_gait
from gaitprior.ocp.solution import NO_BASELINE
from gaitprior.prediction import solver

COARSE = Scenario().replace(speed=1.2, solver={"nodes": 12})
PACK = {"loads": {"torso": {"mass_kg": 10}}}
# They describe the person, and so the baseline has them too.
NO_EDITS = {
    *("muscle_mass", "basal_w_per_kg", "joint_damping_nms_per_rad", "fibre_damping_s"),
    *("tendon_strain", "subtalar_stiffness_nm_per_rad", "toe_stiffness_nm_per_rad", "own_muscles"),
}


def test_each_key_of_a_body_is_an_edit_or_describes_the_person():
    assert sorted([*Body.EDITS, *NO_EDITS]) == sorted(Body.model_fields)


@pytest.mark.parametrize(
    "edit",
    [
        {"slope_percent": 1},
        {"cadence_spm": 100},
        {"step_width_m": 0.2},
        {"costs": {"mine": {}}},
        {"weights": {"knee_joint_force": 1}},
        {"contact": {"shoes": {"left": {"stiffness": 2}}}},
        {"body": PACK},
        {"body": {"strength": 1}},
        {"body": {"max_activation": 0.5}},
    ],
    ids=str,
)
def test_an_edit_is_anchored_unless_the_prior_is_whole_or_absent(edit):
    person = COARSE.replace(body={"tendon_strain": 0.1}, weights={"energy": 2})
    edited = person.replace(**edit)
    assert edited.is_anchored and not person.is_anchored
    assert edited.unedited().model_dump() == person.model_dump()
    assert not edited.replace(anchor={"curvature": 1}).is_anchored
    assert not edited.replace(weights={"prior": 0}).is_anchored


@pytest.fixture
def solves(monkeypatch, shipped_walk):
    """How many solves a load takes, each of which is only pretended."""

    def count(**changes):
        made = []

        def solve(scenario, model, prior, start, baseline=None):
            made.append(replace(shipped_walk, scenario=scenario, baseline=baseline))
            return made[-1]

        monkeypatch.setattr(solver, "solve_once", solve)
        assert simulate(Scenario(speed=1.2).replace(body=PACK), **changes).baseline
        return len(made)

    return count


def test_a_start_that_is_the_baseline_or_has_it_saves_its_solve(solves, shipped_walk):
    uphill = replace(shipped_walk, scenario=shipped_walk.scenario.replace(slope_percent=5))
    assert solves() == solves(speed=1.3) == 1
    assert solves(start=replace(uphill, baseline=shipped_walk)) == 1
    assert solves(start=uphill) == 2


@pytest.mark.parametrize(
    "other",
    [
        {"speed": 1.25},
        {"start": "generic"},
        {"solver": {"nodes": 20}},
        {"solver": {"tolerance": 1e-3}},
        {"weights": {"energy": 2}},
        {"energy_model": "umberger"},
        {"body": {"tendon_strain": 0.1}},
        {"contact": {"toe_reach": 1}},
    ],
    ids=str,
)
def test_a_gait_of_another_task_is_no_baseline(solves, other):
    assert solves(**other) == 2


def test_nor_is_one_that_failed_had_another_prior_or_was_resized(solves, shipped_walk):
    for change in {"status": "stalled"}, {"prior_digest": "another"}:
        record = shipped_walk.record.model_copy(update=change)
        assert solves(start=replace(shipped_walk, record=record)) == 2
    for start in shipped_walk, replace(shipped_walk, baseline=shipped_walk):
        assert solves(start=start, model=scale_model(mass_kg=60)) == 2


def test_a_baseline_that_fails_gives_the_status_and_the_advice():
    failed = simulate(COARSE, slope_percent=1, solver={"max_iterations": 1})
    assert failed.record.status == NO_BASELINE
    assert not failed.converged and not failed.baseline.converged
    assert "anchor: {curvature: 1}" in describe_gait(summarise(failed))


@pytest.fixture(scope="module")
def usual():
    return simulate(COARSE)


def solved(start, **changes):
    gait = simulate(COARSE, start=start, **changes)
    assert gait.converged
    return gait


def distance_deg(gait, other):
    angles = (gait.nodes - other.nodes).filter(regex="^position/(hip_flexion|knee|ankle)")
    return np.degrees(np.sqrt(np.square(angles).mean(axis=None)))


def test_a_vanishing_edit_leaves_the_baselines_gait(usual):
    gait = solved(usual, slope_percent=1e-4)
    assert gait.baseline is usual
    assert distance_deg(gait, usual) < 0.1
    assert gait.stride_s == pytest.approx(usual.stride_s, rel=1e-3)


def test_curvature_holds_the_angles_and_rhythm_the_cadence(usual):
    loose, curved, steady = (
        solved(usual, slope_percent=5, anchor={"curvature": curvature, "rhythm": rhythm})
        for curvature, rhythm in [(0.2, 0), (0.8, 0), (0.2, 50)]
    )
    assert distance_deg(curved, usual) < 0.9 * distance_deg(loose, usual)
    assert abs(steady.stride_s - usual.stride_s) < 0.5 * abs(loose.stride_s - usual.stride_s)


def test_fatigue_spares_the_busiest_muscles(usual):
    def busiest(gait):
        return gait.nodes.filter(like="activation/").mean().nlargest(10).mean()

    assert busiest(solved(usual, weights={"fatigue": 160})) < 0.95 * busiest(usual)


def test_haste_quickens_a_free_walk(usual):
    calm, hasty = (solved(usual, speed="free", weights={"haste": w}) for w in (0.3, 1))
    assert hasty.speed_mps > calm.speed_mps + 0.02


def test_tripping_lifts_the_toes(usual):
    low, high = (
        summarise(gait)["sides"]["right"]["toe_clearance_mm"]
        for gait in (usual, solved(usual, weights={"tripping": 3}))
    )
    assert high > low + 1
