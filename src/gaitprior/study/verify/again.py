"""One published cold start, solved again from the generic guess."""

import random
from dataclasses import replace

from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.measures import rms
from gaitprior.base.channels import SCORED_ANGLES, SCORED_FORCES
from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.nlp.solver import Status
from gaitprior.ocp.solution import Solution
from gaitprior.study.archive import Archive, Solve
from gaitprior.study.jobs import Job
from gaitprior.study.verify import Check


def choose(archive: Archive, seed: int, name: str | None = None) -> str | None:
    """The converged cold start of that name, or else a random one. None if there is none."""
    cold = [
        n for n, s in archive.solves.items() if not s.parent and s.record.status == Status.CONVERGED
    ]
    cold = [n for n in cold if not archive.solves[n].scenario.costs]  # their code is not stored
    if name and name not in cold:
        raise InputError(f"--solve: {unknown('converged cold start', name, cold)}")
    drawn = [own for own in cold if _had_room(archive.solves[own])] or cold
    return name or (random.Random(seed).choice(drawn) if drawn else None)


def _had_room(solve: Solve) -> bool:
    """One that came near its iteration limit takes minutes, and may pass the limit elsewhere."""
    return 2 * solve.record.stages[-1].iterations <= solve.scenario.solver.max_iterations


def solve_again(name: str, job: Job) -> Check:
    """By the workflow's own job, which gets nothing of the published solution or its chain."""
    again = job.outputs[0].with_name("again.safetensors")
    replace(job, outputs=[again], arguments={**job.arguments, "ancestors": []}).run()
    return compare(name, Solution.load(again), Solution.load(job.outputs[0]))


def compare(name: str, again: Solution, published: Solution) -> Check:
    if not again.converged:
        return Check(name, "solved again", False, again.record.status)
    difference = measured_cycle(again) - measured_cycle(published)
    # Another processor rounds differently, and may come to a neighbouring optimum, as a seed does.
    gaps = [
        ("angles", rms(difference[list(SCORED_ANGLES)]), 2, "°"),
        ("forces", rms(difference[list(SCORED_FORCES)]), 0.1, " BW"),
        ("stride", 100 * abs(again.stride_s / published.stride_s - 1), 3, " %"),
        ("speed", 100 * abs(again.speed_mps / published.speed_mps - 1), 3, " %"),
    ]
    agrees = all(gap <= limit for _, gap, limit, _ in gaps)
    parts = (f"{what} {gap:.2g} (up to {limit:g}{unit})" for what, gap, limit, unit in gaps)
    return Check(name, "solved again", agrees, "differences: " + ", ".join(parts))
