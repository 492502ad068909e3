import errno
import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gaitprior import InputError
from gaitprior.base import folders
from gaitprior.base.folders import ResultFolder, main_file
from gaitprior.base.storage import atomic_path, write_own, write_text

OLD = {"main": "old", "table": "old", "stale/table": "old"}
NEW = {"main": "new", "table": "new", "more/table": "new"}
MINE = {"notes": "mine"}
MANIFEST = ".gaitprior-thing.json"


def write(folder, files, **given):
    with ResultFolder(folder, "thing", list(files), **given).replacing() as new:
        for name, text in files.items():
            write_text(new / name, text)


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "out", OLD)
    (tmp_path / "out" / "notes").write_text("mine")
    return tmp_path / "out"


def test_a_result_is_replaced_whole_and_other_files_stay(folder, monkeypatch):
    monkeypatch.chdir(folder)
    write(Path(), NEW)
    assert content(folder) == NEW | MINE
    assert {path.name for path in folder.iterdir()} == {"main", "table", "more", "notes", MANIFEST}


def test_an_edited_file_that_is_not_in_the_way_stays(folder):
    (folder / "stale/table").write_text("mine")
    write(folder, NEW)
    assert content(folder) == NEW | MINE | {"stale/table": "mine"}


def link_table(folder):
    (folder / "table").rename(folder / "moved")
    (folder / "table").symlink_to("moved")


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("table", lambda folder: (folder / "table").write_text("odd")),
        ("table", link_table),
        ("more", lambda folder: (folder / "more").symlink_to(folder.parent)),
        ("more", lambda folder: (folder / "more").touch()),
        ("table", lambda folder: (folder / "more/table").mkdir(parents=True)),
        ("main", lambda folder: (folder / MANIFEST).write_text("{}")),
    ],
)
def test_what_is_in_the_way_is_refused(folder, name, change):
    change(folder)
    before = content(folder)
    with pytest.raises(InputError, match=f"{name}: not gaitprior's own output"):
        ResultFolder(folder, "thing", list(NEW)).check()
    assert content(folder) == before


def test_a_file_edited_during_the_work_is_kept(folder):
    result = ResultFolder(folder, "thing", ["main"])
    with pytest.raises(InputError, match="changed since"), result.replacing() as new:
        (new / "main").write_text("new")
        (folder / "main").write_text("mine")
    assert content(folder) == OLD | MINE | {"main": "mine"}


@pytest.mark.parametrize("name", ["main", "stale/table"])
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_neither_replaced_nor_deleted(folder, name, link):
    link(folder.parent / "input", folder / name)
    with pytest.raises(InputError, match="an input"):
        write(folder, NEW, inputs=[folder.parent / "input"])
    assert content(folder) == OLD | MINE


def test_a_manifest_reaches_nothing_outside_its_folder(folder):
    (outside := folder.parent / "outside").write_text("old")
    (folder / "up").symlink_to(folder.parent)
    manifest = json.loads((folder / MANIFEST).read_text())
    names = "../outside", str(outside), "up/outside"
    manifest["files"] |= dict.fromkeys(names, manifest["files"]["main"])
    (folder / MANIFEST).write_text(json.dumps(manifest))
    write(folder, NEW)
    assert outside.read_text() == "old"


def test_one_file_of_a_result_is_not_replaced_by_itself(folder):
    with pytest.raises(InputError, match="only replaced whole"):
        write_own(folder / "main", b"new", lambda _: True)


def test_a_full_disk_names_the_final_path_and_leaves_nothing(tmp_path):
    result = ResultFolder(tmp_path / "a" / "b", "thing", ["main"])
    with pytest.raises(OSError) as full, result.replacing() as new, atomic_path(new / "main"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert full.value.filename == str(result.path / "main")
    assert not any(tmp_path.iterdir())


def test_two_runs_do_not_write_at_once(folder, monkeypatch):
    monkeypatch.setattr(folders, "_PATIENCE_S", 0)
    with ResultFolder(folder, "thing", ["main"]).replacing() as new:
        (new / "main").write_text("first")
        with pytest.raises(InputError, match="another run"):
            write(folder, NEW)
    assert content(folder) == {"main": "first"} | MINE


# It signals itself before the nth change to the file system.
STOPPED_WRITER = """
import itertools, os, sys
from pathlib import Path
from gaitprior.base.folders import ResultFolder

def write(folder, sent, nth):
    steps = itertools.count()
    def stop(event, _):
        if event in ("os.rename", "os.remove") and next(steps) == nth:
            os.kill(os.getpid(), sent)
    sys.addaudithook(stop)
    with ResultFolder(folder, "thing", list(NEW)).replacing() as new:
        for name, text in NEW.items():
            (new / name).parent.mkdir(exist_ok=True)
            (new / name).write_text(text)

for nth in itertools.count():
    if not os.fork():
        write(Path(str(nth)), SENT, nth)
        os._exit(0)
    if not os.wait()[1]:
        sys.exit(print(nth))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs POSIX signals")
@pytest.mark.parametrize("sent", ["SIGKILL", "SIGTERM"])
def test_a_kill_at_any_step_leaves_the_old_result_or_the_new(tmp_path, sent):
    for nth in range(30):
        write(tmp_path / str(nth), OLD)
    script = f"NEW, SENT = {NEW}, {int(getattr(signal, sent))}{STOPPED_WRITER}"
    steps = int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    outcomes = []
    for folder in (tmp_path / str(nth) for nth in range(steps)):
        main = main_file(folder, "thing", "main").read_text()
        if sent == "SIGKILL":
            assert len({text for name, text in content(folder).items() if name[0] != "."}) <= 1
            ResultFolder(folder, "thing", list(NEW)).check()
        assert content(folder) == {"old": OLD, "new": NEW}[main]
        assert [path.name for path in folder.glob(".*")] == [MANIFEST]
        outcomes.append(main)
    assert [outcome for outcome, _ in itertools.groupby(outcomes)] == ["old", "new"]
