"""Writes that lose nothing, and the versioned container of priors, corpora and solutions."""

import hashlib
import json
import re
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import charset_normalizer
import numpy as np
import safetensors
import safetensors.numpy

from gaitprior.base.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MANIFEST_VERSION = 1
NOT_OURS = (
    "not gaitprior's own output, or changed since, so it is not replaced; "
    "move it, or write somewhere else"
)
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]
_FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")

# By a format's version, the function that changes its content into that of the next version.
# A version that reads as the next one does needs no entry.
Migrations = Mapping[int, Callable[..., object]]


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:  # a full disk names no file
        if error.errno and str(error.filename or scratch) == str(scratch):
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_own(
    path: Path, content: bytes, is_own: Callable[[Path], bool], inputs: Iterable[Path] = ()
) -> None:
    """Write a file that a user named. What is there must be as `require_replaceable` asks."""
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        path.touch()
        return
    require_no_input(path, inputs)
    require_replaceable(path, is_own)
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def require_replaceable(path: Path, is_own: Callable[[Path], bool]) -> None:
    """Refuse a path unless it is free, empty, or an earlier output that stands by itself."""
    if not (path.exists() or path.is_symlink()):
        return
    if path.is_symlink() or not path.is_file() or (path.stat().st_size and not is_own(path)):
        raise InputError(f"{path}: {NOT_OURS}")
    for manifest in path.parent.glob(manifest_name("*")):
        if path.name in (listed_in(manifest) or ()):
            raise InputError(f"{path}: part of a result, which is only replaced whole")


def require_no_input(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write to one of `inputs`, by whatever path or link it is named."""
    for given in inputs:
        if path.exists() and given.exists() and path.samefile(given):
            raise InputError(f"{path}: an input, which would be lost; write somewhere else")


def blank_seal(kind: str) -> str:
    """The text that `sealed` fills in, for a file that has no checksum of its own."""
    return f"gaitprior-{kind}-sha256:{'0' * 64}"


def sealed(content: bytes, kind: str) -> bytes:
    """The content, with its own digest in place of the zeros of its blank seal."""
    blank = blank_seal(kind).encode()
    return content.replace(blank, blank[:-64] + hashlib.sha256(content).hexdigest().encode())


def is_sealed(path: Path, kind: str) -> bool:
    """Whether the file is still what `sealed` gave."""
    content, blank = path.read_bytes() if path.is_file() else b"", blank_seal(kind).encode()
    blanked, seals = re.subn(blank[:-64] + b"[0-9a-f]{64}", blank, content)
    return seals > 0 and sealed(blanked, kind) == content


def manifest_name(kind: str) -> str:
    return f".gaitprior-{kind}.json"


def listed_in(manifest: Path) -> dict[str, str] | None:
    """The digests of a result's files by name, or None if this is no manifest."""
    try:
        content = json.loads(manifest.read_bytes())
        require_format(manifest, content, kind="manifest", version=MANIFEST_VERSION)
        return dict(content["files"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_text(path: Path, *, max_bytes: int) -> str:
    """Read a file that people or their programs saved as UTF-8, UTF-16 or Windows-1252."""
    require_file(path, max_bytes=max_bytes)
    # Valid UTF-8 is UTF-8: judged by its looks, a short text would be garbled or refused
    readings = charset_normalizer.from_path(
        path, cp_isolation=_ENCODINGS, threshold=1e3, preemptive_behaviour=False
    )
    if not readings:
        raise InputError(f"{path}: not a text file in UTF-8, UTF-16 or Windows-1252")
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def copy_file(source: Path, target: Path) -> None:
    with atomic_path(target) as scratch:
        scratch.write_bytes(source.read_bytes())


def write_json(path: Path, content: Any) -> None:
    write_text(path, json_text(content))


def json_text(content: Any) -> str:
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def write_table(path: Path, table: "pd.DataFrame") -> None:
    write_text(path, table_text(table))


def table_text(table: "pd.DataFrame") -> str:
    """A table as CSV. Text that a spreadsheet would run as a formula gets an apostrophe."""

    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_MARKS) else cell

    has_no_text = (table.dtypes == "float64").all()
    safe = (table if has_no_text else table.map(as_text)).rename(columns=as_text)
    return safe.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def require_file(path: Path, *, max_bytes: int | None = None) -> None:
    """Refuse a path that is not a readable file, is empty or is too large, without reading it."""
    try:
        if not path.is_file():
            cause = "is a folder, not a file" if path.is_dir() else "no such file"
            raise InputError(f"{path}: {cause}")
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path}: the file is empty")
    if max_bytes is not None and size > max_bytes:
        raise InputError(f"{path}: {size / 1e6:.1f} MB is over the limit of {max_bytes / 1e6:g} MB")


def require_folder(folder: Path) -> Path:
    """Refuse a folder that could not be written to. It is not made: the first write does that."""
    refusal = f"{folder}: cannot write results here"
    try:
        existing = next(p for p in (folder, *folder.parents) if p.exists() or p.is_symlink())
        if not existing.is_dir():
            raise InputError(f"{refusal}: {existing} is not a folder")
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(f"{refusal}: {error.strerror}") from None
    return folder


def require_format(path: Path, header: Any, *, kind: str, version: int) -> None:
    """Refuse a header of another kind of file, or of a version newer than `version`."""
    if not isinstance(header, dict) or header.get("format") != f"gaitprior-{kind}":
        raise InputError(f"{path}: not a gaitprior {kind} file")
    found = header.get("version")
    if not isinstance(found, int) or not 1 <= found <= version:
        raise InputError(
            f"{path}: {kind} format version {found!r}, but this gaitprior reads up to {version}; "
            "upgrade gaitprior"
        )


def migrate(path: Path, found: int, migrations: Migrations, *content: Any) -> None:
    """Bring the `content` of a file of version `found` up to date, in place."""
    for old in sorted(migrations):
        try:
            if old >= found:
                migrations[old](*content)
        except (LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{path}: not laid out as version {old} is ({error!r})") from None


def save_arrays(
    path: Path,
    arrays: Mapping[str, np.ndarray],
    meta: Any,
    *,
    kind: str,
    version: int,
    inputs: Iterable[Path] = (),
) -> None:
    """Write named arrays and JSON metadata as safetensors, with a checksum over both."""
    stored = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    header = {"format": f"gaitprior-{kind}", "version": version, "meta": meta}
    header["sha256"] = _checksum(stored, json.loads(json.dumps(meta)))
    content = safetensors.numpy.save(stored, metadata={"gaitprior": json.dumps(header)})
    write_own(path, content, lambda found: is_intact(found, kind), inputs)


def load_arrays(
    path: Path, *, kind: str, version: int, migrations: Migrations | None = None
) -> tuple[dict[str, np.ndarray], Any]:
    """Read the arrays and metadata that `save_arrays` wrote. Each migration is given both."""
    require_file(path)
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            header = json.loads((file.metadata() or {}).get("gaitprior", "null"))
            require_format(path, header, kind=kind, version=version)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, json.JSONDecodeError, OSError, TypeError) as error:
        raise InputError(f"{path}: damaged, or not a gaitprior {kind} file ({error})") from None
    if header.get("sha256") != _checksum(arrays, header.get("meta")):
        raise InputError(f"{path}: damaged {kind} file (its content does not match its checksum)")
    migrate(path, header["version"], migrations or {}, arrays, header["meta"])
    return arrays, header["meta"]


def is_of_kind(path: Path, kind: str) -> bool:
    """Whether `save_arrays` wrote this kind of file at `path`. A damaged file is of no kind."""
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            return json.loads(file.metadata()["gaitprior"])["format"] == f"gaitprior-{kind}"
    except (safetensors.SafetensorError, ValueError, LookupError, OSError, TypeError):
        return False


def is_intact(path: Path, kind: str) -> bool:
    """Whether a file is of that kind, in any version, and still matches its checksum."""
    try:
        load_arrays(path, kind=kind, version=sys.maxsize)
    except InputError:
        return False
    return True


def _checksum(arrays: Mapping[str, np.ndarray], meta: Any) -> str:
    digest = hashlib.sha256(json.dumps(meta, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
