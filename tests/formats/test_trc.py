import re

import numpy as np
import pytest

from gaitprior.base.errors import InputError
from gaitprior.formats.trc import read_trc

TIME_S = np.arange(5) / 100
STANDING_M = np.array([0.1, 1.7, 0.01, 0.12, 0.95, 0.1, -0.09, 0.05, 0.11])
POSITIONS_M = STANDING_M + np.outer(TIME_S, [1.2, 0, 0] * 3)


def text_of(positions_m=POSITIONS_M, per_metre=1000, unit="mm"):
    header = (
        "PathFileType\t4\t(X/Y/Z)\twalk.trc\n"
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\n"
        f"100\t100\t5\t3\t{unit}\t100\n"
        "Frame#\tTime\tHEAD\t\t\tRASI\t\t\tRCAL\t\t\n"
        "\t\tX1\tY1\tZ1\tX2\tY2\tZ2\tX3\tY3\tZ3\n\n"
    )
    rows = np.column_stack([TIME_S, positions_m * per_metre])
    lines = ("\t".join([str(i), *(f"{x:.5f}" for x in row)]) for i, row in enumerate(rows, 1))
    return header + "".join(line.replace("nan", "") + "\n" for line in lines)


CLEAN = text_of()


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "walk.trc").write_bytes(text.encode())
        return read_trc(tmp_path / "walk.trc")

    return read


TWINS = {
    "clean": (CLEAN, None),
    "metres": (text_of(per_metre=1, unit="m"), None),
    "centimetres": (text_of(per_metre=100, unit="CM"), None),
    "spelt out": (text_of(unit="Millimeters"), None),
    "metres spelt out": (text_of(per_metre=1, unit="metres"), None),
    "mm stated as m": (text_of(unit="m"), "line 3: the unit is given as 'm', .* read as mm"),
    "m stated as mm": (text_of(per_metre=1), "line 3: the unit is given as 'mm', .* read as m"),
    "no unit": (text_of(unit=""), "line 3: no unit is given, .* read as mm"),
    "missing key": (CLEAN.replace("CameraRate\t", ""), None),
    "missing key and value": (CLEAN.replace("CameraRate\t", "").replace("100\t5", "5"), None),
    "no metadata": (CLEAN.split("\n", 3)[3], "line 1: no unit is given"),
    "wrong frames": (CLEAN.replace("\t5\t3", "\t9\t3"), "line 3: the header states 9 frames"),
    "wrong markers": (CLEAN.replace("\t5\t3", "\t5\t4"), "line 3: the header states 4 markers"),
    "axes from X5": (re.sub(r"([XYZ])(\d)", lambda m: f"{m[1]}{int(m[2]) + 4}", CLEAN), None),
    "no axes": (re.sub(r"\t\tX1.*", "", CLEAN), None),
    "spaces": (CLEAN.replace("\t", " "), None),
    "spaces after Time": (CLEAN.replace("Frame#\tTime\t", "Frame# Time "), None),
    "spaces between names": (CLEAN.replace("HEAD\t\t\t", "HEAD  "), None),
    "time with its unit": (CLEAN.replace("Time", "Time (s)"), None),
    "unnamed in every row": (re.sub(r"(?m)^\d\t.*", r"\g<0>\t1\t2\t3", CLEAN), "line 4: unnamed"),
    "unnamed in one row": (CLEAN.replace("\n3\t", "\t\t\t\t1\t2\t3\n3\t"), "line 4: unnamed"),
    "Windows": ("\ufeff" + CLEAN.replace("\n", "\t\r\n"), None),
    "decimal commas": (CLEAN.replace(".", ","), None),
}


@pytest.mark.parametrize(("text", "warning"), TWINS.values(), ids=TWINS)
def test_reads_as_its_clean_twin(read, text, warning):
    table = read(text)
    assert list(table.units.items())[:3] == [("time", "s"), ("HEAD_x", "m"), ("HEAD_y", "m")]
    np.testing.assert_allclose(table.data, np.column_stack([TIME_S, POSITIONS_M]), atol=1e-9)
    assert len(table.warnings) == bool(warning)
    assert all(re.search(f"walk.trc: {warning}", each) for each in table.warnings)


@pytest.mark.parametrize("marker", range(3))
@pytest.mark.parametrize("frame", [1, 4])
@pytest.mark.parametrize("form", ["empty", "trimmed", "zeros"])
def test_a_gap_stays_with_its_marker(read, marker, frame, form):
    expected = POSITIONS_M.copy()
    expected[frame, 3 * marker : 3 * marker + 3] = np.nan
    text = text_of(np.nan_to_num(expected) if form == "zeros" else expected)
    table = read(re.sub(r"\t+\n", "\n", text) if form == "trimmed" else text)
    np.testing.assert_allclose(table.data.iloc[:, 1:], expected)


@pytest.mark.parametrize("marker", range(3))
def test_an_unnamed_marker_shifts_no_other(read, marker):
    table = read(CLEAN.replace(["HEAD", "RASI", "RCAL"][marker], ""))
    kept = np.arange(9) // 3 != marker
    np.testing.assert_allclose(table.data.iloc[:, 1:], POSITIONS_M[:, kept])
    assert "line 4: unnamed markers were left out" in table.warnings[0]


def test_a_name_may_hold_a_space(read):
    assert "R ASI_x" in read(CLEAN.replace("RASI", "R ASI")).data


def test_a_last_row_cut_anywhere_is_left_out(read):
    for cut in range(2, len(CLEAN.splitlines()[-1])):
        table = read(CLEAN[:-cut])
        assert len(table.data) == 4
        assert "line 11: the last row is cut off" in table.warnings[0]


GAP = np.where(np.arange(9) // 3 == 1, np.nan, POSITIONS_M)
REFUSED = {
    "inches": (text_of(per_metre=39.37, unit="in"), "line 3: the unit is given as 'in'"),
    "no body's size": (text_of(per_metre=1e5), "line 3: .* expected a body in mm, cm or m"),
    "gaps between spaces": (text_of(GAP).replace("\t", " "), "line 7: 8 values for 11 columns"),
    "collapsed tabs": (re.sub("\t+", "\t", text_of(GAP)), "line 7: 8 values for 11 columns"),
    "lost name": (CLEAN.replace("RASI\t\t\t", ""), "line 7: 11 values for 8 columns"),
    "no markers": (re.sub("HEAD.*", "", CLEAN), "line 4: no marker is named"),
    "no names": (CLEAN.replace("Frame#", ""), "no line of marker names"),
}


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_refuses_with_file_line_and_cause(read, text, message):
    with pytest.raises(InputError, match=f"walk.trc: {message}"):
        read(text)
