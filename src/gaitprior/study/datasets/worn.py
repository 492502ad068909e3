"""Public recordings of real inertial sensors, each with the optical capture that judges it."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import h5py
import matio
import numpy as np
import pandas as pd
from scipy.constants import g
from scipy.io import loadmat

from gaitprior.analysis.size import leg_length_m, stature_m
from gaitprior.api.scale_model import scale_model
from gaitprior.base.channels import FORCES
from gaitprior.body.model import Model
from gaitprior.body.scaling import scaled
from gaitprior.formats.inertial import ACCELERATION, ORIENTATION, SPIN
from gaitprior.formats.table import xyz
from gaitprior.study.datasets.captures.calibration import calibrated
from gaitprior.study.datasets.captures.landmarks import LANDMARKS, Layout
from gaitprior.study.datasets.captures.sets import SETS
from gaitprior.study.datasets.captures.steps import feet_n, known_span_s
from gaitprior.tracking.ground import STANDING_TIMES_S
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.measurements import Measurements, interpolated
from gaitprior.tracking.seats import by_sensor, ideal_readings, misfits
from gaitprior.tracking.sensors import readings_of
from gaitprior.tracking.solver import node_times_s
from gaitprior.tracking.stillness import standing_up

_RATE_HZ = 100
_TAN2022_SEGMENTS = {"WAIST": "pelvis", "CHEST": "torso"} | {
    f"{side.upper()}_{place}": f"{segment}_{side}"
    for side in "rl"
    for place, segment in {"THIGH": "femur", "SHANK": "tibia", "FOOT": "calcn"}.items()
}
_TAN2022_LAYOUT = Layout(
    {
        "asis": "{}IAS",
        "psis": "{}IPS",
        "knee": "{}FLE",
        "inner_knee": "{}FME",
        "ankle": "{}FAL",
        "inner_ankle": "{}TAM",
        "heel": "{}FCC",
        "second_metatarsal": "{}FM2",
        "fifth_metatarsal": "{}FM5",
        "shoulder": "{}AC",
    },
    {"femur_{}": ["{}TH", "{}FT"], "tibia_{}": ["{}SK", "{}TT"], "torso": ["SXS", "SJN", "CV7"]},
)
_TROCHANTERS_M = -0.082, -0.094  # ahead of and above the generic pelvis's origin
_LI2020_COUNTS_PER_G, _LI2020_COUNTS_PER_DEGPS = 4096, 32.8
_LI2020_LAGS_S = np.arange(-5, 6) / _RATE_HZ


class Worn(NamedTuple):
    """A stride or so. `measured` has all that was recorded; its angles are the optical ones."""

    model: Model
    measured: Measurements
    span_s: tuple[float, float]
    standing_up: Mapping[str, np.ndarray] = {}  # what each sensor read, if standing was recorded
    oriented: pd.DataFrame = pd.DataFrame()  # the readings that its quaternions alone give


def files_of(trial: str) -> list[str]:
    """A trial is `tan2022/PERSON/STEP`, `dorschky2019/P01/GAIT` or `li2020/PERSON/TRIAL`."""
    dataset, person, name = trial.split("/")
    if dataset == "li2020":
        own = [f"{name}_{part}" for part in ("imu.mat", "grf.csv", "markers.csv")]
        return [f"{dataset}/{person}/{file}" for file in (*own, "static_markers.csv")]
    return [
        f"{dataset}/" + ("example_data.h5" if dataset == "tan2022" else f"{person}_norm{name}.mat")
    ]


def load_worn(raw: Path, trial: str, generic: Model) -> Worn:
    dataset, person, name = trial.split("/")
    files = [raw / file for file in files_of(trial)]
    if dataset == "tan2022":
        return _tan2022(files[0], person, int(name), generic)
    return _li2020(files, generic) if dataset == "li2020" else _dorschky2019(files[0], generic)


def _tan2022(path: Path, person: str, step: int, generic: Model) -> Worn:
    """Eight sensors, markers, and the right foot's force on a treadmill."""
    with h5py.File(path) as file:
        data = pd.DataFrame(
            file[person][step], columns=json.loads(file.attrs["columns"]), dtype=float
        )
    data = data[data["AccelX_WAIST"] != 0]  # steps are padded with zeros
    data.index /= _RATE_HZ
    tables, turns = {}, {}
    for place, segment in _TAN2022_SEGMENTS.items():
        tables[segment, ACCELERATION] = data[[f"Accel{axis}_{place}" for axis in "XYZ"]]
        tables[segment, SPIN] = data[[f"Gyro{axis}_{place}" for axis in "XYZ"]] * np.radians(1)
        quaternions = data[[f"Quat{part}_{place}" for part in "1234"]]
        turns[segment, ORIENTATION] = quaternions.set_axis([*"wxyz"], axis=1)
    names = [name[:-2] for name in data.loc[:, "LFCC_X":"RAC_X"].columns]
    markers_m = (
        data[[f"{n}_{axis}" for n in names for axis in "YZX"]].set_axis(xyz(names), axis=1) / 1e3
    )
    markers_m = _with_pelvis_moved(markers_m, data["body height"].iloc[0] / stature_m(generic))
    mass_kg = data["body weight"].iloc[0]
    forces_bw = -data[[f"plate_2_force_{axis}" for axis in "yzx"]] / (mass_kg * g)
    forces_bw = forces_bw.set_axis(FORCES[:3], axis=1).reindex(columns=list(FORCES))
    span_s = 0.0, float(data.index[-1])
    stride_m = interpolated(markers_m, node_times_s(span_s, 50))
    model = calibrated(generic, _TAN2022_LAYOUT, stride_m)
    measured = Measurements(markers_m, forces_bw, readings_of(path, tables))
    worn = _with_angles(generic, model, mass_kg, measured, span_s)
    return worn._replace(oriented=readings_of(path, turns))


def _with_pelvis_moved(markers_m: pd.DataFrame, size: float) -> pd.DataFrame:
    """The pelvis's markers made way for a sensor's belt, and nobody was recorded standing.

    So they are moved to where, from the trochanters, a level pelvis has its landmarks.
    """
    means_m, moved_m = markers_m.mean(), markers_m.copy()
    for landmark in "asis", "psis":
        for i, axis in enumerate("xy"):
            own = [f"{name}_{axis}" for name in _TAN2022_LAYOUT.names(landmark)]
            above_m = means_m[own].mean() - means_m[[f"RFT_{axis}", f"LFT_{axis}"]].mean()
            moved_m[own] += size * (LANDMARKS[landmark][1][i] - _TROCHANTERS_M[i]) - above_m
    return moved_m


def _li2020(files: list[Path], generic: Model) -> Worn:
    """A sensor on each shank, markers on pelvis and legs, and two plates."""
    session, counts = SETS["li2020"].read(files[1:]), loadmat(files[0])
    assert session.standing_m is not None and session.mass_kg
    [walk], tables = session.walks, {}
    for side, name in {"r": "TrialRight", "l": "TrialLeft"}.items():
        own = pd.DataFrame(counts[name], np.arange(len(counts[name])) / _RATE_HZ)
        tables[f"tibia_{side}", ACCELERATION] = own.iloc[:, :3] * g / _LI2020_COUNTS_PER_G
        tables[f"tibia_{side}", SPIN] = own.iloc[:, 3:] * np.radians(1 / _LI2020_COUNTS_PER_DEGPS)
    standing_m = pd.DataFrame(dict(session.standing_m.median()), STANDING_TIMES_S)
    model = calibrated(generic, session.layout, standing_m)
    forces_bw = feet_n(walk).set_axis(FORCES, axis=1) / (session.mass_kg * g)
    measured = Measurements(walk.markers_m, forces_bw, readings_of(files[0], tables))
    worn = _with_angles(
        generic, model, session.mass_kg, measured, known_span_s(walk), _LI2020_LAGS_S
    )
    return worn._replace(standing_up=standing_up(files[0], measured.inertial, measured.sensors))


def _with_angles(
    generic: Model,
    marked: Model,
    mass_kg: float,
    measured: Measurements,
    span_s: tuple[float, float],
    lags_s: np.ndarray | None = None,
) -> Worn:
    """Add the markers' inverse kinematics. Of some lags, give the sensors that which fits it best.

    The body that is to be solved is the generic one at the person's leg length and mass.
    """
    length, time_s = leg_length_m(marked) / leg_length_m(generic), node_times_s(span_s, 50)
    model = scaled(generic, length=length, mass=mass_kg / generic.mass_kg)
    model = model.with_parts(markers=marked.markers)
    measured = measured.with_markers(marker.name for marker in marked.markers)
    positions = inverse_kinematics(marked, Measurements(measured.markers_m).at(time_s))
    readings = measured.inertial
    if lags_s is not None:
        ideal = ideal_readings(marked, positions, measured.sensors)

        def misfit(lag_s: float) -> float:
            spins = by_sensor(interpolated(readings.filter(like=SPIN), time_s + lag_s)).values()
            return sum(float(misfits(ideal[own.columns].to_numpy(), own)) for own in spins)

        readings = readings.set_axis(readings.index - min(lags_s, key=misfit))
    angles_rad = positions.drop(columns=list(model.root_coordinates))
    return Worn(
        model, Measurements(measured.markers_m, measured.forces_bw, readings, angles_rad), span_s
    )


def _dorschky2019(path: Path, generic: Model) -> Worn:
    """A mean stride of seven sensors, and of the right leg's sagittal angles and force."""
    record = matio.load_from_mat(path)["dataStruct"]
    variables = record["variables"][0, 0]
    kinds, names = (variables[column].str[0] for column in ("type", "name"))
    stride_s = variables["mean"][kinds == "dur"].item().item()

    def means(kind: str) -> pd.DataFrame:
        values = np.hstack(list(variables["mean"][kinds == kind]))
        time_s = stride_s * np.arange(len(values) + 1) / len(values)
        return pd.DataFrame(np.vstack([values, values[0]]), time_s, names[kinds == kind], float)

    def vectors() -> Iterator[tuple[tuple[str, str], pd.DataFrame]]:
        for kind, table in (ACCELERATION, means("acc")), (SPIN, means("gyro")):
            for name in table.columns.unique():
                yield (name.replace("foot", "calcn"), kind), table.loc[:, table.columns == name]

    height_m, mass_kg = (record[f"participant{size}"][0, 0].item() for size in ("Height", "Mass"))
    forces_bw = means("GRF").rename(columns=str.lower).reindex(columns=list(FORCES))
    readings = readings_of(path, dict(vectors()))
    measured = Measurements(forces_bw=forces_bw, inertial=readings, angles_rad=means("angle"))
    model = scale_model(generic, height_m=height_m, mass_kg=mass_kg)
    return Worn(model, measured, (0.0, stride_s))
