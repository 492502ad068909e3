import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitprior.base.errors import InputError
from gaitprior.data.addbiomechanics import b3d_outcomes
from gaitprior.data.settings import CorpusSettings
from gaitprior.formats.b3d import B3dFile, read_b3d


@pytest.fixture
def outcomes(tmp_path, write_b3d):
    def read(*trials):
        return list(b3d_outcomes(write_b3d(tmp_path / "ann.b3d", *trials), CorpusSettings()))

    return read


@pytest.fixture(scope="module")
def small(tmp_path_factory, write_b3d, overground):
    trial = {name: table[:3] for name, table in overground().items()}
    return write_b3d(tmp_path_factory.mktemp("b3d") / "small.b3d", trial).read_bytes()


def test_each_trials_last_pass_is_read_and_only_what_was_measured(tmp_path, write_b3d, overground):
    walk = overground()
    partial = walk | {"missing": range(40, 60), "unobserved": ["lumbar_extension"]}
    file = B3dFile(write_b3d(tmp_path / "a.b3d", walk | {"passes": (0, 2)}, partial))
    unfitted, fitted = file.read(0), file.read(1)
    assert unfitted.forces_n.isna().all(axis=None)
    assert np.flatnonzero(fitted.forces_n.isna().any(axis=1)).tolist() == [0, *range(40, 60)]
    assert fitted.coordinates.columns[fitted.coordinates.isna().any()] == ["lumbar_extension"]
    part = file.read(1, 100, 150)
    np.testing.assert_allclose(part.forces_n, walk["forces"].iloc[100:150])
    knee_deg = np.degrees(part.coordinates["knee_angle_l"])
    np.testing.assert_allclose(knee_deg, walk["angles"]["knee_angle_l"].iloc[100:150])


def joint(parent, child, coordinate):
    frame = f'<Frame name="offset"><socket_parent>/bodyset/{parent}</socket_parent></Frame>'
    return (
        f"<PinJoint><socket_parent_frame>offset</socket_parent_frame><frames>{frame}</frames>"
        f"<socket_child_frame>/bodyset/{child}</socket_child_frame>"
        f'<coordinates><Coordinate name="{coordinate}"/></coordinates></PinJoint>'
        f'<Marker name="on_{child}"><socket_parent_frame>{child}</socket_parent_frame></Marker>'
    )


@pytest.fixture
def read_tree(tmp_path, write_b3d, overground):
    """A model that lists its joints out of order, and a frame that counts them depth first."""
    joints = [
        ("femur_r", "tibia_r", "knee_r"),
        ("pelvis", "femur_r", "hip_r"),
        ("pelvis", "femur_l", "hip_l"),
        ("ground", "box", "box_tx"),
        ("ground", "pelvis", "tilt"),
        ("femur_r", "patella_r", "patella"),
        ("femur_l", "tibia_l", "knee_l"),
    ]
    parts = [joint(*each).partition("<Marker") for each in joints]
    model = f"<JointSet><objects>{''.join(part[0] for part in parts)}</objects></JointSet>"
    model += "".join(part[1] + part[2] for part in parts)
    trial = {"angles": pd.DataFrame([np.degrees(range(5))], columns=[*"abcde"])}
    trial["forces"] = overground()["forces"].iloc[:1]

    def read(**markers):
        path = write_b3d(tmp_path / "a.b3d", trial, model=model, markers=markers)
        return B3dFile(path).read(0).coordinates.iloc[0].dropna().round(9).to_dict()

    return read


def test_coordinates_come_depth_first_from_the_root(read_tree):
    assert read_tree() == {"tilt": 0, "hip_r": 1, "knee_r": 2, "hip_l": 3, "knee_l": 4}


def test_a_coordinate_that_moves_no_seen_marker_is_unknown_whatever_its_flag(read_tree):
    found = read_tree(on_tibia_r=True, on_femur_l=True, on_tibia_l=False)
    assert found == {"tilt": 0, "hip_r": 1, "knee_r": 2, "hip_l": 3}


def test_the_real_sample_reads_as_nimblephysics_reads_it(unpack):
    path = unpack(["b3d_sample/results.b3d"]) / "b3d_sample/results.b3d"
    table = read_b3d(path)
    assert table.data.shape == (132 + 131, 1 + 33 + 6)
    second = table.data.iloc[132][["time", "pelvis_tx", "knee_angle_r", "ankle_angle_r"]]
    assert second.tolist() == pytest.approx([1.32, -0.177, 0.460, 0.261], abs=1e-3)
    assert [table.units[name] for name in second.index] == ["s", "m", "rad", "rad"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda raw: b"", "the file is empty"),
        (lambda raw: b"version https://git-lfs", "not a .b3d file"),
        (lambda raw: raw[:-1], r"\d+ bytes, but its header describes"),
        (lambda raw: raw.replace(b"\x50\x04", b"\x50\x05", 1), "format version 5"),
        (lambda raw: raw.replace(b"_beta", b"_zeta"), "17 degrees of freedom; its model has 18"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, small, damage, message):
    (tmp_path / "a.b3d").write_bytes(damage(small))
    with pytest.raises(InputError, match=f"a.b3d: {message}"):
        read_b3d(tmp_path / "a.b3d")


@given(st.floats(0, 0.999), st.integers(0, 255))
def test_any_changed_byte_gives_a_table_or_a_message(tmp_path_factory, small, place, byte):
    path, at = tmp_path_factory.getbasetemp() / "changed.b3d", int(place * len(small))
    path.write_bytes(small[:at] + bytes([byte]) + small[at + 1 :])
    try:
        assert read_b3d(path).data.columns[0] == "time"
    except InputError as error:
        assert str(error).startswith(str(path))


def test_a_b3d_gives_its_sheets_signals_at_any_heading(lab, overground, outcomes):
    walk = overground()
    lab.add(*lab.record())
    angles, forces, turn = walk["angles"], walk["forces"].copy(), np.exp(-1j * np.radians(30))
    for foot in "rl":
        x, z = f"{foot}_force_vx", f"{foot}_force_vz"
        turned = (forces[x] + 1j * forces[z]).to_numpy() * turn
        forces[x], forces[z] = turned.real, turned.imag
    x_m = angles["pelvis_tx"]
    diagonal = angles.assign(pelvis_tx=x_m * turn.real, pelvis_tz=x_m * turn.imag)
    diagonal = diagonal.assign(pelvis_rotation=30.0, pelvis_tilt=0.0)
    expected = lab.build()[0].signals.drop(columns="pelvis_tilt")[20:]
    for signals, row in outcomes(walk, {"angles": diagonal, "forces": forces}):
        assert (row["gait"], row["speed_mps"]) == ("walk", 1.2)
        np.testing.assert_allclose(signals[expected.columns][20:], expected, atol=1e-3)


def test_missing_forces_are_unknown_with_a_margin_and_the_angles_stay(overground, outcomes):
    [(signals, _)] = outcomes(overground() | {"missing": range(100, 150)})
    unknown = np.flatnonzero(signals["grf_y_r"].isna())
    assert unknown.tolist() == [*range(6), *range(95, 155)] and len(signals) == 301


def test_a_belts_speed_is_that_of_the_standing_foot(overground, outcomes):
    walk = overground()
    still = walk | {"angles": walk["angles"].assign(pelvis_tx=0.0)}
    phase = np.arange(301) / 100 % 1
    foot = np.column_stack([-1.4 * phase, np.maximum(phase - 0.6, 0), 0 * phase])
    assert outcomes(still | {"centres": foot})[0].row["speed_mps"] == 1.4
    assert "treadmill whose speed the file lacks" in outcomes(still)[0].row["why_dropped"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"pelvis_ty": lambda t: 0.2 * t.index}, "on a slope or stairs"),
        ({"pelvis_rotation": lambda t: 40 * t.index}, "turning"),
        ({"pelvis_tx": lambda t: -1.2 * t.index}, "not facing forward"),
        ({"pelvis_tx": lambda t: 0.2 * t.index**2}, "the speed changes"),
        ({"pelvis_tx": lambda t: 7 * t.index}, "faster than 6"),
        ({"hip_rotation_r": np.nan}, "hip_rotation_r"),
    ],
)
def test_what_is_not_level_steady_gait_is_left_out(overground, outcomes, change, reason):
    longer = {
        name: pd.concat([table[:-1]] * 2).set_axis(np.arange(600) / 100)
        for name, table in overground().items()
    }
    angles = longer["angles"].assign(pelvis_tx=lambda t: 1.2 * t.index).assign(**change)
    [(signals, row)] = outcomes(longer | {"angles": angles, "passes": (1,)})
    assert signals.empty and reason in row["why_dropped"]


def test_a_long_trial_is_read_in_pieces(overground, outcomes, monkeypatch):
    monkeypatch.setattr("gaitprior.data.addbiomechanics.MAX_PIECE_S", 2)
    found = [(row["trial"], row["kept_s"]) for _, row in outcomes(overground())]
    assert found == [("ann/t0@0", 1.5), ("ann/t0@1.5", 1.51)]


def test_a_folder_joins_a_persons_files_and_outlives_bad_ones(tmp_path, write_b3d, overground):
    brief = {name: table[:0.2] for name, table in overground().items()}
    ages = {
        "test/No_Arm/Lab_Formatted_No_Arm/P1_split1/P1_split1": 0,
        "train/With_Arm/Lab_Formatted_With_Arm/P1_split0/P1_split0": 0,
        "train/With_Arm/Lab_Formatted_With_Arm/P2/P2": 0,
        "x/monday": 30,
        "x/tuesday": 30,
        "x/wednesday": 31,
        "y/Fukuchi2017_01": 0,
    }
    for name, age in ages.items():
        write_b3d(tmp_path / f"{name}.b3d", brief, age=age)
    (tmp_path / "z.b3d").touch()
    *rows, sealed, empty = (row for _, row in b3d_outcomes(tmp_path, CorpusSettings()))
    people = ["Lab/P1", "Lab/P1", "Lab/P2", "x/monday", "x/monday", "x/wednesday"]
    assert [row["person"] for row in rows] == people
    assert "kept for validation" in sealed["why_dropped"]
    assert "the file is empty" in empty["why_dropped"]
