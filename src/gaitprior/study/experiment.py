"""What an experiment's module plans with. See docs/add-an-experiment.md."""

from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, unknown, validate
from gaitprior.scenario import Scenario
from gaitprior.study.config import Block, overrides
from gaitprior.study.jobs import Needs, Step
from gaitprior.study.plan import Plan, Target
from gaitprior.study.rows import experiment_table
from gaitprior.study.solves import GENERIC_BODY, Solve

_MODULES = "gaitprior.study.experiments"
_GRID_KEYS = {"cases", "vary", "question", "reuse_sweep", "from_first", "finer_nodes"}

S = TypeVar("S", bound=Settings)


class Experiment(Target):
    """One block of the config. Its tables and figures join the target that the block names."""

    def __init__(self, plan: Plan, name: str, block: Block) -> None:
        super().__init__(plan, (plan.extras if block.extra else plan.default).results, "measure_{}")
        self.name, self.block = name, block
        self._has_grid = False
        self._own_solves: list[str] = []
        self._unread = {key for key in ("options", *_GRID_KEYS) if getattr(block, key)}

    def add_jobs(self) -> None:
        """Those of its module, or else just the block's solves and their table."""
        name = self.block.module or self.name
        found = find_spec(f"{_MODULES}.{name}")
        if plan := getattr(found and import_module(found.name), "plan", None):
            plan(self)
        elif self.block.module:
            raise InputError(f"module: {_MODULES} has no module {name!r} with a function 'plan'")
        else:
            self.solutions()
        if not self._has_grid:
            self.plan.solves.of_experiment[self.name] = self._own_solves
        if self._unread:
            raise InputError(f"{min(self._unread)}: nothing in this experiment reads the key")

    def set_apart(self) -> None:
        """Leave the results that follow to a rule of their own, through `plan.apart`."""
        self.results = self.plan.apart.setdefault(self.name, [])

    def solutions(self) -> list[Path]:
        """Solve the block's methods, cases and varied values. NAME.csv gets a row for each."""
        plan, names = self.plan, self.plan.solves.of_experiment[self.name]
        if not self._has_grid:
            rows = {"names": names, "roles": plan.solves.roles[self.name]}
            own = {"solutions": plan.solutions(names), "varied_keys": self.block.varied_keys}
            self.table(self.name, experiment_table, **rows, **own)
        self._has_grid, self._unread = True, self._unread - _GRID_KEYS
        return plan.solutions(names)

    def options(self, schema: type[S]) -> S:
        """The block's `options`, checked."""
        self._unread -= {"options"}
        return validate(schema, self.block.options, source="options")

    @property
    def method(self) -> str:
        """The block's one method, which also names a prior."""
        if self.block.methods[1:]:
            raise InputError("methods: this experiment takes one method")
        return self.block.methods[0]

    @property
    def scenario(self) -> Scenario:
        """That of the method, changed by the block's. It starts from the generic guess."""
        return self.plan.solves.scenario(self.method, overrides(self.block.scenario))

    def data(self, paths: Iterable[str]) -> Needs:
        """The folder of the public data, with these files of config/files.csv in it."""
        return self.plan.add_data(self.name, paths)

    def body(self, name: str, step: Step, /, **arguments: Any) -> str:
        """Add the `Model` that `step` returns. Returns its name."""
        files = [f"extras/bodies/{name}.json"]
        self.plan.bodies[name] = self.plan.add(f"body_{name}", step, files, **arguments)
        return name

    def prior(self, name: str, step: Step, /, **arguments: Any) -> str:
        """Add the `Prior` that `step` returns with a table of its training. Returns its name."""
        files = [f"extras/priors/{name}.safetensors", f"extras/priors/{name}.csv"]
        self.plan.priors[f"extras/{name}"] = self.plan.add("train", step, files, **arguments)
        return f"extras/{name}"  # apart from the methods' names

    def solve(
        self,
        name: str,
        scenario: Scenario,
        *,
        body: str = GENERIC_BODY,
        prior: str | None = None,
        start: str | None = None,
        changes: Path | None = None,
    ) -> Path:
        """Add a solve, and return its solution's file. Equal solves of one name are shared.

        Args:
            name: of the form `GROUP/CASE`.
            scenario: what to predict.
            body: the name of a body; by default the workflow's model.
            prior: the name of a prior or of a method; by default the block's method.
            start: the name of a solve to start from, if that converges.
            changes: a JSON file of changes to `scenario`, for what only another job can tell.
        """
        plan, own = self.plan, Solve(body, prior or self.method, scenario, start, changes)
        for kind, given, known in (
            ("body", own.body, plan.bodies),
            ("prior", own.prior, plan.priors),
            ("solve", start, plan.solves),
        ):
            if given and given not in known:
                raise InputError(f"{name}: {unknown(kind, given, known)}")
        if name not in plan.solves:
            plan.solves[name] = own
            plan.solves.of_modules.add(name)
            plan.add_solve(name)
        elif plan.solves[name] != own:
            raise InputError(f"{name} is the name of another solve")
        self._own_solves.append(name)
        return plan.solution(name)
