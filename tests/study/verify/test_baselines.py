"""An anchored solve's problem needs its baseline, so the archive holds that too."""

from dataclasses import replace

import numpy as np
import pytest

from gaitprior import InputError, Scenario, assets, simulate
from gaitprior.api.resolving import solvable
from gaitprior.ocp.solution import ANCHORED, Solution
from gaitprior.study.archive import FILE_NAME, Archive
from gaitprior.study.verify.solutions import by_problem, recompute, solution_path


def brisk(node):
    return node.half_cycle_s


@pytest.fixture(scope="module")
def climb():
    """Cut short, at the shipped walk, which is its baseline and needs no solve."""
    walk = Solution.load(assets.nearest_gait("walk", 1.3))
    solver = {"max_iterations": 1}
    walk = replace(walk, scenario=walk.scenario.replace(solver=solver))
    return simulate(slope_percent=5, costs={brisk: 0.1}, solver=solver, start=walk)


@pytest.fixture
def archived(tmp_path):
    def through_a_file(**solutions):
        paths = {name: tmp_path / name for name in solutions}
        for name, own in solutions.items():
            scenario = own.scenario.replace(start="generic", prior=None)
            replace(own, scenario=scenario).save(paths[name])
        Archive.of({}, paths).save(tmp_path / FILE_NAME)
        return Archive.load(tmp_path / FILE_NAME)

    return through_a_file


def test_a_shared_baseline_is_stored_once(archived, climb):
    twice = archived(a=climb, b=climb)
    assert [solve.baseline for solve in twice.solves.values()] == 2 * [*twice.baselines]
    with_it = archived(a=climb, level=climb.baseline)
    assert (with_it["a"].baseline, with_it.baselines) == ("level", {})
    assert [*by_problem(with_it)[0].baselines] == ["level"]


def test_an_anchored_solve_comes_back_whole(archived, climb, tmp_path):
    [finding] = recompute(archived(a=climb), tmp_path)
    again = Solution.load(solution_path(tmp_path, "a"))
    assert not finding.faults
    assert again.record.weights == climb.record.weights
    assert again.record.costs[ANCHORED] == pytest.approx(climb.record.costs[ANCHORED], abs=1e-5)
    np.testing.assert_allclose(again.baseline.nodes, climb.baseline.nodes, rtol=1e-5, atol=1e-2)


def test_a_changed_baseline_is_a_fault(archived, climb, tmp_path):
    archive = archived(a=climb)
    [(name, baseline)] = archive.baselines.items()
    archive.variables[name].loc[7, "position/knee_angle_r"] += 0.05
    other = baseline.scenario.replace(weights={"arm_torque": 9})
    archive.baselines[name] = baseline.model_copy(update={"scenario": other})
    faults = "; ".join(recompute(archive, tmp_path)[0].faults)
    assert f"the {ANCHORED} term is" in faults
    assert "its baseline is of another task" in faults
    assert "its baseline: recorded as converged, but" in faults


def test_a_missing_baseline_is_refused(archived, climb, tmp_path):
    replace(archived(a=climb), baselines={}).save(path := tmp_path / "cut")
    with pytest.raises(InputError, match="a: its baseline is not in the archive"):
        Archive.load(path)


def test_a_stored_anchored_gait_can_be_solved_again(climb, tmp_path):
    climb.save(path := tmp_path / "climb")
    solution, _ = solvable(Solution.load(path), [Scenario(costs={brisk: 0.1})])
    assert solution.scenario.costs["brisk"].function is brisk
    assert solution.baseline.nodes.equals(climb.baseline.nodes)
    assert solution.record.weights == climb.record.weights
