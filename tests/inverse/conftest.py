import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gaitprior import assets
from gaitprior.body.model import Model
from gaitprior.formats.mot import mot_text
from gaitprior.inverse.body import TRANSLATIONS
from gaitprior.study.experiments.inverse_dynamics.recordings import simulated

TURNS = ["pelvis_rotation", "pelvis_obliquity", "pelvis_tilt"]


@pytest.fixture(scope="session")
def walk(shipped_walk):
    return simulated("walk", shipped_walk)


@pytest.fixture(scope="session")
def run(shipped_run):
    return simulated("run", shipped_run)


@pytest.fixture(scope="session")
def model():
    return Model.load(assets.MODEL)


@pytest.fixture(scope="session")
def as_opensim():
    """Our coordinates as OpenSim's usual models count them, turned about the vertical."""

    def convert(positions, heading_deg=0, knee_flexion_sign=-1):
        turn, own = Rotation.from_euler("y", heading_deg, degrees=True), positions.copy()
        pelvis = turn * Rotation.from_euler("YXZ", np.array(own[TURNS]))
        own = own.drop(columns=TURNS)
        own[["pelvis_tilt", "pelvis_list", "pelvis_rotation"]] = pelvis.as_euler("ZXY")
        own[list(TRANSLATIONS)] = turn.apply(np.array(own[list(TRANSLATIONS)]))
        own[["knee_angle_r", "knee_angle_l"]] *= -knee_flexion_sign
        return own

    return convert


@pytest.fixture(scope="session")
def write_mot():
    def write(path, table):
        text = mot_text(table.reset_index(names="time"), name="Coordinates", in_degrees=False)
        path.write_text(text)
        return path

    return write
