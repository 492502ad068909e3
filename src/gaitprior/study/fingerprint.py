"""A hash of the code that a step runs, as Snakemake misses changes to an imported module.

A module of the library counts whole. Of a module of the study, only the definitions that the step
reaches count, so an experiment's figure can change without its solves running again.
"""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]

Place = tuple[Path, str]  # a module's file, and a name in it or "" for all of them


@cache
def fingerprint(*steps: str) -> str:
    """Changes with the code that `reached` finds, but not with comments, docstrings or layout."""
    return hashlib.sha256("\n".join(map(_code, reached(*steps))).encode()).hexdigest()[:16]


def reached(*steps: str) -> list[Place]:
    """What each `MODULE` or `MODULE:FUNCTION` uses of the package, directly or not."""
    pending, found = [], set()
    for module, _, name in (step.partition(":") for step in steps):
        if not (place := _place(module, name)):
            raise ModuleNotFoundError(f"{module} is not a module of {PACKAGE.name}")
        pending.append(place)
    while pending:
        if (place := pending.pop()) not in found:
            found.add(place)
            pending += _uses(place)
    return sorted(found)


@cache
def _code(place: Place) -> str:
    """An imported name stands for its source, whatever else is imported beside it."""
    return "\n".join(
        f"{own.module}.{place[1]}" if place[1] and isinstance(own, ast.ImportFrom) else _spelt(own)
        for own in _statements(place)
    )


def _spelt(node: object) -> str:
    """Unlike `ast.unparse` and `ast.dump`, it is meant to be the same in each version of Python."""
    if isinstance(node, list):
        return f"[{','.join(map(_spelt, node))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = (f"{key}={_spelt(own)}" for key, own in ast.iter_fields(node) if own not in (None, []))
    return f"{type(node).__name__}({','.join(fields)})"


@cache
def _uses(place: Place) -> list[Place]:
    path, name = place

    def candidates(statement: ast.stmt) -> Iterator[Place | None]:
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and name and node.id in _parse(path)[1]:
                yield path, node.id
            elif isinstance(node, ast.Import):
                yield from (_place(alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:  # lint forbids relative ones
                for alias in node.names:
                    if node is not statement or name in ("", alias.asname or alias.name):
                        inner = _place(f"{node.module}.{alias.name}")
                        yield inner or _place(node.module, alias.name)

    return [used for own in _statements(place) for used in candidates(own) if used]


def _statements(place: Place) -> list[ast.stmt]:
    """Those that define the name, and those that define none and so may act on any."""
    (body, by_name), name = _parse(place[0]), place[1]
    return by_name.get(name, []) + by_name.get("", []) if name else body


@cache
def _place(module: str, name: str = "") -> Place | None:
    package, *parts = module.split(".")
    stem = PACKAGE.joinpath(*parts)
    # Where the file system ignores case, the class `Model` would pass for model.py.
    if package == PACKAGE.name and module.islower():
        for path in stem / "__init__.py", stem.with_suffix(".py"):
            if path.is_file():
                return path, name if parts[:1] == ["study"] else ""
    return None


@cache
def _parse(path: Path) -> tuple[list[ast.stmt], dict[str, list[ast.stmt]]]:
    """A module's statements without docstrings, and the same by the names that they define."""
    tree = ast.parse(path.read_bytes(), path)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) else node.body
    by_name: dict[str, list[ast.stmt]] = {}
    for statement in tree.body:
        for name in _defined(statement) or [""]:
            by_name.setdefault(name, []).append(statement)
    return tree.body, by_name


def _defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return [alias.asname or alias.name.partition(".")[0] for alias in names]
        case ast.Assign() | ast.AnnAssign():
            used = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            return [node.id for node in used if isinstance(node.ctx, ast.Store)]
    return []
