"""Our C code, compiled once for each compiler and processor. Everything also works without it."""

import ctypes
import hashlib
import logging
import os
import platform
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import casadi as ca
import numpy as np
from filelock import FileLock

from gaitprior.base.storage import atomic_path
from gaitprior.nlp.cache import cache_folder, cache_path

log = logging.getLogger(__name__)

SOURCES = sorted(Path(__file__).parent.glob("*.c"))
_FLAGS = (
    *("-shared", "-fPIC", "-O2", "-funroll-loops", "-fopenmp-simd", "-fno-math-errno"),
    *(f"-D{name}={getattr(ca, name)}" for name in dir(ca) if name.startswith("OP_")),
)
_FOR_THIS_PROCESSOR = (
    "-mcpu=native" if platform.machine() in ("arm64", "aarch64") else "-march=native"
)


def library() -> ctypes.CDLL | None:
    """Built by the command in CC, or else a C compiler on the path. None if there is none."""
    return _library(os.environ.get("CC", ""), cache_folder())


def address(array: np.ndarray) -> ctypes.c_void_p:
    """An array as an argument of the library's functions. It keeps the array alive."""
    assert array.flags.c_contiguous
    return array.ctypes.data_as(ctypes.c_void_p)


def aligned_zeros(size: int) -> np.ndarray:
    """Zeros that start on a line of the processor's cache."""
    zeros = np.zeros(size + 8)
    return zeros[-zeros.ctypes.data % 64 // 8 :]


@cache
def _library(given: str, folder: Path) -> ctypes.CDLL | None:
    compiler = shlex.split(given) or [next(filter(shutil.which, ("cc", "gcc", "clang")), "cc")]
    command = [*compiler, *_FLAGS, _FOR_THIS_PROCESSOR]
    try:
        # Machines may share one cache. The macros name the compiler and the processor's features.
        macros = _run([*command, "-xc", "-E", "-dM", "-"])
        system = repr((platform.system(), platform.libc_ver(), compiler))
        path = cache_path("so", system, macros, *(source.read_text("utf-8") for source in SOURCES))
        with FileLock(f"{path}.lock"):
            if _is_intact(path):
                with suppress(OSError):
                    return ctypes.CDLL(str(path))
            _build(command, path)
            return ctypes.CDLL(str(path))
    except (OSError, subprocess.CalledProcessError) as error:
        cause = getattr(error, "stderr", None) or getattr(error, "strerror", None) or "it failed"
        log.warning("No working C compiler, so solves are slower. %s: %.500s", compiler[0], cause)
        return None


def _build(command: list[str], path: Path) -> None:
    with atomic_path(path) as scratch:
        _run([*command, *map(str, SOURCES), "-o", str(scratch), "-lm"])
        # Some libraries kill the process that loads them, so another process tries.
        _run([sys.executable, "-ISc", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", str(scratch)])
    Path(f"{path}.sha256").write_bytes(hashlib.sha256(path.read_bytes()).digest())


def _is_intact(path: Path) -> bool:
    """Checked before loading, because loading a cut-off library kills the process."""
    try:
        return Path(f"{path}.sha256").read_bytes() == hashlib.sha256(path.read_bytes()).digest()
    except OSError:
        return False


def _run(command: list[str]) -> str:
    done = subprocess.run(command, input="", capture_output=True, check=True, errors="replace")
    return done.stdout
