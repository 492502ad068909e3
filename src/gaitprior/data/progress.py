"""A line of progress now and then, which reads as well in a job's log as in a terminal."""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

INTERVAL_S = 5.0

T = TypeVar("T")
log = logging.getLogger(__name__)


def logged(items: Sequence[T], what: str) -> Iterator[T]:
    log.info("reading %d %s", len(items), what)
    last_s = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last_s > INTERVAL_S:
            log.info("read %d of %d %s", done, len(items), what)
            last_s = time.monotonic()
        yield item
