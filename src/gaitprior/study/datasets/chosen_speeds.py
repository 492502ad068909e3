"""The speed and cadence that people choose, restated for a body of a given stature."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
from python_calamine import CalamineError
from scipy.constants import g

from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file
from gaitprior.data.references import time_scale
from gaitprior.formats.sheet import read_sheet
from gaitprior.study.datasets.trends import FUKUCHI_FILE

SCHWARTZ_FILE = "schwartz2008/Schwartz2008.xls"
# A clinic measures a leg from the pelvis to the ankle, which is about the hip's height.
_CLINICAL_LEG_SHARE_OF_STATURE = 0.53
_COMFORTABLE = "V5"


class Pace(NamedTuple):
    speed_mps: float
    cadence_spm: float


def fukuchi2018_pace(raw_folder: Path, stature_m: float) -> Pace:
    """The mean of the adults' comfortable walks on a treadmill, each brought to this stature."""
    sheet = read_sheet(raw_folder / FUKUCHI_FILE, ["Height", "Speed", "Cadence"], ["SpeedCat"])
    walks = sheet[sheet["SpeedCat"] == _COMFORTABLE]
    slowing = time_scale(walks["Height"], stature_m)
    return Pace((walks["Speed"] * slowing).mean(), (walks["Cadence"] / slowing).mean())


def schwartz2008_pace(raw_folder: Path, stature_m: float) -> Pace:
    """From the children's mean free walk, which is given in units of leg length and gravity."""
    require_file(path := raw_folder / SCHWARTZ_FILE)
    try:
        table = pd.read_excel(path, sheet_name="ANOVA", header=None, engine="calamine")
        free = table[3].set_axis(table[0].ffill())[(table[1] == "Free").to_numpy()]
        speed, cadence = (float(free[f"Dimensionless {name}"]) for name in ("Speed", "Cadence"))
    except (CalamineError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not the workbook of Schwartz et al. 2008 ({error})") from None
    unit_s = (_CLINICAL_LEG_SHARE_OF_STATURE * stature_m / g) ** 0.5
    return Pace(speed * g * unit_s, 60 * cadence / unit_s)
