import numpy as np
import pytest

from gaitprior import InputError
from gaitprior.fitting.exam import read_exam
from gaitprior.fitting.parameters import with_ranges


@pytest.fixture
def exam(tmp_path, shipped_walk):
    def read(text):
        (tmp_path / "exam.csv").write_text(text, encoding="utf-8")
        return read_exam(tmp_path / "exam.csv", shipped_walk.model)

    return read


def test_grades_torques_and_ranges_become_factors(exam):
    factors = exam(
        "Ann's exam\nTest;Right;Left\nKnee extension grade;3;4+\nplantarflexion_nm;40,5;81\n"
        "popliteal_deg;−70;25\ndorsiflexion_knee_straight_deg;-10°;\n"
    ).factors
    assert factors["quadriceps_r.strength"] == 0.5
    assert factors["quadriceps_l.strength"] == pytest.approx(0.8)
    assert 0.15 < factors["triceps_surae_r.strength"] < 0.3
    assert factors["triceps_surae_l.strength"] == pytest.approx(
        2 * factors["triceps_surae_r.strength"], rel=0.01
    )
    assert factors["hamstrings_l.fibre_length"] == pytest.approx(1)
    assert 0.7 < factors["hamstrings_r.fibre_length"] < 0.9
    assert 0.6 < factors["triceps_surae_r.fibre_length"] < 0.8
    assert "triceps_surae_l.fibre_length" not in factors


def test_a_knee_stops_where_the_exam_says_unless_the_gait_passes_that(exam, shipped_walk):
    stops = exam("test,right,left\nknee_extension_deg,-10,-40\n").stops_rad
    crouch = shipped_walk.nodes.filter(like="position/knee").clip(upper=np.radians(-25))
    knees = with_ranges(shipped_walk.model, crouch, stops).coordinate
    assert np.degrees(knees["knee_angle_r"].passive_limits[1]) == pytest.approx(-10)
    assert np.degrees(knees["knee_angle_l"].passive_limits[1]) == pytest.approx(-22)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("test,right,left\npoplitel_deg,1,2\n", "line 2: unknown test .* 'popliteal_deg'"),
        ("test,right,left\nknee_flexion_grade,7,2\n", "line 2: knee_flexion_grade: 7 is outside"),
        ("test,right,left\npopliteal_deg,tight,2\n", "line 2: popliteal_deg: 'tight' is not a"),
        ("test,right,left\npopliteal_deg,1,2\npopliteal_deg,3,\n", "line 3: .* given twice"),
        ("test,value\npopliteal_deg,1\n", "line 1: expected the columns test, right and left"),
    ],
)
def test_a_mistake_is_named(exam, text, message):
    with pytest.raises(InputError, match=f"exam.csv: {message}"):
        exam(text)
