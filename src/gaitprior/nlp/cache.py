"""What is slow to work out and follows from its inputs alone, kept on disk by a hash of them."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs
from filelock import FileLock

from gaitprior.base.errors import InputError
from gaitprior.base.storage import load_arrays, save_arrays

log = logging.getLogger(__name__)

Arrays = dict[str, np.ndarray]
_VERSION = 1  # raise it when what any key stands for changes


def cache_folder() -> Path:
    root = os.environ.get("GAITPRIOR_CACHE") or platformdirs.user_cache_dir("gaitprior")
    return _writable(Path(root).absolute() / "kernels")


def cache_path(kind: str, *inputs: str | np.ndarray) -> Path:
    digest = hashlib.sha256(f"{_VERSION}".encode())
    for each in inputs:
        content = each.encode() if isinstance(each, str) else each.tobytes()
        digest.update(len(content).to_bytes(8) + content)
    return cache_folder() / f"{digest.hexdigest()[:24]}.{kind}"


def cached(path: Path, build: Callable[[], Arrays]) -> Arrays:
    """The arrays at a `cache_path`. If they are missing or damaged, one process builds them."""
    with FileLock(f"{path}.lock"):
        with suppress(InputError):
            return load_arrays(path, kind="cache", version=_VERSION)[0]
        arrays = build()
        path.unlink(missing_ok=True)
        save_arrays(path, arrays, None, kind="cache", version=_VERSION)
        return arrays


@cache
def _writable(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        log.warning("Cannot cache in %s (%s); set GAITPRIOR_CACHE.", folder, error.strerror)
        return Path(tempfile.mkdtemp(prefix="gaitprior-"))
    return folder
