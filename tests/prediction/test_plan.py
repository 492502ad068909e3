import pytest

from gaitprior import Scenario
from gaitprior.ocp.node import HALF_CYCLE
from gaitprior.prediction.guess import retimed
from gaitprior.prediction.plan import NEIGHBOUR_MPS, plan


def test_only_a_neighbour_goes_straight_to_the_scenario(shipped_walk):
    near, far = (Scenario(speed=shipped_walk.speed_mps + k * NEIGHBOUR_MPS) for k in (0.9, 1.1))
    assert [step.scenario for step in plan(near, shipped_walk)] == [near]
    assert plan(far, shipped_walk)[0].elastic
    assert len(plan(far, None)) > len(plan(far, shipped_walk))


def test_a_much_steeper_slope_is_no_neighbour(shipped_walk):
    gentle, steep = (plan(Scenario(slope_percent=grade), shipped_walk) for grade in (5, -10))
    assert len(gentle) == 1 < len(steep)


@pytest.mark.parametrize("nodes", [10, 25, 200])
def test_a_plan_refines_its_mesh_and_ends_in_the_scenario_itself(nodes):
    scenario = Scenario().replace(solver={"nodes": nodes})
    steps = plan(scenario, None)
    meshes = [step.scenario.nodes for step in steps]
    assert meshes == sorted(meshes)
    assert steps[-1] == (scenario, None, ())


def test_only_a_fast_gait_is_eased_onto_its_own_mesh():
    walk, run = (plan(Scenario(speed=speed), None)[-2] for speed in (1.9, 2.0))
    assert walk.elastic is None
    assert run.elastic and run.scenario == Scenario(speed=2.0)


def test_a_run_is_no_neighbour_of_a_free_walk_and_is_slowed_for_it(shipped_walk, shipped_run):
    free = Scenario(speed="free")
    assert len(plan(free, shipped_walk)) == 1 < len(plan(free, shipped_run))
    assert retimed(shipped_walk, free).equals(shipped_walk.nodes)
    assert 2 * retimed(shipped_run, free)[HALF_CYCLE].iloc[0] > shipped_run.stride_s


def test_running_gets_a_finer_mesh_unless_one_is_given():
    assert Scenario(speed=3.5).nodes > Scenario(speed=1.2).nodes >= 25
    assert Scenario(speed=3.5).replace(solver={"nodes": 12}).nodes == 12
