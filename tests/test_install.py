import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
# It stands for Python and pip: it logs what it is asked, and fails on an index named "down".
PYTHON = """#!/bin/sh
echo "$*" >> calls
case "$*" in
    *"-m venv"*) mkdir -p .venv/bin && cp "$0" .venv/bin/python ;;
    *"--index-url down"*) exit 1 ;;
esac
"""


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("index", ["up", "down"])
def test_make_asks_for_the_cpu_build_first_and_goes_on_without_it(tmp_path, index):
    for name in "Makefile", "constraints.txt":
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "python").write_text(PYTHON)
    (tmp_path / "python").chmod(0o755)
    make = "make", "install", "PYTHON=./python", "VENV=.venv", f"TORCH_INDEX={index}"
    for _ in range(2):  # the second finds nothing to do
        subprocess.run(make, cwd=tmp_path, check=True, capture_output=True)
    torch, project = re.findall("pip install .*", (tmp_path / "calls").read_text())
    assert f"--index-url {index}" in torch and torch.endswith(" torch")
    assert project.endswith(".[dev]") and "--index-url" not in project


def test_conda_takes_the_cpu_build_of_the_pinned_torch():
    pinned = re.search(r"^torch==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE)[1]
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    assert f"pytorch-cpu={pinned}" in environment["dependencies"]


def test_the_train_extra_brings_what_the_example_downloads_with():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = [*project["dependencies"], *project["optional-dependencies"]["train"]]
    source = (ROOT / "src/gaitprior/data/download.py").read_text()
    imported = {*re.findall(r"^(?:from|import) (\w+)", source, re.MULTILINE)}
    others = imported - sys.stdlib_module_names - {"gaitprior"}
    assert others and others <= {re.match(r"[\w-]+", line)[0] for line in listed}


def test_nothing_advises_installing_the_project_by_name():
    """It is not on PyPI, where the name could be anyone's."""
    texts = [*ROOT.glob("*.md")]
    for pattern in "src/**/*.py", "docs/*.md", "examples/*.py", "workflow/**/*.smk":
        texts += ROOT.glob(pattern)
    advice = re.compile(r"""install (?:-\S+ )*\\?["']?gaitprior""")
    assert [path for path in texts if advice.search(path.read_text(encoding="utf-8"))] == []
