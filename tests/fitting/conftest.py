import pandas as pd
import pytest

from gaitprior.analysis.cycle import coordinates, ground_loads, sampled
from gaitprior.formats.mot import mot_text


@pytest.fixture(scope="session")
def measured(shipped_walk):
    """Three strides of the shipped walk: its coordinates in degrees, and its ground loads."""
    samples, stride_s = sampled(shipped_walk), shipped_walk.stride_s
    samples = pd.concat(samples.set_axis(samples.index + n * stride_s) for n in range(3))
    return coordinates(shipped_walk, samples), ground_loads(shipped_walk, samples)


@pytest.fixture
def mot(tmp_path):
    def write(table, name="ik.mot", in_degrees=True):
        text = mot_text(table.reset_index(), name="trial", in_degrees=in_degrees)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write
