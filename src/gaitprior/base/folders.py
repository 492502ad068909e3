"""Folders of results. A result is replaced whole, and no other file is touched.

A manifest beside a result lists its files with their digests. A new result is written into a
hidden folder, and moved into place once it is complete. See docs/outputs.md.
"""

import json
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from gaitprior.base.errors import InputError
from gaitprior.base.interrupts import exit_on_sigterm, uninterrupted
from gaitprior.base.storage import (
    MANIFEST_VERSION,
    NOT_OURS,
    digest_of,
    listed_in,
    manifest_name,
    require_folder,
    require_no_input,
    write_json,
)

_PATIENCE_S = 60  # for another run that writes into the same folder
_NEW, _JOURNAL, _LOCK = "new", "journal.json", "lock"


@dataclass(frozen=True)
class ResultFolder:
    """Where one result goes. Results of different kinds may share a folder.

    Attributes:
        path: The folder, which need not exist.
        kind: The kind of result, which names its manifest.
        names: The files to be written, as paths inside the folder. The first is the main one.
        inputs: The files that the result is made from.
        unlisted: Finds the files of an earlier result that has no manifest.
        derived: Finds gaitprior's files that were made from an earlier result, and go with it.
    """

    path: Path
    kind: str
    names: Collection[str]
    inputs: Collection[Path] = ()
    unlisted: Callable[[Path], Iterable[str]] = lambda _: ()
    derived: Callable[[Path], Iterable[str]] = lambda _: ()

    def check(self) -> None:
        """Refuse now, before the long work, what `replacing` would refuse after it."""
        require_folder(self.path)
        if _work_folder(self.path, self.kind).exists():
            with self._working():
                pass
        self._replaced(self.names)

    def earlier(self) -> list[str]:
        """The files of the result that is there now, as far as they are unchanged."""
        manifest = self.path / manifest_name(self.kind)
        if not manifest.exists():
            return [name for name in self.unlisted(self.path) if _is_file_in(self.path, name)]
        listed = listed_in(manifest)
        return [] if listed is None else [*_unchanged(self.path, listed), manifest.name]

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Yield an empty folder, whose files replace the earlier result if the block succeeds."""
        self.check()
        with exit_on_sigterm(), self._working() as work:
            (new := work / _NEW).mkdir()
            try:
                yield new
                self._commit(work)
            except OSError as error:  # the user knows the final place, not the hidden one
                if Path(str(error.filename)).is_relative_to(work):
                    error.filename = str(error.filename).replace(str(new), str(self.path))
                raise

    def _replaced(self, names: Iterable[str]) -> list[str]:
        """The files that must go for `names` to be written. It refuses if one may not."""
        own = self.earlier()
        own += self.derived(self.path) if own else ()
        names = [*names, manifest_name(self.kind)]
        for name in *names, *own:
            require_no_input(self.path / name, self.inputs)
        for name in names:
            target = self.path / name
            for parent in (self.path / part for part in Path(name).parents[:-1]):
                if parent.is_symlink() or parent.is_file():
                    raise InputError(f"{parent}: {NOT_OURS}")
            if name not in own and (target.exists() or target.is_symlink()):
                raise InputError(f"{target}: {NOT_OURS}")
        return own

    def _commit(self, work: Path) -> None:
        new = work / _NEW
        found = {path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file()}
        names = [name for name in dict.fromkeys([*self.names, *sorted(found)]) if name in found]
        old = {name: digest_of(self.path / name) for name in self._replaced(names)}
        files = {name: digest_of(new / name) for name in names}
        header = {"format": "gaitprior-manifest", "version": MANIFEST_VERSION}
        write_json(new / manifest_name(self.kind), header | {"files": files})
        # The main file is the first to go and the last to come.
        order = [manifest_name(self.kind), *reversed(names)]
        write_json(work / _JOURNAL, {"old": old, "new": order})

    @contextmanager
    def _working(self) -> Iterator[Path]:
        """Hold the hidden folder, after settling what a killed run left in it."""
        work = _work_folder(self.path, self.kind)
        if work.is_symlink():
            raise InputError(f"{work}: {NOT_OURS}")
        made = [folder for folder in (work, *work.parents) if folder == work or not folder.exists()]
        try:
            work.mkdir(parents=True, exist_ok=True)
            with FileLock(work / _LOCK, timeout=_PATIENCE_S):
                try:
                    _settle(work)
                    yield work
                finally:
                    with uninterrupted():
                        _settle(work)
                        with suppress(OSError):  # Windows cannot remove an open file
                            (work / _LOCK).unlink()
        except Timeout:
            raise InputError(f"{self.path}: another run is writing its results here") from None
        finally:
            _remove_empty(made)


def main_file(path: str | Path, kind: str, name: str) -> Path:
    """The file `path`, or the main one of the result in that folder, even if that is on its way."""
    if not (path := Path(path)).is_dir():
        return path
    work = _work_folder(path, kind)
    is_on_its_way = (work / _JOURNAL).exists() and (work / _NEW / name).exists()
    return work / _NEW / name if is_on_its_way else path / name


def _work_folder(folder: Path, kind: str) -> Path:
    return folder / f".gaitprior-{kind}.writing"


def _settle(work: Path) -> None:
    """Move a complete result into place, which may be done again, or drop an incomplete one."""
    folder, new = work.parent, work / _NEW
    with uninterrupted():
        if (work / _JOURNAL).exists():
            journal = json.loads((work / _JOURNAL).read_bytes())
            waiting = [name for name in journal["new"] if _is_file_in(work, f"{_NEW}/{name}")]
            arrived = {*journal["new"]} - {*waiting}
            old = [name for name in _unchanged(folder, journal["old"]) if name not in arrived]
            # All the old files go before a new one comes, so the two are never seen together.
            for name in old:
                (folder / name).unlink()
            for name in waiting:
                if _lies_in(folder, name) and not (target := folder / name).exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    (new / name).rename(target)
            _remove_empty(folder / part for name in old for part in Path(name).parents[:-1])
            (work / _JOURNAL).unlink()
        shutil.rmtree(new, ignore_errors=True)
        for scratch in work.glob(f".*.{_JOURNAL}"):
            scratch.unlink()


def _unchanged(folder: Path, digests: Mapping[str, str]) -> list[str]:
    return [n for n, d in digests.items() if _is_file_in(folder, n) and digest_of(folder / n) == d]


def _is_file_in(folder: Path, name: str) -> bool:
    return _lies_in(folder, name) and (folder / name).is_file()


def _lies_in(folder: Path, name: str) -> bool:
    """Whether `name` stays inside the folder, and passes through no link."""
    path = folder.resolve() / name
    return path.is_relative_to(folder.resolve()) and Path(os.path.realpath(path)) == path


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
