"""A small function's derivatives: derived and compiled once, and cached by its content."""

import hashlib
import logging
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import casadi as ca
import platformdirs
from filelock import FileLock

from gaitprior.base.storage import atomic_path, write_text

log = logging.getLogger(__name__)

_RECIPE_VERSION = 1  # raise it when `_derive` or the compiler's flags change
_MAX_OPTIMISED_INSTRUCTIONS = 6_000  # beyond this, optimising takes far longer than it saves
# Without fused multiply-adds, compiled code rounds exactly as the interpreter does.
_FLAGS = ("-shared", "-fPIC", "-ffp-contract=off", "-fno-math-errno")


class Derivatives(NamedTuple):
    value: ca.Function  # (x, p) -> y
    jacobian: ca.Function  # (x, p) -> dy/dx
    hessian: ca.Function  # (x, p, multipliers) -> the upper triangle of d²(multipliers·y)/dx²


_loaded: dict[Path, Derivatives] = {}


def derivatives(function: ca.Function) -> Derivatives:
    """Compiled where there is a C compiler; otherwise interpreted, with the same results."""
    command = compiler()
    content = f"{_RECIPE_VERSION} {ca.__version__} {_toolchain(command)} {function.serialize()}"
    stem = cache_folder() / hashlib.sha256(content.encode()).hexdigest()[:24]
    if stem not in _loaded:
        with FileLock(stem.with_suffix(".lock")):
            compiled = _compiled(function, stem, command) if command else None
            _loaded[stem] = compiled or _interpreted(function, stem)
    return _loaded[stem]


def cache_folder() -> Path:
    root = os.environ.get("GAITPRIOR_CACHE") or platformdirs.user_cache_dir("gaitprior")
    return _writable(Path(root).absolute() / "kernels")


def compiler() -> tuple[str, ...]:
    """The command in CC, or else a C compiler on the path. Empty if there is none that works."""
    found = filter(None, map(shutil.which, ("cc", "gcc", "clang")))
    return _working(tuple(shlex.split(os.environ.get("CC", ""))) or tuple(found)[:1])


@cache
def _writable(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        log.warning("Cannot cache in %s (%s); set GAITPRIOR_CACHE.", folder, error.strerror)
        return Path(tempfile.mkdtemp(prefix="gaitprior-"))
    return folder


@cache
def _working(command: tuple[str, ...]) -> tuple[str, ...]:
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        probe = Path(folder, "probe.so")
        try:
            _compile(command, "#include <math.h>\nint probe;\n", probe, "-O0")
            # Some libraries kill the process that loads them, so another process tries.
            load = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
            subprocess.run([sys.executable, "-ISc", load, probe], capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            log.warning("No working C compiler: running interpreted, which is slower.")
            return ()
    return command


@cache
def _toolchain(command: tuple[str, ...]) -> str:
    """What else decides a library's code, and where it loads: machines may share one cache."""
    version = command and subprocess.run([*command, "--version"], input=b"", capture_output=True)
    system = platform.system(), platform.machine(), platform.libc_ver()
    return repr((system, command, version and version.stdout))


def _compile(command: tuple[str, ...], source: str, library: Path, level: str) -> None:
    with atomic_path(library) as scratch:
        arguments = [*(command or ["cc"]), *_FLAGS, level, "-xc", "-", "-o", str(scratch), "-lm"]
        subprocess.run(arguments, input=source, text=True, capture_output=True, check=True)


def _compiled(function: ca.Function, stem: Path, command: tuple[str, ...]) -> Derivatives | None:
    """The cached library if it loads, else a new one. None if that fails too."""
    library = stem.with_suffix(".so")
    if _is_intact(library):
        with suppress(RuntimeError):
            return _load(library)
    _announce()
    derived, code = _derive(function), ca.CodeGenerator("kernel")
    for part in derived:
        code.add(part)
    small = derived.hessian.n_instructions() <= _MAX_OPTIMISED_INSTRUCTIONS
    try:
        _compile(command, code.dump(), library, "-O1" if small else "-O0")
        loaded = _load(library)
    except (subprocess.CalledProcessError, RuntimeError) as error:
        library.unlink(missing_ok=True)
        cause = getattr(error, "stderr", "its library does not load")
        log.warning("A kernel runs interpreted, which is slower: %s", cause or error)
        return None
    _seal(library)
    return loaded


def _load(library: Path) -> Derivatives:
    return Derivatives(*(ca.external(name, str(library)) for name in Derivatives._fields))


def _interpreted(function: ca.Function, stem: Path) -> Derivatives:
    paths = [stem.with_suffix(f".{name}") for name in Derivatives._fields]
    if not all(map(_is_intact, paths)):
        _announce()
        for part, path in zip(_derive(function), paths, strict=True):
            with atomic_path(path) as scratch:
                part.save(str(scratch))
            _seal(path)
    return Derivatives(*(ca.Function.load(str(path)) for path in paths))


def _seal(path: Path) -> None:
    write_text(Path(f"{path}.sha256"), hashlib.sha256(path.read_bytes()).hexdigest())


def _is_intact(path: Path) -> bool:
    """Checked before loading, because loading a cut-off library kills the process."""
    try:
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        return Path(f"{path}.sha256").read_bytes() == digest.encode()
    except OSError:
        return False


@cache
def _announce() -> None:
    log.info("Building the equations of this model, once; this takes up to a minute.")


def _derive(function: ca.Function) -> Derivatives:
    x, p = function.sx_in()
    y = ca.cse(function(x, p))
    multipliers = ca.SX.sym("multipliers", y.numel())
    hessian = ca.triu(ca.hessian(ca.dot(multipliers, y), x)[0])
    return Derivatives(
        ca.Function("value", [x, p], [y]),
        ca.Function("jacobian", [x, p], [ca.cse(ca.jacobian(y, x))]),
        ca.Function("hessian", [x, p, multipliers], [ca.cse(hessian)]),
    )
