"""A 3D player of solutions, as HTML that needs no network. See docs/outputs.md."""

from gaitprior.viewer.player import player_html

__all__ = ["player_html"]
