from dataclasses import replace
from pathlib import Path

import pytest

from gaitprior import assets
from gaitprior.base.settings import read_yaml, validate
from gaitprior.data.references import load_references
from gaitprior.study.config import Study
from gaitprior.study.workflow import plan_study
from tests.data.conftest import lab, project_sheet, unpack  # noqa: F401
from tests.plots.conftest import failed_walk, text_of  # noqa: F401

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def walk(shipped_walk):
    return shipped_walk


@pytest.fixture(scope="session")
def run(shipped_run):
    return shipped_run


@pytest.fixture(scope="session")
def failed_run(run):
    return replace(run, record=run.record.model_copy(update={"status": "too many iterations"}))


@pytest.fixture(scope="session")
def shipped_bands():
    return load_references(assets.REFERENCES)


@pytest.fixture
def plan_of(tmp_path, monkeypatch):
    """Plan a config of the project, or none, after changes to its keys."""
    monkeypatch.chdir(ROOT)

    def plan(config=None, lacking=(), **changes):
        given = read_yaml(ROOT / f"config/{config}.yaml") if config else {"name": "trial"}
        study = validate(Study, dict(given) | changes, source="study.yaml")
        return plan_study(study, tmp_path, lambda part, _: part not in lacking)

    return plan
