"""Validated settings: the base class, and the YAML reader that scenarios and configs share."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self, TypeVar

import pydantic

from gaitprior.base.errors import InputError
from gaitprior.base.storage import read_text
from gaitprior.base.yaml_text import Document, parse_yaml, plain_key

MAX_YAML_BYTES = 1_000_000
# A YAML section whose lines are all commented out reads as None.
MAY_BE_EMPTY = pydantic.BeforeValidator(lambda given: {} if given is None else given)

# Not 150,000, in which the comma could as well group thousands
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(?![1-9]\d{0,2},\d{3}\b)(\d+),(\d+)(?![\d,.])")
_COMMA_HINT = "write a number with a decimal point and no commas"


class _KeyFault(ValueError):
    """A fault of one key, which pydantic would place only in its section."""

    def __init__(self, key: object, cause: str) -> None:
        super().__init__(cause)
        self.key = key


class Settings(pydantic.BaseModel):
    """Immutable settings that refuse an unknown key and name the nearest valid one.

    Letter case and decimal commas do not matter. Text that is valid as given is never changed.
    """

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _read_as_typed(cls, given: Any, build: pydantic.ModelWrapValidatorHandler[Self]) -> Self:
        if given is None:  # a YAML section whose lines are all commented out
            given = {}
        if not isinstance(given, dict):
            return build(given)
        given = cls._by_field(given)
        try:
            return build(given)
        except pydantic.ValidationError as error:
            texts = [key for key in _refused(error) if isinstance(given.get(key), str)]
            if not texts:
                raise
        respelt = given | {key: _respell(given[key]) for key in texts}
        try:
            return build(respelt)
        except pydantic.ValidationError as error:  # the message should quote what was typed
            return build(respelt | {key: given[key] for key in _refused(error) if key in texts})

    @classmethod
    def _by_field(cls, given: dict[Any, Any]) -> dict[str, Any]:
        fields, values = cls.model_fields, {}
        for key, value in given.items():
            name = key if key in fields else plain_key(key)
            if name not in fields:
                is_decimals = value is None and name.isdecimal()  # {strength: 1,5} has a key 5
                cause = f"inside braces, {_COMMA_HINT}" if is_decimals else None
                raise _KeyFault(key, cause or unknown("key", key, fields))
            if name in values:
                raise _KeyFault(key, f"the key {name!r} is given twice")
            # pydantic would read `speed: yes` as 1.0
            if isinstance(value, bool) and fields[name].annotation is not bool:
                raise _KeyFault(key, f"'{name}' cannot be true or false")
            values[name] = value
        return values


class WithDicts(Settings):
    """Settings that can be hashed, though some of their values are dicts."""

    def __hash__(self) -> int:
        return hash(tuple(frozenset(v.items()) if isinstance(v, dict) else v for _, v in self))


def _refused(error: pydantic.ValidationError) -> set[str]:
    return {str(fault["loc"][0]) for fault in error.errors() if fault["loc"]}


def _respell(text: str) -> str:
    """Text in lower case and with decimal points, without a word processor's quotes and minus."""
    text = text.strip().strip("“”„‘’").lower().replace("−", "-")
    return _DECIMAL_COMMA.sub(r"\1.\2", text)


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is not valid, and which valid name is nearest."""
    nearest = difflib.get_close_matches(str(name).lower(), list(valid), n=1, cutoff=0)
    return f"unknown {what} {name!r:.80}" + (f"; did you mean {nearest[0]!r}?" if nearest else "")


S = TypeVar("S", bound=pydantic.BaseModel)


def validate(schema: type[S], given: Any, *, source: str | Path) -> S:
    """Build `schema` from plain data, or raise one error that names `source` and the key.

    For what `read_yaml` returned, the error names the line too.
    """
    try:
        return schema.model_validate(given)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
    cause, found = first["msg"].removeprefix("Value error, "), first["input"]
    if first["type"] == "model_type":
        cause = "expected a section of indented 'key: value' lines"
    if first["type"] != "value_error" and not isinstance(found, dict | list):
        cause += ", not nothing" if found is None else f", not {found!r:.60}"
    if first["type"] in ("float_parsing", "int_parsing") and "," in str(found):
        cause += f"; {_COMMA_HINT}"

    # A check across keys has no place of its own, and starts its message with the key at fault
    fault = first.get("ctx", {}).get("error")
    inner = [fault.key] if isinstance(fault, _KeyFault) else cause.partition(":")[0].split(".")
    line = given.line_of([*first["loc"], *inner]) if isinstance(given, Document) else None
    parts = str(source), line and f"line {line}", ".".join(map(str, first["loc"])), cause
    raise InputError(": ".join(part for part in parts if part))


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a YAML mapping, as editors save it and as people type it."""
    return parse_yaml(read_text(path, max_bytes=MAX_YAML_BYTES), source=path)
