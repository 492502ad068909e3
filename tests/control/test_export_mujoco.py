from pathlib import Path

import mujoco
import numpy as np
import pandas as pd
import pytest

import gaitprior
from gaitprior import InputError, assets
from gaitprior.api import export_mujoco

STORED = Path(__file__).parents[1] / "stored"
WALK = assets.nearest_gait("walk", 1.2)


def test_the_saved_body_takes_a_step_with_the_saved_gait(tmp_path, command):
    assert command("export-mujoco", WALK, "--out", tmp_path)[0] == 0
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "humanoid.xml"))
    table = pd.read_csv(tmp_path / "gait.csv", index_col="time")
    qpos, ctrl = (table.filter(like=kind).to_numpy() for kind in ("qpos/", "ctrl/"))
    data, forces_n = mujoco.MjData(model), []
    mujoco.mj_resetDataKeyframe(model, data, 0)
    assert data.qpos == pytest.approx(qpos[0], abs=1e-5)
    while (row := table.index.searchsorted(data.time)) < 50:
        data.ctrl = ctrl[row] + 100 * (qpos[row] - data.qpos)[6:] * (np.abs(ctrl).max(axis=0) > 10)
        mujoco.mj_step(model, data)
        forces_n.append(data.qfrc_constraint[1])
    assert data.qpos[:3] == pytest.approx(qpos[50, :3], abs=0.05)
    assert np.mean(forces_n) == pytest.approx(9.81 * model.body_mass.sum(), rel=0.1)


def test_a_file_of_the_users_is_kept(tmp_path):
    (tmp_path / "humanoid.xml").write_text("mine")
    with pytest.raises(InputError, match=r"humanoid\.xml: not gaitprior's own"):
        gaitprior.export_mujoco(WALK, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_motion_that_does_not_repeat_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"reconstruction-1\.safetensors: .* does not repeat"):
        gaitprior.export_mujoco(STORED / "reconstruction-1.safetensors", tmp_path)


def test_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(export_mujoco, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"needs mujoco; .*\[control\]"):
        gaitprior.export_mujoco(WALK, tmp_path)
