"""A job is a call of a plain function, its step, with files for arguments and results.

The step's annotations say how each argument is read, and what it returns is saved.
"""

import inspect
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

import pandas as pd
from pydantic import BaseModel, TypeAdapter, ValidationError

from gaitprior.base.errors import InputError
from gaitprior.base.storage import write_json, write_table
from gaitprior.data.references import Reference, load_references, save_references
from gaitprior.study.fingerprint import PACKAGE, fingerprint
from gaitprior.study.provenance import stamp, unstamped

Step = Callable[..., Any]
OUT = "out"  # a step with this parameter gets its output's path, and writes there itself


@dataclass(frozen=True)
class Needs:
    """An argument that is no input file itself, but is of use only once `files` are made."""

    value: Any
    files: Sequence[Path]


@dataclass(frozen=True, eq=False)
class Job:
    """Every `Path` among the arguments, at any depth of lists and dicts, is an input."""

    rule: str
    step: Step
    outputs: Sequence[Path]
    arguments: Mapping[str, Any]
    makers: Mapping[Path, "Job"] | None = field(default=None, repr=False)  # the plan's, by output

    def __post_init__(self) -> None:
        signature = inspect.signature(self.step)
        try:
            signature.bind(**self.arguments, **dict.fromkeys({OUT} & {*signature.parameters}))
        except TypeError as error:
            raise InputError(f"{self.step_name}: {error}") from None

    @property
    def step_name(self) -> str:
        return f"{self.step.__module__}:{self.step.__name__}"

    @cached_property
    def inputs(self) -> list[Path]:
        return list(dict.fromkeys(_paths(self.arguments)))

    @cached_property
    def code(self) -> str:
        """The fingerprint of its step, and of every step that leads up to it."""
        makers, pending, found = self.makers or {}, [self], {self}
        while pending:
            before = {makers[path] for path in pending.pop().inputs if path in makers} - found
            found |= before
            pending += before
        # The checksums say all that a fetch does.
        steps = {job.step_name for job in found if job.rule != "fetch"}
        return fingerprint(*sorted(step for step in steps if step.startswith(f"{PACKAGE.name}.")))

    @cached_property
    def call(self) -> str:
        """What `run` takes besides the step, as JSON."""
        call = {"outputs": self.outputs, "arguments": self.arguments}
        is_stamped = self.makers is not None and any(p.suffix == ".csv" for p in self.outputs)
        return json.dumps(call | ({"code": self.code} if is_stamped else {}), default=_plain)

    def run(self) -> None:
        run(self.step, **json.loads(self.call))


def run(step: Step, outputs: Sequence[str], arguments: Mapping[str, Any], code: str = "") -> None:
    """Read and check the arguments, call the step, and save its result in every output.

    A tuple of results has one for each output. Each table records `code`.
    """
    paths, parameters = list(map(Path, outputs)), inspect.signature(step).parameters
    given = {OUT: paths[0]} if OUT in parameters else {}
    for name, value in arguments.items():
        try:
            given[name] = _read(parameters[name].annotation, value)
        except ValidationError as error:
            raise InputError(f"{step.__name__}: {name}: {error.errors()[0]['msg']}") from None
    result = step(**given)
    if OUT not in parameters:
        results = result if isinstance(result, tuple) else [result] * len(paths)
        for own, path in zip(results, paths, strict=True):
            _save(own, path)
    for path in paths:
        if code and path.suffix == ".csv":
            stamp(path, code)


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Needs):
        yield from value.files
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _paths(part)


def _plain(value: Any) -> Any:
    if isinstance(value, Needs):
        return value.value
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Path):
        return value.as_posix()
    raise TypeError(f"a step cannot be given {value!r:.60}")


def _read(kind: Any, value: Any) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType and parts[1:] == (NoneType,):
        return None if value is None else _read(parts[0], value)
    if origin in (dict, Mapping):
        return {key: _read(parts[1], part) for key, part in value.items()}
    if origin in (list, Sequence, Iterable) and parts[0] is Reference:
        return [band for path in value for band in load_references(Path(path))]
    if origin in (list, Sequence, Iterable) and isinstance(value, list):
        return [_read(parts[0], part) for part in value]
    if hasattr(kind, "_fields"):  # a named tuple
        return kind(*map(_read, kind.__annotations__.values(), value))
    if kind is pd.DataFrame:  # several files give one table
        paths = value if isinstance(value, list) else [value]
        return unstamped(pd.concat(map(pd.read_csv, paths), ignore_index=True))
    if hasattr(kind, "load") and isinstance(value, str):
        return kind.load(Path(value))
    return value if kind is inspect.Parameter.empty else TypeAdapter(kind).validate_python(value)


def _save(result: Any, path: Path) -> None:
    if isinstance(result, pd.DataFrame):
        write_table(path, result)
    elif isinstance(result, list):
        save_references(path, result)
    elif isinstance(result, dict):
        write_json(path, result)
    elif hasattr(result, "savefig"):
        from gaitprior.plots.style import save_figure  # slow, and a solve has no use for it

        save_figure(result, path)
    else:
        result.save(path)
    print(f"wrote {path}")
