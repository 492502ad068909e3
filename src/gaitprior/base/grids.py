"""Dotted keys, the combinations of their values, and which of those starts from which.

`gaitprior sweep` and the workflow's experiments both lay out their solves with these.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, TypeVar

T = TypeVar("T")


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


def combinations(vary: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    """A value for each key. The last key changes fastest."""
    return (dict(zip(vary, values, strict=True)) for values in product(*vary.values()))


def outwards(ordered: Sequence[T], root: T) -> dict[T, T | None]:
    """Each value with its neighbour towards `root`, which has none. Neighbours come first."""
    at = ordered.index(root)
    parents: dict[T, T | None] = {root: None}
    for chain in ordered[at::-1], ordered[at:]:
        parents |= {child: parent for parent, child in pairwise(chain)}
    return parents
