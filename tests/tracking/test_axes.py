import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gaitprior import InputError, assets, reconstruct
from gaitprior.body.points import markers_m
from gaitprior.formats.table import xyz
from gaitprior.tracking.axes import turned, upright

TURNS = st.sampled_from(list(Rotation.create_group("O").as_matrix().round()))
PELVIS = ["RASI", "LASI", "RPSI", "LPSI"]
LEGS = [side + name for side in "RL" for name in ("KNE", "ANK", "HEEL", "TOE")]
SETS = [PELVIS, LEGS, [*PELVIS, *LEGS], [*PELVIS, *LEGS, "STRN", "T10", "RSHO", "LSHO"]]


@settings(max_examples=40)
@given(turn=TURNS, names=st.sampled_from(SETS), first=st.integers(0, 80), skew=st.integers(-25, 25))
def test_any_laboratory_axes_are_undone_on_a_short_span(model, truth, turn, names, first, skew):
    askew = Rotation.from_euler("y", skew, degrees=True).as_matrix()
    seen_m = turned(truth.markers_m[xyz(names)].iloc[first : first + 20 : 2], turn @ askew)
    np.testing.assert_array_equal(upright(model, seen_m) @ turn, np.eye(3))


@settings(max_examples=20)
@given(turn=TURNS, names=st.sampled_from(SETS), first=st.integers(0, 80))
def test_left_handed_axes_are_refused(model, truth, turn, names, first):
    with pytest.raises(InputError, match="mirrored"):
        upright(model, turned(truth.markers_m[xyz(names)].iloc[first : first + 20 : 2], -turn))


@pytest.mark.parametrize("motion", ["positions", "on_treadmill"])
def test_without_a_front_and_a_back_a_mirror_image_goes_backwards(model, truth, motion):
    names = ["RSHO", "LSHO", "RASI", "LASI", "RANK", "LANK"]
    seen_m = markers_m(model, getattr(truth, motion))[xyz(names)]
    np.testing.assert_array_equal(upright(model, seen_m), np.eye(3))
    with pytest.raises(InputError, match="mirrored"):
        upright(model, turned(seen_m, np.diag([1, 1, -1])))


@pytest.mark.parametrize("names", [SETS[-1], LEGS, ["RASI", "LASI"]])
def test_left_and_right_exchanged_are_refused(truth, write_trc, tmp_path, names):
    def exchanged(column):
        return {"R": "L", "L": "R"}.get(column[0], column[0]) + column[1:]

    seen_m = truth.markers_m[xyz(SETS[-1])].rename(columns={c: exchanged(c) for c in xyz(names)})
    with pytest.raises(InputError, match=r"a\.trc: .*left and right are exchanged"):
        reconstruct(write_trc(tmp_path / "a.trc", seen_m), model=assets.MODEL)
