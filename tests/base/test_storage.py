import errno
import os
import tempfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitprior import InputError
from gaitprior.base import storage

ARRAYS = {"matrix": np.arange(6.0).reshape(2, 3).T, "counts": np.array([1, 2], np.int32)}
META = {"name": "café", "sizes": [1, 2.5]}
FORMAT = {"kind": "thing", "version": 2}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("arrays") / "thing.safetensors"
    storage.save_arrays(path, ARRAYS, META, **FORMAT)
    return path


def assert_intact(path):
    arrays, meta = storage.load_arrays(path, **FORMAT)
    assert (meta, arrays.keys()) == (META, ARRAYS.keys())
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)


def test_arrays_survive_their_file(stored):
    assert_intact(stored)


@settings(max_examples=200)
@given(st.data())
def test_a_flipped_bit_is_refused_or_harmless(stored, data):
    content, path = bytearray(stored.read_bytes()), stored.with_name("flipped")
    content[data.draw(st.integers(0, len(content) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    path.write_bytes(content)
    try:
        assert_intact(path)
    except InputError as error:
        assert str(error).startswith(f"{path}: ")


def test_older_versions_are_read_but_not_newer_ones_or_other_kinds(stored):
    assert storage.load_arrays(stored, kind="thing", version=3)[1] == META
    with pytest.raises(InputError, match="version 2, but this gaitprior reads up to 1"):
        storage.load_arrays(stored, kind="thing", version=1)
    with pytest.raises(InputError, match="not a gaitprior prior file"):
        storage.load_arrays(stored, kind="prior", version=2)


@pytest.mark.parametrize(("written", "steps"), [(1, [1, 2, 4]), (2, [2, 4]), (3, [4]), (5, [])])
def test_a_file_takes_each_migration_since_its_version_in_order(tmp_path, written, steps):
    storage.save_arrays(path := tmp_path / "old", ARRAYS, [], kind="thing", version=written)
    migrations = {old: lambda arrays, meta, old=old: meta.append(old) for old in (4, 1, 2)}
    _, meta = storage.load_arrays(path, kind="thing", version=5, migrations=migrations)
    assert meta == steps


def test_a_file_that_does_not_fit_its_migration_gives_one_error(stored):
    migrations = {2: lambda arrays, meta: arrays.pop("absent")}
    with pytest.raises(InputError, match=r"thing\.safetensors: not laid out as version 2"):
        storage.load_arrays(stored, kind="thing", version=3, migrations=migrations)


def test_an_interrupted_write_keeps_the_old_file_and_leaves_no_other(tmp_path):
    path = tmp_path / "new" / "a.txt"
    storage.write_text(path, "old")
    with pytest.raises(KeyboardInterrupt), storage.atomic_path(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_arrays_replace_only_an_intact_file_of_their_kind(stored, tmp_path):
    path, content = tmp_path / "thing", stored.read_bytes()
    for own in content, b"":
        path.write_bytes(own)
        storage.save_arrays(path, {}, "other", **FORMAT)
        assert storage.load_arrays(path, **FORMAT) == ({}, "other")
    for other in b"mine", content[:-1] + b"!", content.replace(b"-thing", b"-prior"):
        path.write_bytes(other)
        with pytest.raises(InputError, match="not gaitprior's own output"):
            storage.save_arrays(path, {}, "other", **FORMAT)
        assert path.read_bytes() == other


@given(st.binary(), st.binary(), st.data())
def test_any_changed_byte_breaks_a_seal(stored, before, after, data):
    path, blank = stored.with_name("sealed"), storage.blank_seal("page").encode()
    path.write_bytes(content := bytearray(storage.sealed(before + blank + after, "page")))
    assert storage.is_sealed(path, "page") and not storage.is_sealed(path, "model")
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content)
    assert not storage.is_sealed(path, "page")


def test_json_never_holds_nan(tmp_path):
    with pytest.raises(ValueError, match="not JSON compliant"):
        storage.write_json(tmp_path / "a.json", {"x": float("nan")})
    assert not any(tmp_path.iterdir())


def test_a_table_holds_no_formula_but_keeps_negative_numbers(tmp_path):
    storage.write_table(tmp_path / "a.csv", pd.DataFrame({"=name": ["@x", "y"], "n": [-1.5, 2]}))
    assert (tmp_path / "a.csv").read_bytes() == b"'=name,n\n'@x,-1.5\ny,2\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
def test_text_is_decoded_without_being_told_how(tmp_path, encoding):
    mark = "\ufeff" if "16" in encoding else ""
    (tmp_path / "a.txt").write_bytes(f"{mark}30° – µ".encode(encoding))
    assert storage.read_text(tmp_path / "a.txt", max_bytes=100) == "30° – µ"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "no such file"),
        (".", "is a folder"),
        ("empty", "the file is empty"),
        ("large", "over the limit"),
        pytest.param("x" * 300, "too long|no such file", id="long name"),
    ],
)
def test_what_is_not_a_usable_file_is_refused(tmp_path, name, cause):
    (tmp_path / "empty").touch()
    (tmp_path / "large").write_bytes(bytes(11))
    with pytest.raises(InputError, match=cause):
        storage.require_file(tmp_path / name, max_bytes=10)


def test_checking_a_folder_makes_nothing(tmp_path):
    assert storage.require_folder(tmp_path / "a" / "b") == tmp_path / "a" / "b"
    assert not any(tmp_path.iterdir())


def test_a_folder_that_cannot_be_written_to_is_refused(tmp_path, monkeypatch):
    def denied(**_):  # permission bits would not stop the root user
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))

    monkeypatch.setattr(tempfile, "TemporaryFile", denied)
    with pytest.raises(InputError, match="new: cannot write results here: Permission denied"):
        storage.require_folder(tmp_path / "new")
