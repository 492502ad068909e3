from dataclasses import replace

import pytest

from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.ocp.solution import Solution
from gaitprior.study.steps import publish


@pytest.fixture
def pack(tmp_path, shipped_bands):
    def pack(*solutions):
        files = {"model": assets.MODEL, "prior": assets.PRIOR}
        named = [replace(own, scenario=own.scenario.replace(**files)) for own in solutions]
        publish.pack_assets(tmp_path / "packed", *files.values(), named, shipped_bands)
        return tmp_path / "packed"

    return pack


def test_only_converged_gaits_are_shipped_and_they_name_no_path(pack, walk, run, tmp_path):
    failed = replace(
        run,
        record=run.record.model_copy(update={"status": "failed"}),
        nodes=run.nodes * 1.1,  # at another speed, and so under another name
    )
    target = tmp_path / "assets"
    (target / "gaits").mkdir(parents=True)
    (target / "gaits" / "walk_0.31.safetensors").touch()

    publish.install_assets(pack(walk, run, failed), target)

    gaits = sorted((target / "gaits").iterdir())
    names = [assets.gait_name("run", run.speed_mps), assets.gait_name("walk", walk.speed_mps)]
    assert [path.name for path in gaits] == names
    for scenario in (Solution.load(path).scenario for path in gaits):
        assert (scenario.model, scenario.prior) == (None, None)
    for path in (assets.MODEL, assets.PRIOR):
        assert (target / path.name).read_bytes() == path.read_bytes()


def test_the_package_needs_both_a_walk_and_a_run(pack, walk, failed_run):
    with pytest.raises(InputError, match="no converged run"):
        pack(walk, failed_run)


def test_too_large_a_package_is_refused(pack, walk, run, monkeypatch):
    monkeypatch.setattr(publish, "MAX_ASSET_BYTES", 100_000)
    with pytest.raises(InputError, match=r"over the limit of 0\.1 MB"):
        pack(walk, run)
