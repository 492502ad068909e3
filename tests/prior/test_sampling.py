from dataclasses import replace
from itertools import repeat

import numpy as np
import pandas as pd
import pytest

from gaitprior.base.channels import ARM_ANGLES, RATES
from gaitprior.base.errors import InputError
from gaitprior.data.corpus import Corpus, frames_path, store
from gaitprior.prior.fitting import choose_validation
from gaitprior.prior.sampling import Batches, moments, split
from gaitprior.prior.settings import Noise, PriorSettings

CHANNELS = PriorSettings().channels
IS_ARM = np.array([name.startswith(ARM_ANGLES) for name in CHANNELS])


def samples(corpus, settings):
    return [sampler.fixed() for sampler in split(corpus, settings)]


def draw(sample, settings):
    return Batches(repeat(sample), *moments(sample, settings), settings).draw(20_000)


def test_gaits_weigh_alike_and_people_by_their_capped_seconds(corpus, settings):
    training, _ = samples(corpus, settings)
    shares = training.frames.assign(chance=training.chance).groupby(["gait", "person"])["chance"]
    assert shares.sum().to_dict() == pytest.approx(
        {
            ("run", "lab/ann"): 1 / 4,
            ("run", "lab/cat"): 1 / 4,
            ("walk", "lab/ann"): 2 / 26,
            ("walk", "lab/bob"): 1 / 26,
            ("walk", "lab/armless"): 10 / 26,
        }
    )


def test_the_papers_groups_are_its_50_channels(corpus, settings):
    papers = settings.model_copy(update={"sees": ("angles", "rates", "unsigned_forces")})
    x = dict(zip(papers.channels, samples(corpus, papers)[1].x.T, strict=True))
    forces = corpus.signals[corpus.frames["person"] == "lab/val"]
    assert len(x) == 50
    magnitude = np.hypot(np.hypot(forces["grf_x_l"], forces["grf_z_l"]), 0.02)
    np.testing.assert_allclose(x["grf_horizontal_l"], magnitude, rtol=1e-6)


@pytest.mark.parametrize("person", ["lab/bob", "lab/val"])
def test_centring_takes_away_a_persons_offset(corpus, edited, settings, person):
    """Three people walk in training, so one's offset moves all by a third; validation, by none."""
    hips = ["hip_flexion_r", "hip_flexion_l"]
    moved = edited(person, lambda signals: signals.assign(**(signals[hips] + 0.3)))
    hip = CHANNELS.index("hip_flexion_r")
    for before, after in zip(samples(corpus, settings), samples(moved, settings), strict=True):
        expected = 0.1 * (before.frames["gait"] == "walk") * (person == "lab/bob")
        np.testing.assert_allclose((after.x - before.x)[:, hip], expected, atol=1e-5)


def test_centring_leaves_rates_and_can_be_turned_off(corpus, settings):
    raw = corpus.signals[corpus.frames["person"] == "lab/val"]
    for centre in True, False:
        x = samples(corpus, settings.model_copy(update={"centre_people": centre}))[1].x
        table = pd.DataFrame(x, columns=CHANNELS)
        assert np.allclose(table[list(RATES)], raw[list(RATES)])
        assert np.allclose(table["pelvis_tilt"], raw["pelvis_tilt"]) != centre


def test_incomplete_frames_validate_but_are_left_out_of_the_complete_ones(corpus, settings):
    people = ("lab/armless", "lab/val")
    _, validation = samples(corpus, settings.model_copy(update={"validation_people": people}))
    complete = validation.complete()
    assert ({*validation.frames["person"]}, {*complete.frames["person"]}) == (
        {*people},
        {"lab/val"},
    )
    assert complete.chance[complete.frames["gait"] == "walk"].sum() == pytest.approx(0.5)


def test_batches_are_z_scored_where_measured_and_zero_elsewhere(corpus, settings):
    batch = draw(samples(corpus, settings)[0], settings)
    target = np.ma.array(batch.target.numpy(), mask=batch.measured.numpy() == 0)
    np.testing.assert_allclose(target.mean(axis=0), 0, atol=0.04)
    np.testing.assert_allclose(target.std(axis=0), 1, atol=0.04)
    np.testing.assert_allclose(target.mask.mean(axis=0), IS_ARM * 10 / 26, atol=0.01)
    assert not batch.shown[batch.measured == 0].any()


def test_hidden_arms_are_blank_for_the_encoder_and_stay_in_the_target(corpus, settings):
    batch = draw(samples(corpus, settings)[1], settings)
    blank = (batch.shown == 0).numpy()
    assert IS_ARM.sum() == 20
    np.testing.assert_allclose(blank.mean(axis=0), IS_ARM * 0.2, atol=0.01)
    assert batch.target[blank].all() and batch.measured.all()


def test_noise_is_in_each_channels_own_unit(corpus, settings):
    training, _ = samples(corpus, settings)
    still = replace(training, x=np.zeros_like(training.x))
    batch = Batches(repeat(still), np.zeros(len(CHANNELS)), np.ones(len(CHANNELS)), settings).draw(
        20_000
    )
    sd = dict(zip(CHANNELS, batch.target.std(dim=0).tolist(), strict=True))
    names = "knee_flexion_r", "knee_flexion_r_rate", "grf_y_l", "pelvis_tilt", "speed_mps"
    assert [sd[name] for name in names] == pytest.approx(
        [0.0262, 0.262, 0.02, 0.0262, 0.2], rel=0.03
    )


def test_an_unknown_validation_person_is_refused(corpus, settings):
    with pytest.raises(InputError, match="unknown person 'lab/vall'; did you mean 'lab/val'"):
        split(corpus, settings.model_copy(update={"validation_people": ("lab/vall",)}))


def test_somebody_must_be_left_to_train_on(corpus, settings):
    with pytest.raises(InputError, match="nobody is left"):
        split(corpus.of(["lab/val"]), settings)


def test_validation_prefers_all_channels_and_leaves_each_gait_a_teacher(corpus):
    assert choose_validation(corpus.of(["lab/ann", "lab/armless"])) == ("lab/armless",)  # ann runs
    assert choose_validation(corpus.of(["lab/bob", "lab/armless"])) == ("lab/bob",)


@pytest.mark.parametrize("value", [np.nan, 0.3])
def test_a_channel_without_information_is_refused(corpus, settings, value):
    training, _ = samples(corpus, settings)
    training.x[:, CHANNELS.index("pro_sup_l")] = value
    with pytest.raises(InputError, match="pro_sup_l: missing or constant"):
        moments(training, settings.model_copy(update={"noise": Noise(angle_deg=0)}))


@pytest.fixture
def stored(trials, tmp_path):
    store(trials, tmp_path / "corpus.safetensors", images=True)
    return tmp_path / "corpus.safetensors"


@pytest.mark.parametrize("excerpt_frames", [500, 50_000])
def test_samples_do_not_depend_on_where_the_frames_are_kept(
    corpus, stored, settings, excerpt_frames, monkeypatch
):
    monkeypatch.setattr("gaitprior.prior.sampling.EXCERPT_FRAMES", excerpt_frames)
    corpus.save(whole := stored.with_name("whole.safetensors"))
    parts = [split(own, settings) for own in (corpus, Corpus.load(stored), Corpus.load(whole))]
    first, *others = [(next(train.excerpts()).x, judge.fixed().x) for train, judge in parts]
    assert len(first[0]) == min(excerpt_frames, 2 * 3900)
    for other in others:
        np.testing.assert_equal(other, first)


@pytest.mark.parametrize("centre", [True, False])
def test_an_excerpt_is_drawn_as_the_whole_is_weighted(edited, settings, centre):
    corpus = edited("lab/bob", lambda t: t.assign(hip_flexion_r=t["hip_flexion_r"] + 0.3))
    settings = settings.model_copy(update={"centre_people": centre, "person_cap_s": 200})
    many = corpus.trials.index.repeat(20)
    tables = {name: getattr(corpus, name).loc[many] for name in ("trials", "sums", "counts")}
    large = replace(corpus, **{name: own.reset_index(drop=True) for name, own in tables.items()})
    excerpt = next(split(large, settings)[0].excerpts())
    whole = samples(corpus, settings.model_copy(update={"person_cap_s": 10}))[0]
    assert len(excerpt.x) == 50_000
    np.testing.assert_allclose(moments(excerpt, settings), moments(whole, settings), atol=0.01)
    found, wanted = (
        s.frames.assign(share=s.chance, hip=s.x[:, CHANNELS.index("hip_flexion_r")])
        .groupby(["gait", "person", "mirrored"])
        .agg({"share": "sum", "hip": "mean"})
        for s in (excerpt, whole)
    )
    np.testing.assert_allclose(found["share"], wanted["share"], atol=0.005)
    np.testing.assert_allclose(found["hip"], wanted["hip"], atol=0.02)


def test_an_excerpt_is_replaced_once_it_is_used_up(corpus, settings, monkeypatch):
    monkeypatch.setattr("gaitprior.prior.sampling.EXCERPT_FRAMES", 10)
    quiet = settings.model_copy(update={"noise": Noise(angle_deg=0)})
    size = len(settings.channels)
    batches = Batches(split(corpus, settings)[0].excerpts(), np.zeros(size), np.ones(size), quiet)
    assert len({v for _ in range(5) for v in batches.draw(10).target[:, 0].tolist()}) > 20


def test_frames_that_do_not_match_their_index_are_refused(stored):
    frames_path(stored).write_bytes(frames_path(stored).read_bytes()[:-4])
    with pytest.raises(InputError, match=r"corpus\.frames: not the frames"):
        Corpus.load(stored)
