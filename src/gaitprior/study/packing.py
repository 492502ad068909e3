"""A solve's variables in few bytes, as both archives store them."""

import lzma
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from gaitprior.base.errors import InputError

# The binary places that each kind of variable keeps. Positions are differenced twice, and
# stretches once. Speed, duration and metabolic rate are kept whole.
PLACES = {"position": 36, "stretch": 25, "activation": 23, "torque": 22, "force": 22}
# How far that rounding may move a residual or a cost term: this much, and this share of it.
MARGIN = 1e-5

T = TypeVar("T")


def rounded(variables: pd.DataFrame) -> pd.DataFrame:
    kinds = variables.columns.str.partition("/").get_level_values(0)
    scales = np.array([2.0 ** PLACES.get(kind, np.nan) for kind in kinds])
    values = variables.to_numpy()
    kept = np.where(np.isnan(scales), values, np.round(values * scales) / scales)
    return pd.DataFrame(kept, columns=variables.columns)


def planes(table: pd.DataFrame) -> bytes:
    """The first byte of every number, then the second, and so on: the rounded ends are all zero."""
    numbers = table.to_numpy("<f8").T.flatten()
    return numbers.view(np.uint8).reshape(-1, 8).T.tobytes()


def from_planes(content: bytes, *, nodes: int, columns: tuple[str, ...]) -> pd.DataFrame:
    numbers = np.frombuffer(content, np.uint8).reshape(8, -1).T.flatten().view("<f8")
    if not np.isfinite(numbers).all():
        raise ValueError("holds values that are not finite")
    return pd.DataFrame(numbers.reshape(len(columns), nodes).T, columns=list(columns))


def packed(content: bytes, preset: int = lzma.PRESET_DEFAULT) -> np.ndarray:
    return np.frombuffer(lzma.compress(content, preset=preset), np.uint8)


def unpacked(
    path: Path, arrays: Mapping[str, np.ndarray], key: str, parse: Callable[[bytes], T]
) -> T:
    """One of the arrays of the file at `path`."""
    if key not in arrays:
        raise InputError(f"{path}: {key}: the array is missing")
    try:
        return parse(lzma.decompress(arrays[key].tobytes()))
    except (lzma.LZMAError, ValueError) as error:
        raise InputError(f"{path}: {key}: damaged ({error})") from None
