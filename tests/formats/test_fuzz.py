"""Properties of the text parsers, on generated and on damaged files."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitprior.base.errors import InputError
from gaitprior.base.storage import read_text
from gaitprior.formats.mot import read_mot, write_mot
from gaitprior.formats.read import inspect

SAMPLES = {
    ".mot": "walk\nnRows=3\ninDegrees=yes\nendheader\n"
    "time\tknee_angle_r\tknee_angle_r_beta\tknee_angle_r_speed\tground_force_px\n"
    "0\t5\t0.1\t200\t0.1\n0.1\t30\t0.5\t300\tnan\n0.2\t60\t1\t250\t0.3\n",
    ".trc": "PathFileType\t4\nDataRate\tNumFrames\tUnits\n10\t3\tmm\n"
    "Frame#\tTime\tA\t\t\tB\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n"
    "1\t0\t1\t900\t3\t4\t5\t6\n2\t0.1\t1\t900\t3\t\t\t\n3\t0.2\t1\t900\t3\t4\t5\t6\n",
}
TOKENS = [*'\t\n\r ,;."-/=0', "", "nan", "inf", "1e308", "-1e308", "time", "endheader", "\xff"]
POSITION = st.integers(0, max(map(len, SAMPLES.values())))
EDITS = st.lists(st.tuples(POSITION, st.integers(0, 9), st.sampled_from(TOKENS)), max_size=4)
VALUES = st.floats(-1e6, 1e6) | st.just(np.nan)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.parametrize("suffix", SAMPLES)
@settings(max_examples=200)
@given(edits=EDITS, length=st.none() | POSITION)
def test_a_damaged_file_is_read_soundly_or_refused_in_one_line(folder, suffix, edits, length):
    text, path = SAMPLES[suffix], folder / f"damaged{suffix}"
    for start, removed, token in edits:
        text = text[:start] + token + text[start + removed :]
    path.write_bytes(text[:length].encode("latin-1"))
    try:
        summary = inspect(path)
    except InputError as error:
        assert str(error).startswith(f"{path}: ") and "\n" not in str(error)
    else:
        assert json.loads(json.dumps(summary, allow_nan=False))["rows"] > 0
        assert summary["columns"]["time"]["missing"] == 0


@given(
    rows=st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=8),
    marks=st.sampled_from(["\t.", " .", ",.", ";.", "\t,", " ,", ";,"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_numbers_survive_any_dialect(folder, rows, marks, line_end, encoding):
    data = pd.DataFrame(rows, columns=["ground_force_vx", "ground_force_vy"])
    data.insert(0, "time", np.arange(len(rows)) / 7)
    path = folder / "dialect.mot"
    path.unlink(missing_ok=True)
    write_mot(path, data, name="forces", in_degrees=False)
    text = path.read_text().translate(str.maketrans("\t.", marks))
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    pd.testing.assert_frame_equal(read_mot(path).data, data, rtol=1e-12, atol=1e-15)


@given(
    text=st.text("az 09,\t\n#°µ±–ëÜß−速😀", min_size=1, max_size=40),
    repeats=st.sampled_from([1, 300]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_text_survives_any_encoding(folder, text, repeats, encoding):
    # The é, before a space, keeps Windows-1252 from being valid UTF-8 by chance
    raw = (f"é {text}" * repeats).encode(encoding, errors="replace")
    (folder / "a.txt").write_bytes(raw)
    assert read_text(folder / "a.txt", max_bytes=10**6) == raw.decode(encoding)
