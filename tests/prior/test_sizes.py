import pytest

from gaitprior.base.errors import InputError
from gaitprior.prior.network import Autoencoder
from gaitprior.prior.settings import PriorSettings
from gaitprior.prior.sizes import SIZES, compare_sizes

TINY = {"encoder_widths": [1], "decoder_widths": [1], "epochs": 1, "steps_per_epoch": 3}


def test_sizes_are_compared_by_weights_and_fit(corpus, settings, trained):
    table = compare_sizes(corpus, settings, {"tiny": TINY, "small": {}}, [0]).set_index("size")
    assert table.loc["tiny", "weights"] == (56 + 1) + (6 + 6) + (6 + 1) + (112 + 112)
    assert table.loc["small", "validation_loss"] == trained[1]["validation_loss"].min()
    assert table["validation_nll"].idxmin() == "small"


def test_each_seed_gets_its_own_row(corpus, settings):
    table = compare_sizes(corpus, settings, {"tiny": TINY}, seeds=[3, 4])
    assert table["seed"].tolist() == [3, 4]
    assert table["validation_loss"].is_unique


def test_a_misspelt_override_is_refused(corpus, settings):
    with pytest.raises(InputError, match="size odd: unknown key 'latent'; did you mean 'latents'"):
        compare_sizes(corpus, settings, {"odd": {"latent": 3}})


def test_the_default_is_one_of_the_compared_sizes():
    assert PriorSettings() in [PriorSettings(**size) for size in SIZES.values()]


def test_settings_alone_reach_the_papers_size():
    network = Autoencoder(PriorSettings(**SIZES["paper"]))
    assert round(sum(part.numel() for part in network.parameters()), -5) == 900_000
