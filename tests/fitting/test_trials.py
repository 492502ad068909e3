"""A trial reads as the same cycle, however a lab saved it."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

import gaitprior
from gaitprior import InputError
from gaitprior.body.points import markers_m
from gaitprior.fitting.cycle import mean_cycle, resampled
from gaitprior.fitting.trials import Files, read_motion, trial_of

PELVIS = ["pelvis_rotation", "pelvis_obliquity", "pelvis_tilt"]
PLACE = ["pelvis_tx", "pelvis_ty", "pelvis_tz"]


@pytest.fixture
def cycle_of(shipped_walk):
    def read(*paths):
        files, model = Files(*paths), shipped_walk.model
        trial = trial_of(files, read_motion(files, model, (None, None)), model)
        return mean_cycle([trial]).aligned(shipped_walk.nodes)

    return read


def errors(cycle, walk, kind):
    own = cycle.mean.filter(regex=f"^{kind}/")
    return ((own - resampled(walk.nodes[own.columns], len(own))) ** 2).mean() ** 0.5


def in_radians(angles):
    return angles.assign(**np.radians(angles.drop(columns=PLACE)))


def as_rajagopal_along_z(angles):
    turn = Rotation.from_euler("y", 90, degrees=True)
    pelvis = turn * Rotation.from_euler("YXZ", angles[PELVIS].to_numpy(copy=True), degrees=True)
    own = angles.drop(columns=PELVIS)
    own[["pelvis_tilt", "pelvis_list", "pelvis_rotation"]] = pelvis.as_euler("ZXY", degrees=True)
    own[PLACE] = turn.apply(angles[PLACE].to_numpy(copy=True))
    return own.assign(**-own.filter(like="knee"))


def with_a_gap(angles):
    return angles.mask(
        np.outer(np.arange(len(angles)) // 3 == 40, angles.columns == "knee_angle_r")
    )


def with_other_names(angles):
    names = {"hip_flexion": "Hip_Flex", "knee_angle": "knee_flex", "ankle_angle": "ankle_flex"}
    return angles.rename(columns={f"{a}_{s}": f"{b}_{s}" for a, b in names.items() for s in "rl"})


@pytest.mark.parametrize(
    "saved",
    [
        in_radians,
        as_rajagopal_along_z,
        with_a_gap,
        with_other_names,
        lambda angles: angles.filter(regex="hip|knee|ankle|_tx"),
        lambda angles: angles.assign(pelvis_tx=angles["pelvis_tx"] - 1.2 * angles.index),
        lambda angles: angles[:100],
        lambda angles: angles[15:103],
    ],
    ids=["radians", "z", "gap", "names", "legs only", "treadmill", "one cycle", "most of one"],
)
def test_angles_give_the_gaits_own_cycle(measured, mot, cycle_of, shipped_walk, saved):
    cycle = cycle_of(mot(saved(measured[0]), in_degrees=saved is not in_radians))
    assert np.degrees(errors(cycle, shipped_walk, "position")).max() < 1.5
    assert cycle.stride_s == pytest.approx(shipped_walk.stride_s, rel=0.015)
    assert cycle.speed_mps == pytest.approx(1.2, rel=0.06)


def test_forces_go_to_their_feet_whatever_the_plates_names(measured, mot, cycle_of, shipped_walk):
    angles, loads = measured
    swapped = loads.rename(columns=lambda name: name.replace("_r_", "_2_").replace("_l_", "_1_"))
    cycle = cycle_of(mot(angles), mot(swapped, "grf.mot"))
    assert errors(cycle, shipped_walk, "force").max() < 0.04
    assert cycle.borne_bw == pytest.approx(1, abs=0.02)


def test_markers_give_the_gaits_own_cycle(measured, tmp_path, cycle_of, shipped_walk):
    seen_m = markers_m(shipped_walk.model, in_radians(measured[0][:130:2]))
    names = [name.removesuffix("_x") for name in seen_m.columns[::3]]
    rate_hz, rows = 1 / seen_m.index[1], seen_m.reset_index()
    (tmp_path / "walk.trc").write_text(
        "PathFileType\t4\t(X/Y/Z)\twalk.trc\nDataRate\tNumFrames\tNumMarkers\tUnits\n"
        f"{rate_hz}\t{len(rows)}\t{len(names)}\tm\nFrame#\tTime\t"
        + "\t\t\t".join(names)
        + "\n\t\t"
        + "\t".join(f"{axis}{n + 1}" for n in range(len(names)) for axis in "XYZ")
        + "\n"
        + rows.set_axis(rows.index + 1).to_csv(sep="\t", header=False)
    )
    cycle = cycle_of(tmp_path / "walk.trc")
    assert (
        np.degrees(errors(cycle, shipped_walk, "position")).filter(regex="hip|knee|ankle").max() < 2
    )
    assert "position/arm_flex_r" not in cycle.mean  # no marker is on an arm


def test_a_locked_angle_and_an_odd_stride_are_left_out(measured, mot, cycle_of, shipped_walk):
    angles = measured[0].assign(arm_flex_r=0.0)
    later = angles.set_axis(angles.index + 3 * shipped_walk.stride_s)
    angles = pd.concat([angles, later.assign(pelvis_tx=1.2 * later.index)])
    angles.iloc[305:360, angles.columns.get_loc("ankle_angle_l")] += 30
    cycle = cycle_of(mot(angles))
    assert "position/arm_flex_r" not in cycle.mean
    assert np.degrees(errors(cycle, shipped_walk, "position")).max() < 1


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (lambda a: a.filter(regex="_r$|pelvis"), "both sides, .* hip_flexion_l"),
        (lambda a: a.filter(regex="flexion|knee|ankle|tilt|_t[xy]"), "the motion is planar"),
        (lambda a: a.drop(columns=PLACE), "no pelvis_tx to tell the speed"),
        (lambda a: a[:65], "no whole stride"),
        (lambda a: a[20:70], "no whole stride"),
        (lambda a: a[:12], "no whole stride"),
        (lambda a: a.assign(pelvis_tx=1000 * a["pelvis_tx"]), "pelvis_tx moves too fast"),
        (lambda a: a.drop(a.index[100:150]).reindex(a.index), "has no values from"),
    ],
)
def test_a_motion_that_cannot_be_fitted_is_refused(measured, mot, saved, message):
    with pytest.raises(InputError, match=f"ik.mot: .*{message}"):
        gaitprior.fit(mot(saved(measured[0])))


@pytest.mark.parametrize("clock", [lambda s: s + 100, lambda s: 1000 * s])
def test_emg_on_another_clock_is_refused(measured, mot, clock):
    time_s = measured[0].index
    emg = pd.DataFrame({"soleus_r": np.sin(time_s) ** 2}, clock(time_s))
    with pytest.raises(InputError, match=r"emg.sto: its EMG and the motion are not on one clock"):
        gaitprior.fit(mot(measured[0]), emg=mot(emg, "emg.sto"))


def test_forces_that_are_not_this_bodys_are_refused(measured, mot):
    motion, forces = mot(measured[0]), mot(measured[1], "grf.mot")
    with pytest.raises(InputError, match=r"grf.mot: the plates bear .* and the body has 40"):
        gaitprior.fit(motion, forces=forces, height_m=1.8, mass_kg=40)
    with pytest.raises(InputError, match="forces: 1 files for 2 trials"):
        gaitprior.fit([motion, motion], forces=forces)
