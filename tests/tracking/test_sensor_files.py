"""Every form of a sensor's file gives the readings of the same known motion."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.constants import g
from scipy.spatial.transform import Rotation

from gaitprior import InputError
from gaitprior.formats.inertial import read_inertial
from gaitprior.tracking.sensors import read_sensors
from gaitprior.tracking.stillness import moving_from_s, standing_up

TIME_S = np.arange(60) / 100
SEAT = Rotation.from_rotvec([0.3, -1.0, 2.0])
# A shank that swings about the y of a world whose z is up.
TURNS = Rotation.from_rotvec(np.outer(0.5 * np.sin(6 * TIME_S), [0, 1, 0])) * SEAT
UP = TURNS.inv().apply([0, 0, 1])
TRUE = {
    "acceleration": g * UP,
    "spin": SEAT.inv().apply(np.outer(3 * np.cos(6 * TIME_S), [0, 1, 0])),
    "up": UP,
}


def table(acceleration="tibia_r_acc_{}", spin="tibia_r_gyr_{}", per_si=(1, 1)):
    names = [pattern.format(axis) for pattern in (acceleration, spin) for axis in "xyz"]
    values = np.hstack([TRUE["acceleration"] * per_si[0], TRUE["spin"] * per_si[1]])
    return pd.DataFrame(values, pd.Index(TIME_S, name="time"), names)


def write_sto(path, cells, kind):
    rows = [f"{t}\t{','.join(map(str, row))}" for t, row in zip(TIME_S, cells, strict=True)]
    header = f"DataRate=100.000000\nDataType={kind}\nversion=3\nendheader\ntime\ttibia_r_imu"
    path.write_text("\n".join([header, *rows, ""]))
    return path


def write_xsens(path, orientation, first=472, header="// Update Rate: 100.0Hz"):
    columns = {"PacketCounter": (first + np.arange(60)) % 2**16, "Year": np.nan}
    columns["SampleTimeFine"] = 5000 + 100 * np.arange(60)
    columns |= dict(zip(["Acc_X", "Acc_Y", "Acc_Z"], TRUE["acceleration"].T, strict=True))
    columns |= dict(zip(["FreeAcc_X", "FreeAcc_Y", "FreeAcc_Z"], UP.T, strict=True))
    rows = pd.DataFrame(columns | orientation).to_csv(sep="\t", index=False)
    path.write_text(f"// Start Time: Unknown\n{header}\n{rows}")
    return path


MATRIX = {f"Mat[{i + 1}][{j + 1}]": TURNS.as_matrix()[:, i, j] for j in range(3) for i in range(3)}
EULER = dict(zip(["Roll", "Pitch", "Yaw"], TURNS.as_euler("xyz", degrees=True).T, strict=True))
QUATERNION = {f"Quat_q{i}": TURNS.as_quat(scalar_first=True)[:, i] for i in range(4)}


def assert_true(readings, *kinds):
    assert {name.split("/")[1][:-2] for name in readings} == {*kinds}
    np.testing.assert_allclose(readings.index, TIME_S, atol=1e-9)
    for kind in kinds:
        own = readings.filter(like=f"tibia_r/{kind}_")
        np.testing.assert_allclose(own[1:-1], TRUE[kind][1:-1], atol=0.005)


@pytest.mark.parametrize(
    ("acceleration", "spin", "per_si"),
    [
        ("tibia_r_acc_{}", "tibia_r_gyr_{}", (1, 1)),
        ("tibia_r_imu_a{}", "tibia_r_imu_w{}", (1 / g, 1)),
        ("Accel_{}_R_SHANK", "Gyro_{}_R_SHANK", (1, np.degrees(1))),
        ("Right shank Accel {} (mG)", "Right shank Gyro {} [deg/s]", (1000 / g, np.degrees(1))),
        ("RightLowerLeg.acceleration.{} (m/s^2)", "RightLowerLeg.angularVelocity.{}", (1, 1)),
        ("RSHANK a{} (m/s²)", "RSHANK g{} (°/s)", (1, np.degrees(1))),
    ],
)
def test_a_table_in_any_names_and_units(model, tmp_path, acceleration, spin, per_si):
    table(acceleration, spin, per_si).to_csv(path := tmp_path / "walk.csv")
    assert_true(read_sensors([path], model).readings, "acceleration", "spin")


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.permutations(range(7)), st.sampled_from([(",", "."), (";", ","), ("\t", ".")]))
def test_a_table_in_any_order_and_dialect(model, tmp_path_factory, order, dialect):
    data = table("Acc_{}", "Gyr_{}").reset_index(names="Time (ms)")
    data["Time (ms)"] *= 1000
    text = (
        data.iloc[:, order]
        .assign(Remarks="checked")
        .to_csv(sep=dialect[0], decimal=dialect[1], index=False)
    )
    (path := tmp_path_factory.mktemp("t") / "walk2_right_shin.txt").write_text(f"A title\n\n{text}")
    assert_true(read_sensors([path], model).readings, "acceleration", "spin")


@pytest.mark.parametrize("world", [Rotation.identity(), Rotation.from_rotvec([-np.pi / 2, 0, 0])])
def test_opensenses_quaternions_give_the_tilt_and_the_spin_with_z_or_y_up(model, tmp_path, world):
    quaternions = (world * TURNS).as_quat(scalar_first=True) * (-1) ** np.arange(60)[:, None]
    path = write_sto(tmp_path / "walk_orientations.sto", quaternions, "Quaternion")
    assert_true(read_sensors([path], model).readings, "up", "spin")


def test_opensenses_folder(model, tmp_path):
    write_sto(tmp_path / "a_orientations.sto", TURNS.as_quat(scalar_first=True), "Quaternion")
    write_sto(tmp_path / "a_linearAccelerations.sto", TRUE["acceleration"], "Vec3")
    write_sto(tmp_path / "a_angularVelocity.sto", TRUE["spin"], "Vec3")
    write_sto(tmp_path / "a_magneticNorthHeadings.sto", UP, "Vec3")
    readings, warnings = read_sensors([tmp_path], model)
    assert_true(readings, *TRUE)
    assert warnings == ()


@pytest.mark.parametrize(
    "form",
    [(MATRIX,), (EULER, 2**16 - 20), (QUATERNION, 0, "// Device information:")],
    ids=["matrix", "Euler angles and a counter that wraps", "quaternion and no rate"],
)
def test_xsens(model, tmp_path, form):
    path = write_xsens(tmp_path / "MT_012005D6_009-001_00B4227D.txt", *form)
    assert_true(read_sensors([path], model, {"00B4227D": "tibia_r"}).readings, *TRUE)


def test_xsens_files_are_aligned_by_their_counters_and_named_by_opensenses_map(model, tmp_path):
    write_xsens(tmp_path / "MT_00B4227D.txt", MATRIX, first=500)
    write_xsens(tmp_path / "MT_00B42279.txt", MATRIX, first=490)
    write_xsens(tmp_path / "MT_00B42280.txt", MATRIX, first=490)
    sensors = "".join(
        f'<ExperimentalSensor name="_00B422{n}"><name_in_model>{s}_imu</name_in_model>'
        "</ExperimentalSensor>"
        for n, s in {"7D": "tibia_r", "79": "pelvis", "11": "torso"}.items()
    )
    (tmp_path / "map.xml").write_text(f"<OpenSimDocument>{sensors}</OpenSimDocument>")
    readings, [warning] = read_sensors([tmp_path], model)
    np.testing.assert_allclose(readings["pelvis/up_x"], UP[10:, 0], atol=1e-9)
    np.testing.assert_allclose(readings["tibia_r/up_x"], UP[:50, 0], atol=1e-9)
    assert "tell no segment: MT_00B42280" in warning


def test_a_dead_gyroscope_is_left_out_with_a_warning(model, tmp_path):
    table(per_si=(1, 0)).to_csv(path := tmp_path / "walk.csv")
    readings, [warning] = read_sensors([path], model)
    assert_true(readings, "acceleration")
    assert "no values: tibia_r spin" in warning


def test_a_short_gap_is_bridged_and_a_long_one_is_not(model, tmp_path):
    data = table().drop(TIME_S[20:35])
    data.iloc[5, :3] = 0
    data.to_csv(path := tmp_path / "walk.csv")
    own = read_sensors([path], model).readings["tibia_r/acceleration_x"]
    assert own.iloc[5] == pytest.approx(TRUE["acceleration"][5, 0], abs=0.02)
    assert list(np.flatnonzero(own.isna())) == list(range(20, 35))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="tibia_r_acc_z"), "expected a column for each of x, y, z"),
        (lambda t: t.rename_axis("frame"), "line 1: no column is named time"),
        (lambda t: t.set_axis(t.index * 1000), r"time steps by 10 s.*'time \(ms\)'"),
        (lambda t: t - t.mean(), "lack gravity"),
        (lambda t: t * 400, "unlike gravity"),
        (lambda t: t.add_suffix(" (furlongs)"), "unknown unit of acceleration 'furlongs'"),
        (lambda t: t.rename(columns=lambda n: n.replace("_r_", "_")), "no sensor's name tells"),
        (lambda t: t.set_axis([*"abcdef"], axis=1), "no line names a sensor's columns"),
        (lambda t: t.join(table("RShank_a{}", "RShank_g{}")), "second sensor on tibia_r"),
        (lambda t: t.assign(**{f"tibia_r_q{i}": 2.0 for i in range(4)}), "not quaternions"),
        (
            lambda t: t.assign(**{f"tibia_r_q{i}": TURNS.as_quat()[:, i] for i in range(4)}),
            "orientation and .* disagree",
        ),
    ],
)
def test_a_bad_table_is_refused(model, tmp_path, change, message):
    change(table()).to_csv(path := tmp_path / "walk.csv")
    with pytest.raises(InputError, match=f"walk.csv: .*{message}"):
        read_sensors([path], model)


def test_a_map_names_what_is_wrong_with_it(model, tmp_path):
    table("imu1_a{}", "imu1_g{}").to_csv(path := tmp_path / "walk.csv")
    (names := tmp_path / "map.yaml").write_text("IMU1: right shank")
    assert_true(read_sensors([path], model, names).readings, "acceleration", "spin")
    with pytest.raises(InputError, match="unknown segment 'tibbia_r'; did you mean 'tibia_r'"):
        read_sensors([path], model, {"imu1": "tibbia_r"})
    with pytest.raises(InputError, match="unknown sensor 'imu2'"):
        read_sensors([path], model, {"imu2": "tibia_r"})


def test_vectors_whose_file_does_not_name_them_are_refused(tmp_path):
    with pytest.raises(InputError, match="cannot tell what its vectors are"):
        read_inertial(write_sto(tmp_path / "a.sto", UP, "Vec3"))


def test_standing_is_told_from_moving_though_the_gyroscope_has_a_bias():
    time_s = np.arange(400) / 100
    spins = 0.3 + np.outer(np.where(time_s > 2, 3 * np.sin(6 * time_s), 0), [1, 0, 0])
    ups = np.where(time_s[:, None] > 2, [0, 1, 0], [0.6, 0.8, 0])
    names = [f"pelvis/{kind}_{axis}" for kind in ("spin", "acceleration") for axis in "xyz"]
    readings = pd.DataFrame(np.hstack([spins, g * ups]), time_s, names)
    assert 1.5 < moving_from_s(readings) < 2.1
    assert standing_up(Path("a"), readings, ["pelvis"])["pelvis"] == pytest.approx([0.6, 0.8, 0])
    with pytest.raises(InputError, match="never still"):
        standing_up(Path("a"), readings.loc[2:], ["pelvis"])
