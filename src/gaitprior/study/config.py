"""The workflow's config, checked in full before any job starts. See docs/workflow.md."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from gaitprior.base.errors import InputError
from gaitprior.base.grids import flatten, nest
from gaitprior.base.settings import Settings, read_yaml, unknown, validate
from gaitprior.data.settings import CorpusSettings, ReferenceSettings
from gaitprior.prior.settings import PriorSettings
from gaitprior.scenario import Scenario, merge
from gaitprior.study.blocks import Extras, Speed, Sweep
from gaitprior.study.marker_cases import MarkerStudy
from gaitprior.study.provenance import BENCHMARKS

DEFAULT_METHOD = "improved"
_OTHER_FOLDERS = ("published", "raw", "verify")


def overrides(scenario: Scenario) -> dict[str, Any]:
    """Only the keys that the config names."""
    return scenario.model_dump(exclude_unset=True)


def _leave_inputs_to_workflow(scenario: Scenario) -> Scenario:
    given = overrides(scenario)
    if given.get("start", "generic") != "generic":
        raise ValueError(f"start: the workflow starts from 'generic', not '{scenario.start}'")
    for key in ("model", "prior"):
        if given.get(key):
            raise ValueError(f"{key}: the workflow makes its own {key}, and takes no file")
    return scenario


def _fit_for_a_file(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError(f"a name is lower-case letters, digits and underscores, not {name!r}")
    return name


Name = Annotated[str, AfterValidator(_fit_for_a_file)]
Overrides = Annotated[Scenario, AfterValidator(_leave_inputs_to_workflow)]


class Method(Settings):
    """A way to predict gait, as changes to the package's defaults or to another method."""

    like: str | None = None
    prior: PriorSettings = PriorSettings()
    marker_sets: bool = True  # whether the sets that need our inverse kinematics train its prior
    scenario: Overrides = Scenario()


class Block(Settings):
    """An experiment: a solve for each method, case and varied value, or what its module plans."""

    methods: list[str] = Field([DEFAULT_METHOD], min_length=1)
    scenario: Overrides = Scenario()
    cases: dict[Name, Overrides] = Field({})
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field({})
    question: Literal["objectives", "energy_models", "weakness", "contact"] | None = None
    reuse_sweep: bool = False
    from_first: bool = False
    finer_nodes: int | None = Field(None, ge=10, le=500)
    extra: bool = False
    module: Name | None = None  # of gaitprior.study.experiments; by default the block's namesake
    options: dict[str, Any] = Field({})  # for the module, which checks them

    @field_validator("vary")
    @classmethod
    def _check_values(cls, vary: dict[str, list[Any]]) -> dict[str, list[Any]]:
        for key, values in vary.items():
            changes = [validate(Scenario, nest(key, value), source="") for value in values]
            for number, change in enumerate(changes):
                if _leave_inputs_to_workflow(change) in changes[:number]:
                    raise ValueError(f"{key}: {values[number]!r} is given twice")
        return vary

    @property
    def is_by_prior(self) -> bool:
        """Whether it asks how the answer to its question depends on the prior's weight."""
        return bool(self.question) and "weights.prior" in self.varied_keys

    @property
    def varied_keys(self) -> list[str]:
        """Dotted. A value that is a whole section counts for each key in it."""
        changes = [flatten({key: value}) for key, values in self.vary.items() for value in values]
        return list(dict.fromkeys(key for change in changes for key in change))


class Gaits(Settings):
    """One method's gaits at a few speeds."""

    method: str = DEFAULT_METHOD
    speeds_mps: list[Speed] = Field(min_length=1)


class Study(Settings):
    name: Name
    publish: bool = False
    corpus: CorpusSettings = CorpusSettings()
    references: ReferenceSettings = ReferenceSettings()
    methods: dict[Name, Method] = Field({DEFAULT_METHOD: Method()}, min_length=1)
    sweep: Sweep | None = None
    experiments: dict[Name, Block] = Field({})
    headline: Gaits | None = None
    assets: Gaits | None = None
    extras: Extras | None = None
    reconstruction: MarkerStudy | None = None

    @field_validator("methods")
    @classmethod
    def _inherit(cls, methods: dict[str, Method]) -> dict[str, Method]:
        above: dict[str, Method] = {}
        for name, method in methods.items():
            if method.like is None:
                above[name] = method
            elif method.like in above:
                parent, own = (
                    m.model_dump(exclude_unset=True) for m in (above[method.like], method)
                )
                above[name] = validate(Method, merge(parent, own), source=name)
            elif method.like in methods:
                raise ValueError(f"{name}.like: {method.like!r} must be listed above {name!r}")
            else:
                raise ValueError(f"{name}.like: {unknown('method', method.like, above)}")
        return above

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.name in _OTHER_FOLDERS:
            raise ValueError(f"name: results/{self.name} has another use")
        if taken := self.experiments.keys() & BENCHMARKS:  # the plan refuses the names it uses
            raise ValueError(f"experiments: {min(taken)} is the name of a benchmark's table")
        used = {f"experiments.{name}.methods": e.methods for name, e in self.experiments.items()}
        of_one_method = {key: part for key, part in self if isinstance(part, Gaits | Extras)}
        used |= {f"{key}.method": [part.method] for key, part in of_one_method.items()}
        used["sweep.methods"] = self.sweep.methods if self.sweep else []
        if markers := self.reconstruction:
            used["reconstruction"] = [*markers.methods, *markers.variants]
        for place, methods in used.items():
            for method in methods:
                if method not in self.methods:
                    raise ValueError(f"{place}: {unknown('method', method, self.methods)}")
                if methods.count(method) > 1:
                    raise ValueError(f"{place}: {method!r} is given twice")
        return self

    @property
    def blocks(self) -> dict[str, Block]:
        """The experiments, and those that `extras` stands for unless they are among them."""
        blocks = dict(self.experiments)
        if extras := self.extras:
            for name, (module, options) in extras.experiments.items():
                own = Block(methods=[extras.method], extra=True, module=module, options=options)
                blocks.setdefault(name, own)
        return blocks

    @property
    def judged_methods(self) -> list[str]:
        swept = self.sweep.methods if self.sweep else []
        return [method for method in ("faithful", "improved") if method in swept]

    @property
    def main_experiments(self) -> list[str]:
        return [name for name, experiment in self.experiments.items() if not experiment.extra]

    def evidence(self, *, extras: bool = False) -> list[str]:
        """The experiments that bear on the claims."""
        names = self.experiments if extras else self.main_experiments
        return [n for n in names if (e := self.experiments[n]).question and not e.is_by_prior]

    def by_question(self, experiments: Sequence[str]) -> dict[str, list[str]]:
        grouped: dict[str, list[str]] = {}
        for name in experiments:
            grouped.setdefault(str(self.experiments[name].question), []).append(name)
        return grouped

    def prior_name(self, method: str) -> str:
        """Methods that train alike share one prior, named after the first of them."""
        training = {name: (own.prior, own.marker_sets) for name, own in self.methods.items()}
        return next(name for name, own in training.items() if own == training[method])

    @property
    def uses_marker_sets(self) -> bool:
        return not self.corpus.b3d_folder and any(m.marker_sets for m in self.methods.values())


def load_study(paths: Sequence[Path], changes: Mapping[str, Any] | None = None) -> Study:
    """Read one config, whose top-level keys `changes` replace. It inherits from no other file."""
    path, *others = paths
    if others:
        raise InputError(f"{others[0]}: only one config is read; put targets before --configfile")
    source = f"{path} with --config" if changes else path
    return validate(Study, read_yaml(path) | dict(changes or {}), source=source)
