import importlib.util
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from gaitprior.base.errors import InputError
from gaitprior.formats.columns import describe
from gaitprior.formats.mot import read_mot, write_mot
from gaitprior.formats.read import read_angles

TIME_S = np.arange(40) / 40
WAVE = np.sin(2 * np.pi * TIME_S)
ANGLES = {  # mean and amplitude in radians
    "pelvis_list": (0.0, 0.05),
    "hip_flexion_r": (0.2, 0.4),
    "knee_angle_r": (0.6, 0.5),
    "ankle_angle_r": (0.0, 0.25),
    "elbow_flex_r": (1.8, 0.3),
    "hip_flexion_l": (0.2, -0.4),
    "knee_angle_l": (0.6, -0.5),
}
SI = pd.DataFrame(
    {"time": TIME_S, "pelvis_tx": 1.2 * TIME_S}
    | {name: mean + amplitude * WAVE for name, (mean, amplitude) in ANGLES.items()}
    | {"ground_force_vy": 700 + 600 * WAVE}
)
DEGREES = SI.assign(**np.degrees(SI[list(ANGLES)]))


def text_of(data, flag="inDegrees=yes"):
    """The column names are on line 7, and the first row on line 8."""
    header = f"walk\nversion=1\nnRows={len(data)}\nnColumns={data.shape[1]}\n{flag}\nendheader\n"
    return header + data.to_csv(sep="\t", index=False, float_format="%.8f", lineterminator="\n")


CLEAN = text_of(DEGREES)
ROWS = CLEAN.splitlines(keepends=True)[7:]
TABLE = CLEAN.split("endheader\n")[1]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "walk.mot"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_mot(path)

    return read


def assert_reads_as(table, expected, warning=None):
    pd.testing.assert_frame_equal(table.data, expected, atol=1e-7, rtol=0)
    if warning:
        assert any(f"walk.mot: {warning}" in each for each in table.warnings), table.warnings
    else:
        assert table.warnings == ()


TWINS = {
    "clean": (CLEAN, None),
    "radians": (text_of(SI, "inDegrees=no"), None),
    "flag in words": (text_of(DEGREES, "Angles are in degrees."), None),
    "degrees, no flag": (text_of(DEGREES, ""), "line 7: the header has no inDegrees, but"),
    "radians, no flag": (text_of(SI, ""), "line 7: the header has no inDegrees, and"),
    "degrees flagged radians": (text_of(DEGREES, "inDegrees=no"), "line 5: the header says rad"),
    "no counts": ("inDegrees=yes\nendheader\n" + TABLE, None),
    "no header": (TABLE, "line 1: the header has no inDegrees"),
    "wrong rows": (CLEAN.replace("nRows=40", "nRows=9"), "line 3: the header states 9 rows"),
    "wrong columns": (CLEAN.replace("nColumns=10", "nColumns=3"), "line 4: the header states 3"),
    "SIMM": (
        "name walk\ndatacolumns 10\ndatarows 40\nrange 0 1\nendheader\n" + TABLE,
        "line 6: the header has no inDegrees",
    ),
    "spaces": (CLEAN.replace("\t", "   "), None),
    "spaces in rows only": (CLEAN.replace("".join(ROWS), "".join(ROWS).replace("\t", " ")), None),
    "commas": (CLEAN.replace("\t", ","), None),
    "trailing tabs": (CLEAN.replace("\n", "\t\t\n"), None),
    "CRLF": (CLEAN.replace("\n", "\r\n"), None),
    "CR": (CLEAN.replace("\n", "\r"), None),
    "byte-order mark": (CLEAN.encode("utf-8-sig"), None),
    "UTF-16": (CLEAN.encode("utf-16"), None),
    "Windows-1252": (CLEAN.replace("walk", "Müller").encode("cp1252"), None),
    "blank lines": (CLEAN.replace("\n", "\n\n"), None),
    "decimal commas": (CLEAN.replace(".", ","), None),
    "decimal commas, spaces": (CLEAN.replace(".", ",").replace("\t", " "), None),
    "decimal commas, semicolons": (CLEAN.replace(".", ",").replace("\t", ";"), None),
    "typographic minus": (CLEAN.replace("-", "−"), None),
    "capital Time": (CLEAN.replace("time", "Time"), None),
    "time with its unit": (CLEAN.replace("time", "Time (s)"), None),
    "time with its unit, no space": (CLEAN.replace("time", "time[s]"), None),
    "spaces among the names": (CLEAN.replace("_r\t", "_r  "), None),
    "indented by tabs": (CLEAN.replace("\n", "\n\t"), None),
    "no last line end": (CLEAN[:-1], "line 47: the last row has no line end"),
    "repeated row": (CLEAN.replace(ROWS[3], ROWS[3] * 2), "line 12: repeated rows were left out"),
    "repeated but for round-off": (
        CLEAN.replace(ROWS[3], ROWS[3] + ROWS[3][:-3] + "99\n"),
        "line 12: repeated rows",
    ),
    "time repeated but for round-off": (
        CLEAN.replace(ROWS[3], ROWS[3] + ROWS[3].replace("0.075", "0.07499999999999", 1)),
        "line 12: repeated rows",
    ),
    "state paths": (CLEAN.replace("knee_angle_r", "/jointset/knee_r/knee_angle_r/value"), None),
}


@pytest.mark.parametrize(("content", "warning"), TWINS.values(), ids=TWINS)
def test_reads_as_its_clean_twin(read, content, warning):
    assert_reads_as(read(content), SI, warning)


def in_radians(*names):
    return text_of(DEGREES.assign(**SI[list(names)]))


REFUSED = {
    "radians flagged degrees": (text_of(SI), "line 5: the header says degrees, and no angle"),
    "still, no flag": (text_of(SI.iloc[:2], ""), "line 7: .* add inDegrees"),
    "unknown flag": (text_of(SI, "inDegrees=maybe"), "line 5: expected inDegrees=yes or =no"),
    "radian knee": (in_radians("knee_angle_r"), "line 7: knee_angle_r stays within ±1.1, like"),
    "radian knees": (in_radians("knee_angle_r", "knee_angle_l"), "line 7: knee_angle_r stays"),
    "radian ankle": (in_radians("ankle_angle_r"), "line 7: ankle_angle_r stays within"),
    "degrees among radians": (
        text_of(SI.assign(elbow_flex_r=100.0), "inDegrees=no"),
        "line 7: .* but elbow_flex_r reaches 100, like degrees",
    ),
    "heading in degrees": (
        text_of(SI.assign(pelvis_rotation=3 * WAVE), "inDegrees=no"),
        "line 7: pelvis_rotation reaches 3, like degrees",
    ),
    "moments under no title": (
        text_of(DEGREES.assign(ankle_angle_r=120 * WAVE), "inDegrees=no"),
        "line 5: .* ankle_angle_r reaches 120, more like a moment",
    ),
    "time in ms": (CLEAN.replace("time", "Time (ms)"), "line 7: the first column is"),
    "too many columns": ("time" + "\ta" * 10_000 + "\n0\n", "line 1: 10,001 names are over"),
    "endless name": ("time\t" + "a" * 501 + "\n0\t1\n", "line 1: a name is over the limit"),
    "repeated time": (CLEAN.replace("\n0.025", "\n0.000"), "line 9: the time 0.0 s is repeated"),
    "time goes back": (CLEAN.replace("\n0.050", "\n0.010"), "line 10: time goes back"),
    "no time": (CLEAN.replace("\n0.05000000", "\nnan"), "line 10: the time is missing"),
    "short row": (CLEAN.replace(ROWS[2], "0.05\t1\n"), "line 10: 2 values for 10 columns"),
    "long row": (CLEAN.replace(ROWS[2], "0\t" + ROWS[2]), "line 10: 11 values for 10 columns"),
    "word": (CLEAN.replace("700.00000000", "high"), "line 8: 'high' in column ground_force_vy"),
    "thousands": (CLEAN.replace("1300.00000000", "1,300"), "line 18: .*one decimal mark"),
    "time not first": (text_of(DEGREES.iloc[:, ::-1]), "line 7: expected column names"),
    "mixed separators": (CLEAN.replace("time", "time,"), "line 7: the first column is 'time,'"),
    "no rows": (text_of(DEGREES.iloc[:0]), "line 7: no rows"),
    "prose": ("Dear colleague,\n", "no line of column names"),
    "blank": ("\n\t\n", "the file is blank"),
    "binary": (b"\0\1\2", "not a text file"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_refuses_with_file_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=f"walk.mot: {message}"):
        read(content)


@pytest.mark.parametrize("name", ["pelvis_list", "elbow_flex_r"])
def test_an_angle_that_may_be_small_or_in_radians_is_flagged(read, name):
    (warning,) = read(in_radians(name)).warnings
    assert f"walk.mot: line 7: {name} stays within" in warning


@pytest.mark.parametrize(
    ("data", "flag", "warning"),
    [
        (DEGREES.assign(pro_sup_r=1.57), "yes", "line 7: pro_sup_r stays within"),
        (DEGREES.assign(arm_flex_r=1.2 * WAVE), "yes", "line 7: arm_flex_r stays within"),
        (SI.assign(pelvis_list=3 * WAVE), "no", "line 7: pelvis_list reaches 3, like degrees"),
        (SI.assign(pelvis_rotation=90.0), "no", "line 7: pelvis_rotation reaches 90, like"),
        (DEGREES.assign(time=1000 * TIME_S), "yes", "line 9: time steps by 25, like ms"),
    ],
)
def test_a_column_that_may_be_in_another_unit_is_flagged(read, data, flag, warning):
    (found,) = read(text_of(data, f"inDegrees={flag}")).warnings
    assert f"walk.mot: {warning}" in found


def test_a_heading_may_wrap_around(read):
    data = SI.assign(pelvis_rotation=(2 + 3 * TIME_S + np.pi) % (2 * np.pi) - np.pi)
    assert_reads_as(read(text_of(data, "inDegrees=no")), data)


def test_a_nearly_level_pelvis_in_gait_is_not_flagged(read):
    assert not read(text_of(DEGREES.assign(pelvis_list=0.9 * WAVE))).warnings


def test_a_last_row_cut_anywhere_is_left_out(read):
    for cut in range(2, len(ROWS[-1])):
        assert_reads_as(read(CLEAN[:-cut]), SI.iloc[:-1], "line 47: the last row is cut off")


def test_a_cut_number_shows_by_the_rows_that_the_header_misses(read):
    table = "time\tground_force_vy\n0\t700.25\n1\t710.5\n2\t72"
    assert read(f"nRows=9\n{table}").data["ground_force_vy"].tolist() == [700.25, 710.5]
    assert read(f"nRows=3\n{table}").data["ground_force_vy"].tolist() == [700.25, 710.5, 72]


@pytest.mark.parametrize("start_s", [-3.0, 86400.0])
def test_the_clock_is_kept(read, start_s):
    time_s = TIME_S + start_s
    assert_reads_as(read(text_of(DEGREES.assign(time=time_s))), SI.assign(time=time_s))


@pytest.mark.parametrize("angles_in_degrees", [True, False])
@pytest.mark.parametrize("speed_in_degrees", [True, False])
def test_a_speed_takes_the_unit_that_fits_its_angle(read, angles_in_degrees, speed_in_degrees):
    speed = np.pi * np.cos(2 * np.pi * TIME_S)
    data, flag = (DEGREES, "inDegrees=yes") if angles_in_degrees else (SI, "inDegrees=no")
    column = {"/jointset/k/knee_angle_r/speed": np.degrees(speed) if speed_in_degrees else speed}
    table = read(text_of(data.assign(**column), flag))
    warning = None if angles_in_degrees == speed_in_degrees else "line 7: by their values"
    assert_reads_as(table, SI.assign(knee_angle_r_speed=speed), warning)


def test_speeds_without_angles_are_checked_by_the_angles_that_they_add_up_to(read):
    radians = pd.DataFrame({"time": TIME_S, "knee_angle_r_u": np.pi * WAVE})
    degrees = radians.assign(knee_angle_r_u=180 * WAVE)
    assert_reads_as(read(text_of(radians, "inDegrees=no")), radians)
    assert_reads_as(read(text_of(degrees)), radians)
    assert_reads_as(read(text_of(degrees, "")), radians, "line 7: the header has no inDegrees")
    with pytest.raises(InputError, match="line 5: the header says degrees, and no angle"):
        read(text_of(radians))


def test_letter_case_changes_no_value(read):
    extra = {"knee_angle_r_beta": SI["knee_angle_r"], "/j/k/knee_angle_r/speed": np.pi * WAVE}
    text = text_of(DEGREES.assign(**extra))
    np.testing.assert_array_equal(read(text.upper()).data, read(text).data)


def test_the_patella_angle_is_in_radians_among_degrees(read):
    beta = {"knee_angle_r_beta": SI["knee_angle_r"]}
    table = read(text_of(DEGREES.assign(**beta)))
    assert_reads_as(table, SI.assign(**beta), "line 7: knee_angle_r_beta is in radians")


def test_repeated_force_names_are_numbered_in_order(read):
    table = read("time\tground_force_vy\tground_force_vy\n0\t1\t2\n")
    assert table.data.iloc[0].to_dict() == {"time": 0, "ground_force_vy": 1, "ground_force_vy_2": 2}
    assert table.units["ground_force_vy_2"] == "N"


def test_the_left_foot_may_come_first(read):
    data = read("inDegrees=yes\ntime\tground_force_l_vy\tground_force_r_vy\n0\t0\t700\n").data
    assert data["ground_force_r_vy"].tolist() == [700]


@pytest.mark.parametrize("gap", ["NaN", "", "-nan(ind)", "1.#QNAN", "#N/A", "inf", "3.4e38"])
def test_an_unloaded_plate_may_lack_its_centre_of_pressure(read, gap):
    data = read(f"time\tground_force_px\tground_force_vy\n0\t{gap}\t0\n1\t0.3\t700\n").data
    np.testing.assert_array_equal(data, [[0, np.nan, 0], [1, 0.3, 700]])


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("time\temg\n0\t1\n", "unit unknown, so left as written: emg"),
        ("time\tground_force_px\n0\t450\n", "large enough to be millimetres: ground_force_px"),
        ("Coordinates\ninDegrees=no\ntime\tq1\n0\t1\n", "unknown kind, read as angles: q1"),
        ("time\tground_force_px\n0\tnan\n", "columns with no values: ground_force_px"),
    ],
)
def test_a_doubtful_column_is_named(read, content, warning):
    (found,) = read(content).warnings
    assert found.endswith(warning)


@pytest.mark.parametrize(
    ("label", "name", "unit"),
    [
        ("/jointset/ground_pelvis/pelvis_tx/speed", "pelvis_tx_speed", "m/s"),
        ("/forceset/soleus_r/activation", "soleus_r/activation", "1"),
        ("/forceset/elbow_flex_r", "forceset/elbow_flex_r", ""),
        ("hip_flexion_r_u", None, "rad/s"),
        ("hip_flexion_r_moment", None, "N·m"),
        ("pelvis_tx_force", None, "N"),
        ("1_ground_force_pz", None, "m"),
        ("ground_force_1_mx", None, "N·m"),
        ("L_ground_torque_y", None, "N·m"),
        ("RASI_tx", None, "m"),
    ],
)
def test_a_name_gives_the_unit(label, name, unit):
    assert describe(label, "") == (name or label, unit)


@pytest.mark.parametrize(
    ("name", "title", "extra"),
    [
        *(
            ("a.sto", t, {})
            for t in ("ActuatorForces", "ActuatorPowers", "controls", "Static Optimization")
        ),
        ("rra_Actuation_speed.sto", "walk", {}),
        ("joint_torques.sto", "walk", {}),
        ("a.sto", "walk", {"FY": 3.0}),
    ],
)
@pytest.mark.parametrize("size", [0.5, 50])
def test_actuators_named_after_coordinates_are_no_angles(tmp_path, name, title, extra, size):
    data = pd.DataFrame({"time": TIME_S, "pelvis_tx": 9.0, "knee_angle_r": size * WAVE} | extra)
    write_mot(tmp_path / name, data, name=title, in_degrees=False)
    table = read_mot(tmp_path / name)
    pd.testing.assert_frame_equal(table.data, data)
    assert {*table.units.values()} == {"s", ""}
    with pytest.raises(InputError, match=f"{name}: .* holds actuators' values"):
        read_angles(tmp_path / name)


@pytest.mark.parametrize(("kind", "width"), [("Quaternion", 4), ("Vec3", 3), ("SpatialVec", 6)])
def test_a_cell_of_several_numbers_gives_a_column_each(read, kind, width):
    cell = ",".join(map(str, range(width)))
    data = read(f"DataType={kind}\nendheader\ntime\ta\tb\n0\t{cell}\t{cell}\n").data
    assert data.iloc[0].to_dict() == {"time": 0} | {
        f"{n}_{i + 1}": i for n in "ab" for i in range(width)
    }


@pytest.mark.parametrize("per_metre", [1, 1000])
def test_plates_that_opensim_exports_come_in_si_units(read, per_metre):
    row = f"0\t0,700,0\t{0.5 * per_metre},0,0\t0,{2 * per_metre},0\n"
    table = read(f"DataType=Vec3\nendheader\ntime\tf1\tp1\tm1\n{row}")
    found = {name: (table.data[name][0], table.units[name]) for name in ("f1_2", "p1_1", "m1_2")}
    assert found == {"f1_2": (700, "N"), "p1_1": (0.5, "m"), "m1_2": (2, "N·m")}


def test_what_is_written_reads_back(tmp_path):
    write_mot(tmp_path / "walk.mot", DEGREES, name="walk", in_degrees=True)
    assert_reads_as(read_mot(tmp_path / "walk.mot"), SI)
    with pytest.raises(ValueError, match="first column must be 'time'"):
        write_mot(tmp_path / "walk.mot", DEGREES.iloc[:, 1:], name="walk", in_degrees=True)


@pytest.mark.skipif(not importlib.util.find_spec("opensim"), reason="needs the opensim extra")
def test_opensim_opens_what_is_written(tmp_path):
    write_mot(tmp_path / "walk.mot", SI, name="walk", in_degrees=False)
    script = (
        "import opensim\n"
        "assert not opensim.Storage('walk.mot').isInDegrees()\n"
        "table = opensim.TimeSeriesTable('walk.mot')\n"
        "print(table.getMatrix().to_numpy().tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    np.testing.assert_allclose(json.loads(printed.splitlines()[-1]), SI.iloc[:, 1:], atol=1e-12)
