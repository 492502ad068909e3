import json

import pytest

from gaitprior.base.errors import InputError
from gaitprior.body.model import Model


def refusal(path):
    with pytest.raises(InputError) as error:
        Model.load(path)
    message = str(error.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message and len(message) < len(str(path)) + 200
    return message


def test_the_shipped_model_is_all_of_runmad(shipped):
    assert (len(shipped.coordinates), len(shipped.muscles), len(shipped.spheres)) == (33, 92, 12)
    assert (len(shipped.root_coordinates), len(shipped.torque_driven)) == (6, 10)
    assert [shipped.root_translation(axis) for axis in range(3)] == [f"pelvis_t{a}" for a in "xyz"]
    assert shipped.coordinate["knee_angle_r"].flexion_sign == -1


def test_saving_what_was_loaded_gives_the_same_file(shipped, shipped_file, tmp_path):
    shipped.save(tmp_path / "model.json")
    saved, shipped = (
        path.read_text().removesuffix("\n}\n").partition(',\n "seal"')[0]
        for path in (tmp_path / "model.json", shipped_file)
    )
    assert saved == shipped
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("model.json", lambda content: content[: len(content) // 2], "damaged"),
        ("model.json", lambda content: b"", "empty"),
        ("model.json", lambda content: bytes(range(256)), "damaged"),
        ("model.json", lambda content: b"[1, 2]", "not a gaitprior model file"),
        ("model.osim", lambda content: b"<OpenSimDocument/>", "gaitprior import-model"),
    ],
    ids=["cut", "empty", "binary", "other JSON", "OpenSim"],
)
def test_unreadable_file(shipped_file, tmp_path, name, damage, cause):
    (tmp_path / name).write_bytes(damage(shipped_file.read_bytes()))
    assert cause in refusal(tmp_path / name)


DELETED = object()


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["version"], 99, "version 99"),
        (["format"], "gaitprior-prior", "not a gaitprior model file"),
        (["segments"], DELETED, "segments: Field required"),
        (["muscles", 3, "max_force_n"], DELETED, "muscles.3.max_force_n: Field required"),
        (["muscles", 3, "max_force"], 1, "did you mean 'max_force_n'"),
        (["muscles", 3, "max_force_n"], -1, "muscles.3.max_force_n: Input should be greater"),
        (["muscles", 1, "name"], "glut_med1_r", "'glut_med1_r' is used twice"),
        (["muscles", 3, "path", "coefficients_m", 0], DELETED, "muscles.3.path: expected"),
        (["muscles", 3, "path", "coefficients_m", 0], float("nan"), "finite"),
        (["muscles", 3, "path", "coordinates", 0], "hip_flexon_r", "mean 'hip_flexion_r'"),
        (["segments", 1, "parent"], "toes_r", "unknown parent 'toes_r'"),
        (["segments", 1, "joint", 0, "axis"], [1, 1, 0], "not of length 1"),
        (["spheres", 0, "segment"], "heel_r", "unknown segment 'heel_r'"),
        (["coordinates", 0, "range"], [1, -1], "is empty"),
    ],
)
def test_invalid_content(shipped_file, tmp_path, place, value, cause):
    part = content = json.loads(shipped_file.read_text())
    for key in place[:-1]:
        part = part[key]
    if value is DELETED:
        del part[place[-1]]
    else:
        part[place[-1]] = value
    (tmp_path / "model.json").write_text(json.dumps(content))
    assert cause in refusal(tmp_path / "model.json")
