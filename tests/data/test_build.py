import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gaitprior.base.errors import InputError
from gaitprior.data.corpus import SIGNAL_COLUMNS, Corpus, mirror
from gaitprior.data.trials import read_trials


def test_signals_come_out_in_radians_and_body_weights(lab):
    lab.add(*lab.record())
    corpus, report = lab.build()
    signals, time_s = corpus.signals, corpus.frames["time_s"].to_numpy()
    truth = lab.leg(time_s)
    assert np.degrees(signals["knee_flexion_r"]).to_numpy() == pytest.approx(
        truth["knee_flexion"].to_numpy(), abs=0.1
    )
    rate = -2 * np.pi * np.radians(20) * np.sin(2 * np.pi * time_s)
    assert signals["hip_flexion_r_rate"].to_numpy() == pytest.approx(rate, abs=0.05)
    for axis in "xyz":
        assert np.allclose(signals[f"grf_{axis}_r"], truth[f"grf_{axis}"], atol=0.03)
    assert (signals["grf_y_r"][(time_s > 0.62) & (time_s < 0.98)] == 0).all()
    assert report.loc[0, ["kept_s", "dropped_s"]].tolist() == [3.01, 0]


def knee_negative(angles, forces):
    angles[["knee_angle_r", "knee_angle_l"]] *= -1
    return angles, forces, {"knee_flexion_sign": -1}


def walking_back(angles, forces):
    forces[forces.filter(regex="[xz]$").columns] *= -1
    return angles.assign(pelvis_rotation=180.0, pelvis_tilt=3.0), forces, {}


def other_axes(angles, forces):
    renamed = forces.rename(columns=lambda name: name[:-1] + "yzx"["xyz".index(name[-1])])
    return angles, renamed, {"force_axes": "yzx"}


def other_clock(angles, forces):
    return angles, forces.set_axis(forces.index + 2), {"force_shift_s": -2}


def two_plates(angles, forces):
    part = forces.filter(regex="^r") * 0.3
    forces[part.columns] -= part
    return angles, forces.join(part.add_prefix("2")), {"right_force": "r_force_v 2r_force_v"}


def heavier(angles, forces):
    return angles, forces * 1.5, {"mass_from_grf_kg": 105}


@pytest.mark.parametrize(
    "export", [knee_negative, walking_back, other_axes, other_clock, two_plates, heavier]
)
def test_every_convention_gives_the_same_signals(lab, export):
    angles, forces, cells = export(*lab.record())
    lab.add(*lab.record())
    lab.add(angles, forces, **cells)
    corpus, _ = lab.build()
    plain, other = (frames.to_numpy() for _, frames in corpus.signals.groupby(corpus.frames.trial))
    np.testing.assert_allclose(other, plain, atol=1e-4)


def test_levelling_the_pelvis_leaves_thigh_and_trunk_as_measured(lab):
    angles, forces = lab.record()
    lab.add(angles.assign(pelvis_tilt=15.0), forces)
    (levelled, report), (kept, _) = lab.build(), lab.build(max_posterior_tilt_deg=20)
    assert report.loc[0, "corrections"] == "pelvis levelled by 15°"
    assert np.allclose(levelled.signals["pelvis_tilt"], 0, atol=1e-5)
    assert np.allclose(kept.signals["pelvis_tilt"], np.radians(15), atol=1e-5)
    for joint in ("hip_flexion_r", "hip_flexion_l", "lumbar_extension"):
        in_the_world = [c.signals["pelvis_tilt"] + c.signals[joint] for c in (levelled, kept)]
        assert np.allclose(*in_the_world, atol=1e-5)


@pytest.mark.parametrize(
    ("setting", "channel"), [("angle_cutoff_hz", "ankle_angle_r"), ("force_cutoff_hz", "grf_x_r")]
)
def test_a_lower_cutoff_smooths_more(lab, setting, channel):
    lab.add(*lab.record())
    sharp, smooth = (lab.build(**{setting: hz})[0].signals[channel][50:250] for hz in (30, 3))
    assert smooth.std() < 0.96 * sharp.std()


def test_the_mirror_image_of_a_symmetric_walk_is_that_walk_a_step_later(lab):
    lab.add(*lab.record())
    corpus, _ = lab.build(mirror=True)
    plain, mirrored = (s.to_numpy() for _, s in corpus.signals.groupby(corpus.frames.mirrored))
    np.testing.assert_allclose(mirrored[50:200], plain[100:250], atol=1e-3)


@given(arrays(float, (3, len(SIGNAL_COLUMNS)), elements=st.floats(-9, 9) | st.just(np.nan)))
def test_a_mirror_swaps_sides_turns_lateral_signs_and_undoes_itself(values):
    signals = pd.DataFrame(values, columns=SIGNAL_COLUMNS)
    image = mirror(signals)
    pd.testing.assert_frame_equal(mirror(image), signals)
    np.testing.assert_array_equal(image["hip_adduction_r_rate"], signals["hip_adduction_l_rate"])
    np.testing.assert_array_equal(image["grf_z_r"], -signals["grf_z_l"])
    np.testing.assert_array_equal(image["lumbar_bending_rate"], -signals["lumbar_bending_rate"])
    np.testing.assert_array_equal(image["lumbar_extension"], signals["lumbar_extension"])


def test_the_report_says_why_a_whole_trial_was_left_out(lab):
    lab.add(*lab.record())
    lab.add(*lab.record(), person="lab/bob")
    lab.add(*lab.record(), speed_mps=2)
    lab.add(*lab.record(), drop="limped", note="a blister")
    corpus, report = lab.build(reference_people=["lab/bob"], max_speed_mps=1.5)
    assert set(corpus.frames["trial"]) == {"lab/trial0"}
    assert report["why_dropped"].tolist() == [
        "",
        "held out for the walking reference (3.00 s)",
        "faster than 1.5 m/s (3.00 s)",
        "limped (3.00 s)",
    ]
    assert report["note"].tolist() == ["", "", "", "a blister"]


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        ({"dataset": "Fukuchi2017"}, {}, "fukuchi2017 is kept for validation"),
        ({"force_file": "lab/../hamner2010/a.mot"}, {}, "hamner2010 is kept for validation"),
        ({}, {"reference_people": ["lab/anne"]}, "did you mean 'lab/ann'"),
        ({"valid_s": "7:8"}, {}, "no frame of any trial is left"),
        ({"angle_file": "lab/lost.mot"}, {}, r"lost\.mot: no such file"),
        ({"left_force": "l_forse_v"}, {}, r"_grf\.mot: unknown column 'l_forse_vx'"),
    ],
)
def test_bad_input_is_refused(lab, cells, settings, message):
    lab.add(*lab.record(), **cells)
    with pytest.raises(InputError, match=message):
        lab.build(**settings)


def test_a_gap_in_an_angle_is_refused_with_its_time(lab):
    angles, forces = lab.record()
    angles.loc[1.5, "hip_flexion_l"] = np.nan
    lab.add(angles, forces)
    with pytest.raises(InputError, match=r"trial0\.mot: hip_flexion_l has no value at 1\.5 s"):
        lab.build()


def test_a_corpus_survives_its_file(lab):
    lab.add(*lab.record())
    corpus, _ = lab.build(mirror=True)
    corpus.save(lab.folder / "corpus.safetensors")
    loaded = Corpus.load(lab.folder / "corpus.safetensors")
    pd.testing.assert_frame_equal(loaded.signals, corpus.signals)
    pd.testing.assert_frame_equal(loaded.frames, corpus.frames)


@pytest.mark.parametrize(
    "name",
    [
        "dorn2012/run0350cms",  # several plates, in other axes, on another clock
        "hamner2013/subject03/Run_2_ik",  # a negative knee, and two steps on both belts
        "opencap2023/unfiltered/walking3_ik",  # radians
        "schreiber2019/slow_2014001/2014001_C3_01_ik",  # walks along z
    ],
)
def test_public_trials_reach_the_convention(lab, unpack, project_sheet, name):
    trials = read_trials(project_sheet)
    row = [trial.name for trial in trials].index(name)
    pd.read_csv(project_sheet, dtype=str).iloc[[row]].to_csv(lab.sheet, index=False)
    lab.folder = unpack(trials[row].files)
    signals = lab.build(mirror=True)[0].signals.dropna(subset="grf_y_r")
    knee_deg = np.degrees(signals["knee_flexion_r"])
    assert -5 < knee_deg.min() < 20 and 50 < knee_deg.max() < 125
    assert signals["grf_y_r"].mean() == pytest.approx(0.5, abs=0.03)
    assert signals["grf_y_r"][knee_deg > 62].max() < 0.1
    assert signals["grf_x_r"].corr(signals["hip_flexion_r"]) < -0.3
