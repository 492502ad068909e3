from functools import partial

import numpy as np
import pandas as pd
import pytest

from gaitprior import Scenario, assets
from gaitprior.body.model import Model
from gaitprior.nlp.mesh import FullMesh
from gaitprior.ocp.problem import Problem, variables_of
from gaitprior.ocp.terms.angles import angles
from gaitprior.ocp.terms.emg import emg, gains, modelled_envelopes

MUSCLES = {"calf": ("med_gas_r", "lat_gas_r"), "shin": ("tib_ant_l",), "sol": ("soleus_r",)}


def cost_and_nodes(name, term):
    body = Scenario().edited(Model.load(assets.MODEL))
    mesh = FullMesh([*variables_of(body, (1, 1)), *gains(MUSCLES)], 3)
    variables = np.random.default_rng(0).uniform(0, 1, len(mesh))
    problem = Problem(body, mesh, {name: term}, dynamics=False)
    return problem.costs(variables)[name], mesh.motion(variables)


def test_the_angles_term_is_the_mean_squared_error_of_what_is_known():
    measured = pd.DataFrame({"knee_angle_r": np.linspace(0, 1, 6), "pelvis_ty": 0.9})
    measured.iloc[2, 0] = np.nan
    cost, nodes = cost_and_nodes(
        "angles", partial(angles, measured=measured, trust={"pelvis_ty": 0.5})
    )
    knee_deg = np.degrees(nodes["position/knee_angle_r"] - measured["knee_angle_r"])
    height_cm = 100 * (nodes["position/pelvis_ty"] - 0.9)
    assert cost == pytest.approx(((knee_deg**2).sum() + ((height_cm / 2) ** 2).sum()) / 12)


def test_the_emg_term_is_the_mean_squared_error_of_the_modelled_envelopes():
    envelopes = pd.DataFrame(np.random.default_rng(1).uniform(size=(6, 3)), columns=list(MUSCLES))
    cost, nodes = cost_and_nodes("emg", partial(emg, envelopes=envelopes, muscles=MUSCLES))
    errors = modelled_envelopes(nodes, MUSCLES) - envelopes
    assert cost == pytest.approx((errors**2).to_numpy().mean())
