import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gaitprior import InputError, Solution, assets
from gaitprior.data.download import OFFLINE_VARIABLE
from gaitprior.prior.density import Prior
from gaitprior.study.archive import FILE_NAME, Archive
from gaitprior.study.files import PUBLISHED
from gaitprior.study.packing import MARGIN
from gaitprior.study.steps import publish
from gaitprior.study.verify import commands
from gaitprior.study.verify.solutions import problem_of, rebuilt, recompute
from gaitprior.study.verify.verify import restored_plan

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("number", [1, 2, 3], ids=["warm walk", "run", "failed"])
def test_a_solution_comes_back_whole(pristine, originals, number):
    name, archive = list(originals)[number], Archive.load(pristine / FILE_NAME)
    original, problem = Solution.load(originals[name]), problem_of(archive, name)
    solution = rebuilt(archive, name, problem)

    assert solution.converged == original.converged == (number != 3)
    assert solution.speed_mps == original.speed_mps
    assert list(solution.nodes) == list(original.nodes)
    np.testing.assert_allclose(solution.nodes, original.nodes, rtol=1e-5, atol=1e-2)
    now, then = (
        problem.assembly.values(
            problem.mesh.pack(dict(s.nodes[list(problem.mesh.index)][: s.scenario.nodes].items()))
        )
        for s in (solution, original)
    )
    assert 0 < np.abs(now - then).max() < MARGIN / 2


def test_it_is_small_and_names_no_file(pristine, originals):
    archive = Archive.load(pristine / FILE_NAME)
    beside_prior = (pristine / FILE_NAME).stat().st_size - assets.PRIOR.stat().st_size
    assert beside_prior < 25_000 + 25_000 * len(originals)
    cold, *_ = originals
    assert [solve.parent for solve in archive.solves.values()] == [None, cold, None, None]
    assert ".safetensors" not in repr(archive.solves)
    assert ".json" not in repr(archive.solves)


def test_a_prior_that_is_not_shipped_travels_with_the_solution(tmp_path, shipped_walk):
    replace(Prior.load(assets.PRIOR), minutes=7.0).save(prior := tmp_path / "own.safetensors")
    scenario = shipped_walk.scenario.replace(prior=prior)
    replace(shipped_walk, scenario=scenario).save(path := tmp_path / "walk.safetensors")
    Archive.of({}, {"own/walk": path}).save(tmp_path / FILE_NAME)
    prior.unlink()

    commands.unpack("own/walk", tmp_path / "out", tmp_path)

    solution = Solution.load(tmp_path / "out")
    assert Prior.load(solution.scenario.prior).minutes == 7
    assert solution.stride_s == shipped_walk.stride_s
    assert (tmp_path / "out/motion.mot").is_file()


@pytest.mark.parametrize("folder", ["pristine", "results/published"])
def test_it_keeps_its_prior_and_model_when_the_shipped_ones_change(
    pristine, folder, tmp_path, monkeypatch
):
    path = (pristine if folder == "pristine" else ROOT / folder) / FILE_NAME
    replace(Prior.load(assets.PRIOR), minutes=7.0).save(tmp_path / "prior.safetensors")
    monkeypatch.setattr(assets, "PRIOR", tmp_path / "prior.safetensors")
    monkeypatch.setattr(assets, "MODEL", tmp_path / "gone.json")
    archive = Archive.load(path)
    name = next(name for name in archive.solves if name.startswith("improved/"))
    prior = archive.save_prior(name, tmp_path / "out").read_bytes()
    assert hashlib.sha256(prior).hexdigest() == archive.solves[name].prior_sha256
    assert archive.prior(name).minutes != 7
    assert archive.model.muscles


def test_an_unknown_solve_gets_the_nearest_name(pristine, tmp_path):
    with pytest.raises(InputError, match=r"did you mean 'improved/speed=3\.5\+gait=run'"):
        commands.unpack("improved/speed=3.5+gait=rn", tmp_path, pristine)


def test_a_published_folder_over_30_mb_is_refused(published):
    publish.require_size(published)
    with (published / "report.html").open("wb") as file:
        file.truncate(30_000_000)
    with pytest.raises(InputError, match=r"over the limit of 30 MB; the largest are report\.html"):
        publish.require_size(published)


def test_the_published_config_still_asks_for_the_published_solves(tmp_path, monkeypatch):
    """Though the defaults and the scenario's keys may have changed since."""
    monkeypatch.setenv(OFFLINE_VARIABLE, "1")
    monkeypatch.chdir(ROOT)
    archive = Archive.load(PUBLISHED / FILE_NAME)
    plan = restored_plan(archive, PUBLISHED, tmp_path, download=False)
    assert {*plan.solves.of_default_target} == {*archive.solves}


def test_a_term_that_is_newer_than_a_solve_is_no_fault(tmp_path):
    archive = Archive.load(ROOT / PUBLISHED / FILE_NAME)
    name = next(name for name in archive.solves if name.startswith("faithful/"))
    archive[name].record.costs.pop("haste", None)
    assert recompute(archive.only([name]), tmp_path)[0].faults == []
