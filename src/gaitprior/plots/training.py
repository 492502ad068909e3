"""The prior's loss curves."""

import pandas as pd
from matplotlib.figure import Figure

from gaitprior.plots.style import PALETTE, theme


def plot_losses(losses: pd.DataFrame) -> Figure:
    """Draw the training and validation loss, and mark the epoch whose weights were kept.

    Args:
        losses: The table that `train_prior` returns.
    """
    kept = losses.iloc[losses["validation_loss"].argmin()]
    with theme():
        figure = Figure(figsize=(5.5, 3.4), layout="constrained")
        axes = figure.subplots()
        for role, color in zip(("training", "validation"), PALETTE, strict=False):
            axes.plot(losses["step"], losses[f"{role}_loss"], color=color, label=f"{role} people")
        label = f"kept: epoch {kept['epoch']:.0f}"
        axes.plot(kept["step"], kept["validation_loss"], "o", color="black", label=label)
        axes.set(xlabel="Optimiser step", ylabel="NLL + β·KL (nats per channel)", xlim=(0, None))
        axes.legend()
    return figure
