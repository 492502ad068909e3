"""Gaits in motion, for the README."""

from pathlib import Path

from gaitprior.ocp.solution import Solution
from gaitprior.study.figures.animation import save_animation


def run(out: Path, solutions: list[Path]) -> None:
    """Animate gaits side by side."""
    save_animation([Solution.load(path) for path in solutions], out)
