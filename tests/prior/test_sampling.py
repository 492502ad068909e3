from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gaitprior.base.channels import ARM_ANGLES, RATES
from gaitprior.base.errors import InputError
from gaitprior.prior.sampling import Batches, moments, split
from gaitprior.prior.settings import Noise, PriorSettings

CHANNELS = PriorSettings().channels
IS_ARM = np.array([name.startswith(ARM_ANGLES) for name in CHANNELS])


def draw(sample, settings):
    return Batches(sample, *moments(sample, settings), settings).draw(20_000)


def test_gaits_weigh_alike_and_people_by_their_capped_seconds(corpus, settings):
    training, _ = split(corpus, settings)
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
    x = dict(zip(papers.channels, split(corpus, papers)[1].x.T, strict=True))
    forces = corpus.signals[corpus.frames["person"] == "lab/val"]
    assert len(x) == 50
    magnitude = np.hypot(np.hypot(forces["grf_x_l"], forces["grf_z_l"]), 0.02)
    np.testing.assert_allclose(x["grf_horizontal_l"], magnitude, rtol=1e-6)


@pytest.mark.parametrize("person", ["lab/bob", "lab/val"])
def test_centring_takes_away_a_persons_offset(corpus, settings, person):
    """Three people walk in training, so one's offset moves all by a third; validation, by none."""
    offset = 0.3 * (corpus.frames["person"] == person)
    moved = replace(
        corpus, signals=corpus.signals.assign(hip_flexion_r=lambda t: t["hip_flexion_r"] + offset)
    )
    hip = CHANNELS.index("hip_flexion_r")
    for before, after in zip(split(corpus, settings), split(moved, settings), strict=True):
        expected = 0.1 * (before.frames["gait"] == "walk") * (person == "lab/bob")
        np.testing.assert_allclose((after.x - before.x)[:, hip], expected, atol=1e-5)


def test_centring_leaves_rates_and_can_be_turned_off(corpus, settings):
    raw = corpus.signals[corpus.frames["person"] == "lab/val"]
    for centre in True, False:
        x = split(corpus, settings.model_copy(update={"centre_people": centre}))[1].x
        table = pd.DataFrame(x, columns=CHANNELS)
        assert np.allclose(table[list(RATES)], raw[list(RATES)])
        assert np.allclose(table["pelvis_tilt"], raw["pelvis_tilt"]) != centre


def test_incomplete_frames_validate_but_are_left_out_of_the_complete_ones(corpus, settings):
    people = ("lab/armless", "lab/val")
    _, validation = split(corpus, settings.model_copy(update={"validation_people": people}))
    complete = validation.complete()
    assert (validation.people, complete.people) == (people, ("lab/val",))
    assert complete.chance[complete.frames["gait"] == "walk"].sum() == pytest.approx(0.5)


def test_batches_are_z_scored_where_measured_and_zero_elsewhere(corpus, settings):
    batch = draw(split(corpus, settings)[0], settings)
    target = np.ma.array(batch.target.numpy(), mask=batch.measured.numpy() == 0)
    np.testing.assert_allclose(target.mean(axis=0), 0, atol=0.04)
    np.testing.assert_allclose(target.std(axis=0), 1, atol=0.04)
    np.testing.assert_allclose(target.mask.mean(axis=0), IS_ARM * 10 / 26, atol=0.01)
    assert not batch.shown[batch.measured == 0].any()


def test_hidden_arms_are_blank_for_the_encoder_and_stay_in_the_target(corpus, settings):
    batch = draw(split(corpus, settings)[1], settings)
    blank = (batch.shown == 0).numpy()
    assert IS_ARM.sum() == 20
    np.testing.assert_allclose(blank.mean(axis=0), IS_ARM * 0.2, atol=0.01)
    assert batch.target[blank].all() and batch.measured.all()


def test_noise_is_in_each_channels_own_unit(corpus, settings):
    training, _ = split(corpus, settings)
    still = replace(training, x=np.zeros_like(training.x))
    batch = Batches(still, np.zeros(len(CHANNELS)), np.ones(len(CHANNELS)), settings).draw(20_000)
    sd = dict(zip(CHANNELS, batch.target.std(dim=0).tolist(), strict=True))
    names = "knee_flexion_r", "knee_flexion_r_rate", "grf_y_l", "pelvis_tilt", "speed_mps"
    assert [sd[name] for name in names] == pytest.approx(
        [0.0262, 0.262, 0.02, 0.0262, 0.2], rel=0.03
    )


@pytest.mark.parametrize(
    ("people", "message"),
    [
        (("lab/vall",), "unknown person 'lab/vall'; did you mean 'lab/val'"),
        (("lab/armless",), "none has a frame with every channel"),
    ],
)
def test_unusable_validation_people_are_refused(corpus, settings, people, message):
    with pytest.raises(InputError, match=f"validation_people: {message}"):
        split(corpus, settings.model_copy(update={"validation_people": people}))


def test_somebody_must_be_left_to_train_on(corpus, settings):
    with pytest.raises(InputError, match="nobody is left"):
        split(replace(corpus, frames=corpus.frames.assign(person="lab/val")), settings)


@pytest.mark.parametrize("value", [np.nan, 0.3])
def test_a_channel_without_information_is_refused(corpus, settings, value):
    training, _ = split(corpus, settings)
    training.x[:, CHANNELS.index("pro_sup_l")] = value
    with pytest.raises(InputError, match="pro_sup_l: missing or constant"):
        moments(training, settings.model_copy(update={"noise": Noise(angle_deg=0)}))
