"""The walking reference of Bovi et al. 2011: published mean curves of 20 adults at five speeds."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineError

from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file
from gaitprior.data.cycles import SAMPLES, duty_factor, periodic_cycle
from gaitprior.data.references import LEG_SHARE_OF_STATURE, Reference

FILES = ("bovi2011/mmc3.xls",)
ADULTS = 20
# The workbook gives speeds in body heights per second. Its stride lengths, which it gives in
# both metres and body heights, imply this mean.
HEIGHT_M = 1.71
# The protocol's ankle zero is not OpenSim's: a cycle's mean is −20° here, and near 0° there.
OFFSETS_DEG = {"ankle_angle_r": 20.0}

# Where each channel is: its sheet, and the label of its rows.
Curves = Mapping[str, tuple[str, str]]
_CURVES = {
    "hip_flexion_r": ("Joint Rotations", "Hip Flex/Extension"),
    "knee_flexion_r": ("Joint Rotations", "Knee Flex/Extension"),
    "ankle_angle_r": ("Joint Rotations", "Ankle Dorsi/Plantarflexion"),
    # In body weights, although headed as percent.
    "grf_x_r": ("Ground Reaction Forces", "Anterior/Posterior"),
    "grf_y_r": ("Ground Reaction Forces", "Vertical"),
    "pelvis_tilt": ("Joint Rotations", "Pelvic Ant/Posterior Tilt"),
    "pelvis_list": ("Joint Rotations", "Pelvic Up/Down Obliquity"),
    "pelvis_rotation": ("Joint Rotations", "Pelvic Int/External Rotation"),
    "hip_adduction_r": ("Joint Rotations", "Hip Ad/Abduction"),
    "hip_rotation_r": ("Joint Rotations", "Hip Int/External Rotation"),
}
# Its obliquity is positive with the right side up, and OpenSim's list with that side down.
_SIGNS = {"pelvis_list": -1}
# A speed's heading above the curves, and its name among the parameters.
_TASKS = {"Very Slow A": "XS", "Slow A": "S", "Free A": "Natural", "Medium A": "M", "Fast A": "L"}
# The workbook's label for each channel. Moments are internal, in N·m/kg, and positive if they
# extend the joint or plantarflex it. Powers are in W/kg, and positive if generated.
MOMENTS = {
    "hip_moment": "Hip Ext/Flexion",
    "knee_moment": "Knee Ext/Flexion",
    "ankle_moment": "Ankle Dorsi/Plantarflexion",
}
POWERS = {"hip_power": "Hip", "knee_power": "Knee", "ankle_power": "Ankle"}
# Envelopes, as a share of a maximum, although headed as percent.
EMG = {
    "gluteus_maximus": "Gluteus maximus",
    "biceps_femoris": "Biceps femoris",
    "rectus_femoris": "Rectus femoris",
    "vastus_medialis": "Vastus medialis",
    "gastrocnemius_medialis": "Gastrocnemius medialis",
    "soleus": "Soleus",
    "peroneus_longus": "Peroneus longus",
    "tibialis_anterior": "Tibialis anterior",
}
_SHEETS = {"Joint Moments": MOMENTS, "Joint Power": POWERS, "EMG": EMG}


def bovi2011_references(raw_folder: Path, places: Curves = _CURVES) -> list[Reference]:
    """One reference a speed. They restate a publication's curves: do not redistribute them."""
    path = raw_folder / FILES[0]
    require_file(path)
    names = sorted({"Parameters", *(sheet for sheet, _ in places.values())})
    try:
        sheets = pd.read_excel(path, sheet_name=names, header=None, engine="calamine")
        return [_reference(sheets, heading, places) for heading in _TASKS]
    except (CalamineError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not the workbook of Bovi et al. 2011 ({error})") from None


def _reference(sheets: dict[str, pd.DataFrame], heading: str, places: Curves) -> Reference:
    curves = {}
    for channel, (sheet, label) in places.items():
        table = sheets[sheet]
        first = table.iloc[0].tolist().index(heading)
        rows = table[table[0] == label].iloc[:SAMPLES, first : first + 3]
        low, mean, high = rows.to_numpy(np.float64).T
        curves[channel] = _SIGNS.get(channel, 1) * mean + OFFSETS_DEG.get(channel, 0.0)
        curves[f"{channel}_sd"] = (high - low) / 2
    cycle = periodic_cycle(pd.DataFrame(curves), SAMPLES)
    parameters = _adult_means(sheets["Parameters"], _TASKS[heading])
    return Reference(
        name="Bovi et al. 2011",
        gait="walk",
        speed_mps=parameters["Gait speed / BH [%BH / s]"] / 100 * HEIGHT_M,
        mean=cycle[list(places)],
        sd=cycle.filter(like="_sd").set_axis(list(places), axis=1),
        n_people=ADULTS,
        cadence_spm=parameters["Cadence [steps / min]"],
        duty_factor=duty_factor(cycle["grf_y_r"]),
        offsets_deg=OFFSETS_DEG,
        leg_length_m=LEG_SHARE_OF_STATURE * HEIGHT_M,
    )


def _adult_means(table: pd.DataFrame, task: str) -> dict[str, float]:
    means = table[table.iloc[0].tolist().index("Adult") + 1]
    of_task = table[1] == task
    return dict(zip(table[0].ffill()[of_task], means[of_task], strict=True))


def bovi2011_kinetics(raw_folder: Path) -> list[Reference]:
    """The walking references, with these channels too. Do not redistribute them."""
    curves = {
        channel: (sheet, label)
        for sheet, labels in _SHEETS.items()
        for channel, label in labels.items()
    }
    return bovi2011_references(raw_folder, _CURVES | curves)
