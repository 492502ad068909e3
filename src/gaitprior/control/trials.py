"""Walks over unseen ground, and what is measured of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior.base.progress import progress
from gaitprior.control.plan import Plan
from gaitprior.control.policy import Policy
from gaitprior.control.terrain import Course, Terrain
from gaitprior.control.walkers import Walkers

_UNSEEN = 2**32  # training draws its ground from seeds below this
_AT_ONCE = 128
_WAYS = "forward", "left", "backward", "right"


class Walk(NamedTuple):
    """One trial, with a row for each action until its end."""

    time_s: np.ndarray
    qpos: np.ndarray
    contact: np.ndarray  # of each foot, from 0 in the air to 1 under load
    terrain: Terrain


def run_trials(
    plan: Plan,
    policy: Policy | str,
    courses: Sequence[Course],
    seconds: float,
    seed: int = 0,
) -> tuple[pd.DataFrame, list[Walk]]:
    """A row and a walk for each course. docs/control.md defines the columns.

    Args:
        plan: The body and its gait.
        policy: Or the name of a drive, which then gets no actions.
        courses: One for each trial.
        seconds: How long a trial lasts, unless the body falls.
        seed: With the trial's number, it decides the ground and the phase at the start.
    """
    tables, walks = [], []
    for numbers in np.array_split(np.arange(len(courses)), -(-len(courses) // _AT_ONCE)):
        drive = policy if isinstance(policy, str) else policy.progress.drive
        walkers = Walkers([plan] * len(numbers), drive)
        for i, number in enumerate(numbers):
            walkers.start(i, courses[number], np.random.default_rng([_UNSEEN, seed, number]))
        table, own = _walked(walkers, policy, seconds)
        tables.append(table)
        walks += own
    asked = pd.DataFrame([course.model_dump() for course in courses])
    asked.insert(0, "trial", asked.index + 1)
    return asked.join(pd.concat(tables, ignore_index=True)), walks


def _walked(
    walkers: Walkers, policy: Policy | str, seconds: float
) -> tuple[pd.DataFrame, list[Walk]]:
    crowd, action_s, count = walkers.crowd, walkers.action_s[0], len(walkers.plans)
    seen, idle = walkers.observe(), np.zeros((count, walkers.action_count))
    start_m, poses, contacts = crowd.centre_m[:, 0], [crowd.qpos], [walkers.contact()]
    actions, energy_j, squares_m2 = np.zeros((3, count))
    for _ in progress(range(int(np.ceil(seconds / action_s))), "walking"):
        outcome = walkers.act(idle if isinstance(policy, str) else policy(seen))
        actions += crowd.moving
        energy_j += crowd.moving * outcome.energy_j
        squares_m2 += crowd.moving * outcome.deviation_m**2
        crowd.moving &= ~outcome.fallen
        poses.append(crowd.qpos)
        contacts.append(walkers.contact())
        if not crowd.moving.any():
            break
        seen = walkers.observe()

    distance_m, fell = crowd.centre_m[:, 0] - start_m, ~crowd.moving
    weight_n = ((crowd.mass_kg + crowd.payload_kg) * crowd.gravity_mps2).ravel()
    leaning_m = crowd.centre_m - crowd.origins_m[:, walkers.feet].mean(axis=1)
    quarters = np.round(np.arctan2(leaning_m[:, 1], leaning_m[:, 0]) / (np.pi / 2)).astype(int)
    grade = crowd.terrain.hills(crowd.centre_m[:, :1])[1].ravel()
    table = {
        "fell": fell,
        "seconds": actions * action_s,
        "distance_m": distance_m,
        "speed_mps": distance_m / (actions * action_s),
        "centre_error_mm": 1e3 * np.sqrt(squares_m2 / actions),
        "work_over_energy": weight_n * distance_m / energy_j,
        "fall_direction": np.where(fell, np.take(_WAYS, quarters, mode="wrap"), ""),
        "fall_grade_percent": np.where(fell, 100 * grade, np.nan),
    }
    qpos, contact = np.stack(poses, axis=1), np.stack(contacts, axis=1)
    walks = [
        Walk(action_s * np.arange(n), qpos[i, :n], contact[i, :n], crowd.terrain.only(i))
        for i, n in enumerate(actions.astype(int) + 1)
    ]
    return pd.DataFrame(table), walks
