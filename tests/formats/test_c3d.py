import ezc3d
import numpy as np
import pytest

from gaitprior.errors import InputError
from gaitprior.formats import c3d_process
from gaitprior.formats.c3d import read_c3d, read_force_plates

FRAMES, SAMPLES_PER_FRAME = 20, 5
STANDING_MM = np.array([[100, 10, 1700], [120, 100, 950], [-90, 110, 50]])
FORCE_N = np.maximum(0, 10.0 * np.arange(FRAMES * SAMPLES_PER_FRAME) - 95)


def write_c3d(path, *, plate=True, unit="mm", outputs=()):
    """Three markers, the last hidden in frame 3, and a load 100 mm along x from mid-plate."""
    c3d = ezc3d.c3d()
    c3d["header"]["points"]["first_frame"] = 50
    point = c3d["parameters"]["POINT"]
    point["RATE"]["value"], point["UNITS"]["value"] = [100], [unit]
    point["LABELS"]["value"] = ["HEAD", "RASI", "RCAL"]
    points = np.ones((4, 3, FRAMES))
    points[:3] = STANDING_MM.T[..., None]
    points[:3, 2, 3] = np.nan
    c3d["data"]["points"] = points
    if outputs:
        c3d.add_parameter("POINT", "ANGLES", list(outputs))
    if plate:
        analog = c3d["parameters"]["ANALOG"]
        analog["RATE"]["value"] = [100 * SAMPLES_PER_FRAME]
        analog["LABELS"]["value"] = ["Fx", "Fy", "Fz", "Mx", "My", "Mz"]
        c3d["data"]["analogs"] = np.outer([0, 0, 1, 0, -100, 0], FORCE_N)[None]
        corners = np.array([[600.0, 400, 0], [0, 400, 0], [0, 0, 0], [600, 0, 0]])
        platform = c3d["parameters"]["FORCE_PLATFORM"]
        platform["USED"]["value"], platform["TYPE"]["value"] = np.array([1]), np.array([2])
        platform["CHANNEL"]["value"] = np.arange(1, 7)[:, None]
        platform["CORNERS"]["value"] = corners.T[..., None]
        platform["ORIGIN"]["value"] = np.zeros((3, 1))
    c3d.write(str(path))
    return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "walk.c3d"


def test_markers_and_plates_share_the_frames(path):
    table = read_c3d(write_c3d(path))
    assert table.warnings == ()
    np.testing.assert_allclose(table.data["time"], 0.5 + np.arange(FRAMES) / 100)
    np.testing.assert_allclose(table.data.loc[0, "HEAD_x":"RCAL_z"], STANDING_MM.ravel() / 1000)
    assert np.flatnonzero(table.data["RCAL_x"].isna()).tolist() == [3]
    np.testing.assert_allclose(table.data["plate1_force_z"], FORCE_N[::SAMPLES_PER_FRAME])


def test_plates_keep_their_own_rate(path):
    table = read_force_plates(write_c3d(path))
    np.testing.assert_allclose(table.data["time"], 0.5 + np.arange(len(FORCE_N)) / 500)
    np.testing.assert_allclose(table.data["plate1_force_z"], FORCE_N)
    np.testing.assert_allclose(table.data["plate1_cop_x"], np.where(FORCE_N < 10, np.nan, 0.4))
    assert (table.units["plate1_force_z"], table.units["plate1_cop_x"]) == ("N", "m")


def test_a_file_without_plates_gives_markers_but_no_forces(path):
    table = read_c3d(write_c3d(path, plate=False))
    assert table.data.shape == (FRAMES, 10)
    assert table.warnings == (f"{path}: the file has no force plates",)
    with pytest.raises(InputError, match="has no force plates"):
        read_force_plates(path)


def test_an_empty_count_of_plates_leaves_the_markers_readable(path):
    raw = write_c3d(path).read_bytes()
    at = raw.index(b"USED", raw.index(b"FORCE_PLATFORM")) + 7  # its number of dimensions
    path.write_bytes(raw[:at] + b"\1\0\1 " + raw[at + 4 :])
    table = read_c3d(path)
    np.testing.assert_allclose(table.data.loc[0, "HEAD_x":], STANDING_MM.ravel() / 1000)
    (warning,) = table.warnings
    assert "force plates" in warning


def test_a_wrong_unit_is_corrected_and_model_outputs_are_left_out(path):
    table = read_c3d(write_c3d(path, plate=False, unit="m", outputs=["RASI"]))
    assert table.data["HEAD_z"][0] == pytest.approx(1.7)
    assert "RASI_x" not in table.data
    assert table.warnings[0].endswith("read as mm")
    assert table.warnings[1].endswith("left out: RASI")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda raw: raw[:-1500], "cut off"),
        (lambda raw: b"time\tx\n" * 100, "not a .c3d file"),
        (lambda raw: raw[:512] + bytes(len(raw) - 512), "damaged .c3d file"),
    ],
)
def test_a_damaged_file_is_refused(path, damage, message):
    path.write_bytes(damage(write_c3d(path).read_bytes()))
    with pytest.raises(InputError, match=f"walk.c3d: {message}"):
        read_c3d(path)


@pytest.mark.parametrize(
    ("library", "timeout_s", "message"),
    [("import os; os._exit(139)", 60, "crashed"), ("import time; time.sleep(60)", 0.1, "finish")],
)
def test_a_crash_or_hang_of_ezc3d_is_survived(path, monkeypatch, library, timeout_s, message):
    path.with_name("ezc3d.py").write_text(library)
    monkeypatch.setenv("PYTHONPATH", str(path.parent))
    monkeypatch.setattr(c3d_process, "TIMEOUT_S", timeout_s)
    with pytest.raises(InputError, match=f"damaged .c3d file .*{message}"):
        read_c3d(write_c3d(path))
