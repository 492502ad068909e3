"""control.csv: a row for each method, seed and course."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from gaitprior.control.policy import Policy, Progress
from gaitprior.control.terrain import Course
from gaitprior.study.experiments.control.design import METHODS, SHIPPED_POLICY, SPEED_TOLERANCE_MPS

COURSE = list(Course.model_fields)
_OF_UPRIGHT = ["speed_mps", "centre_error_mm", "work_over_energy", "r_hip", "r_knee"]
_SMOOTHED_UPDATES = 5


def control_table(
    trials: pd.DataFrame,
    starts: pd.DataFrame,
    policies: Mapping[str, list[Policy]],
    seeds: list[int],
    reward: float,
) -> pd.DataFrame:
    errors_mm, tables = starts.groupby(["start", "seed"])["error_mm"].first().to_dict(), []
    for method, seed in trials[["method", "seed"]].drop_duplicates().itertuples(index=False):
        table = by_course(trials[(trials["method"] == method) & (trials["seed"] == seed)])
        about = {"method": method, "seed": seed, "training_steps": 0, "training_minutes": 0.0}
        if method in policies:
            progress = policies[method][
                0 if method == SHIPPED_POLICY else seeds.index(seed)
            ].progress
            about |= {"training_steps": progress.steps_taken, "training_minutes": progress.minutes}
        if method in METHODS:
            table["start_error_mm"] = errors_mm[METHODS[method].start, seed]
            table["steps_to_reward"] = steps_to(reward, progress) if method in policies else np.nan
        tables.append(pd.DataFrame(about, index=table.index).join(table))
    return pd.concat(tables)


def by_course(trials: pd.DataFrame) -> pd.DataFrame:
    """Counts of all the trials, and means of those that end upright."""
    upright = ~trials["fell"]
    on_speed = (trials["speed_mps"] - trials["planned_speed_mps"]).abs() <= SPEED_TOLERANCE_MPS
    counts = trials[COURSE].assign(trials=1, upright=upright, upright_on_speed=upright & on_speed)
    means = trials[COURSE].join(trials[_OF_UPRIGHT].where(upright))
    means["seconds_upright"] = trials["seconds"]
    parts = counts.groupby(COURSE, sort=False).sum(), means.groupby(COURSE, sort=False).mean()
    return pd.concat(parts, axis=1).reset_index()


def learning_curve(progress: Progress) -> pd.Series:
    """The mean reward of the last few updates, by step. In the first, none has left the level."""
    return pd.Series(progress.rewards, progress.steps).iloc[1:].rolling(_SMOOTHED_UPDATES).mean()


def steps_to(reward: float, progress: Progress) -> float:
    """NaN if the training never reached it."""
    curve = learning_curve(progress)
    return float(curve.index[curve >= reward].to_series().min())
