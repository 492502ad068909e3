import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.base.errors import InputError
from gaitprior.base.storage import save_arrays
from gaitprior.data.references import Stride, load_references, pool, reference_at, save_references


def stride(person, level, speed_mps=1.0, duration_s=1.0):
    cycle = pd.DataFrame(float(level), range(100), SCORED_CHANNELS)
    return Stride(person, speed_mps, duration_s, cycle)


def band(speed_mps, gait="walk", people="ab"):
    """Every mean is ten times the speed, and the cadence a hundred times."""
    strides = [
        stride(person, level * speed_mps, speed_mps, 1.2 / speed_mps)
        for person, level in zip(people, (9, 11), strict=True)
    ]
    return pool(strides, name="lab", gait=gait)


BANDS = [band(2.0, people="bc"), band(1.0), band(2.5, "run"), band(3.5, "run")]


def test_each_person_counts_once():
    strides = [stride("a", 0), stride("a", 1), stride("a", 2), stride("b", 3, 2.0, 0.5)]
    pooled = pool(strides, name="lab", gait="walk")
    assert np.allclose(pooled.mean, 2) and np.allclose(pooled.sd, np.sqrt(2))
    assert (pooled.speed_mps, pooled.cadence_spm, pooled.n_people) == (1.5, 180, 2)
    assert pooled.duty_factor == pytest.approx(5 / 6)


def test_one_person_makes_no_band():
    with pytest.raises(InputError, match="lab: a band needs two people or more, not 1"):
        pool([stride("a", 0), stride("a", 1)], name="lab", gait="walk")


def test_a_speed_between_two_bands_blends_them():
    reference = reference_at(BANDS, 1.25)
    assert np.allclose(reference.mean, 12.5) and np.allclose(reference.sd, 1.25 * np.sqrt(2))
    assert (reference.speed_mps, reference.cadence_spm) == pytest.approx((1.25, 125))
    assert (reference.people, reference.n_people) == (("a", "b", "c"), 3)


@pytest.mark.parametrize(("asked", "given"), [(0.95, 1.0), (1.0, 1.0), (2.1, 2.0), (2.3, 2.5)])
def test_a_speed_just_outside_gets_the_nearest_band_unchanged(asked, given):
    reference = reference_at(BANDS, asked)
    assert reference in BANDS and reference.speed_mps == given


@pytest.mark.parametrize("speed_mps", [0.85, 2.22, 4.0, np.nan])
def test_nothing_is_extrapolated_or_blended_across_gaits(speed_mps):
    assert reference_at(BANDS, speed_mps) is None


def test_the_first_source_of_the_wanted_gait_serves():
    references = [band(2.0, "run"), replace(band(2.0), name="other"), *BANDS]
    assert reference_at(references, 2.0) is references[0]
    assert reference_at(references, 2.0, gait="walk") is references[1]


def test_references_survive_their_file(tmp_path):
    saved = [replace(BANDS[0], offsets_deg={"ankle_angle_r": 20.0}), BANDS[2]]
    save_references(tmp_path / "bands.safetensors", saved)
    for before, after in zip(saved, load_references(tmp_path / "bands.safetensors"), strict=True):
        assert before.mean.equals(after.mean) and before.sd.equals(after.sd)
        assert vars(replace(before, mean=0, sd=0)) == vars(replace(after, mean=0, sd=0))


@pytest.mark.parametrize(
    ("kind", "version", "message"),
    [("corpus", 1, "not a gaitprior references file"), ("references", 3, "upgrade gaitprior")],
)
def test_another_kind_or_a_newer_file_is_refused(tmp_path, kind, version, message):
    save_arrays(tmp_path / "bands", {"a": np.zeros(1)}, [], kind=kind, version=version)
    with pytest.raises(InputError, match=message):
        load_references(tmp_path / "bands")


def test_scoring_imports_nothing_heavy():
    code = "import sys, gaitprior.analysis.measures; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "matplotlib", "scipy", "c3d"}.intersection(modules)
