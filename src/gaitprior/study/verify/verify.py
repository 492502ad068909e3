"""A whole verification: every check, spread over the cores."""

import io
import logging
import multiprocessing
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.base.grids import flatten, nest
from gaitprior.base.progress import progress
from gaitprior.base.settings import validate
from gaitprior.base.storage import copy_file
from gaitprior.data.download import OFFLINE_VARIABLE, fetch_all, is_available
from gaitprior.data.references import load_references, save_references
from gaitprior.data.sources import SourceFile
from gaitprior.ocp.solution import Solution
from gaitprior.scenario import Scenario, merge
from gaitprior.study import reconstructions
from gaitprior.study.archive import FILE_NAME, Archive
from gaitprior.study.config import Study, overrides
from gaitprior.study.files import RAW
from gaitprior.study.jobs import Job
from gaitprior.study.plan import Plan, receipt
from gaitprior.study.verify import Check, Label, again
from gaitprior.study.verify.age import age_checks
from gaitprior.study.verify.solutions import by_problem, recompute, solution_checks
from gaitprior.study.verify.tables import MARKERS, read_table, table_checks
from gaitprior.study.verify.tracked import reconstruction_checks, restore_in_place_of_tracking
from gaitprior.study.workflow import plan_study

log = logging.getLogger(__name__)

T = TypeVar("T")
_RUNNING = "fukuchi2017"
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
        # As the published run had it: with all of the data.
        whole = plan_study(plan.study, Path(folder, "whole"), lambda *_: True)
        restored, unchecked = _restore_markers(plan, published)
        chosen, (tables, others) = again.choose(archive, seed, solve), _select(plan)
        unchecked += [*others, *age_checks(whole, published)]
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
            log.info("Recomputing %s", ", ".join(sorted({job.rule for job in ready})))
            list(pool.map(_quietly, [job.run for job in ready]))
            waiting -= {*ready}
        checks += reconstruction_checks({name: Solution.load(p) for name, p in restored.items()})
        ordered = sorted(tables, key=lambda path: len(tables[path]))  # each after those it reads
        checks += _quietly(lambda: list(table_checks(plan, ordered, published, out))) + unchecked
        if not all(job.done() for job in solved):
            log.info("Waiting for the solve, which takes up to two minutes")
        return checks + [job.result() for job in solved]


def _restore_markers(plan: Plan, published: Path) -> tuple[dict[str, Path], list[Check]]:
    """The files of the reconstructions that can be checked, or else a row that says why not.

    In that case, the claims on markers are judged by the published table.
    """
    markers, path = plan.study.reconstruction, published / reconstructions.FILE_NAME
    if markers and path.is_file() and "markers" not in plan.lacking:
        return restore_in_place_of_tracking(plan, markers, path), []
    if not (published / MARKERS).is_file():
        return {}, []
    copy_file(published / MARKERS, plan.out / MARKERS)
    label: Label = "needs a download" if path.is_file() else "not archived"
    return {}, [Check("reconstructions", label, None, f"{MARKERS} is taken as published")]


def _select(plan: Plan) -> tuple[dict[Path, set[Job]], list[Check]]:
    """The jobs of each published table that can be made again, and a row for each other."""
    tables, unchecked, archived = {}, [], {*plan.solutions(plan.solves.of_default_target)}
    for path in (path for path in plan.default.results if path.suffix == ".csv"):
        if jobs := jobs_for(plan, path, archived):
            tables[path] = jobs
        elif not path.exists():
            solves = [p for p in plan.maker(path).inputs if _rule_of(plan, p) in _LONG_RULES]
            is_archived = solves and archived.issuperset(solves)
            label: Label = "needs a download" if is_archived else "not archived"
            unchecked.append(Check(path.name, label, None, "it cannot be made again here"))
    return tables, unchecked


def _rule_of(plan: Plan, path: Path) -> str:
    return plan.jobs[path].rule if path in plan.jobs else ""


def _quietly(job: Callable[..., T], *arguments: object) -> T:
    """On one thread, and without what the steps print for their logs."""
    with threadpool_limits(1), redirect_stdout(io.StringIO()):
        return job(*arguments)


def restored_plan(archive: Archive, published: Path, folder: Path, *, download: bool) -> Plan:
    """Its model, priors and running bands are in place. Only `download` allows the network."""
    if not download:
        os.environ[OFFLINE_VARIABLE] = "1"
    path = published / FILE_NAME
    study = _with_defaults(
        validate(Study, archive.study, source=f"{path}: study"), archive.defaults
    )
    tracked = (published / MARKERS).is_file()
    given = {_RUNNING: True} | ({} if tracked else {"markers": False})

    def can_have(part: str, files: list[SourceFile]) -> bool:
        return given[part] if part in given else download or is_available(files, RAW)

    plan = plan_study(study, folder, can_have, fall_back=False, tracked=tracked)
    _require_its_solves(plan, archive, path)
    archive.model.save(plan.model)
    for prior, name in {plan.prior_of(name): name for name in archive.solves}.items():
        copy_file(archive.save_prior(name, folder), prior)
    running = [band for band in load_references(assets.REFERENCES) if band.gait == "run"]
    save_references(plan.bands(_RUNNING), running)
    return plan


def _with_defaults(study: Study, defaults: Scenario) -> Study:
    """Its methods state each of these defaults that the package has changed since."""
    then, now = (flatten(scenario.model_dump()) for scenario in (defaults, Scenario()))
    changes = (nest(key, value) for key, value in then.items() if value != now[key])
    base = Scenario(**reduce(merge, changes, dict[str, Any]()))
    methods = {
        name: method.model_copy(update={"scenario": base.replace(**overrides(method.scenario))})
        for name, method in study.methods.items()
    }
    return study.model_copy(update={"methods": methods})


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
        asked = solves[name].scenario
        if not asked.solver.nodes:  # it states its mesh if the default has changed since
            asked = asked.replace(solver={"nodes": solve.scenario.solver.nodes})
        if asked.is_anchored:  # its solve states the curvature
            asked = asked.replace(anchor={"curvature": asked.curvature})
        if solve.scenario != asked or asked.is_anchored != bool(solve.baseline):
            raise InputError(f"{path}: {name}: its scenario is not that of its config")
        if solve.parent not in (None, *solves.ancestors(name)):
            raise InputError(f"{path}: {name}: {solve.parent} is not of its chain")
