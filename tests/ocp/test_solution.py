from dataclasses import replace

import pandas as pd
import pytest

from gaitprior import InputError, Solution, assets
from gaitprior.base.storage import load_arrays, save_arrays
from gaitprior.ocp.solution import FILE_NAME, FORMAT_VERSION


@pytest.fixture
def path(shipped_walk, tmp_path):
    shipped_walk.save(tmp_path / FILE_NAME)
    return tmp_path / FILE_NAME


def test_a_solution_survives_its_file(shipped_walk, tmp_path):
    scenario = shipped_walk.scenario.replace(speed="free", start=tmp_path / "é $HOME")
    replace(shipped_walk, scenario=scenario).save(str(tmp_path / FILE_NAME))
    for source in tmp_path / FILE_NAME, str(tmp_path):
        loaded = Solution.load(source)
        assert loaded.scenario == scenario
        assert (loaded.model, loaded.record) == (shipped_walk.model, shipped_walk.record)
        pd.testing.assert_frame_equal(loaded.nodes, shipped_walk.nodes, check_exact=True)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: b"", "empty"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: content[:-1] + bytes([content[-1] ^ 1]), "checksum"),
        (lambda content: content.replace(b"converged", b"diverged!"), "checksum"),
        (lambda content: assets.PRIOR.read_bytes(), "not a gaitprior solution"),
    ],
)
def test_a_damaged_file_gives_one_line(path, damage, cause):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=rf"^[^\n]*{FILE_NAME}: [^\n]*{cause}[^\n]*$"):
        Solution.load(path)


def test_a_file_whose_parts_disagree_or_that_is_too_new_is_refused(path):
    arrays, meta = load_arrays(path, kind="solution", version=FORMAT_VERSION)
    save_arrays(path, {"nodes": arrays["nodes"][1:]}, meta, kind="solution", version=FORMAT_VERSION)
    with pytest.raises(InputError, match="nodes: expected an array of shape"):
        Solution.load(path)
    save_arrays(path, arrays, meta, kind="solution", version=FORMAT_VERSION + 1)
    with pytest.raises(InputError, match="upgrade gaitprior"):
        Solution.load(path)
