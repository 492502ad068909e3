import numpy as np
import pytest

from gaitprior.analysis.measures import score
from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.base.errors import InputError
from gaitprior.base.settings import validate
from gaitprior.data.references import reference_at
from gaitprior.data.settings import RUNNERS, CorpusSettings, ReferenceSettings
from gaitprior.data.trials import read_trials
from gaitprior.study.datasets import bovi2011, fukuchi2017
from gaitprior.study.datasets.walkers import walker_references


def walkers(lab, **settings):
    corpus = CorpusSettings(reference_people=["lab/ann", "lab/bob"])
    return walker_references(lab.sheet, lab.folder, corpus, ReferenceSettings(**settings))


def true_cycle(lab):
    crossing_s = 0.6 / np.pi * np.arcsin(0.1 * 2.4 / np.pi)
    return lab.leg(crossing_s + np.arange(100) / 100).add_suffix("_r")[list(SCORED_CHANNELS)]


@pytest.mark.parametrize("step_s", ["1.1:1.6", "0.62:1.1", "0:3"])
def test_one_step_gives_the_whole_cycle(lab, step_s):
    for person in ("lab/ann", "lab/bob", "lab/trained-on"):
        lab.add(*lab.record(), person=person, valid_s=step_s)
    (band,) = walkers(lab)
    assert np.allclose(
        band.mean[list(SCORED_CHANNELS)], true_cycle(lab), atol=[0.3] * 3 + [0.03] * 2
    )
    assert band.people == ("lab/ann", "lab/bob")
    assert (band.cadence_spm, band.duty_factor) == pytest.approx((120, 0.57), rel=1e-3)


def test_posture_joins_the_band_where_two_people_have_it(lab):
    angles, forces = lab.record()
    angles["pelvis_list"] = 4 * np.sin(2 * np.pi * angles.index)
    lab.add(angles, forces, person="lab/ann", valid_s="1.1:1.6")
    lab.add(angles, forces, person="lab/bob", valid_s="1.1:1.6", mask="lumbar_extension")
    (band,) = walkers(lab)
    assert "lumbar_extension" not in band.mean and band.sd.notna().all(axis=None)
    assert np.allclose(band.mean["pelvis_list"], 0.8 * band.mean["hip_adduction_r"], atol=0.05)
    assert band.mean["pelvis_list"].max() == pytest.approx(4, abs=0.05)


def test_unequal_legs_leave_no_jump(lab):
    angles, forces = lab.record()
    angles["hip_flexion_l"] += 8
    for person in ("lab/ann", "lab/bob"):
        lab.add(angles, forces, person=person, valid_s="1.1:1.6")
    hip_deg = walkers(lab)[0].mean["hip_flexion_r"]
    assert np.allclose(hip_deg, true_cycle(lab)["hip_flexion_r"] + 4, atol=0.1)


def test_the_edges_divide_trials_into_bands(lab):
    for person in ("lab/ann", "lab/bob"):
        for speed_mps in (0.8, 1.2):
            lab.add(*lab.record(), person=person, speed_mps=speed_mps)
    assert [band.speed_mps for band in walkers(lab)] == [0.8, 1.2]
    assert [band.speed_mps for band in walkers(lab, walk_band_edges_mps=[])] == [1.0]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"valid_s": "1.1:1.45"}, "needs a whole step"),
        ({"force_file": ""}, "it has no forces"),
        ({"knee_flexion_sign": -1}, "the knee's sign is reversed"),
    ],
)
def test_a_trial_that_gives_no_cycle_is_refused(lab, cells, message):
    lab.add(*lab.record())
    lab.add(*lab.record(), person="lab/bob", **cells)
    with pytest.raises(InputError, match=f"trial1.mot: .*{message}"):
        walkers(lab)


def test_one_plate_is_shared_between_the_feet(lab):
    time_s = np.arange(300) / 100
    right, left = (lab.leg(time_s + delay_s, 0.35).set_axis(time_s) for delay_s in (0, 0.5))
    angles = right.add_suffix("_r").join(left.add_suffix("_l")).filter(like="knee")
    signals = fukuchi2017.share_between_feet(angles, (right + left).filter(like="grf"))
    assert np.allclose(signals.filter(regex="grf_._r"), right.filter(like="grf"))
    assert np.allclose(signals.filter(regex="grf_._l"), left.filter(like="grf"))


def test_four_runners_are_sealed_and_their_files_are_not_read():
    def people(**options):
        files = fukuchi2017.fukuchi2017_files(ReferenceSettings(), **options)
        return {file.split("/")[1] for file in files if file != fukuchi2017.PEOPLE_FILE}

    assert people(sealed=True) == {"RBDS05", "RBDS012", "RBDS020", "RBDS027"}
    assert len(people() - people(sealed=True)) == len(people()) == 8


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sealed_people": ["fukuchi2017/RBDS5"]}, "did you mean 'fukuchi2017/RBDS05'"),
        ({"walk_band_edges_mps": [1.4, 1.0]}, "the speeds must increase"),
    ],
)
def test_bad_settings_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        validate(ReferenceSettings, given, source="config.yaml")


def test_another_file_is_not_taken_for_the_workbook(tmp_path):
    (tmp_path / "bovi2011").mkdir()
    (tmp_path / bovi2011.FILES[0]).write_text("<html>Not found</html>")
    with pytest.raises(InputError, match=r"mmc3\.xls: not the workbook"):
        bovi2011.bovi2011_references(tmp_path)


def test_two_public_runners(unpack):
    # Two development runners stand in for the sealed ones, which no test reads.
    settings = ReferenceSettings(sealed_people=RUNNERS[:2])
    raw = unpack(fukuchi2017.fukuchi2017_files(settings, sealed=True))
    bands = fukuchi2017.fukuchi2017_references(raw, settings, sealed=True)
    assert [(band.speed_mps, band.people) for band in bands] == [
        (speed_mps, RUNNERS[:2]) for speed_mps in (2.5, 3.5, 4.5)
    ]
    assert 0.45 > bands[0].duty_factor > bands[1].duty_factor > bands[2].duty_factor > 0.25
    for band in bands:
        assert band.leg_length_m == pytest.approx(0.491 * 1.755)
        assert 150 < band.cadence_spm < 200
        assert band.mean["grf_y_r"].mean() == pytest.approx(0.5, abs=0.01)
        assert band.mean["grf_x_r"].idxmin() < band.mean["grf_x_r"].idxmax() < 35
        assert 60 < band.mean["knee_flexion_r"].idxmax() < 75


def test_the_two_public_walking_references_agree(unpack, project_sheet):
    corpus = CorpusSettings()
    trials = [t for t in read_trials(project_sheet) if t.person in corpus.reference_people]
    raw = unpack([*bovi2011.FILES, *(file for t in trials if not t.drop for file in t.files)])
    published = bovi2011.bovi2011_references(raw)
    speeds_mps = [band.speed_mps for band in published]
    assert speeds_mps == pytest.approx([0.84, 1.19, 1.22, 1.49, 1.97], abs=0.005)
    assert published[2].cadence_spm == pytest.approx(109.8, abs=0.05)
    assert 2 < published[2].sd["knee_flexion_r"].mean() < 8

    pooled = walker_references(project_sheet, raw, corpus, ReferenceSettings())
    for name in ("pelvis_list", "pelvis_rotation", "hip_adduction_r"):  # their signs agree
        assert pooled[1].mean[name].corr(published[2].mean[name]) > 0.5
    scores = score(reference_at(pooled, 1.2).mean, reference_at(published, 1.2))
    assert min(scores[f"r_{name}"] for name in SCORED_CHANNELS if "ankle" not in name) > 0.97
    assert scores["r_ankle_angle_r"] > 0.85 and abs(scores["shift_percent"]) <= 1
    assert scores["angle_error_deg"] < 5 and scores["force_error_bw"] < 0.07
