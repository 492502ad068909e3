"""Measured cadence, duty factor and cost against speed, as rows of one long table."""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.constants import calorie, kmh, mph

from gaitprior.base.errors import InputError
from gaitprior.body.model import Model
from gaitprior.body.scaling import leg_length_m
from gaitprior.data.references import LEG_SHARE_OF_STATURE, Gait, Reference, time_scale
from gaitprior.formats.sheet import read_sheet

Quantity = Literal["cadence_spm", "duty_factor", "cost_of_transport"]
_FITTED_POINTS = 50
FUKUCHI, FUKUCHI_FILE = "Fukuchi et al. 2018", "fukuchi2018/H2A_stats_input_51subs.csv"
LANKFORD, LANKFORD_FILE = "Lankford et al. 2020", "lankford2020/dat_cleaned.csv"
# At the level trials' usual respiratory exchange ratio, 0.82. The sheet's own kJ column is wrong.
J_PER_ML_OXYGEN = 20.2
_NEAR_MPS, _LEAST_NEAR_TRIALS = 0.15, 10
BLACK, BLACK_FILE = "Black et al. 2018", "black2018/black_data_all.csv"


def measured_trends(model: Model, references: list[Reference], raw: Path | None) -> pd.DataFrame:
    """At the model's size. Without `raw`, only the references are used."""
    length_m = leg_length_m(model)
    bands = [reference.resized(length_m) for reference in references]
    quantities: tuple[Quantity, ...] = ("cadence_spm", "duty_factor")
    trends = [
        trend(band.name, band.gait, quantity, [band.speed_mps], [getattr(band, quantity)])
        for quantity in quantities
        for band in bands
    ]
    if raw:
        trends += [fukuchi2018_cadence(raw, length_m), lankford2020_cost(raw), black2018_cost(raw)]
    return pd.concat(trends)


def trend(
    source: str,
    gait: Gait,
    quantity: Quantity,
    speed_mps: ArrayLike,
    mean: ArrayLike,
    sd: ArrayLike = np.nan,
) -> pd.DataFrame:
    columns = {"speed_mps": speed_mps, "mean": mean, "sd": sd}
    table = pd.DataFrame({"source": source, "gait": gait, "quantity": quantity} | columns)
    return table.sort_values("speed_mps", ignore_index=True)


def fit_powers(
    speed_mps: pd.Series, values: pd.Series, powers: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray, float]:
    """Speeds over the measured range, a least-squares fit at them, and the SD around it."""
    terms = speed_mps.to_numpy()[:, None] ** powers
    coefficients = np.linalg.lstsq(terms, values)[0]
    grid_mps = np.linspace(speed_mps.min(), speed_mps.max(), _FITTED_POINTS)
    sd = np.std(values - terms @ coefficients, ddof=len(powers))
    return grid_mps, grid_mps[:, None] ** powers @ coefficients, float(sd)


def fukuchi2018_cadence(raw_folder: Path, length_m: float) -> pd.DataFrame:
    """A parabola through the trials of 51 walkers aged 21 to 84, each brought to the given size."""
    # The sheet has leg lengths too, but does not say between which landmarks.
    trials = read_sheet(raw_folder / FUKUCHI_FILE, ["Height", "Speed", "Cadence"])
    slowing = time_scale(LEG_SHARE_OF_STATURE * trials["Height"], length_m)
    fit = fit_powers(trials["Speed"] * slowing, trials["Cadence"] / slowing, (0, 1, 2))
    return trend(FUKUCHI, "walk", "cadence_spm", *fit)


def lankford2020_cost(raw_folder: Path) -> pd.DataFrame:
    """The gross cost of level walking in J/kg/m, from the metabolic rate fitted as a + b·v²."""
    path = raw_folder / LANKFORD_FILE
    level = _trials(path).query("slope_percent == 0")
    if level["speed_mps"].nunique() < 3:
        raise InputError(f"{path}: needs level trials at three speeds or more")
    speed_mps, mean, sd = fit_powers(level["speed_mps"], level["rate_w_per_kg"], (0, 2))
    return trend(LANKFORD, "walk", "cost_of_transport", speed_mps, mean / speed_mps, sd / speed_mps)


def lankford2020_cost_by_slope(raw_folder: Path, speed_mps: float) -> pd.DataFrame:
    """In J/kg/m along the belt, at each grade that has enough trials near this speed.

    The rate is fitted to a grade's trials as a + b·v + c·v², since climbing adds a term in v.
    """
    rows = []
    for slope_percent, trials in _trials(raw_folder / LANKFORD_FILE).groupby("slope_percent"):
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


def black2018_cost(raw_folder: Path) -> pd.DataFrame:
    """The cost of running in J/kg/m, taken as net, which the file does not state.

    The group that ran fastest comes first, and so is the reference.
    """
    numbers = ["speed_kmh", "energy_kcal_kg_km", "sd_lower", "sd_upper"]
    sheet = read_sheet(raw_folder / BLACK_FILE, numbers, ["category"])
    groups = sheet.sort_values("speed_kmh", ascending=False).groupby("category", sort=False)
    return pd.concat(
        trend(
            f"{BLACK}, {category}",
            "run",
            "cost_of_transport",
            group["speed_kmh"] * kmh,
            group["energy_kcal_kg_km"] * calorie,
            (group["sd_upper"] - group["sd_lower"]) / 2 * calorie,
        )
        for category, group in groups
    )
