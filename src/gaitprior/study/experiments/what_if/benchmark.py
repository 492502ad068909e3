"""The measured effects of interventions, the scenarios that state them, and which are sealed."""

import hashlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from gaitprior.analysis.catalogue import MEASURES
from gaitprior.base.settings import Settings, read_yaml, unknown, validate
from gaitprior.scenario import Scenario, merge
from gaitprior.study.config import Overrides, overrides

PERCENT = "%"


class Effect(Settings):
    """The change of a measure between two conditions: after less before, or that in percent."""

    condition: str
    before: Overrides = Scenario()  # each changes the scenario of its study
    after: Overrides
    measure: str
    side: Literal["r", "l"] | None = None
    per: PositiveFloat = 1.0  # what a difference is divided by, if the source gives a slope
    unit: str
    measured: float
    baseline: PositiveFloat | None = None  # the measured value before
    people: PositiveInt | None = None
    sd: PositiveFloat | None = None
    se: PositiveFloat | None = None
    disagreement: str = ""

    @field_validator("measure")
    @classmethod
    def _check_measure(cls, name: str) -> str:
        if name not in MEASURES:
            raise ValueError(unknown("measure", name, MEASURES))
        return name

    @model_validator(mode="after")
    def _check_spread(self) -> Self:
        if self.sd and (self.se or not self.people):
            raise ValueError("sd: give it with people, and without se")
        return self

    @property
    def standard_error(self) -> float | None:
        return self.sd / math.sqrt(self.people) if self.sd and self.people else self.se

    def change(self, before: float, after: float) -> float:
        """In the unit of `measured`."""
        return (after - before) / (before / 100 if self.unit == PERCENT else self.per)


class Source(Settings):
    """One study's effects."""

    intervention: str
    kind: str = ""  # by default the intervention. A kind is sealed as a whole
    source: str
    url: str
    seen: str  # what of the study the figures were taken from
    assumed: str
    scenario: Overrides = Scenario()
    effects: list[Effect] = Field(min_length=1)


class LeftOut(Settings):
    intervention: str
    effects: PositiveInt
    source: str
    reason: str


class Condition(NamedTuple):
    """Changes to a method's scenario, and the condition whose gait the solve starts from."""

    changes: dict[str, Any]
    start: "Condition | None" = None

    def solve_name(self, method: str) -> str:
        """Equal conditions have equal names, and so share a solve."""
        digest = hashlib.sha256(json.dumps(self, sort_keys=True).encode()).hexdigest()[:12]
        return f"what_if/{method}+{digest}"


class Case(NamedTuple):
    study: Source
    effect: Effect

    @property
    def kind(self) -> str:
        return self.study.kind or self.study.intervention

    @property
    def conditions(self) -> tuple[Condition, Condition]:
        """Before, from the generic guess, and after, from that."""
        common = overrides(self.study.scenario)
        before = Condition(merge(common, overrides(self.effect.before)))
        return before, Condition(merge(common, overrides(self.effect.after)), before)


class Benchmark(Settings):
    seen_before: tuple[str, ...] = ()
    sealed: tuple[str, ...]
    studies: list[Source] = Field(min_length=1)
    left_out: list[LeftOut] = Field([])

    @classmethod
    def load(cls, path: Path) -> Self:
        return validate(cls, read_yaml(path), source=path)

    @model_validator(mode="after")
    def _check_kinds(self) -> Self:
        """A misspelt kind would otherwise be solved."""
        kinds = {case.kind for case in self.cases()}
        for key, names in ("sealed", self.sealed), ("seen_before", self.seen_before):
            if strays := {*names} - kinds:
                raise ValueError(f"{key}: {unknown('kind', min(strays), kinds)}")
        return self

    def cases(self) -> Iterator[Case]:
        return (Case(study, effect) for study in self.studies for effect in study.effects)

    def is_open(self, case: Case, unseal: bool) -> bool:
        return unseal or case.kind not in self.sealed
