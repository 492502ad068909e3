import re

import numpy as np
import pandas as pd
import pytest

from gaitprior.base.errors import InputError
from gaitprior.data.lab_sheet import sheet_outcomes
from gaitprior.data.settings import CorpusSettings


@pytest.fixture
def read(lab):
    """One trial, from a sheet that has its files and these cells alone."""

    def read(angles, forces=None, **cells):
        lab.write("a.mot", angles)
        if forces is not None:
            lab.write("f.mot", forces)
            cells["force_file"] = "f.mot"
        pd.DataFrame([{"person": "ann", "angle_file": "a.mot"} | cells]).to_csv(
            lab.sheet, index=False
        )
        [outcome] = sheet_outcomes(lab.sheet, lab.folder, CorpusSettings())
        return outcome

    return read


def repeated_left_first(forces):
    return forces.iloc[:, [3, 4, 5, 0, 1, 2]].rename(columns=lambda name: "ground" + name[1:])


def misleading_names(forces):
    return forces.set_axis(forces.columns[[3, 4, 5, 0, 1, 2]], axis=1)


def as_opensim_exports_a_c3d(forces):
    return forces.set_axis([f"f{plate}_{axis}" for plate in "12" for axis in "123"], axis=1)


def axes_backwards(forces):
    return forces.iloc[:, ::-1]


@pytest.mark.parametrize(("duty", "gait"), [(0.6, "walk"), (0.35, "run")])
@pytest.mark.parametrize(
    "export", [repeated_left_first, misleading_names, as_opensim_exports_a_c3d, axes_backwards]
)
def test_inferred_cells_give_the_full_sheets_signals(lab, read, overground, export, duty, gait):
    angles, forces = overground(duty).values()
    lab.add(angles, forces, gait=gait)
    expected = lab.build()[0].signals
    angles[["knee_angle_r", "knee_angle_l"]] *= -1
    signals, row = read(angles, export(forces))
    assert (row["gait"], row["speed_mps"]) == (gait, 1.2) and row["with_forces_s"] > 2.5
    np.testing.assert_allclose(signals, expected.mask(signals.isna().to_numpy()), atol=0.01)


def test_repeated_columns_beside_the_angles_can_be_named(read, overground):
    angles, forces = overground().values()
    both = pd.concat([angles, repeated_left_first(forces)], axis=1)
    assert "right_force ground_force_v_2; left_force ground_force_v;" in read(both).row["inferred"]
    right = read(both, right_force="ground_force_v_2", left_force="ground_force_v")
    wrong = read(both, right_force="ground_force_v", left_force="ground_force_v_2")
    assert right.row["with_forces_s"] == 3.01
    assert wrong.row["why_dropped"].startswith("the feet are swapped")


def test_forces_count_only_while_the_plates_bear_the_whole_body(read, overground):
    angles, forces = overground().values()
    forces.loc[(forces.index < 1) | (forces.index > 1.6), forces.columns[:3]] = 0
    forces.loc[(forces.index < 1.5) | (forces.index > 2.1), forces.columns[3:]] = 0
    signals, row = read(angles, forces, mass_kg=70)
    known_s = signals["grf_y_r"].dropna().index
    assert 1.1 <= known_s[0] < 1.25 and 1.85 < known_s[-1] <= 2 and row["kept_s"] == 3.01


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda a, f: (a.assign(pelvis_tx=0), f), "give speed_mps: .* treadmill"),
        (lambda a, f: (a.assign(pelvis_tx=2 * a.index), None), "give gait: "),
        (lambda a, f: (a, f.set_axis(f.index + 9)), "give force_shift_s: "),
        (lambda a, f: (a, f * [1, -1, 1, 1, -1, 1]), "give force_axes: "),
        (lambda a, f: (a, f.iloc[:, :3] + f.iloc[:, 3:].to_numpy()), "must bear one foot"),
        (lambda a, f: (a, f.set_axis(list("abcdef"), axis=1)), "give right_force and left_force"),
        (lambda a, f: (a, f / 1000), "they must be in newtons"),
    ],
)
def test_what_the_signals_do_not_tell_is_asked_for(read, overground, change, message):
    with pytest.raises(InputError, match=f"trials.csv: line 2: .*{message}"):
        read(*change(*overground().values()))


def test_the_tail_of_a_stance_is_not_given_to_the_foot_that_is_about_to_land(read, overground):
    angles, forces = (table.loc[0.35:] for table in overground().values())
    is_tail = forces.index < 0.6
    tail = forces.filter(like="r_force").mul(is_tail, axis=0).add_prefix("first_")
    forces.loc[is_tail, forces.columns[:3]] = 0
    inferred = read(angles, forces.join(tail)).row["inferred"]
    assert re.search("right_force [^;]*first_r_force_v", inferred)


def test_a_validation_set_is_refused(read, overground):
    with pytest.raises(InputError, match="bovi2011 is kept for validation"):
        read(*overground().values(), dataset="bovi2011")
