"""The steps that need MuJoCo, which each imports for itself."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gaitprior import assets
from gaitprior.analysis.measures import correlation
from gaitprior.analysis.size import reference_for
from gaitprior.api.scale_model import Size, scale_model
from gaitprior.body.anatomy import measured_angles
from gaitprior.body.model import Model
from gaitprior.control.condition import Condition
from gaitprior.control.policy import Policy
from gaitprior.control.terrain import Course
from gaitprior.data.cycles import SAMPLES, foot_strikes, resample_cycle
from gaitprior.data.references import load_references
from gaitprior.ocp.solution import Solution
from gaitprior.study.experiments.control.design import METHODS, SHIPPED_POLICY, Options, Test
from gaitprior.study.experiments.control.table import by_course

if TYPE_CHECKING:
    from gaitprior.control.plan import Plan
    from gaitprior.control.trials import Walk

_ANGLES = {"r_hip": "hip_flexion_r", "r_knee": "knee_flexion_r"}
_SHORTEST_STRIDE = 0.6  # as a share of the planned one. A strike that comes sooner is a scuff


def body(size: Size) -> Model:
    return scale_model(**dict(size))


def first_fields(solved: list[Solution], walk: Solution, options: Options) -> pd.DataFrame:
    """Each start's centres for each seed, and how far they lie from those that fit the walk."""
    from gaitprior.control.gan import train_gan
    from gaitprior.control.library import Library

    library, condition, own = Library(solved, options.library_size), Condition.of(walk), _plan(walk)
    tables = []
    for seed in options.seeds:
        starts = {
            "gan": train_gan(library, seed, options.gan_steps)(condition),
            "nearest": library.centres[library.nearest(condition)],
            "random": library.random_centres(np.random.default_rng(seed)),
        }
        for start, centres in starts.items():
            error = np.sqrt(((centres - own.centres) ** 2).sum(axis=-1).mean())
            about = {
                "start": start,
                "seed": seed,
                "error_mm": 1e3 * error * own.gait.humanoid.leg_m,
            }
            tables.append(
                pd.DataFrame(centres.reshape(SAMPLES, -1)).add_prefix("centre/").assign(**about)
            )
    return pd.concat(tables)


def learn(
    out: Path,
    walk: Solution,
    starts: pd.DataFrame,
    method: str,
    seed: int,
    steps: int,
    hardest: Course,
) -> None:
    plan = _started(walk, starts, method, seed)
    _train(out, [plan], hardest, steps, METHODS[method].drive, seed)


def learn_all(out: Path, gaits: list[Solution], options: Options) -> None:
    """A policy to ship: one for all the gaits, each with the fields that fit it."""
    plans = [_plan(gait) for gait in gaits if gait.converged]
    _train(out, plans, options.hardest, options.shipped_steps, "fields", seed=0)


def compare(
    walk: Solution,
    starts: pd.DataFrame,
    method: str,
    seed: int,
    policy: Policy | None,
    courses: list[Course],
    test: Test,
) -> pd.DataFrame:
    plan, controller = _started(walk, starts, method, seed), policy or METHODS[method].drive
    return _tried(walk, plan, controller, courses, test, seed).assign(method=method, seed=seed)


def try_shipped(walk: Solution, policy: Policy, courses: list[Course], test: Test) -> pd.DataFrame:
    return _tried(walk, _plan(walk), policy, courses, test).assign(method=SHIPPED_POLICY, seed=0)


def try_gaits(
    gaits: Mapping[str, Solution], policy: Policy, courses: list[Course], test: Test
) -> pd.DataFrame:
    """The shipped policy on other gaits and bodies. One whose solve failed keeps a row."""
    tables = []
    for name, gait in gaits.items():
        table = pd.DataFrame(index=[0])
        if gait.converged:
            table = by_course(_tried(gait, _plan(gait), policy, courses, test))
        about = {"gait": name, "status": gait.record.status, "planned_speed_mps": gait.speed_mps}
        tables.append(pd.DataFrame(about, index=table.index).join(table))
    return pd.concat(tables)


def _plan(solution: Solution) -> "Plan":
    from gaitprior.control.gait import Gait
    from gaitprior.control.plan import Plan

    return Plan.of(Gait.of(solution))


def _started(walk: Solution, starts: pd.DataFrame, method: str, seed: int) -> "Plan":
    own = starts[(starts["start"] == METHODS[method].start) & (starts["seed"] == seed)]
    return _plan(walk).with_centres(own.filter(like="centre/").to_numpy().reshape(SAMPLES, -1, 3))


def _train(
    out: Path, plans: list["Plan"], hardest: Course, steps: int, drive: str, seed: int
) -> None:
    """Snakemake does not know of the checkpoint, so it leaves that when a job is stopped."""
    from gaitprior.control.training import train_policy

    checkpoint = out.with_suffix(".checkpoint")
    train_policy(plans, hardest, steps, drive=drive, seed=seed, checkpoint=checkpoint).save(out)
    checkpoint.unlink(missing_ok=True)


def _tried(
    solution: Solution,
    plan: "Plan",
    policy: Policy | str,
    courses: list[Course],
    test: Test,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each trial. One that ends upright on level ground is set against measured gait."""
    from gaitprior.control.trials import run_trials

    each = [course for course in courses for _ in range(test.trials)]
    table, walks = run_trials(plan, policy, each, test.seconds, seed)
    table = table.assign(planned_speed_mps=plan.gait.speed_mps, **dict.fromkeys(_ANGLES, np.nan))
    reference = reference_for(solution, load_references(assets.REFERENCES))
    for i in np.flatnonzero(~table["fell"] & np.array([course == Course() for course in each])):
        if reference and (cycle := _mean_cycle(plan, walks[i])) is not None:
            for column, angle in _ANGLES.items():
                table.loc[i, column] = correlation(cycle[angle], reference.mean[angle])
    return table


def _mean_cycle(plan: "Plan", walk: "Walk") -> pd.DataFrame | None:
    """Over the strides between its own right foot strikes, if it has any."""
    humanoid, strikes_s = plan.gait.humanoid, foot_strikes(walk.time_s, walk.contact[:, 0])
    landings_s = list(strikes_s[1:2])  # the walk may have started in a swing or a stance
    for strike_s in strikes_s[2:]:
        if strike_s - landings_s[-1] > _SHORTEST_STRIDE * plan.gait.stride_s:
            landings_s.append(strike_s)
    angles = pd.DataFrame(walk.qpos, walk.time_s, humanoid.coordinates)
    angles = pd.DataFrame(measured_angles(humanoid.body.model, angles))[list(_ANGLES.values())]
    cycles = [resample_cycle(angles, a, b - a) for a, b in pairwise(landings_s)]
    return pd.concat(cycles).groupby(level=0).mean() if cycles else None
