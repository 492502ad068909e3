"""Force files, shared out between the feet of a known walk."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from gaitprior import InputError
from gaitprior.formats.mot import write_mot
from gaitprior.tracking.axes import turned
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.plates import foot_forces, read_plates

CENTRES = [f"ground_force_p{axis}" for axis in "xyz"]
SPOILT = {
    "absent": lambda plate: plate.drop(columns=CENTRES),
    "zero": lambda plate: plate.assign(**dict.fromkeys(CENTRES, 0.0)),
    "empty": lambda plate: plate.assign(**dict.fromkeys(CENTRES, np.nan)),
    "constant": lambda plate: plate.assign(**dict.fromkeys(CENTRES, 0.3)),
    "mm": lambda plate: plate * [1, 1, 1, 1000, 1000, 1000],
    "cm": lambda plate: plate * [1, 1, 1, 100, 100, 100],
    "no height": lambda plate: plate.drop(columns=CENTRES[1]),
    "backwards": lambda plate: plate.iloc[:, ::-1],
    "as it is": lambda plate: plate,
}


@pytest.fixture
def shared_out(model, truth, tmp_path):
    def share(*plates, frames=slice(None)):
        table = pd.concat(plates, axis=1).iloc[frames]
        write_mot(tmp_path / "grf.mot", table.reset_index(), name="grf", in_degrees=False)
        found = read_plates(tmp_path / "grf.mot", np.eye(3), (0, 2))
        forces_bw, warnings = foot_forces(found, model, truth.positions.iloc[frames], 0)
        return forces_bw.set_axis(table.index), [*found.warnings, *warnings]

    return share


def plate(truth, side):
    names = [f"ground_force_{side}_{kind}{axis}" for kind in "vp" for axis in "xyz"]
    return truth.loads[names].rename(columns=lambda name: name.replace(f"_{side}_", "_"))


def under_both_feet(truth):
    right, left = plate(truth, "r"), plate(truth, "l")
    both = right + left
    share = right["ground_force_vy"] / both["ground_force_vy"]
    both[CENTRES] = (right.mul(share, axis=0) + left.mul(1 - share, axis=0))[CENTRES]
    return both


def largest_error_bw(forces_bw, truth):
    return np.nan_to_num((forces_bw - truth.forces_bw).abs()).max()


@pytest.mark.parametrize("order", ["rl", "lr"])
def test_plates_of_one_name_go_to_their_feet_in_either_order(truth, shared_out, order):
    forces_bw, warnings = shared_out(*(plate(truth, side) for side in order))
    np.testing.assert_allclose(forces_bw, truth.forces_bw[forces_bw.columns], atol=0.035)
    assert not any("estimated" in warning for warning in warnings)


@pytest.mark.parametrize("spoil", SPOILT.values(), ids=list(SPOILT))
def test_the_forces_are_the_same_whatever_the_centre_of_pressure(truth, shared_out, spoil):
    forces_bw, warnings = shared_out(*(spoil(plate(truth, s)).add_prefix(f"{s}_") for s in "lr"))
    assert largest_error_bw(forces_bw, truth) < 0.035
    assert forces_bw[:-1].notna().all(axis=None)  # the last sample is a glimpse of a landing
    assert not any("estimated" in warning or "metres" in warning for warning in warnings)


def test_opensims_export_of_a_c3d_file_is_read(truth, shared_out):
    table = pd.concat([SPOILT["mm"](plate(truth, side)) for side in "lr"], axis=1)
    table.columns = [f"{kind}{n}_{axis}" for n in "12" for kind in "fp" for axis in "123"]
    forces_bw, warnings = shared_out(table)
    np.testing.assert_allclose(forces_bw, truth.forces_bw[forces_bw.columns], atol=0.035)
    assert warnings == []


@pytest.mark.parametrize("centre", ["absent", "as it is"])
@pytest.mark.parametrize("layout", ["two plates", "one plate"])
def test_no_cut_gives_a_stance_to_the_wrong_foot(truth, shared_out, layout, centre):
    plates = [plate(truth, s) for s in "rl"] if layout == "two plates" else [under_both_feet(truth)]
    known = []
    for first in range(0, 80, 4):
        forces_bw, _ = shared_out(*map(SPOILT[centre], plates), frames=slice(first, first + 22))
        assert largest_error_bw(forces_bw, truth) < 0.1, first
        known.append(forces_bw.notna().mean(axis=None))
    assert np.mean(known) > (0.95 if layout == "two plates" else 0.3)


def test_a_force_is_known_up_to_the_ends_of_its_record_and_no_farther():
    ramp = pd.DataFrame({"grf_y_r": np.linspace(0, 1, 101)}, np.linspace(0, 1, 101))
    at_nodes = Measurements(forces_bw=ramp).at(time_s := np.arange(-1, 52) / 50).forces_bw
    np.testing.assert_allclose(at_nodes["grf_y_r"], [np.nan, *time_s[1:-1], np.nan], atol=0.004)


def test_a_step_beside_the_plates_is_unknown_and_not_zero(truth, shared_out):
    forces_bw, warnings = shared_out(plate(truth, "r"))
    assert forces_bw["grf_y_l"][truth.forces_bw["grf_y_l"] > 0.5].isna().all()
    assert forces_bw["grf_y_r"].notna().all()
    assert "left foot is off the plates" in warnings[0]


@pytest.mark.parametrize("centre", ["absent", "as it is"])
def test_a_plate_under_both_feet_is_not_given_to_one(truth, shared_out, centre):
    forces_bw, warnings = shared_out(SPOILT[centre](under_both_feet(truth)))
    assert forces_bw.isna().all(axis=None)
    assert "not under one foot alone" in warnings[0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p: turned(p, Rotation.from_euler("x", np.pi / 2).as_matrix()), "not point up"),
        (lambda p: p.drop(columns="ground_force_vz"), "ground_force_vx has no column for z"),
        (lambda p: p.set_axis(list("abcdef"), axis=1), "no column is named like a force"),
    ],
)
def test_forces_that_cannot_be_used_are_refused(truth, shared_out, spoil, message):
    with pytest.raises(InputError, match=rf"grf\.mot: .*{message}"):
        shared_out(spoil(plate(truth, "r")))
