from pathlib import Path

import pandas as pd

from gaitprior.plots.gap import plot_gap
from gaitprior.plots.style import save_figure


def run(table: Path, figures: list[Path]) -> None:
    """Draw residuals, marker error and force error side by side."""
    figure = plot_gap(pd.read_csv(table))
    for path in figures:
        save_figure(figure, path)
