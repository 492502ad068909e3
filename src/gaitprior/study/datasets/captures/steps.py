"""From a person's markers and forces to a sheet of trials with joint angles."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from gaitprior.base.channels import PELVIS_ANGLES, SIDES
from gaitprior.base.storage import write_table, write_text
from gaitprior.body.model import Model
from gaitprior.body.points import marker_errors_mm, points_m
from gaitprior.data.filtering import NOISE_FLOOR_BW
from gaitprior.data.inference import borne_mass_kg
from gaitprior.data.trials import Span
from gaitprior.formats.mot import mot_text
from gaitprior.formats.table import xyz
from gaitprior.study.datasets.captures.calibration import calibrated
from gaitprior.study.datasets.captures.sets import OUT_OF_STEP, Session, Walk, read_session
from gaitprior.tracking.ground import STANDING_TIMES_S
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.measurements import Measurements, interpolated

RATE_HZ = 50  # four times the corpus's cut-off
MAX_MISS_MM = 20.0  # RMS. Skin leaves half of this, and one exchange of labels more
_MARGIN_S = 0.06  # solved beyond the span that is kept, where the markers allow
_CALIBRATION_S = 2.5  # two strides


def solve_person(out: Path, person: str, files: list[str], raw: Path, model: Model) -> None:
    """Write a sheet of a person's trials, and beside it the angles and forces of each.

    The sheet's paths start at `folder_of(out)`.
    """
    session = read_session(person, files, raw)
    body, rows = calibrated(model, session.layout, _calibration_frames_m(session)), []
    spans_s = [known_span_s(walk) for walk in session.walks]
    feet = [feet_n(walk) for walk in session.walks]
    vertical_n = [f.loc[a:b].filter(like="_vy") for f, (a, b) in zip(feet, spans_s, strict=True)]
    mass_kg = session.mass_kg or np.mean([borne_mass_kg(own, "walk") for own in vertical_n])
    for walk, span_s, forces in zip(session.walks, spans_s, feet, strict=True):
        worn = walk.markers_m.filter(xyz(marker.name for marker in body.markers))
        seen = Measurements(_at_nodes(worn, span_s[0] - _MARGIN_S, span_s[1] + _MARGIN_S))
        positions = inverse_kinematics(body, seen)
        miss_mm = np.sqrt(np.nanmean(marker_errors_mm(body, positions, seen.markers_m) ** 2))
        for kind, table in ("ik", _angles(body, positions)), ("grf", forces):
            text = mot_text(table.reset_index(names="time"), name=walk.name, in_degrees=False)
            write_text(out.with_name(f"{walk.name}_{kind}.mot"), text)
        travel_mps = np.polyfit(positions.index, positions[body.root_translation(0)], 1)[0]
        rows.append(
            {
                "dataset": person.partition("/")[0],
                "person": person,
                "gait": "walk",
                "speed_mps": walk.belt_mps or round(travel_mps, 2),
                "mass_from_grf_kg": round(mass_kg, 1),
                "angle_file": f"{person}/{walk.name}_ik.mot",
                "knee_flexion_sign": body.coordinate["knee_angle_r"].flexion_sign,
                "force_file": f"{person}/{walk.name}_grf.mot",
                "right_force": "ground_force_r_v",
                "left_force": "ground_force_l_v",
                "valid_s": "{:.3f}:{:.3f}".format(*span_s),
                "mask": "arm_rot_r arm_rot_l",  # two markers on a nearly straight arm leave it free
                "drop": _fault(person, miss_mm),
                "note": f"markers missed by {miss_mm:.0f} mm RMS",
            }
        )
    write_table(out, pd.DataFrame(rows))


def folder_of(sheet: Path) -> Path:
    """Where the paths of a person's sheet, FOLDER/SET/PERSON/trials.csv, start."""
    return sheet.parents[2]


def feet_n(walk: Walk) -> pd.DataFrame:
    """The force on each foot, by time."""
    columns = [f"ground_force_{side}_v{axis}" for side in SIDES for axis in "xyz"]
    on_plates = list(zip(walk.plates_n, walk.sides, strict=True))
    feet = [sum(plate.to_numpy() for plate, own in on_plates if own == side) for side in SIDES]
    return pd.DataFrame(np.hstack(feet), walk.plates_n[0].index, columns)


def known_span_s(walk: Walk) -> Span:
    """When the plates bear the whole body.

    Overground, a foot is beside them for one double support after the first strike, and for one
    before the last toe-off. A record may also start later, in single support.
    """
    time_s = walk.plates_n[0].index
    if walk.belt_mps:
        return time_s[0], time_s[-1]
    vertical_n = [plate.iloc[:, 1] for plate in walk.plates_n]
    first_s, second_s, *_ = loaded_s = [time_s[n > NOISE_FLOOR_BW * n.max()] for n in vertical_n]
    double_support_s = first_s[-1] - second_s[0]
    start_s = first_s[0] + double_support_s if first_s[0] > time_s[0] else time_s[0]
    return start_s, loaded_s[-1][-1] - double_support_s


def _fault(person: str, miss_mm: float) -> str:
    if person in OUT_OF_STEP:
        return "the plates lag the markers"
    return "" if miss_mm <= MAX_MISS_MM else "the markers fit no body"


def _calibration_frames_m(session: Session) -> pd.DataFrame:
    if session.standing_m is not None:
        return pd.DataFrame(dict(session.standing_m.median().dropna()), STANDING_TIMES_S)
    start_s, end_s = known_span_s(walk := session.walks[0])
    return _at_nodes(walk.markers_m, start_s, min(end_s, start_s + _CALIBRATION_S))


def _at_nodes(markers_m: pd.DataFrame, start_s: float, end_s: float) -> pd.DataFrame:
    in_view_s = markers_m.dropna(how="all").index
    time_s = np.arange(max(start_s, in_view_s[0]), min(end_s, in_view_s[-1]), 1 / RATE_HZ)
    return interpolated(markers_m, time_s).dropna(axis=1, how="all")


def _angles(body: Model, positions: pd.DataFrame) -> pd.DataFrame:
    """The angles that the markers determine, as OpenSim's usual models name them.

    Those models turn the pelvis about its axes in another order than ours.
    """
    corners = [("pelvis", place) for place in ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1))]
    origin_m, tips_m = np.split(points_m(body, positions, corners), [1], axis=1)
    pelvis = Rotation.from_matrix((tips_m - origin_m).transpose(0, 2, 1)).as_euler("ZXY")
    marked = {marker.segment for marker in body.markers}
    joints = {m.coordinate for s in body.segments if s.name in marked for m in s.joint}
    if "radius_r" in marked:  # one marker on the wrist shows the elbow, but not the forearm's turn
        joints = joints - {"pro_sup_r", "pro_sup_l"} | {"elbow_flex_r", "elbow_flex_l"}
    ankles = {"ankle_angle_r", "ankle_angle_l"}  # the foot's markers are beyond the talus
    known = positions[[name for name in body.coordinate if name in joints | ankles]]
    known = known.drop(columns=list(body.root_coordinates)).join(positions[body.root_translations])
    return known.assign(**dict(zip(PELVIS_ANGLES, pelvis.T, strict=True)))
