"""The anchored prior at its baseline, against the plain prior and finite differences."""

import numpy as np
import pytest
import scipy.sparse as sp

from gaitprior import Scenario
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.solution import ANCHORED
from gaitprior.ocp.terms import anchor
from gaitprior.prediction.problem import asymmetry, gait_problem

CURVATURE = 0.3
RHYTHM = "anchored_rhythm"


@pytest.fixture(scope="module", params=[False, True], ids=["half cycle", "full cycle"])
def scenario(request):
    solver = {"nodes": 10, "full_cycle": request.param}
    return Scenario().replace(speed="free", anchor={"curvature": CURVATURE}, solver=solver)


@pytest.fixture(scope="module")
def anchored(shipped_walk, shipped_prior):
    """A scenario's problem, anchored at the shipped walk, and that walk as its variables."""

    def pose(scenario):
        body = scenario.edited(shipped_walk.model)
        problem = gait_problem(scenario, body, shipped_prior, shipped_walk)
        return problem, problem.variables(shipped_walk.nodes)

    return pose


def slope(problem, x, term):
    return problem.rows.pack({f"cost/{term}": 1}) @ problem.assembly.jacobian(x)


def curvature(problem, x, term):
    upper = problem.assembly.hessian(x, problem.rows.pack({f"cost/{term}": 1}))
    return sp.csr_array(upper + sp.triu(upper, 1).T)


def test_it_has_the_priors_slope_and_a_share_of_its_curvature(
    scenario, anchored, problem_of, monkeypatch
):
    plain, (problem, x) = problem_of(scenario), anchored(scenario)
    expected = slope(plain, x, "prior")
    assert abs(expected).max() > 0.01
    np.testing.assert_allclose(slope(problem, x, ANCHORED), expected, atol=1e-8)

    monkeypatch.setattr(anchor, "_IN_STEP", 0.0)
    names = "position/knee_angle_r", "position/hip_flexion_l", "force/grf_y_r"
    linear = np.concatenate([plain.mesh.index[name] for name in names])  # in the prior's channels
    sliding, steady, whole = (
        curvature(own, x, term)[linear][:, linear].toarray()
        for own, term in [(anchored(scenario)[0], ANCHORED), (problem, ANCHORED), (plain, "prior")]
    )
    np.testing.assert_allclose(sliding, CURVATURE * whole, atol=1e-8)
    added = np.linalg.eigvalsh(steady - sliding)
    assert added[0] > -1e-8 and added[-1] > 1e-3


@pytest.mark.parametrize("term", [ANCHORED, RHYTHM])
def test_its_derivatives_away_from_the_baseline(scenario, anchored, assert_derivative, term):
    problem, x = anchored(scenario.replace(body={"loads": {"torso": {"mass_kg": 10}}}))
    x = x + np.random.default_rng(0).uniform(0, 0.02, len(x))
    chosen = problem.rows.pack({f"cost/{term}": 1})
    assert_derivative(lambda y: chosen @ problem.assembly.values(y), slope(problem, x, term), x)
    assert_derivative(lambda y: slope(problem, y, term), curvature(problem, x, term), x)


def test_an_edit_of_both_sides_needs_only_half_a_cycle(anchored):
    laden = Scenario().replace(body={"loads": {"tibia": {"mass_kg": 2}}}, solver={"nodes": 10})
    assert asymmetry(*anchored(laden)) is None


def test_rhythm_charges_for_a_cadence_that_the_speed_does_not_explain(scenario, anchored):
    problem, x = anchored(scenario)

    def rhythm(speed, duration):
        moved = x.copy()
        moved[problem.mesh.index[SPEED]] *= speed
        moved[problem.mesh.index[HALF_CYCLE]] *= duration
        return problem.costs(moved)[RHYTHM]

    assert rhythm(1, 1.1) == pytest.approx(np.log(1.1) ** 2)
    assert rhythm(1.2, 1.2**-0.6) == pytest.approx(0, abs=1e-12)


def test_forces_that_grow_with_a_load_are_no_change_of_gait(scenario, anchored):
    bare, x = anchored(scenario)
    laden, _ = anchored(scenario.replace(body={"loads": {"torso": {"mass_kg": 15}}}))
    heavier = np.where(
        np.char.startswith(bare.mesh.names, "force/"), 1 + 15 / bare.model.mass_kg, 1
    )
    assert laden.costs(heavier * x)[ANCHORED] == pytest.approx(bare.costs(x)[ANCHORED])
