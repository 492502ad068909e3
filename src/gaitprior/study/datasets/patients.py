"""Published patients, as the files that a lab would give to `fit`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.constants import g
from scipy.io import loadmat

from gaitprior.formats.mot import write_mot

_STROKE = "stroke_nmsm/Trial10_{}"
STROKE_MODEL = "stroke_nmsm/UF_Subject_4_Scaled_JMP.osim"
STROKE_FILES = {
    "motion": _STROKE.format("IKResults.mot"),
    "forces": _STROKE.format("forces_ec_reordered_filtered.mot"),
    "emg": _STROKE.format("emg_processed.sto"),
}
BEFORE_SURGERY = [f"cp_surgery2025/CP_SMALLL_IK_pre_{n}.mot" for n in (1, 2)]
AFTER_SURGERY = [f"cp_surgery2025/CP_SMALLL_IK_post_{n}.mot" for n in (1, 2, 3)]
SURGERY_EXAM = "cp_surgery2025/CE_CP_T0.xlsx"
CROUCH_FILES = {side: f"falisse2020/ExperimentalData_{side}.mat" for side in "rl"}
CROUCH_CYCLES = ("r0", "r1", "r2", "r3", "l0", "l1", "l2")
# The lightest child and a middling one, neither of whom trains a prior; and their masses.
CHILDREN_KG = {"liu2008/GIL12_fast2.mot": 25.4, "liu2008/GIL03_free4.mot": 41.1}
FILES = (
    *(STROKE_MODEL, *STROKE_FILES.values(), *BEFORE_SURGERY, *AFTER_SURGERY, SURGERY_EXAM),
    *(*CROUCH_FILES.values(), *CHILDREN_KG),
)

_CROUCH_KG = 33.1
_EXAM_ROWS = {
    "hip_extension_grade": "strength_{}_hip_ext",
    "hip_flexion_grade": "strength_{}_hip_flex",
    "knee_flexion_grade": "strength_{}_knee_flex",
    "knee_extension_grade": "strength_{}_knee_ext",
    "plantarflexion_grade": "strength_{}_ankle_pf",
    "dorsiflexion_grade": "strength_{}_ankle_df",
    "popliteal_deg": "pROM_Poplbi_{}",
    "dorsiflexion_knee_straight_deg": "pROM_Ankledf0_{}",
    "dorsiflexion_knee_bent_deg": "pROM_Ankledf90_{}",
    "knee_extension_deg": "pROM_Knext_{}",
}


def arguments_of(patient: str, raw: Path, folder: Path) -> dict[str, Any]:
    """Those of `fit`, but for a model. What must be converted is written to `folder`."""
    if patient == "falisse2020":
        return crouch_arguments(raw, folder, CROUCH_CYCLES)
    if patient == "stroke_nmsm":
        return {key: raw / path for key, path in STROKE_FILES.items()}
    if patient == "cp_surgery2025":
        return {"motion": [raw / path for path in BEFORE_SURGERY], "exam": _exam(raw, folder)}
    return {"motion": raw / f"{patient}.mot", "mass_kg": CHILDREN_KG[f"{patient}.mot"]}


def crouch_arguments(raw: Path, folder: Path, cycles: Sequence[str]) -> dict[str, Any]:
    """Each of falisse2020's cycles as a trial, with the force of the one foot that hit a plate."""
    files: dict[str, list[Path]] = {"motion": [], "forces": [], "emg": []}
    for cycle in cycles:
        side, number = cycle[0], int(cycle[1:])
        data = loadmat(raw / CROUCH_FILES[side], simplify_cells=True)["ExperimentalData"]
        angles, rates, forces, emg = (
            pd.DataFrame(part["all"][..., number], columns=part["colheaders"])
            for part in (
                *(data["Q"]["subject1"][kind] for kind in ("Qs", "Qdots")),
                *(data[kind]["subject1"] for kind in ("GRFs", "EMG")),
            )
        )
        # The files hold no durations, but the pelvis's travel and its speed.
        duration_s = np.ptp(angles["lower_torso_TX"]) / rates["lower_torso_TX"].mean()
        forces_n = forces.filter(regex=f"-{side}$") * _CROUCH_KG * g / 100
        forces_n.columns = [f"ground_force_v{axis}" for axis in "xyz"]
        for kind, table in zip(files, (angles, forces_n, emg), strict=True):
            table.insert(0, "time", np.linspace(0, duration_s, len(table)))
            files[kind].append(folder / f"{cycle}_{kind}.mot")
            write_mot(files[kind][-1], table, name=cycle, in_degrees=True)
    gluteals = {f"{side.upper()}GLU": f"gluteus_medius_{side}" for side in "rl"}
    return files | {"mass_kg": _CROUCH_KG, "channels": gluteals}


def _exam(raw: Path, folder: Path) -> Path:
    cells = pd.read_excel(raw / SURGERY_EXAM, header=None, engine="calamine").to_numpy()
    rows = [[cell for cell in row if not pd.isna(cell)] for row in cells]
    values = {str(row[0]).strip(): row[1] for row in rows if len(row) > 1}
    sheet = [(test, *(values[key.format(s)] for s in "RL")) for test, key in _EXAM_ROWS.items()]
    pd.DataFrame(sheet, columns=["test", "right", "left"]).to_csv(folder / "exam.csv", index=False)
    return folder / "exam.csv"
