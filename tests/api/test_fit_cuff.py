"""A cuff is found again in sinusoids, whose give has a closed form."""

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gaitprior import InputError, Scenario, fit_cuff


def recording(stiffness=400, damping=8, spring=(200, 3), noise=0, seed=0):
    time_s, spins = np.arange(0, 6, 0.01), 2 * np.pi * np.array([[1], [2], [3]])
    torques_nm = np.array([[20], [8j], [-4]]) * np.exp(1j * spins * time_s)
    device_rad = -torques_nm / (spring[0] + 1j * spins * spring[1])
    joint_rad = device_rad - torques_nm / (stiffness + 1j * spins * damping)
    columns = {
        "torque_nm": torques_nm.sum(axis=0).real,
        "joint_angle_deg": np.degrees(joint_rad.sum(axis=0).real) + 7,
        "device_angle_deg": np.degrees(device_rad.sum(axis=0).real) - 2,
    }
    random = np.random.default_rng(seed)
    return pd.DataFrame({"time": time_s} | {n: random.normal(v, noise) for n, v in columns.items()})


@given(st.floats(50, 3000), st.floats(0, 0.05))
def test_it_finds_any_cuff(stiffness, lag_s):
    cuff = fit_cuff(recording(stiffness, lag_s * stiffness))
    assert cuff.stiffness_nm_per_rad == pytest.approx(stiffness, rel=0.005)
    assert cuff.damping_nms_per_rad / stiffness == pytest.approx(lag_s, abs=5e-4)
    assert cuff.residual_deg < 0.005 * cuff.give_deg


def test_a_known_spring_needs_no_angle_of_its_own():
    table = recording().drop(columns="device_angle_deg")
    cuff = fit_cuff(table, spring_nm_per_rad=200, spring_damping_nms_per_rad=3)
    assert cuff[:2] == pytest.approx((400, 8), rel=0.01)
    assert fit_cuff(table, spring_nm_per_rad=200).damping_nms_per_rad > 12


def test_the_standard_errors_are_the_spread_over_noise():
    fits = np.array([fit_cuff(recording(noise=1, seed=seed)) for seed in range(20)])
    assert fits[:, :2].mean(axis=0) == pytest.approx([400, 8], rel=0.04)
    assert fits[:, 2:4].mean(axis=0) == pytest.approx(fits[:, :2].std(axis=0), rel=0.4)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda t: t.assign(torque_nm=-t["torque_nm"]), "turns against its torque"),
        (lambda t: recording(1e6, 0, noise=0.5), "lost in the noise"),
        (lambda t: t.assign(torque_nm=0.0), "lost in the noise"),
        (lambda t: t.assign(torque_nm=5.0), "lost in the noise"),
        (lambda t: t[:150], "last 1.49 s, and a fit needs 2"),
        (lambda t: t.assign(time=1000 * t["time"]), "after 0 s, the next whole row is at 10 s"),
        (lambda t: t.mask(t["time"].between(0.995, 1.2), axis=0), "after 0.99 s"),
        (lambda t: t.rename(columns={"torque_nm": "torque"}), "line 1: unknown column 'torque_nm'"),
    ],
)
def test_a_recording_that_cannot_tell_is_refused(tmp_path, edit, cause):
    edit(recording()).to_csv(tmp_path / "afo.csv", index=False)
    with pytest.raises(InputError, match=rf"afo\.csv: .*{cause}"):
        fit_cuff(tmp_path / "afo.csv")


def test_the_command_reads_a_spreadsheet_and_prints_a_scenarios_lines(command, tmp_path):
    table = recording().rename(columns=str.title)
    table.iloc[200:202, 1] = np.nan
    (tmp_path / "afo.csv").write_text("Trial 3\n" + table.to_csv(index=False, sep=";", decimal=","))
    for options in [], ["--spring", 200, "--spring-damping", 3]:
        status, printed, _ = command("fit-cuff", "afo.csv", *options)
        (cuff,) = Scenario(body={"cuffs": {"a": yaml.safe_load(printed)}}).body.cuffs.values()
        assert status == 0
        assert [value for _, value in cuff] == pytest.approx([400, 8], rel=0.01)
