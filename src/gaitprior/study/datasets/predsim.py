"""The two simulated walks that PredSim ships: baselines, not measurements. They have no forces."""

from pathlib import Path

import numpy as np

from gaitprior.base.channels import SCORED_ANGLES
from gaitprior.base.errors import InputError
from gaitprior.data.cycles import resample_cycle
from gaitprior.data.recording import time_series
from gaitprior.data.references import Reference
from gaitprior.formats.read import read_table

FILES = {
    "predsim_falisse2022": "predsim/Falisse_et_al_2022_paper.mot",
    "predsim_dhondt2024": "predsim/DHondt_et_al_2024_4seg_paper.mot",
}
_COLUMNS = ("hip_flexion_r", "knee_angle_r", "ankle_angle_r")
_REPEAT_TOLERANCE_DEG = 0.1


def predsim_walks(raw_folder: Path) -> list[Reference]:
    return [read_walk(raw_folder / file, name) for name, file in FILES.items()]


def read_walk(path: Path, name: str) -> Reference:
    """A file holds one cycle twice, from right foot strike, with knee flexion negative."""
    table = time_series(read_table(path).data, [*_COLUMNS, "pelvis_tx"], path)
    angles_deg = table[list(_COLUMNS)].apply(np.degrees).set_axis(list(SCORED_ANGLES), axis=1)
    angles_deg["knee_flexion_r"] *= -1
    half = len(table) // 2
    if angles_deg.diff(half).abs().max().max() > _REPEAT_TOLERANCE_DEG:
        raise InputError(f"{path}: the second half of the rows does not repeat the first")
    stride_s = table.index[half] - table.index[0]
    cycle = resample_cycle(angles_deg, table.index[0], stride_s)
    travel_m = table["pelvis_tx"].iloc[:half]  # in one file it stalls for a row between the cycles
    return Reference(
        name=name,
        gait="walk",
        speed_mps=round(float(np.ptp(travel_m.to_numpy()) / np.ptp(travel_m.index.to_numpy())), 2),
        mean=cycle,
        sd=0 * cycle,
        n_people=1,
        cadence_spm=120 / stride_s,
        duty_factor=np.nan,
    )
