"""Joint forces that implants measured: one knee with its gait, and ten hips without."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from scipy.constants import pound_force
from scipy.io import loadmat

from gaitprior.data.cycles import foot_strikes, resample_cycle

# Each trial's name in the files, and the plates under the right foot.
_TRIALS = {"treadmill": ("tm_fast1", [2]), "overground": ("og5", [2, 3])}
TRIALS = tuple(_TRIALS)
_HIPS = "H1L", "H2R", "H3L", "H4L", "H5L", "H6R", "H7R", "H8L", "H9L", "H10R"
FILES = (
    *(f"kneeloads_jw/{k}_ngait_{t}.mat" for t, _ in _TRIALS.values() for k in ("IK", "GRF", "KCF")),
    *(f"bergmann2016/{hip}_LW.xml" for hip in _HIPS),
)
_LEG = "hip_flexion", "hip_adduction", "hip_rotation", "knee_flexion", "ankle_angle"
_LOAD_CELLS = ["PM", "AM", "AL", "PL"]


def angles(raw: Path, trial: str) -> pd.DataFrame:
    """The pelvis and legs, in degrees and metres, while the plates record.

    Its trunk and arms have other zeros than ours, and the hands seem to hold the treadmill's rails.
    """
    table = _table(raw, "IK", trial).rename(columns={name: f"{name}_r" for name in _LEG})
    pelvis = [name for name in table.columns if name.startswith("pelvis_")]
    legs = [f"{name}_{side}" for side in "rl" for name in _LEG]
    return table.loc[plates(raw, trial).index[0] :, [*pelvis, *legs]]


def plates(raw: Path, trial: str) -> pd.DataFrame:
    return _table(raw, "GRF", trial)


def weight_n(raw: Path) -> float:
    """The mean vertical force in the treadmill's whole strides."""
    first_s, *_, last_s = _strikes_s(raw, "treadmill", load_n=_total_n(raw).mean())
    return float(_total_n(raw).loc[first_s:last_s].mean())


def knee_cycles_bw(raw: Path, trial: str) -> pd.DataFrame:
    """The right knee's force along the tibia, with a column for each stride from foot strike."""
    weight = weight_n(raw)
    force_bw = _table(raw, "KCF", trial)[_LOAD_CELLS].sum(axis=1) * pound_force / weight
    strikes_s = _strikes_s(raw, trial, weight)
    strikes_s = strikes_s[strikes_s <= force_bw.index[-1]]
    strides = zip(strikes_s, np.diff(strikes_s), strict=False)
    return pd.concat([resample_cycle(force_bw.to_frame(), *each) for each in strides], axis=1)


def hip_forces_bw(raw: Path) -> pd.Series:
    """By patient, the size of the hip's mean force around its two peaks in walking."""
    vectors = (
        ElementTree.parse(raw / f"bergmann2016/{hip}_LW.xml").iter("HJF_pBW") for hip in _HIPS
    )
    percent = [[float(part.text or "nan") for part in vector] for vector in vectors]
    return pd.Series(np.linalg.norm(percent, axis=1) / 100, _HIPS)


def _total_n(raw: Path) -> pd.Series:
    return plates(raw, "treadmill").filter(like="_fy").sum(axis=1)


def _strikes_s(raw: Path, trial: str, load_n: float) -> np.ndarray:
    right_n = plates(raw, trial)[[f"grforce{n}_fy" for n in _TRIALS[trial][1]]].sum(axis=1)
    return foot_strikes(right_n.index, right_n / load_n)


def _table(raw: Path, kind: str, trial: str) -> pd.DataFrame:
    """By time."""
    path = raw / f"kneeloads_jw/{kind}_ngait_{_TRIALS[trial][0]}.mat"
    (found,) = (v for v in loadmat(path, simplify_cells=True).values() if isinstance(v, dict))
    time_s = pd.Index(found["data"][:, 0], name="time")
    return pd.DataFrame(found["data"][:, 1:], time_s, found["colheaders"][1:])
