import pytest

from gaitprior.control.gait import Gait


@pytest.fixture(scope="session")
def gait(shipped_walk):
    return Gait.of(shipped_walk)
