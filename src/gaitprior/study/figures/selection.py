"""What a figure shows of the sweep at one speed, and what it must say is missing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import gait_of
from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution
from gaitprior.prior.density import require_disjoint
from gaitprior.study.rows import chosen


class AtSpeed(NamedTuple):
    """Each method's solves at one requested speed, with those that failed."""

    speed_mps: float
    tried: dict[str, list[Solution]]

    @property
    def solutions(self) -> list[Solution]:
        return [solution for own in self.tried.values() for solution in own]

    def means(self, curves_of: Callable[[Solution], pd.DataFrame]) -> dict[str, pd.DataFrame]:
        """For each method that has one, the mean over its seeds' chosen gaits."""
        return {
            method: pd.concat(map(curves_of, gaits)).groupby(level=0).mean()
            for method, own in self.tried.items()
            if (gaits := chosen(own))
        }

    def bands(self, references: Sequence[Reference]) -> list[Reference]:
        """One for each source that covers the speed."""
        bands = []
        for name in dict.fromkeys(reference.name for reference in references):
            source = [reference for reference in references if reference.name == name]
            if self.solutions and (band := reference_for(self.solutions[0], source)):
                for solution in self.solutions:
                    require_disjoint(solution.record.prior_people, band.people)
                bands.append(band)
        return bands

    def notes(self, bands: Sequence[Reference]) -> list[str]:
        """What a reader would not expect: missing methods, failed seeds, and the other gait."""
        notes = []
        for method, own in self.tried.items():
            where = f"{method} at {self.speed_mps:g} m/s"
            seeds, gaits = len({s.scenario.seed for s in own}), list(map(gait_of, chosen(own)))
            if not own:
                notes.append(f"{where}: not solved.")
            elif len(gaits) < seeds:
                notes.append(f"{where}: {len(gaits)} of {seeds} seeds converged.")
            if bands and (others := [gait for gait in gaits if gait != bands[0].gait]):
                notes.append(f"{where}: a {others[0]} in {len(others)} of {seeds} seeds.")
        return notes
