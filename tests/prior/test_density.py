import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from gaitprior.base.errors import InputError
from gaitprior.base.storage import load_arrays, save_arrays
from gaitprior.prior.density import Prior, require_disjoint
from gaitprior.prior.network import Autoencoder


@pytest.fixture
def x(prior):
    z = np.random.default_rng(1).normal(size=(7, len(prior.channels)))
    return prior.offset + prior.scale * z


@pytest.fixture
def path(prior, tmp_path):
    prior.save(tmp_path / "prior.safetensors")
    return tmp_path / "prior.safetensors"


@pytest.mark.parametrize(("widths", "weight"), [((9,), 1.0), ((32, 20, 16), 0.3)])
def test_value_gradient_and_hessian_match_autograd(prior, settings, x, widths, weight):
    torch.manual_seed(0)
    shape = {"encoder_widths": widths, "decoder_widths": widths[::-1]}
    network = Autoencoder(settings.model_copy(update=shape)).double().requires_grad_(False)
    for parameter in network.parameters():
        parameter *= 2  # far enough from linear for every curvature term to count
    encoder, decoder = network.export()
    settings = settings.model_copy(update={"variance_weight": weight})
    prior = replace(prior, encoder=encoder, decoder=decoder, settings=settings)

    def value(row):
        z = (row - torch.tensor(prior.offset)) / torch.tensor(prior.scale)
        latent = network.encoder(z)[: settings.latents]
        spread = network.nll(latent, network.decoder(latent)[: len(z)])  # half the log-variance
        return (network.nll(latent, z) - (1 - weight) * spread).mean()

    gradient = torch.func.grad(value)
    hessian = torch.func.jacrev(gradient)
    for ours, oracle in (prior.value, value), (prior.gradient, gradient), (prior.hessian, hessian):
        expected = torch.vmap(oracle)(torch.tensor(x)).numpy()
        share = 1e-6 if oracle is hessian else 1e-11  # that one is in single precision
        np.testing.assert_allclose(ours(x), expected, atol=share * abs(expected).max(), strict=True)


def test_a_trained_priors_derivatives_match_finite_differences(prior, x):
    steps = np.diag(1e-5 * prior.scale)
    for function, derivative in (prior.value, prior.gradient), (prior.gradient, prior.hessian):
        columns = [(function(x + step) - function(x - step)) / (2 * step.sum()) for step in steps]
        np.testing.assert_allclose(derivative(x), np.stack(columns, -1), rtol=1e-5, atol=1e-6)


def test_a_saved_prior_loads_unchanged(prior, path, x):
    loaded = Prior.load(path)
    np.testing.assert_array_equal(loaded.hessian(x), prior.hessian(x))
    np.testing.assert_array_equal(loaded.quantiles, prior.quantiles)
    for name in ("settings", "trained_on", "validated_on", "minutes"):
        assert getattr(loaded, name) == getattr(prior, name)


def test_using_a_prior_imports_neither_torch_nor_pandas(path):
    script = """
import pathlib, sys
from gaitprior.prior.density import Prior, require_disjoint
prior = Prior.load(pathlib.Path(sys.argv[1]))
prior.hessian(prior.offset[None])
print(sorted({"torch", "lightning", "pandas"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda a, m: a.pop("decoder.1.bias"), "decoder.1.bias: the array is missing"),
        (lambda a, m: a.update(extra=np.zeros(1)), "extra: not part of the network"),
        (lambda a, m: a.update(offset=np.nan * a["offset"]), "offset: .* not finite"),
        (lambda a, m: a.update(scale=0 * a["scale"]), "scale: must be positive"),
        (lambda a, m: a.update(quantiles=np.arange(100.0)[::-1]), "quantiles: must ascend"),
        (lambda a, m: m["settings"].update(latents=7), r"encoder.3.weight: .*, not \(16, 7\)"),
        (lambda a, m: m["channels"].reverse(), "channels: not those that its settings name"),
        (lambda a, m: m.pop("trained_on"), "trained_on: Field required"),
    ],
)
def test_an_inconsistent_file_is_refused(path, damage, message):
    arrays, meta = load_arrays(path, kind="prior", version=1)
    damage(arrays, meta)
    save_arrays(path, arrays, meta, kind="prior", version=1)
    with pytest.raises(InputError, match=f"prior.safetensors: {message}"):
        Prior.load(path)


@pytest.mark.parametrize("damage", [lambda b: b[:-100], lambda b: b[:-8] + bytes(8)])
def test_a_damaged_file_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"prior\.safetensors: damaged"):
        Prior.load(path)


def test_a_flipped_bit_in_the_header_is_refused_in_one_line(path):
    intact = path.read_bytes()
    for place in range(0, intact.rindex(b"data_offsets"), 7):
        path.write_bytes(intact[:place] + bytes([intact[place] ^ 1]) + intact[place + 1 :])
        with pytest.raises(InputError, match=r"\A.*prior\.safetensors: .*\Z"):
            Prior.load(path)


def test_surprise_is_in_interquartile_ranges_from_the_median(prior):
    prior = replace(prior, quantiles=np.arange(100.0))
    assert [prior.surprise(v) for v in (-50.5, 49.5, 74.5)] == pytest.approx([-2, 0, 0.5])


@pytest.mark.parametrize("seen", ["lab/ann", "lab/val"])
def test_scoring_refuses_training_and_validation_people(prior, seen):
    people = (*prior.trained_on, *prior.validated_on)
    require_disjoint(people, ["other/dan"])
    with pytest.raises(InputError, match=f"selected on {seen};"):
        require_disjoint(people, ["other/dan", seen])
