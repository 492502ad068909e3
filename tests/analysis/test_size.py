from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from gaitprior.analysis.cycle import measured_cycle, pelvis_angles
from gaitprior.analysis.size import leg_length_m, reference_for
from gaitprior.analysis.summary import cadence_error_percent
from gaitprior.base.channels import PELVIS_ANGLES
from gaitprior.base.storage import load_arrays, save_arrays
from gaitprior.data.references import Stride, load_references, pool, save_references


def band(speed_mps, stride_s, length_m):
    cycle = pd.DataFrame({"grf_y_r": np.full(100, speed_mps)})
    strides = [Stride(person, speed_mps, stride_s, cycle) for person in "ab"]
    return pool(strides, name="lab", gait="walk", leg_length_m=length_m)


def test_the_leg_is_the_thigh_and_the_shank(shipped_walk):
    assert leg_length_m(shipped_walk.model) == pytest.approx(0.396 + 0.430, abs=1e-3)


def test_a_similar_giant_has_no_cadence_error(shipped_walk):
    # Legs four times as long: twice the speed, and strides that last twice as long.
    length_m, stride_s = 4 * leg_length_m(shipped_walk.model), 2 * shipped_walk.stride_s
    giants = [band(speed_mps, stride_s, length_m) for speed_mps in (1.0, 3.0)]
    reference = reference_for(shipped_walk, giants)
    assert np.allclose(reference.mean, 2 * shipped_walk.speed_mps)
    assert reference.speed_mps == pytest.approx(shipped_walk.speed_mps)
    for either in (reference, giants[0]):
        assert cadence_error_percent(shipped_walk, either) == pytest.approx(0, abs=1e-4)


def test_people_of_unknown_size_are_compared_as_they_are(shipped_walk):
    unsized = band(shipped_walk.speed_mps, 1.1 * shipped_walk.stride_s, None)
    assert reference_for(shipped_walk, [unsized]) is unsized
    assert cadence_error_percent(shipped_walk, unsized) == pytest.approx(10)


def test_a_file_keeps_the_size_and_an_older_one_has_none(tmp_path):
    path = tmp_path / "bands"
    save_references(path, [band(1.0, 1.0, 0.9)])
    assert load_references(path)[0].leg_length_m == 0.9
    arrays, entries = load_arrays(path, kind="references", version=2)
    del entries[0]["leg_length_m"]
    save_arrays(path, arrays, entries, kind="references", version=1)
    assert load_references(path)[0].leg_length_m is None


def test_pelvis_angles_describe_the_same_orientation(shipped_walk):
    own = pd.DataFrame(
        [(90, 0, 20), (0, 15, -10), (30, -12, 25)],
        columns=["pelvis_rotation", "pelvis_obliquity", "pelvis_tilt"],
    )
    angles = pelvis_angles(shipped_walk.model, own)
    # Turned to the left, a tilt about the pelvis's own z axis is one about the world's x axis.
    assert angles.iloc[0].tolist() == pytest.approx([0, 20, 90])
    theirs, ours = (
        Rotation.from_euler(order, table.to_numpy(copy=True), degrees=True)
        for order, table in (("ZXY", angles), ("YXZ", own))
    )
    assert theirs.approx_equal(ours).all()


def test_a_measured_cycle_has_only_the_recordings_pelvis(shipped_walk):
    turned = shipped_walk.nodes.assign(
        **{"position/pelvis_rotation": np.pi / 2, "position/pelvis_obliquity": 0.0}
    )
    cycle = measured_cycle(replace(shipped_walk, nodes=turned))
    assert "pelvis_obliquity" not in cycle
    assert np.allclose(cycle[list(PELVIS_ANGLES[::2])], [0, 90])
