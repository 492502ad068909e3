"""From markers and plates to the corpus."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gaitprior.body.points import default_pose, markers_m
from gaitprior.body.scaling import scaled
from gaitprior.data.download import fetch_all
from gaitprior.data.settings import CorpusSettings
from gaitprior.data.sources import load_sources
from gaitprior.study.datasets.captures.calibration import calibrated
from gaitprior.study.datasets.captures.landmarks import Layout
from gaitprior.study.datasets.captures.sets import HELD_OUT, Walk, people, read_session
from gaitprior.study.datasets.captures.steps import feet_n, known_span_s, solve_person
from gaitprior.study.steps.data import held_out_corpus
from gaitprior.tracking.ground import STANDING_TIMES_S
from gaitprior.tracking.kinematics import inverse_kinematics
from gaitprior.tracking.measurements import Measurements

SOURCES = load_sources(Path(__file__).parents[3] / "config")
LEGS = "asis", "psis", "knee", "inner_knee", "ankle", "inner_ankle", "heel", "second_metatarsal"


def test_the_angles_do_not_depend_on_size_or_on_how_high_a_laboratory_puts_its_markers(
    shipped_walk,
):
    generic, layout = shipped_walk.model, Layout({name: "{}" + name for name in LEGS}, {})
    raised_m = {"heel": 0.04, "psis": -0.03}  # they would turn the foot by 10° and the pelvis by 9°
    worn = [
        marker.model_copy(update={"location_m": (x, y + raised_m.get(marker.name[1:], 0), z)})
        for marker in layout.markers
        for x, y, z in [marker.location_m]
    ]
    person = scaled(generic.with_parts(markers=worn), length=0.85, mass=1)
    standing_m = markers_m(person, default_pose(person)).iloc[0]
    body = calibrated(generic, layout, pd.DataFrame(dict(standing_m), STANDING_TIMES_S))

    truth = shipped_walk.positions
    found = inverse_kinematics(body, Measurements(markers_m(person, truth)))
    errors_deg = np.degrees(found - truth).filter(regex="tilt|hip_flexion|knee|ankle")
    assert errors_deg.abs().mean().max() < 1


@pytest.mark.parametrize(("first_s", "expected_s"), [(0, (0.3, 1.7)), (0.45, (0.45, 1.7))])
def test_forces_are_known_while_no_foot_is_beside_the_plates(first_s, expected_s):
    time_s = np.arange(first_s, 2, 0.001)
    plates = [
        pd.DataFrame(np.outer((time_s > s) & (time_s < s + 0.6), [0, 700, 0]), time_s)
        for s in (0.2, 0.7, 1.2)
    ]
    walk = Walk("walk", pd.DataFrame(), plates, "lrl")
    assert known_span_s(walk) == pytest.approx(expected_s, abs=0.003)
    stance_s = (feet_n(walk).filter(like="_vy") > 0).sum() / 1000
    assert stance_s.tolist() == pytest.approx([0.6, 1.4 - max(first_s, 0.2)], abs=0.003)


def test_each_person_either_trains_or_is_held_out():
    training, held_out = people(SOURCES), people(SOURCES, held_out=True)
    assert (len(training), tuple(held_out)) == (21, HELD_OUT)
    assert {SOURCES.datasets[name.split("/")[0]].role for name in training} == {"training"}
    files = [file for own in (training | held_out).values() for file in own]
    assert len(files) == len({*files})


def fetched(person, folder):
    files = people(SOURCES)[person]
    fetch_all(map(SOURCES.file, files), folder)
    return files


def test_exchanged_labels_are_mended(mirror, tmp_path):
    person = "vanderzee2022/p6"
    (walk,) = read_session(person, fetched(person, tmp_path), tmp_path).walks
    for name in "AC", "EP", "WR", "ASI":
        assert (walk.markers_m[f"R{name}_z"] > walk.markers_m[f"L{name}_z"]).all()


def test_a_persons_files_become_a_corpus_of_usual_walking(mirror, tmp_path, shipped_walk):
    person = "horst2019/S01"
    sheet = tmp_path / "kinematics" / person / "trials.csv"
    solve_person(sheet, person, fetched(person, tmp_path), tmp_path, shipped_walk.model)
    corpus, report = held_out_corpus([sheet], CorpusSettings())
    assert corpus.people == (person,)
    assert report["with_forces_s"].tolist() == pytest.approx([0.97, 0.97], abs=0.02)
    assert report["speed_mps"].tolist() == pytest.approx([1.4, 1.4], abs=0.03)
    degrees = np.degrees(corpus.signals)
    assert 50 < degrees["knee_flexion_r"].max() < 70
    assert abs(degrees["ankle_angle_r"].mean()) < 5
    assert degrees["pro_sup_r"].isna().all()
    assert degrees["elbow_flex_r"].notna().all()
