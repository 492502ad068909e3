"""The running reference, pooled from the treadmill recordings of Fukuchi et al. 2017."""

from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.channels import FORCES, SIDES
from gaitprior.base.errors import InputError
from gaitprior.data.filtering import smooth_angles, smooth_force, stances
from gaitprior.data.recording import read_aligned_angles, time_series
from gaitprior.data.references import LEG_SHARE_OF_STATURE, Reference, Stride, pool
from gaitprior.data.settings import RUNNERS, ReferenceSettings
from gaitprior.formats.c3d import read_force_plates
from gaitprior.formats.sheet import read_sheet
from gaitprior.formats.table import xyz
from gaitprior.study.datasets.strides import whole_strides

PEOPLE_FILE = "fukuchi2017/participantInfo.csv"
SPEEDS_MPS = (2.5, 3.5, 4.5)


def fukuchi2017_references(
    raw_folder: Path, settings: ReferenceSettings, *, sealed: bool = False
) -> list[Reference]:
    """One reference a speed, from the development runners, or else from only the sealed ones."""
    name = "Fukuchi et al. 2017" + (", sealed runners" if sealed else "")
    people = _runners(settings, sealed)
    statures_m = read_statures_m(raw_folder / PEOPLE_FILE, people)
    leg_length_m = LEG_SHARE_OF_STATURE * float(np.mean(statures_m))
    references = []
    for speed_mps in SPEEDS_MPS:
        strides = [
            stride
            for person in people
            for stride in read_strides(raw_folder, person, speed_mps, settings)
        ]
        references.append(pool(strides, name=name, gait="run", leg_length_m=leg_length_m))
    return references


def fukuchi2017_files(settings: ReferenceSettings, *, sealed: bool = False) -> list[str]:
    """The files that `fukuchi2017_references` reads, relative to the raw-data folder."""
    people = _runners(settings, sealed)
    trials = [trial_files(person, speed) for person in people for speed in SPEEDS_MPS]
    return [PEOPLE_FILE, *(file for trial in trials for file in trial)]


def read_statures_m(path: Path, people: list[str]) -> list[float]:
    """From the sheet of participants, which numbers them as their files do."""
    statures_cm = read_sheet(path, ["Subject", "Height"]).groupby("Subject")["Height"].first()
    numbers = [int(person.rpartition("RBDS")[2]) for person in people]
    if missing := set(numbers).difference(statures_cm.index):
        raise InputError(f"{path}: no height for subject {min(missing)}")
    return [statures_cm[number] / 100 for number in numbers]


def read_strides(
    raw_folder: Path, person: str, speed_mps: float, settings: ReferenceSettings
) -> list[Stride]:
    """One trial's strides of both legs, the left ones mirrored."""
    angle_path, force_path = (raw_folder / file for file in trial_files(person, speed_mps))
    angles = read_aligned_angles(angle_path, 1, settings).angles
    angles_deg = smooth_angles(angles, settings.angle_cutoff_hz).apply(np.degrees)
    plate = time_series(read_force_plates(force_path).data, xyz(["plate1_force"]), force_path)
    weight_n = plate["plate1_force_y"].mean()
    force_bw = smooth_force(plate / weight_n, settings.force_cutoff_hz)

    strides = whole_strides(share_between_feet(angles_deg, force_bw), person, speed_mps)
    if not strides:
        raise InputError(f"{force_path}: no whole stride within the times of {angle_path.name}")
    return strides


def share_between_feet(angles: pd.DataFrame, force_bw: pd.DataFrame) -> pd.DataFrame:
    """Angles and each foot's force: a stance on the one plate is that of the straighter leg."""
    angles, force_bw = angles.align(force_bw, join="inner", axis=0)
    both = force_bw.to_numpy()
    knees = angles[[f"knee_flexion_{side}" for side in SIDES]].to_numpy()
    feet = np.zeros((len(both), len(SIDES), 3))
    for stance in stances(both[:, 1]):
        # Weighted by load, since the other knee is no more bent at either end of it.
        feet[stance, np.argmin(both[stance, 1] @ knees[stance])] = both[stance]
    return angles.join(pd.DataFrame(feet.reshape(-1, len(FORCES)), angles.index, FORCES))


def _runners(settings: ReferenceSettings, sealed: bool) -> list[str]:
    return [person for person in RUNNERS if (person in settings.sealed_people) == sealed]


def trial_files(person: str, speed_mps: float) -> tuple[str, str]:
    stem, task = f"{person}/{person.rpartition('/')[2]}", f"T{10 * speed_mps:.0f}"
    return f"{stem}_{task}_ik_complex.mot", f"{stem}run{task}.c3d"
