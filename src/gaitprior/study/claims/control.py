"""The claims of the report on virtual constraint fields, judged from control.csv."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from gaitprior.control.terrain import Course
from gaitprior.study.claims.findings import Finding, span, verdict

SOURCE = (
    "Dynamic gait pattern generation via adaptive virtual constraint fields and reinforcement "
    "learning (Freederia Research Archive; unreviewed, with no authors, code or data)"
)
_FULL, _BASELINE = "full", "ik_pd"
_RULE = "the mean over seeds reaches the claimed figure; partly: every seed is on its side of zero"


def _of(table: pd.DataFrame, method: str) -> pd.DataFrame:
    return table[table["method"] == method].set_index(["seed", *Course.model_fields])


def _finding(gains: pd.Series, claimed: float, details: str) -> Finding:
    """`gains` are shares, by seed, and positive if they are as claimed."""
    if gains.isna().all():
        return Finding(f"unknown; {details}", "not comparable")
    ours = f"a gain of {100 * gains.mean():+.0f} % (seeds: {span(100 * gains, '+.0f')}); {details}"
    return Finding(ours, verdict(gains.mean() >= claimed, (gains > 0).all()))


def _adaptability(table: pd.DataFrame) -> Finding:
    full, baseline = (
        (own["upright_on_speed"] / own["trials"]).groupby("seed").mean()
        for own in (_of(table, _FULL), _of(table, _BASELINE))
    )
    details = f"{100 * full.mean():.0f} against {100 * baseline.mean():.0f} % of trials"
    return _finding(full / baseline - 1, 0.35, details)


def _shorter_training(table: pd.DataFrame) -> Finding:
    """A random start that never gets there counts with its budget, which understates the gain."""
    full, random, nearest = (
        _of(table, method).groupby("seed")[["steps_to_reward", "training_steps"]].first()
        for method in (_FULL, "random_start", "nearest_start")
    )

    def steps(own: pd.DataFrame) -> str:
        reached = own["steps_to_reward"].dropna()
        return (
            f"{reached.mean():.0f} ({len(reached)} of {len(own)} seeds)"
            if len(reached)
            else "never"
        )

    full_steps, random_steps = (
        own["steps_to_reward"].fillna(own["training_steps"]) for own in (full, random)
    )
    unknown = full["steps_to_reward"].isna() & random["steps_to_reward"].isna()
    details = (
        f"steps from the GAN {steps(full)}, at random {steps(random)}, "
        f"from the nearest gait {steps(nearest)}"
    )
    return _finding((1 - full_steps / random_steps).mask(unknown), 0.2, details)


def _ratios(table: pd.DataFrame, column: str) -> tuple[pd.Series, str]:
    """By seed, the mean over the courses on which both methods end some trial upright."""
    both = pd.concat([_of(table, method)[column] for method in (_FULL, _BASELINE)], axis=1).dropna()
    full, baseline = both.to_numpy().T
    details = (
        f"{np.mean(full):.3g} against {np.mean(baseline):.3g}" if len(both) else "none upright"
    )
    seeds = table.loc[table["method"] == _FULL, "seed"].unique()
    return pd.Series(full / baseline, both.index).groupby("seed").mean().reindex(seeds), details


def _stability(table: pd.DataFrame) -> Finding:
    ratios, details = _ratios(table, "centre_error_mm")
    return _finding(1 - ratios, 0.15, f"error in mm: {details}")


def _efficiency(table: pd.DataFrame) -> Finding:
    ratios, details = _ratios(table, "work_over_energy")
    return _finding(ratios - 1, 0.1, details)


_CLAIMS: tuple[tuple[str, Callable[[pd.DataFrame], Finding], str], ...] = (
    (
        "35 % more adaptable than inverse kinematics with a predefined cycle",
        _adaptability,
        "the share of all trials that end upright within 0.15 m/s of the asked speed",
    ),
    (
        "the GAN's start shortens training by 20 %",
        _shorter_training,
        "the steps to a fixed reward that are saved against a random start (any start that walks "
        "earns that reward almost at once, so this is a weak test)",
    ),
    (
        "15 % more stable",
        _stability,
        "the fall in the centre of mass's RMS error, in upright trials",
    ),
    ("10 % more efficient", _efficiency, "the rise in work over energy, in upright trials"),
)


def control_claims(table: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (SOURCE, number, claim, *judge(table)[:2], f"{measure}: {_RULE}")
        for number, (claim, judge, measure) in enumerate(_CLAIMS, 1)
    ]
    return pd.DataFrame(rows, columns=["source", "claim", "paper", "ours", "verdict", "criterion"])
