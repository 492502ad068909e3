import pytest

from gaitprior.control.gait import Gait
from gaitprior.control.plan import Plan


@pytest.fixture(scope="session")
def gait(shipped_walk):
    return Gait.of(shipped_walk)


@pytest.fixture(scope="session")
def plan(gait):
    return Plan.of(gait)
