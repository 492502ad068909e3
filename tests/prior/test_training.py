import logging

import numpy as np
import pytest
import torch
from torch.distributions import Normal, kl_divergence

from gaitprior.base.errors import InputError
from gaitprior.prior.density import Prior
from gaitprior.prior.network import Autoencoder
from gaitprior.prior.sampling import Batch, split
from gaitprior.prior.settings import Noise, PriorSettings
from gaitprior.prior.training import train_prior
from gaitprior.prior.tuning import narrowed

CHANGES = [
    ("encoder_widths", (8,)),
    ("decoder_widths", (8,)),
    ("latents", 3),
    ("sees", ("angles", "unsigned_forces")),
    ("without", ("pro_sup_r", "pro_sup_l")),
    ("variance_weight", 1.0),
    ("centre_people", False),
    ("noise", Noise(speed_mps=0.5)),
    ("beta", 2.0),
    ("epochs", 2),
    ("steps_per_epoch", 4),
    ("batch_size", 8),
    ("learning_rate", 1e-4),
    ("seed", 1),
    ("noise", Noise(angle_deg=3)),
    ("noise", Noise(rate_deg_per_s=3)),
    ("noise", Noise(force_bw=0.1)),
    ("hide_arms_probability", 0.0),
    ("person_cap_s", 1.0),
    ("validation_people", ("lab/cat",)),
]


@pytest.fixture(scope="module")
def brief(settings):
    return settings.model_copy(update={"epochs": 1, "steps_per_epoch": 3})


@pytest.fixture(scope="module")
def baseline(corpus, brief):
    return train_prior(corpus, brief)[0]


def fingerprint(prior):
    return prior.value(np.zeros((1, len(prior.channels)))).item()


def test_the_loss_is_masked_nll_plus_beta_kl(settings):
    torch.manual_seed(0)
    network = Autoencoder(settings).double()
    batch = Batch(torch.randn(7, 56).double(), torch.randn(7, 56).double(), torch.rand(7, 56) < 0.7)
    mean, log_variance = network.encoder(batch.shown).chunk(2, dim=1)
    posterior = Normal(mean, (log_variance / 2).exp())
    noise = torch.randn(mean.shape, generator=torch.Generator().manual_seed(1))
    decoded, t = network.decoder(mean + posterior.stddev * noise).chunk(2, dim=1)
    variance = (8 * t.tanh()).exp()
    nll = torch.nn.GaussianNLLLoss(reduction="none")(decoded, batch.target, variance)
    expected = nll[batch.measured].sum() + 0.417 * kl_divergence(posterior, Normal(0, 1)).sum()
    loss = network.loss(batch, torch.Generator().manual_seed(1))
    assert loss.item() == pytest.approx(expected.item() / (7 * 56))


def test_an_unseen_persons_gait_is_likelier_than_its_channels_shuffled(corpus, settings, prior):
    x = split(corpus, settings)[1].fixed().x
    shuffled = np.random.default_rng(0).permuted(x, axis=0)
    assert prior.value(x).mean() + 0.5 < prior.value(shuffled).mean()
    assert prior.surprise(prior.value(shuffled).mean()) > 2


def test_quantiles_are_of_whole_seconds_with_the_gaits_balanced(corpus, settings, prior):
    validation = split(corpus, settings)[1].fixed()
    seconds = prior.value(validation.x).reshape(-1, 100).mean(axis=1)
    walks = (validation.frames["gait"] == "walk").to_numpy()[::100]
    matches = np.isclose(prior.quantiles[:, None], seconds)
    assert matches.any(axis=1).all()
    assert matches[:, walks].any(axis=1).mean() == pytest.approx(0.5, abs=0.02)


def test_the_prior_records_its_people_and_unmirrored_minutes(prior):
    assert prior.trained_on == ("lab/ann", "lab/armless", "lab/bob", "lab/cat")
    assert prior.validated_on == ("lab/val",)
    assert prior.minutes == pytest.approx(39 / 60)


def test_validation_people_shape_neither_weights_nor_z_scores(edited, brief, baseline):
    prior, _ = train_prior(edited("lab/val", lambda signals: signals + 1), brief)
    assert fingerprint(prior) == fingerprint(baseline)
    assert prior.quantiles[0] > baseline.quantiles[-1]


def test_people_without_arms_shape_the_weights(edited, brief, baseline):
    def reversed_knee(signals):
        """It keeps its mean and SD, so the z-scores cannot explain a change."""
        return signals.assign(knee_flexion_r=signals["knee_flexion_r"].to_numpy()[::-1])

    prior, _ = train_prior(edited("lab/armless", reversed_knee), brief)
    np.testing.assert_allclose(prior.scale, baseline.scale)
    assert not np.allclose(prior.encoder[0].weight, baseline.encoder[0].weight, atol=1e-4)


def test_the_best_epoch_is_kept(corpus, brief, monkeypatch):
    scripted, exports = [3.0, 1.0, 2.0], []

    def validation_step(network, batch):
        exports.append(network.export()[1][0].weight)
        return torch.tensor(scripted[len(exports) - 1])

    monkeypatch.setattr(Autoencoder, "validation_step", validation_step)
    prior, losses = train_prior(corpus, brief.model_copy(update={"epochs": 3}))
    assert losses["validation_loss"].tolist() == scripted
    assert losses["step"].tolist() == [3, 6, 9]
    assert [np.array_equal(prior.decoder[0].weight, w) for w in exports] == [False, True, False]


def test_training_repeats_to_the_byte(corpus, brief, baseline, tmp_path):
    torch.manual_seed(123)
    train_prior(corpus, brief)[0].save(tmp_path / "again")
    baseline.save(tmp_path / "first")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "first").read_bytes()


def test_training_leaves_only_its_log_lines(corpus, brief, tmp_path, monkeypatch, caplog, recwarn):
    monkeypatch.chdir(tmp_path)
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    with caplog.at_level(logging.INFO):
        train_prior(corpus, brief)
    assert [line.split()[0] for line in caplog.messages] == ["training:", "validation:", "epoch"]
    assert not list(tmp_path.iterdir()) and not recwarn.list
    assert torch.equal(torch.get_rng_state(), state) and torch.get_num_threads() == threads


@pytest.mark.parametrize(("name", "value"), CHANGES)
def test_every_setting_changes_the_prior(corpus, brief, baseline, name, value):
    assert {name for name, _ in CHANGES} == set(PriorSettings.model_fields)
    prior, _ = train_prior(corpus, brief.model_copy(update={name: value}))
    assert fingerprint(prior) != fingerprint(baseline)


def test_divergence_names_the_learning_rate(corpus, brief):
    with pytest.raises(InputError, match="learning_rate: training diverged at 1000"):
        train_prior(corpus, brief.model_copy(update={"learning_rate": 1e3}))


def test_validation_people_need_a_frame_with_every_channel(corpus, brief):
    with pytest.raises(InputError, match="validation_people: none has a frame with every channel"):
        train_prior(corpus, brief.model_copy(update={"validation_people": ("lab/armless",)}))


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


def test_a_tuned_prior_does_not_replace_its_start(corpus, prior, settings, tmp_path):
    prior.save(path := tmp_path / "start.safetensors")
    short = settings.model_copy(update={"epochs": 1, "steps_per_epoch": 2})
    tuned, _ = train_prior(corpus, short, Prior.load(path))
    with pytest.raises(InputError, match=r"start\.safetensors: an input"):
        tuned.save(path)
    Prior.load(path).save(path)  # which loses nothing
    assert Prior.load(path).digest == prior.digest != tuned.digest
