"""The public recordings and our own solutions, as examples for the learned inverse dynamics."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.constants import g
from scipy.spatial.transform import Rotation

from gaitprior.analysis.cycle import sampled
from gaitprior.analysis.summary import gait_of
from gaitprior.base.channels import SIDES
from gaitprior.body.model import Model
from gaitprior.data.filtering import stances
from gaitprior.data.inference import KNEES
from gaitprior.data.lab_sheet import Loaded
from gaitprior.data.recording import load_recording
from gaitprior.data.settings import RUNNERS, CorpusSettings
from gaitprior.data.trials import Trial, read_trials
from gaitprior.formats.c3d import read_force_plates
from gaitprior.formats.read import read_angles
from gaitprior.formats.table import xyz
from gaitprior.inverse.body import TRANSLATIONS, Body, body_of
from gaitprior.inverse.examples import WRENCHES, Example, measured_example
from gaitprior.inverse.motion import positions_of, sized
from gaitprior.ocp.solution import Solution
from gaitprior.study.datasets import fukuchi2017
from gaitprior.study.datasets.captures.steps import folder_of
from gaitprior.study.experiments.inverse_dynamics.people import TEST, role_of

# The scaled models that are public, by the data set and person that they belong to.
MODELS = {
    ("arnold2013", "stanford2013/subject01"): "arnold2013/subject01_final.osim",
    ("fukuchi2017", RUNNERS[0]): "fukuchi2017/RBDS002/RBDS002_complex.osim",
    ("hamner2010", "hamner2010/subject02"): "hamner2010/subject02_scaled.osim",
    ("hamner2013", "stanford2013/subject01"): "hamner2013/subject01/subject01_adjusted_scaled.osim",
    ("opencap2023", "opencap2023/subject4"): "opencap2023/optimized_scale_and_markers.osim",
    ("opensim_examples", "opensim_examples/rajagopal"): (
        "opensim_examples/rajagopal/subject_walk_scaled.osim"
    ),
    ("schreiber2019", "schreiber2019/2014001"): "schreiber2019/2014001_scaledModelAdjusted.osim",
    ("uhlrich2022", "uhlrich2022/Subject1"): "uhlrich2022/Rajagopal_scaled_Sub1_gasAvoid.osim",
}
RUNNER = Trial(
    dataset="hamner2010",
    person="hamner2010/subject02",
    gait="run",
    speed_mps=3.96,
    mass_from_grf_kg=65.9,
    angle_file="hamner2010/subject02_running_ik.mot",
    knee_flexion_sign=-1,
    force_file="hamner2010/subject02_running_grf.mot",
    right_force=("ground_force_v",),
    left_force=("1_ground_force_v",),
    valid_s=(0.0, 10.0),
)
_CYCLES = 3


def model_file(trial: str, person: str) -> str | None:
    """The person's own model for this trial, if it is public."""
    return MODELS.get((trial.partition("/")[0], person))


def usable_trials(sheet: Path) -> list[Trial]:
    fastest_mps = CorpusSettings().max_speed_mps
    return [
        t for t in read_trials(sheet) if t.force_file and not t.drop and t.speed_mps < fastest_mps
    ]


class Recordings(NamedTuple):
    """Where the measured trials are."""

    raw: Path
    sheet: Path  # of the public files in `raw`
    solved: list[Path]  # the sheets of the people whose angles come from our own inverse kinematics
    models: dict[str, Model]  # by the files of `MODELS`


def public_files(sheet: Path) -> list[str]:
    """All that `measured` reads in the folder of the public data."""
    runs = [
        fukuchi2017.trial_files(p, v) for p in TEST if p in RUNNERS for v in fukuchi2017.SPEEDS_MPS
    ]
    trials = [trial.files for trial in (*usable_trials(sheet), RUNNER)]
    return [*MODELS.values(), *chain(*runs, *trials)]


def measured(recordings: Recordings, role: str) -> Iterator[Example]:
    """The examples of the people whose `role_of` this is."""
    raw, sheet, solved, models = recordings
    sheets = {sheet: raw} | {own: folder_of(own) for own in solved}
    bodies = {key: body_of(models[file]) for key, file in MODELS.items()}

    def body(dataset: str, person: str, knee_flexion_sign: int) -> tuple[Body | None, bool]:
        """Their own, or else another's from the same set, and so from the same generic model."""
        alike = (
            own
            for (its_set, _), own in bodies.items()
            if its_set == dataset
            and own.skeleton.coordinate[KNEES[0]].flexion_sign == knee_flexion_sign
        )
        own = bodies.get((dataset, person))
        return own or next(alike, None), own is not None

    trials = [(trial, folder) for sheet, folder in sheets.items() for trial in usable_trials(sheet)]
    for trial, folder in [*trials, (RUNNER, raw)]:
        if role_of(trial.person) == role:
            loaded = Loaded(trial, load_recording(trial, folder, CorpusSettings()), {}, [])
            own, is_theirs = body(trial.dataset, trial.person, trial.knee_flexion_sign)
            yield measured_example(loaded, folder, own, is_theirs=is_theirs)
    for person in (runner for runner in RUNNERS if role_of(runner) == role):
        own = bodies["fukuchi2017", RUNNERS[0]]
        for speed_mps in fukuchi2017.SPEEDS_MPS:
            yield _on_one_plate(raw, person, speed_mps, own, is_theirs=person == RUNNERS[0])


def _on_one_plate(
    raw: Path, person: str, speed_mps: float, own: Body, *, is_theirs: bool
) -> Example:
    """A run of Fukuchi et al. 2017. Each stance is that of the straighter leg."""
    angle_file, force_file = fukuchi2017.trial_files(person, speed_mps)
    positions = positions_of(read_angles(raw / angle_file).data, own.skeleton, raw / angle_file)
    plate = read_force_plates(raw / force_file).data.set_index("time")
    weight_n = plate["plate1_force_y"].mean()
    plate = plate.loc[positions.index[0] : positions.index[-1]].fillna(0)
    force, centre = (plate[xyz([f"plate1_{kind}"])].to_numpy() for kind in ("force", "cop"))
    knees = np.column_stack([np.interp(plate.index, positions.index, positions[k]) for k in KNEES])
    feet, both = np.zeros((len(plate), 2, 6)), np.hstack([force, np.cross(centre, force)])
    for stance in stances(force[:, 1] / weight_n):
        feet[stance, np.argmin(force[stance, 1] @ knees[stance])] = both[stance]
    size = own.size if is_theirs else sized(positions, own.skeleton, raw / angle_file)
    return Example(
        angle_file.removesuffix(".mot"),
        person,
        "run",
        Body(own.skeleton, size, weight_n / g),
        positions,
        pd.DataFrame(feet.reshape(len(plate), -1), plate.index, WRENCHES),
        pd.Series(True, positions.index),
    )


def simulated(name: str, solution: Solution) -> Example:
    """Some cycles on a treadmill, which is tilted if the ground was. A load counts as body mass."""
    cycle, body = sampled(solution), body_of(solution.model)
    time_s = np.concatenate([cycle.index + turn * solution.stride_s for turn in range(_CYCLES)])
    cycles = pd.concat([cycle] * _CYCLES).set_axis(pd.Index(time_s))
    level = Rotation.from_euler("z", np.arctan(solution.scenario.slope_percent / 100))

    names = list(body.skeleton.coordinate)
    positions = cycles[[f"position/{name}" for name in names]].set_axis(names, axis=1)
    turns = ["pelvis_rotation", "pelvis_obliquity", "pelvis_tilt"]
    pelvis = Rotation.from_euler("YXZ", np.array(positions[turns]))
    positions[turns] = (level * pelvis).as_euler("YXZ")
    positions[list(TRANSLATIONS)] = level.apply(np.array(positions[list(TRANSLATIONS)]))
    vectors = [
        level.apply(np.array(cycles[[f"ground_{kind}/{axis}_{side}" for axis in "xyz"]]))
        for side in SIDES
        for kind in ("force", "moment")
    ]
    wrenches = pd.DataFrame(np.hstack(vectors), time_s, WRENCHES)
    mass_kg = (wrenches["force_r_y"] + wrenches["force_l_y"]).mean() / solution.model.gravity_mps2
    body, known = Body(body.skeleton, body.size, mass_kg), pd.Series(True, time_s)
    return Example(name, f"simulated/{name}", gait_of(solution), body, positions, wrenches, known)
