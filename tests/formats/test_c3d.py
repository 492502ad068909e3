import struct

import ezc3d
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gaitprior.base.errors import InputError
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


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
@pytest.mark.parametrize("side", [1, -1])
def test_a_tilted_plate_of_any_type_reads_as_ezc3d_reads_it(path, kind, side):
    random, width = np.random.default_rng(kind), 8 if kind == 3 else 6
    size = {1: [50, 50, 700, 90, 90, 900], 3: [30] * 4 + [200] * 4}.get(
        kind, [50, 50, 700] + [5e4] * 3
    )
    analog = random.uniform(0.5, 1, (4, width)) * size
    plate = {
        "TYPE": [kind],
        "CHANNEL": np.arange(1, width + 1)[None],
        "CORNERS": (CORNERS_MM @ Rotation.random(random_state=kind).as_matrix())[None],
        "ORIGIN": [[120.0, 200, -40]] if kind == 3 else side * np.array([[3.0, -5, -40]]),
        "CAL_MATRIX": (np.eye(6) + random.normal(0, 1e-4, (6, 6)))[None],
        "FPCOPPOLY": np.array([[1e-16, -5e-11, 3e-7, 1e-12, 1e-6, -0.02] * 2]),
    }
    changes = {f"FORCE_PLATFORM:{key}": value for key, value in plate.items()}
    pack(path, analog=analog, changes=changes | {"ANALOG:UNITS": ["V"] * width})
    (expected,) = ezc3d.c3d(str(path), extract_forceplat_data=True)["data"]["platform"]
    found = read_force_plates(path).data.to_numpy()
    np.testing.assert_allclose(found[:, 1:4], expected["force"].T, atol=1e-6)
    np.testing.assert_allclose(found[:, 4:], expected["center_of_pressure"].T / 1000, atol=1e-9)


CORNERS_MM = np.array([[600.0, 400, 0], [0, 400, 0], [0, 0, 0], [600, 0, 0]])
LOAD = np.tile([20.0, 0, 200, 0, -20_000, 0], (4, 1))  # 100 mm along x, 40 mm above the sensor


def pack(
    path, *, maker="intel", floats=True, frames=2, points=STANDING_MM, analog=LOAD, changes=()
):
    """A file written from the format's description. A change of None takes a parameter out."""
    order, samples = ">" if maker == "mips" else "<", len(analog) // frames

    def encoded(values):
        values = np.asarray(values)
        if values.dtype.kind == "i":
            return values.astype(order + "i2").tobytes()
        if maker == "dec":  # its floats have their halves exchanged, and two more in the exponent
            return (4 * values).astype("<f4").reshape(-1, 1).view("<u2")[:, ::-1].tobytes()
        return values.astype(order + "f4").tobytes()

    scale, rate = -1.0 if floats else 1.0, 100.0 if len(points) else 0.0
    parameters = {
        "POINT:USED": len(points),
        "POINT:FRAMES": min(frames, 65535),
        "POINT:SCALE": scale,
        "POINT:RATE": rate,
        "POINT:UNITS": ["mm"],
        "POINT:LABELS": ["HEAD", "RASI", "RCAL"][: len(points)] or None,
        "ANALOG:USED": analog.shape[1],
        "ANALOG:RATE": 100.0 * samples,
        "ANALOG:GEN_SCALE": 1.0,
        "ANALOG:SCALE": np.ones(analog.shape[1]),
        "ANALOG:OFFSET": np.zeros(analog.shape[1], int),
        "ANALOG:UNITS": ["N"] * 3 + ["Nmm"] * 3,
        "FORCE_PLATFORM:USED": int(samples > 0),
        "FORCE_PLATFORM:TYPE": [2],
        "FORCE_PLATFORM:CHANNEL": np.arange(1, 7)[None],
        "FORCE_PLATFORM:CORNERS": CORNERS_MM[None],
        "FORCE_PLATFORM:ORIGIN": [[0.0, 0, -40]],
    } | dict(changes)
    groups = ["POINT", "ANALOG", "FORCE_PLATFORM", "TRIAL"]
    records = [(-i, group, b"") for i, group in enumerate(groups, 1)]
    for key, value in parameters.items():
        if value is not None:
            (group, name), array = key.split(":"), np.asarray(value)
            if array.dtype.kind == "U":
                content = bytes([255, 2, 8, len(value)]) + "".join(f"{t:8}" for t in value).encode()
            else:
                size = 2 if array.dtype.kind == "i" else 4
                content = bytes([size, array.ndim, *array.shape[::-1]]) + encoded(array)
            records.append((groups.index(group) + 1, name, content))
    section = bytes([1, 80, 3, {"intel": 84, "dec": 85, "mips": 86}[maker]])
    for group, name, content in records:
        section += struct.pack("bb", len(name), group) + name.encode()
        section += encoded(len(content) + 3) + content + b"\0"
    counts = [len(points), analog.shape[1] * samples, 1, min(frames, 65535), 0]
    header = b"\2P" + encoded(counts) + encoded(scale) + encoded([5, samples]) + encoded(rate)
    markers = np.tile(np.pad(points, ((0, 0), (0, 1))).ravel(), (frames, 1))
    data = np.hstack([markers, analog.reshape(frames, analog.size // frames)])
    data = encoded(data if floats else data.astype(int))
    path.write_bytes(
        header.ljust(512, b"\0") + section.ljust(1536, b"\0") + data + bytes(-len(data) % 512)
    )
    return path


METRES = {
    "FORCE_PLATFORM:CORNERS": CORNERS_MM[None] / 1000,
    "FORCE_PLATFORM:ORIGIN": [[0, 0, -0.04]],
}
IN_NM = LOAD / [1, 1, 1, 1000, 1000, 1000]
TWINS = {
    **{
        f"{m}, floats {f}": {"maker": m, "floats": f}
        for m in ("intel", "dec", "mips")
        for f in (True, False)
    },
    "no analog rate": {"changes": {"ANALOG:RATE": None}},
    "zero analog rate": {"changes": {"ANALOG:RATE": 0.0}},
    "rounded analog rate": {"changes": {"ANALOG:RATE": 200.2}},
    "no point rate": {"changes": {"POINT:RATE": None}},
    "no point unit": {"changes": {"POINT:UNITS": None}},
    "wrong point unit": {"changes": {"POINT:UNITS": ["m"]}},
    "unit as a word": {
        "points": STANDING_MM / 1000,
        "changes": METRES | {"POINT:UNITS": ["Meters"]},
    },
    "markers in m, plates in mm": {"points": STANDING_MM / 1000, "changes": {"POINT:UNITS": ["m"]}},
    "moments in N.m": {"analog": IN_NM, "changes": {"ANALOG:UNITS": ["N"] * 3 + ["N.m"] * 3}},
    "moments in Nm, unsaid": {"analog": IN_NM, "changes": {"ANALOG:UNITS": None}},
    "moments in Nmm, said to be Nm": {"changes": {"ANALOG:UNITS": ["N"] * 3 + ["Nm"] * 3}},
    "kilonewtons": {"analog": IN_NM / 1000, "changes": {"ANALOG:UNITS": ["kN"] * 3 + ["kNm"] * 3}},
    "unsigned counts": {
        "floats": False,
        "analog": LOAD / 2 + 40_000,
        "changes": {
            "ANALOG:FORMAT": ["UNSIGNED"],
            "ANALOG:OFFSET": [40_000] * 6,
            "ANALOG:GEN_SCALE": 2.0,
        },
    },
}


@pytest.mark.parametrize("options", TWINS.values(), ids=TWINS)
def test_reads_as_its_clean_twin(path, options):
    row = [*STANDING_MM.ravel() / 1000, 20, 0, 200, 0.396, 0.2, 0]
    found = read_c3d(pack(path, **options)).data
    np.testing.assert_allclose(found, [[0, *row], [0.01, *row]], rtol=1e-6, atol=1e-9)


def test_plates_without_markers_keep_their_own_rate(path):
    data = read_c3d(pack(path, points=np.zeros((0, 3)))).data
    np.testing.assert_allclose(data, [[i / 200, 20, 0, 200, 0.396, 0.2, 0] for i in range(4)])


@pytest.mark.parametrize(
    ("changes", "start_s"),
    [
        ({}, 0),
        ({"POINT:LONG_FRAMES": 66_000.0}, 0),
        ({"POINT:FRAMES": 66_000.0}, 0),
        ({"TRIAL:ACTUAL_START_FIELD": [1, 0], "TRIAL:ACTUAL_END_FIELD": [464, 1]}, 0),
        ({"TRIAL:ACTUAL_START_FIELD": [1, 1], "TRIAL:ACTUAL_END_FIELD": [464, 2]}, 655.36),
    ],
)
def test_a_long_file_has_all_its_frames_and_no_padding(path, changes, start_s):
    data = read_c3d(pack(path, frames=66_000, floats=False, analog=LOAD[:0], changes=changes)).data
    assert (len(data), data["time"][0]) == (66_000, start_s)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ANALOG:RATE": 1000.0}, "ANALOG:RATE is 1000 Hz, but the file holds 2 samples"),
        ({"POINT:LONG_FRAMES": 70_000.0}, "cut off after .* of 70000 frames"),
        ({"FORCE_PLATFORM:TYPE": [11]}, "the force plates cannot be read .* of type 11"),
        ({"FORCE_PLATFORM:USED": 2}, ".*FORCE_PLATFORM:TYPE lacks plate 2"),
        ({"FORCE_PLATFORM:CHANNEL": [[0] * 6]}, ".*CHANNEL of plate 1 names no analog channel"),
    ],
)
def test_a_contradiction_is_refused_by_its_parameter(path, changes, message):
    with pytest.raises(InputError, match=f"walk.c3d: {message}"):
        read_force_plates(pack(path, changes=changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda raw: raw[:-1500], "cut off"),
        (lambda raw: b"time\tx\n" * 100, "not a .c3d file"),
        (lambda raw: raw[:512] + bytes(len(raw) - 512), "not a .c3d file"),
        (lambda raw: raw[:600], "damaged .c3d file"),
    ],
)
def test_a_damaged_file_is_refused(path, damage, message):
    path.write_bytes(damage(write_c3d(path).read_bytes()))
    with pytest.raises(InputError, match=f"walk.c3d: {message}"):
        read_c3d(path)
