from dataclasses import replace

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.base.errors import InputError
from gaitprior.data.references import Stride, pool
from gaitprior.plots.curves import LABELS, Row, plot_curves
from gaitprior.plots.style import save_figure, theme

CYCLE = pd.DataFrame(dict.fromkeys(SCORED_CHANNELS, np.sin(2 * np.pi * np.arange(100) / 100)))
STRIDES = [Stride(person, 1.2, 1.0, CYCLE + n - 1) for n, person in enumerate("abc")]
REFERENCE = pool(STRIDES, name="lab", gait="walk")


def texts(artist):
    return [text.get_text() for text in artist.findobj(Text)]


def test_each_row_has_five_labelled_panels_with_or_without_a_reference():
    walk, run = plot_curves([Row("Walk", CYCLE, REFERENCE), Row("Run", CYCLE)]).subfigs
    for row in (walk, run):
        assert [axes.get_ylabel() for axes in row.axes] == list(LABELS.values())
    assert texts(walk).count("r = 1.000") == 5
    assert {"Walk", "measured mean ± SD: lab, 3 people, 1.2 m/s"} < set(texts(walk))
    band = walk.axes[0].collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == pytest.approx((-2, 2))
    assert "predicted (no measured reference)" in texts(run)
    assert not any(axes.collections for axes in run.axes)


def test_a_shift_is_drawn_and_stated():
    figure = plot_curves([Row("Walk", CYCLE.apply(np.roll, shift=3), REFERENCE)])
    assert "predicted, shifted by −3 % of the cycle" in texts(figure)
    measured, predicted = figure.axes[4].lines
    assert np.allclose(measured.get_ydata(), predicted.get_ydata())


def test_every_offset_is_stated():
    reference = replace(REFERENCE, offsets_deg={"ankle_angle_r": 20.0})
    panels = plot_curves([Row("Walk", CYCLE + 5, reference)]).axes
    assert [axes.get_title("right") for axes in panels] == ["", "", "band +20°", "", ""]
    for axes in panels:
        measured, predicted = axes.lines
        assert np.allclose(predicted.get_ydata() - measured.get_ydata(), 5)


def test_no_rows_are_refused():
    with pytest.raises(InputError, match="no gait to plot"):
        plot_curves([])


@pytest.mark.parametrize("suffix", [".png", ".pdf", ".svg"])
def test_saved_bytes_depend_on_neither_the_date_nor_the_users_style(tmp_path, monkeypatch, suffix):
    for name, epoch, width in (("a", "0", 1), ("b", "1000000", 9)):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
        with mpl.rc_context({"lines.markeredgewidth": width}):
            with theme():
                figure = Figure(figsize=(2, 2))
                figure.subplots().plot([0, 1], marker="x")
            save_figure(figure, tmp_path / f"{name}{suffix}")
            assert mpl.rcParams["lines.markeredgewidth"] == width
    first, second = (path.read_bytes() for path in tmp_path.iterdir())
    assert first == second


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"gait\.bmp: .* one of \.png"):
        save_figure(Figure(), tmp_path / "gait.bmp")
