import numpy as np
import pandas as pd
import pytest

from gaitprior.base.errors import InputError
from gaitprior.data.build import Outcome
from gaitprior.data.corpus import Corpus, mirror
from gaitprior.data.store import LABELS, StoredCorpus, frames_path, store_corpus
from gaitprior.prior.network import Autoencoder
from gaitprior.prior.people import choose_validation
from gaitprior.prior.sampling import Batches, moments, split
from gaitprior.prior.streaming import streams
from gaitprior.prior.tuning import narrowed


@pytest.fixture(scope="module")
def recorded(corpus):
    """The corpus without mirror images, and with a posture of each person's own."""
    rows = ~corpus.frames["mirrored"]
    offsets = 0.1 * pd.factorize(corpus.frames["person"])[0]
    signals = corpus.signals.assign(hip_flexion_r=lambda t: t["hip_flexion_r"] + offsets)
    return Corpus(signals[rows], corpus.frames[rows])


@pytest.fixture
def stored(recorded, tmp_path):
    trials = recorded.frames.groupby(["person", "trial"], sort=False)
    outcomes = (
        Outcome(recorded.signals.loc[t.index], dict(t.iloc[0][[*LABELS]])) for _, t in trials
    )
    store_corpus(outcomes, tmp_path / "corpus.safetensors", mirror=True)
    return StoredCorpus.load(tmp_path / "corpus.safetensors")


@pytest.mark.parametrize("centre", [True, False])
def test_a_stream_draws_what_a_corpus_in_memory_would(recorded, stored, settings, centre):
    settings = settings.model_copy(update={"centre_people": centre})
    whole = Corpus(
        pd.concat([recorded.signals, mirror(recorded.signals)], ignore_index=True),
        pd.concat([recorded.frames, recorded.frames.assign(mirrored=True)], ignore_index=True),
    )
    stream, expected = streams(stored, settings)[0], split(whole, settings)[0]
    excerpt = next(stream.excerpts())
    assert (stream.people, stream.minutes) == (expected.people, expected.minutes)
    np.testing.assert_allclose(moments(excerpt, settings), moments(expected, settings), atol=0.01)
    hip = settings.channels.index("hip_flexion_r")
    found, wanted = (
        s.frames.assign(share=s.chance, hip=s.x[:, hip])
        .groupby(["gait", "person", "mirrored"])
        .agg({"share": "sum", "hip": "mean"})
        for s in (excerpt, expected)
    )
    np.testing.assert_allclose(found["share"], wanted["share"], atol=0.005)
    np.testing.assert_allclose(found["hip"], wanted["hip"], atol=0.02)


def test_an_excerpt_is_replaced_once_it_is_used_up(stored, settings, monkeypatch):
    monkeypatch.setattr("gaitprior.prior.streaming.EXCERPT_FRAMES", 10)
    quiet = settings.model_copy(update={"noise": type(settings.noise)(angle_deg=0)})
    size = len(settings.channels)
    batches = Batches(streams(stored, settings)[0].excerpts(), np.zeros(size), np.ones(size), quiet)
    assert len({v for _ in range(5) for v in batches.draw(10).target[:, 0].tolist()}) > 20


def test_frames_that_do_not_match_their_index_are_refused(stored):
    frames_path(stored.path).write_bytes(frames_path(stored.path).read_bytes()[:-4])
    with pytest.raises(InputError, match=r"corpus\.frames: not the frames"):
        StoredCorpus.load(stored.path)


def test_validation_prefers_all_channels_and_leaves_each_gait_a_teacher(stored):
    few = stored.of(["lab/ann", "lab/armless"])
    assert choose_validation(few.trials, few.counts) == ("lab/armless",)  # only ann runs
    few = stored.of(["lab/bob", "lab/armless"])
    assert choose_validation(few.trials, few.counts) == ("lab/bob",)


def test_fine_tuning_starts_from_the_prior_with_its_lost_channels_unknown(prior, settings):
    fewer = settings.model_copy(update={"without": ("grf_z_r", "grf_z_l")})
    network = Autoencoder(fewer)
    network.restore(start := narrowed(prior, fewer))
    for ours, theirs in zip(sum(network.export(), ()), start.encoder + start.decoder, strict=True):
        assert all(map(np.array_equal, ours, theirs))
    kept = np.isin(prior.channels, fewer.channels)
    x = np.where(kept, np.random.default_rng(0).normal(size=(3, len(kept))), np.nan)
    whole = np.array(prior.reconstruct(x))[:, :, kept]
    np.testing.assert_allclose(start.reconstruct(x[:, kept]), whole)
