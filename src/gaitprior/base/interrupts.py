"""Ctrl-C and `kill` as exceptions, so that whatever was begun is cleared away."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

STOPPING = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def exit_on_sigterm() -> Iterator[None]:
    """Let SIGTERM raise `SystemExit(143)`, unless the program handles or ignores it."""
    if signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return
    with _handlers({signal.SIGTERM: lambda number, _: sys.exit(128 + number)}):
        yield


@contextmanager
def interrupts_passed_to(take: Callable[[BaseException], object]) -> Iterator[None]:
    """Give `take` the exception of a Ctrl-C or SIGTERM, which is otherwise raised at once."""
    usual = {n: handler for n in STOPPING if callable(handler := signal.getsignal(n))}

    def handle(number: Any, frame: Any) -> None:
        try:
            usual[number](number, frame)
        except BaseException as error:
            take(error)

    with _handlers(dict.fromkeys(usual, handle)):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and SIGTERM until the block ends."""
    stops: list[BaseException] = []
    with interrupts_passed_to(stops.append):
        yield
    if stops:
        raise stops[0]


@contextmanager
def interrupts_kept() -> Iterator[None]:
    """End the block with the exception of a Ctrl-C or SIGTERM, whatever a library made of it.

    Lightning turns one into exit status 1, and CasADi into an error of its own.
    """
    stops: list[BaseException] = []

    def note(stop: BaseException) -> None:
        stops.append(stop)
        raise stop

    try:
        with exit_on_sigterm(), interrupts_passed_to(note):
            yield
    finally:
        if stops:
            raise stops[0] from None


@contextmanager
def _handlers(handlers: Mapping[signal.Signals, Any]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
