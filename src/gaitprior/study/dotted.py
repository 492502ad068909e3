"""Nested settings under dotted keys, such as `body.strength`."""

from collections.abc import Mapping
from typing import Any


def flatten(settings: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": leaf for inner, leaf in flatten(value).items()}
        else:
            flat[key] = value
    return flat


def nest(key: str, value: Any) -> dict[str, Any]:
    section, dot, rest = key.partition(".")
    return {section: nest(rest, value) if dot else value}
