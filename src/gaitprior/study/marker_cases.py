"""The config's `reconstruction` block, and the solves that it stands for."""

from itertools import product, starmap
from typing import NamedTuple, Self

from pydantic import Field, PositiveFloat, model_validator

from gaitprior.base.settings import Settings, unknown
from gaitprior.ocp.tracked import Weights
from gaitprior.study.datasets.nitschke2023 import MARKER_SETS, TRIALS

SPARSE_SETS = ("leg", "distal")
NO_MARKERS = "none"


def trial_weights(*, prior: float, effort: float) -> Weights:
    """The weights of the comparison with the paper, which smooths less than `reconstruct` does."""
    return Weights(prior=prior, effort=effort, recruitment=0, energy=0, roughness=0.1)


class Case(Settings):
    """What one solve of a trial may see."""

    markers: str  # a set's name, or `NO_MARKERS`: then it has inertial sensors
    prior: bool
    forces: bool = True

    @property
    def name(self) -> str:
        parts = [self.markers if self.markers != NO_MARKERS else "inertial"]
        parts += [part for part in ("forces", "prior") if getattr(self, part)]
        return "+".join(parts)


class Tracked(NamedTuple):
    method: str
    trial: str
    case: Case

    @property
    def name(self) -> str:
        return f"{self.method}/{self.trial}+{self.case.name}"


# The gap between measurement and simulation, by the label that each case has in its table.
GAP_CASES = {
    "markers": Case(markers="full", prior=False, forces=False),
    "markers + forces": Case(markers="full", prior=False),
    "leg markers + prior": Case(markers="leg", prior=True, forces=False),
    "synthetic inertial sensors": Case(markers=NO_MARKERS, prior=False, forces=False),
    "synthetic inertial sensors + prior": Case(markers=NO_MARKERS, prior=True, forces=False),
}


class MarkerStudy(Settings):
    methods: list[str] = Field(min_length=1)
    # A method whose prior sees something else -> the method whose weights it takes.
    variants: dict[str, str] = Field({})
    trials: list[str] = Field(list(TRIALS), min_length=1)
    # The candidates with the prior, and as many without. The other weights are the paper's.
    prior_weights: list[PositiveFloat] = Field([0.1, 0.3, 1, 3], min_length=1)
    effort_weights: list[PositiveFloat] = Field([0.1, 0.3, 1, 3], min_length=1)
    # Angle files of the sheet of trials, of people that no prior trains on.
    chosen_on: list[str] = Field(
        ["hamner2013/subject02/Run_3_ik.mot", "hamner2013/subject17/Run_4_ik.mot"], min_length=1
    )
    extras_method: str = "improved"

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for trial in self.trials:
            if trial not in TRIALS:
                raise ValueError(f"trials: {unknown('trial', trial, TRIALS)}")
        for method in *self.variants.values(), self.extras_method:
            if method not in self.methods:
                raise ValueError(f"{unknown('method', method, self.methods)} It must be in methods")
        return self

    @property
    def candidates(self) -> dict[str, Weights]:
        with_prior = {f"prior={w:g}": trial_weights(prior=w, effort=1) for w in self.prior_weights}
        return with_prior | {
            f"effort={w:g}": trial_weights(prior=0, effort=w) for w in self.effort_weights
        }

    @property
    def solves(self) -> dict[str, Tracked]:
        """Those of the paper's experiment, by name."""
        grid = [
            *product(self.methods, self.trials, MARKER_SETS, (True, False)),
            *product(self.variants, self.trials, SPARSE_SETS, (True,)),
        ]
        own = (Tracked(m, trial, Case(markers=seen, prior=prior)) for m, trial, seen, prior in grid)
        return {tracked.name: tracked for tracked in own}

    @property
    def gap_solves(self) -> dict[str, Tracked]:
        grid = product([self.extras_method], self.trials, GAP_CASES.values())
        return {tracked.name: tracked for tracked in starmap(Tracked, grid)}
