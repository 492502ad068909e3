"""What the command writes means to OpenSim what it means to us, on a model that is not ours."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior import dynamics
from gaitprior.body.osim import import_skeleton
from gaitprior.data.download import fetch_all
from gaitprior.data.sources import load_sources
from gaitprior.formats.read import read_table
from gaitprior.formats.table import xyz
from gaitprior.inverse.body import body_of
from gaitprior.inverse.examples import WRENCHES
from gaitprior.inverse.motion import positions_of
from gaitprior.inverse.scores import truth_of
from gaitprior.study.experiments.inverse_dynamics.classical import opensim_moments

FILES = (
    "schreiber2019/2014001_scaledModelAdjusted.osim",
    "schreiber2019/slow_2014001/2014001_C3_05_ik.mot",
)


def test_opensims_moments_with_the_estimated_loads(mirror, tmp_path, walk):
    sources = load_sources(Path(__file__).parents[2] / "config")
    fetch_all([sources.file(name) for name in FILES], tmp_path)
    osim, motion = (tmp_path / name for name in FILES)
    model = import_skeleton(osim)
    result, body = dynamics(motion, model=model, out=tmp_path / "out"), body_of(model)

    loads, feet = read_table(tmp_path / "out/grf.mot").data.set_index("time"), []
    for side in "rl":
        force, centre = (loads.filter(like=f"force_{side}_{kind}").to_numpy() for kind in "vp")
        feet += [force, np.cross(centre, force) + loads[xyz([f"ground_torque_{side}"])].to_numpy()]
    positions = positions_of(read_table(motion).data, body.skeleton, motion)
    wrenches, known = (
        pd.DataFrame(np.hstack(feet), loads.index, WRENCHES),
        pd.Series(True, loads.index),
    )
    example = replace(walk, body=body, positions=positions, wrenches=wrenches, known=known)
    [true] = opensim_moments(example, osim, [(positions, 12)])

    for own, limit in (truth_of(example), 0.03), (result.moments_nm / body.mass_kg, 0.12):
        assert ((own[true.columns] - true).iloc[10:-10] ** 2).mean().max() ** 0.5 < limit
