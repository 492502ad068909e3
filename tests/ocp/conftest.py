import numpy as np
import pytest

from gaitprior import Scenario, assets
from gaitprior.body.model import Model
from gaitprior.ocp.problem import Problem
from gaitprior.prior.density import Prior


@pytest.fixture(scope="session")
def problem():
    """The whole body, on a small mesh."""
    scenario = Scenario().replace(speed="free", solver={"nodes": 11})
    return Problem(scenario, Model.load(assets.MODEL), Prior.load(assets.PRIOR))


@pytest.fixture(scope="session")
def point(problem, shipped_walk):
    """Variables near a real walk, but far enough from it to break every equation."""
    noise = np.random.default_rng(0).uniform(0, 0.005, len(problem.mesh))
    return problem.variables(shipped_walk.nodes) + noise
