import json
import lzma
import os
from pathlib import Path

import numpy as np
import pytest

from gaitprior.base.errors import InputError
from gaitprior.data.sources import load_sources
from gaitprior.formats.read import READERS, inspect, read_table
from gaitprior.formats.table import MAX_FILE_BYTES


def test_inspect_gives_plain_json_in_si_units(tmp_path):
    path = tmp_path / "WALK.STO"
    path.write_text("inDegrees=yes\ntime\tknee_angle_r\tground_force_px\n2\t90\tnan\n3\t0\tnan\n")
    assert json.loads(json.dumps(inspect(str(path)), allow_nan=False)) == {
        "rows": 2,
        "warnings": [f"{path}: columns with no values: ground_force_px"],
        "columns": {
            "time": {"unit": "s", "min": 2, "max": 3, "missing": 0},
            "knee_angle_r": {"unit": "rad", "min": 0, "max": np.pi / 2, "missing": 0},
            "ground_force_px": {"unit": "m", "min": None, "max": None, "missing": 2},
        },
    }


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        *((f"a{suffix}", 0, "the file is empty") for suffix in READERS),
        *(
            (f"a{suffix}", MAX_FILE_BYTES + 1, "over the limit of 250 MB")
            for suffix in READERS
            if suffix != ".b3d"
        ),
        ("a.b3d", 8 * MAX_FILE_BYTES + 1, "over the limit of 2000 MB"),
        ("a.docx", 1, "expected .mot, .sto, .trc, .c3d"),
    ],
)
def test_refused_before_reading(tmp_path, name, size, message):
    path = tmp_path / name
    with pytest.raises(InputError, match="no such file"):
        inspect(path)
    path.touch()
    os.truncate(path, size)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        inspect(path)
    path.unlink()


def test_public_recordings_read_to_a_body_s_range(mirror, tmp_path):
    """The smallest listed file of each kind and data set; all with GAITPRIOR_TEST_ALL_FILES=1."""
    chosen = {}
    listed = load_sources(Path(__file__).parents[2] / "config").files
    for file in sorted(listed, key=lambda file: -file.bytes):
        name = Path(file.path)
        source = mirror / name if (mirror / name).exists() else mirror / f"{name}.xz"
        kind = file.dataset, name.suffix, "grf" in name.stem
        if name.suffix in READERS and source.exists():
            chosen[source if os.environ.get("GAITPRIOR_TEST_ALL_FILES") else kind] = source, name
    assert chosen
    for source, name in chosen.values():
        raw, path = source.read_bytes(), tmp_path / f"recording{name.suffix}"
        path.write_bytes(lzma.decompress(raw) if source.suffix == ".xz" else raw)
        table = read_table(path)
        assert all(table.units.values()) or "emg" in name.stem.lower(), source  # EMG has no unit
        assert (np.diff(table.data["time"]) > 0).all(), source
        for knee, values in table.data.filter(regex="^knee_angle").items():
            is_still = "static" in name.stem.lower() or not values.any()
            assert (0 if is_still else 0.1) <= values.abs().max() < 3, (source, knee)
