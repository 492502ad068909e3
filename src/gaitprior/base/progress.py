"""Progress of long work, on standard error."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

_QUIET_S = 2.0

T = TypeVar("T")


def progress(items: Iterable[T], what: str, count: int | None = None) -> Iterable[T]:
    """The items, with a bar labelled `what` once going through them has taken a while."""
    return tqdm(items, desc=what, total=count, unit="", delay=_QUIET_S, mininterval=1)
