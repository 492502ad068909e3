from inspect import getsourcefile
from pathlib import Path

import pytest

import gaitprior
from gaitprior.body.muscle import activation_after
from gaitprior.plots.style import save_figure
from gaitprior.prior.density import Prior
from gaitprior.study import fingerprint
from gaitprior.study.experiments import less_data
from gaitprior.study.steps import data, solve, train

PHYSICS, PRIOR, FIGURES, SUMMARY = activation_after, Prior, save_figure, gaitprior.summarise
FILES = {
    "library.py": "LIMIT = 1\nOTHER = 2\n",
    "study/shared.py": "def helper():\n    return 1\n\ndef other():\n    return 2\n",
    "study/own.py": '''
from gaitprior.library import LIMIT
from gaitprior.study.shared import helper, other

SIZES = [3]
SIZES.append(4)

def table():
    """Words."""
    return helper() + LIMIT + SIZES[0]

def figure():
    return other() + 5
''',
}


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (solve.solve, {PHYSICS, PRIOR}),
        (solve.export_folder, {PHYSICS, PRIOR, FIGURES, SUMMARY}),
        (train.train, {PRIOR}),
        (less_data.train_reduced, {PRIOR}),
        (data.preprocess, set()),
    ],
)
def test_a_step_depends_on_what_it_uses_and_on_nothing_downstream(step, expected):
    """Each part is found through an object of it, and some step reaches each."""
    files = {path for path, _ in fingerprint.reached(f"{step.__module__}:{step.__name__}")}
    parts = PHYSICS, PRIOR, FIGURES, SUMMARY
    found = {part for part in parts if Path(getsourcefile(part)) in files}
    assert found == expected


def test_an_import_depends_on_the_converter_that_runs_as_a_child_process():
    reached = fingerprint.reached("gaitprior.study.steps.data:import_model")
    assert "convert.py" in {path.name for path, _ in reached}


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("study/own.py", "+ 5", "+ 6", {"figure"}),
        ("study/own.py", "SIZES[0]", "SIZES[1]", {"table"}),
        ("study/own.py", "append(4)", "append(5)", {"table", "figure"}),
        ("study/own.py", '"""Words."""', '"""Others."""  # and a comment', set()),
        ("study/own.py", "helper, other", "other, helper", set()),
        ("study/shared.py", "return 1", "return 3", {"table"}),
        ("library.py", "OTHER = 2", "OTHER = 3", {"table"}),
    ],
)
def test_an_edit_changes_just_the_steps_that_reach_it(
    file, old, new, changed, tmp_path, monkeypatch, request
):
    def forget():
        for function in vars(fingerprint).values():
            getattr(function, "cache_clear", lambda: None)()

    def hashes(files):
        forget()
        for name, text in files.items():
            (package / name).write_text(text)
        return {n: fingerprint.fingerprint(f"gaitprior.study.own:{n}") for n in ("table", "figure")}

    package = tmp_path / "gaitprior"
    (package / "study").mkdir(parents=True)
    monkeypatch.setattr(fingerprint, "PACKAGE", package)
    request.addfinalizer(forget)
    assert old in FILES[file]
    before, after = hashes(FILES), hashes({file: FILES[file].replace(old, new)})
    assert {name for name in before if before[name] != after[name]} == changed


def test_a_misspelt_module_is_refused():
    with pytest.raises(ModuleNotFoundError, match=r"steps\.slove"):
        fingerprint.reached("gaitprior.study.steps.slove")
