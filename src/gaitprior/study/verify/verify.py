"""A whole verification: every check, spread over the cores."""

import io
import logging
import multiprocessing
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import TypeVar

from threadpoolctl import threadpool_limits

from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.base.progress import progress
from gaitprior.base.settings import validate
from gaitprior.base.storage import copy_file
from gaitprior.data.download import OFFLINE_VARIABLE, fetch_all, is_available
from gaitprior.data.references import load_references, save_references
from gaitprior.data.sources import SourceFile
from gaitprior.study.archive import FILE_NAME, Archive
from gaitprior.study.config import Study
from gaitprior.study.files import RAW
from gaitprior.study.jobs import Job
from gaitprior.study.plan import Plan, receipt
from gaitprior.study.verify import Check, Label, again
from gaitprior.study.verify.solutions import by_problem, recompute, solution_checks
from gaitprior.study.verify.tables import read_table, table_checks
from gaitprior.study.workflow import plan_study

log = logging.getLogger(__name__)

T = TypeVar("T")
_RUNNING, _MARKERS = "fukuchi2017", "reconstruction.csv"
_LONG_RULES = "solve", "train", "track", "preprocess"


def verify(
    published: Path, out: Path, *, seed: int, solve: str | None, download: bool, cores: int
) -> list[Check]:
    """Check a folder of published results, and leave the recomputed tables in `out`."""
    archive = Archive.load(published / FILE_NAME)
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(cores, context) if cores > 1 else ThreadPoolExecutor(1)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        stack.callback(pool.shutdown, cancel_futures=True)
        plan = restored_plan(archive, published, Path(folder), download=download)
        chosen, (tables, unchecked) = again.choose(archive, seed, solve), _select(plan)
        for path in tables:
            read_table(published / path.name)  # refuses a damaged one before the long work
        jobs = set().union(*tables.values())
        fetches = {job for job in jobs if job.rule == "fetch"}
        if fetches:  # without receipts, which would make the workflow run again
            fetch_all([file for job in fetches for file in job.arguments["files"]], RAW)
        if plan.lacking:
            log.info("Not all public data are at hand. --download fetches them.")
        drawn = "" if solve else f", drawn by --seed {seed}"
        log.info("To solve again: %s", f"{chosen}{drawn}" if chosen else "no cold start converged")

        solutions = plan.out / "solutions"
        parts = [pool.submit(_quietly, recompute, part, solutions) for part in by_problem(archive)]
        shown = progress(parts, f"Recomputing {len(archive.solves)} solutions")
        checks = list(solution_checks(finding for part in shown for finding in part.result()))
        cases = [(chosen, plan.maker(plan.solution(chosen)))] if chosen else []
        solved = [pool.submit(_quietly, again.solve_again, name, job) for name, job in cases]
        waiting = jobs - fetches
        while ready := [j for j in waiting if waiting.isdisjoint(map(plan.jobs.get, j.inputs))]:
            log.info("Recomputing %s", ", ".join(sorted(job.outputs[0].name for job in ready)))
            list(pool.map(_quietly, [job.run for job in ready]))
            waiting -= {*ready}
        ordered = sorted(tables, key=lambda path: len(tables[path]))  # each after those it reads
        checks += _quietly(lambda: list(table_checks(plan, ordered, published, out))) + unchecked
        if not all(job.done() for job in solved):
            log.info("Waiting for the solve, which takes up to two minutes")
        return checks + [job.result() for job in solved]


def _select(plan: Plan) -> tuple[dict[Path, set[Job]], list[Check]]:
    """The jobs of each published table that can be made again, and a row for each other."""
    tables, unchecked, archived = {}, [], {*plan.solutions(plan.solves.of_default_target)}
    for path in (path for path in plan.default.results if path.suffix == ".csv"):
        if jobs := jobs_for(plan, path, archived):
            tables[path] = jobs
        else:
            is_archived = archived.intersection(plan.maker(path).inputs)
            label: Label = "needs a download" if is_archived else "not archived"
            unchecked.append(Check(path.name, label, None, "it cannot be made again here"))
    return tables, unchecked


def _quietly(job: Callable[..., T], *arguments: object) -> T:
    """On one thread, and without what the steps print for their logs."""
    with threadpool_limits(1), redirect_stdout(io.StringIO()):
        return job(*arguments)


def restored_plan(archive: Archive, published: Path, folder: Path, *, download: bool) -> Plan:
    """Its model, priors and running bands are in place. Only `download` allows the network."""
    if not download:
        os.environ[OFFLINE_VARIABLE] = "1"
    path = published / FILE_NAME
    study = validate(Study, archive.study, source=f"{path}: study")
    given = {_RUNNING: True, "markers": (published / _MARKERS).is_file()}

    def can_have(part: str, files: list[SourceFile]) -> bool:
        return given[part] if part in given else download or is_available(files, RAW)

    plan = plan_study(study, folder, can_have, fall_back=False, tracked=given["markers"])
    _require_its_solves(plan, archive, path)
    archive.model.save(plan.model)
    for prior, name in {plan.prior_of(name): name for name in archive.solves}.items():
        copy_file(archive.save_prior(name, folder), prior)
    running = [band for band in load_references(assets.REFERENCES) if band.gait == "run"]
    save_references(plan.bands(_RUNNING), running)
    if given["markers"]:
        copy_file(published / _MARKERS, folder / _MARKERS)
    return plan


def jobs_for(plan: Plan, path: Path, archived: set[Path]) -> set[Job] | None:
    """Those that make `path` of the archive and the data at hand, or None if they cannot."""
    job = plan.jobs.get(path)
    if job and job.rule == "fetch":  # its receipt may be there, and the files not
        return None if path in map(receipt, plan.lacking) else {job}
    if not job or path in archived or path.exists():
        return set()
    if job.rule in _LONG_RULES:
        return None
    before = [jobs_for(plan, source, archived) for source in job.inputs]
    return None if None in before else {job}.union(*filter(None, before))


def _require_its_solves(plan: Plan, archive: Archive, path: Path) -> None:
    """The config must ask for just these solves: a failed one cannot be left out."""
    solves, wanted = plan.solves, plan.solves.of_default_target
    if odd := archive.solves.keys() ^ {*wanted}:
        cause = "is missing" if min(odd) in wanted else "is no solve of its config"
        raise InputError(f"{path}: {min(odd)} {cause}")
    for name, solve in archive.solves.items():
        if solve.scenario != solves[name].scenario:
            raise InputError(f"{path}: {name}: its scenario is not that of its config")
        if solve.parent not in (None, *solves.ancestors(name)):
            raise InputError(f"{path}: {name}: {solve.parent} is not of its chain")
