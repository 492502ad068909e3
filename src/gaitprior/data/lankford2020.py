"""The gross cost of walking, by speed and grade, from the oxygen uptakes of Lankford et al."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.constants import mph

from gaitprior.base.errors import InputError
from gaitprior.data.sheets import read_sheet
from gaitprior.data.trends import fit_powers, trend

NAME = "Lankford et al. 2020"
FILES = ("lankford2020/dat_cleaned.csv",)
# At the level trials' usual respiratory exchange ratio, 0.82. The sheet's own kJ column is wrong.
J_PER_ML_OXYGEN = 20.2
_NEAR_MPS, _LEAST_NEAR_TRIALS = 0.15, 10


def lankford2020_cost(raw_folder: Path) -> pd.DataFrame:
    """On the level, in J/kg/m, from the metabolic rate fitted as a + b·v²."""
    path = raw_folder / FILES[0]
    level = _trials(path).query("slope_percent == 0")
    if level["speed_mps"].nunique() < 3:
        raise InputError(f"{path}: needs level trials at three speeds or more")
    speed_mps, mean, sd = fit_powers(level["speed_mps"], level["rate_w_per_kg"], (0, 2))
    return trend(NAME, "walk", "cost_of_transport", speed_mps, mean / speed_mps, sd / speed_mps)


def lankford2020_cost_by_slope(raw_folder: Path, speed_mps: float) -> pd.DataFrame:
    """In J/kg/m along the belt, at each grade that has enough trials near this speed.

    The rate is fitted to a grade's trials as a + b·v + c·v², since climbing adds a term in v.
    """
    rows = []
    for slope_percent, trials in _trials(raw_folder / FILES[0]).groupby("slope_percent"):
        if ((trials["speed_mps"] - speed_mps).abs() <= _NEAR_MPS).sum() >= _LEAST_NEAR_TRIALS:
            grid_mps, mean, sd = fit_powers(trials["speed_mps"], trials["rate_w_per_kg"], (0, 1, 2))
            cost = np.interp(speed_mps, grid_mps, mean) / speed_mps
            rows.append((slope_percent, cost, sd / speed_mps))
    return pd.DataFrame(rows, columns=["slope_percent", "mean", "sd"], dtype=float)


def _trials(path: Path) -> pd.DataFrame:
    sheet = read_sheet(path, ["VO2", "ACT.SPEED", "GRADE"])
    return pd.DataFrame(
        {
            "slope_percent": sheet["GRADE"],
            "speed_mps": sheet["ACT.SPEED"] * mph,
            "rate_w_per_kg": sheet["VO2"] * J_PER_ML_OXYGEN / 60,
        }
    )
