"""A whole verification: every check, spread over the cores."""

import io
import logging
import multiprocessing
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TypeVar

from threadpoolctl import threadpool_limits

from gaitprior.base.errors import InputError
from gaitprior.base.settings import validate
from gaitprior.study.config import Study
from gaitprior.study.solves import Solves
from gaitprior.verification import again
from gaitprior.verification.archive import FILE_NAME, Archive
from gaitprior.verification.checks import Check
from gaitprior.verification.measurements import gather, measure
from gaitprior.verification.solutions import (
    Finding,
    by_problem,
    recompute,
    solution_checks,
    solution_path,
)
from gaitprior.verification.tables import Tables, read, table_names

log = logging.getLogger(__name__)

TRIALS, RAW = Path("config/trials.csv"), Path("results/raw")
_SOLUTIONS_PER_MESSAGE = 20

T = TypeVar("T")


def verify(
    published: Path, out: Path, *, seed: int, solve: str | None, download: bool, cores: int
) -> list[Check]:
    """Check a folder of published results, and leave the recomputed tables in `out`."""
    archive = Archive.load(published / FILE_NAME)
    study = _study_of(archive, published / FILE_NAME)
    chosen = again.choose(archive, seed, solve)
    data = gather(study, TRIALS, RAW, download=download)
    for name in table_names(study, data):
        read(published, name)  # refuses a damaged one before the long work
    if data.lacking:
        log.info("Not at hand: %s. --download fetches them.", ", ".join(data.lacking))
    drawn = "" if solve else f", drawn by --seed {seed}"
    log.info("To solve again: %s", f"{chosen}{drawn}" if chosen else "no cold start converged")

    with tempfile.TemporaryDirectory() as temporary, _workers(cores) as pool:

        def start(job: Callable[[], T]) -> Future[T]:
            return pool.submit(_quietly, job)

        scratch, solutions = Path(temporary, "tables"), Path(temporary, "solutions")
        measured = start(partial(measure, study, data, archive, Path(temporary, "data")))
        parts = [start(partial(recompute, part, solutions)) for part in by_problem(archive)]
        checks = list(solution_checks(_collected(parts, len(archive.solves))))

        solved = []
        if chosen:
            path = solution_path(solutions, chosen)
            solved.append(start(partial(again.solve_again, archive, chosen, path)))
        tables = Tables(study, data, published, out, scratch)
        jobs = {name: start(job) for name, job in tables.jobs(solutions, measured.result()).items()}
        for name, job in jobs.items():
            log.info("Recomputing %s.csv", name)
            job.result()
        checks += _quietly(lambda: list(tables.checks(archive)))
        if not all(job.done() for job in solved):
            log.info("Waiting for the solve, which takes up to two minutes")
        return checks + [job.result() for job in solved]


def _study_of(archive: Archive, path: Path) -> Study:
    """Its config, which must ask for just these solves: a failed one cannot be left out."""
    study = validate(Study, archive.study, source=f"{path}: study")
    solves = Solves(study)
    wanted = solves.of_default_target
    if odd := archive.solves.keys() ^ {*wanted}:
        cause = "is missing" if min(odd) in wanted else "is no solve of its config"
        raise InputError(f"{path}: {min(odd)} {cause}")
    for name, solve in archive.solves.items():
        if solve.scenario != solves.scenarios[name]:
            raise InputError(f"{path}: {name}: its scenario is not that of its config")
        if solve.parent not in (None, *solves.ancestors(name)):
            raise InputError(f"{path}: {name}: {solve.parent} is not of its chain")
    return study


@contextmanager
def _workers(cores: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(cores, context) if cores > 1 else ThreadPoolExecutor(1)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _quietly(job: Callable[[], T]) -> T:
    """On one thread, and without what the steps print for their logs."""
    with threadpool_limits(1), redirect_stdout(io.StringIO()):
        return job()


def _collected(parts: list[Future[list[Finding]]], total: int) -> list[Finding]:
    log.info("Recomputing %d solutions. The first run compiles the equations.", total)
    findings: list[Finding] = []
    for part in parts:
        before = len(findings) // _SOLUTIONS_PER_MESSAGE
        findings += part.result()
        if len(findings) // _SOLUTIONS_PER_MESSAGE > before:
            log.info("  %d of %d", len(findings), total)
    return findings
