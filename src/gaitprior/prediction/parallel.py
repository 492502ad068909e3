"""Solves that do not depend on each other, on all cores."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import joblib
from joblib.externals.loky.process_executor import TerminatedWorkerError

from gaitprior.base.progress import progress

T = TypeVar("T")


def on_all_cores(tasks: Sequence[Callable[[], T]], what: str) -> list[T]:
    """Each task's result, in order. The variable LOKY_MAX_CPU_COUNT limits the processes."""
    workers = joblib.Parallel(min(joblib.cpu_count(), len(tasks)), return_as="generator")
    results = workers(joblib.delayed(task)() for task in tasks)
    try:
        return list(progress(results, what, len(tasks)))
    except TerminatedWorkerError as error:  # the system ends the process that takes the most
        raise MemoryError from error
