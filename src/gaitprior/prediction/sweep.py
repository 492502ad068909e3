"""The solves of a sweep, each with a name and the neighbour that it starts from."""

import hashlib
import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gaitprior.base.errors import InputError
from gaitprior.base.grids import combinations, nest, outwards
from gaitprior.scenario import Scenario

MAX_SOLVES = 10_000
_LONGEST_NAME = 150  # with its suffixes, a file's name must stay within 255 bytes
_PLAIN_NAME = re.compile(r"[\w.=+-]+", re.ASCII)


class Point(NamedTuple):
    values: dict[str, Any]  # by dotted key
    scenario: Scenario
    neighbour: str | None = None  # the name of the point to start from


def points_of(
    base: Scenario, vary: Mapping[str, Iterable[Any]], family: Callable[[Scenario], Hashable]
) -> dict[str, Point]:
    """Every combination, by name. A point starts only from one of its own `family`."""
    axes = {key: _axis(key, values) for key, values in vary.items()}
    if not axes:
        raise InputError("vary: name a key of the scenario and its values, such as speed")
    if (count := math.prod(map(len, axes.values()))) > MAX_SOLVES:
        raise InputError(f"vary: {count:,} solves are over the limit of {MAX_SOLVES:,}")
    points: dict[str, Point] = {}
    for values in combinations(axes):
        scenario = base
        for key, value in values.items():
            scenario = scenario.replace(**nest(key, value))
        if "seed" in values and scenario.start != "generic":
            raise InputError("seed: it changes only the generic guess; set start to generic too")
        points[_name(values)] = Point(values, scenario)
    return _linked(points, family)


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def in_words(value: object) -> str:
    """One text for 2 and 2.0, and another for any other value."""
    if is_number(value):
        return f"{value:.12g}"
    return json.dumps(value, default=str) if isinstance(value, dict) else str(value)


def _axis(key: str, given: Iterable[Any]) -> list[Any]:
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"vary: {key}: expected a list of values, not {given!r:.60}")
    values = [value.item() if isinstance(value, np.generic) else value for value in given]
    if not values:
        raise InputError(f"vary: {key}: it has no values")
    seen = set()
    for value in values:
        if not isinstance(value, Real | str | dict | Path | None):
            raise InputError(f"vary: {key}: save each {type(value).__name__}, and give its file")
        if (words := in_words(value).lower()) in seen:
            raise InputError(f"vary: {key}: {value!r} is given twice")
        seen.add(words)
    return values


def _name(values: Mapping[str, Any]) -> str:
    """As `speed=1.2+mass_kg=10`. It is a file's name too, so an odd value gives way to a hash."""
    ends = [key.rpartition(".")[2] for key in values]
    parts = []
    for (key, value), end in zip(values.items(), ends, strict=True):
        words = in_words(value)
        parts.append(f"{end if ends.count(end) == 1 else key}={words}")
        if not _PLAIN_NAME.fullmatch(parts[-1]):
            parts[-1] = "_".join(re.findall(r"[\w.=-]+", parts[-1], re.ASCII))[:60] + _hash(words)
    name = "+".join(parts)
    return name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + _hash(name)


def _hash(text: str) -> str:
    return f"-{hashlib.sha256(ascii(text).encode()).hexdigest()[:8]}"


def _linked(points: dict[str, Point], family: Callable[[Scenario], Hashable]) -> dict[str, Point]:
    """Points that differ only in numbers form a tree, which grows from their middle outwards."""
    groups: dict[Hashable, dict[tuple[float, ...], str]] = defaultdict(dict)
    for name, (values, scenario, _) in points.items():
        numbers = {k: v for k, v in values.items() if is_number(v) and k != "seed"}
        others = tuple((k, in_words(v)) for k, v in values.items() if k not in numbers)
        groups[others, family(scenario)][tuple(numbers.values())] = name
    linked = dict(points)
    for names in groups.values():
        axes = [sorted({*values}) for values in zip(*names, strict=True)]
        inwards = [outwards(axis, axis[(len(axis) - 1) // 2]) for axis in axes]
        for place, name in names.items():
            for i, (value, parents) in enumerate(zip(place, inwards, strict=True)):
                if (nearer := parents[value]) is not None:
                    neighbour = names.get((*place[:i], nearer, *place[i + 1 :]))
                    linked[name] = points[name]._replace(neighbour=neighbour)
                    break
    return linked
