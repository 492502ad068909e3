"""The fuzzer's own parts. The fuzzing itself runs outside the tests."""

import importlib
import random
from pathlib import Path

import pytest


@pytest.fixture
def fuzz(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("fuzz")


def test_each_kind_of_file_has_a_valid_sample(fuzz, tmp_path):
    samples = fuzz.write_samples(tmp_path)
    assert {sample.suffix for sample in samples} == set(fuzz.CHECKS)
    assert {fuzz.outcome(sample) for sample in samples} == {("read", "")}


def test_a_crash_is_counted_and_its_first_file_kept(fuzz, tmp_path, monkeypatch):
    monkeypatch.setitem(fuzz.CHECKS, ".mot", lambda path: 1 / 0)
    (tmp_path / "a.mot").write_text("time\tx\n0\t1\n")
    (kind,) = fuzz.fuzz([tmp_path / "a.mot"], 0.3, random.Random(0), tmp_path)
    assert kind.startswith("ZeroDivisionError")
    assert [path.name for path in tmp_path.glob("finding*")] == ["finding_1.mot"]
