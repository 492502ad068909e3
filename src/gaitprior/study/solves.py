"""The solves that a config asks for, each under a readable name."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from gaitprior.base.grids import combinations, flatten, nest
from gaitprior.scenario import Scenario
from gaitprior.study.blocks import SpeedOrFree, Sweep
from gaitprior.study.config import Block, Gaits, Study, overrides

# The workflow's own model, and the package's model or prior. No method can have such a name.
GENERIC_BODY, SHIPPED = "the-model", "as-shipped"
_LONGEST_NAME = 190  # with its suffixes, a file's name must stay within 255 bytes


class Role(NamedTuple):
    """What a solve stands for in an experiment. It may be shared with another method's sweep."""

    method: str
    case: str = ""
    refined: bool = False


class Solve(NamedTuple):
    """A body, a prior and a solve to start from, each by name, and a scenario."""

    body: str
    prior: str
    scenario: Scenario
    start: str | None = None  # without one, the scenario says how to start
    changes: Path | None = None  # to the scenario, which another job works out


class Solves(dict[str, Solve]):
    """By name: `method/speed=1.2+objective=effort`, the speed and what differs from the method.

    That of a warm start ends with its parent's speed, as in `+from=1.4`. Equal solves have equal
    names, so those that want the same gait share one job. A name has no comma, as Snakemake
    would split it there on the way to a cluster's job.
    """

    def __init__(self, study: Study) -> None:
        self._study = study
        self._children: dict[str, list[str]] = defaultdict(list)
        self.of_modules: set[str] = set()  # what experiments' modules add
        self.of_sweep = self._sweep(study.sweep) if study.sweep else []
        rows = {name: list(self._expand(e)) for name, e in study.blocks.items()}
        self.of_experiment = {name: [solve for solve, _ in own] for name, own in rows.items()}
        self.roles = {name: [role for _, role in own] for name, own in rows.items()}
        self.of_headline = self._at_speeds(study.headline, shared=self.of_sweep)
        self.of_assets = self._at_speeds(study.assets, shared=[])

    @property
    def of_default_target(self) -> list[str]:
        """Those of the headline, the sweep and the blocks that are not extra: the archive's."""
        tested = [s for name in self._study.main_experiments for s in self.of_experiment[name]]
        wanted = dict.fromkeys(self.of_headline + self.of_sweep + tested)
        return [solve for solve in wanted if solve not in self.of_modules]

    def ancestors(self, solve: str) -> list[str]:
        """From its parent back to its chain's cold start."""
        parent = self[solve].start
        return [parent, *self.ancestors(parent)] if parent else []

    def same_as(self, method: str, scenario: Scenario) -> str | None:
        """The first solve of the sweep or a block that has this prior and task, if any."""
        wanted = self._task(method, scenario)
        alike = (n for n, own in self.items() if own.scenario.speed == scenario.speed)
        own = (name for name in alike if name not in self.of_modules)
        return next((n for n in own if self._task(method_of(n), self[n].scenario) == wanted), None)

    def generations(self, solve: str) -> int:
        """The length of the longest chain that starts with this solve."""
        return 1 + max(map(self.generations, self._children[solve]), default=0)

    def _sweep(self, sweep: Sweep) -> list[str]:
        solves: list[str] = []
        for method, seed, gait in product(sweep.methods, sweep.seeds, sweep.chains):
            chain: dict[SpeedOrFree, str] = {}
            for speed, parent in sweep.parents(method, gait).items():
                change = {"speed": speed, "gait": gait, "seed": seed}
                scenario = self.scenario(method, change)
                start, suffix = (chain[parent], f"+from={parent}") if parent else (None, "")
                chain[speed] = self._add(method, scenario, suffix, start)
            solves += [chain[speed] for speed in sorted(chain, key=lambda v: (v == "free", v))]
        return solves

    def _expand(self, experiment: Block) -> Iterator[tuple[str, Role]]:
        swept = defaultdict(list)
        for solve in self.of_sweep if experiment.reuse_sweep else ():
            swept[self._task(method_of(solve), self[solve].scenario)].append(solve)
        cases = experiment.cases or {"": Scenario()}
        for method, case in product(experiment.methods, cases):
            common = overrides(experiment.scenario), overrides(cases[case])
            suffix, start = "", None
            for number, values in enumerate(combinations(experiment.vary)):
                changes = (nest(key, value) for key, value in values.items())
                scenario = self.scenario(method, *common, *changes)
                shared = swept[self._task(method, scenario)]
                solve = (
                    shared[0] if len(shared) == 1 else self._add(method, scenario, suffix, start)
                )
                yield solve, Role(method, case)
                if experiment.from_first and number == 0:
                    suffix, start = f"+from={_digest(solve)}", solve
                if experiment.finer_nodes and number == 0:
                    yield self._refine(solve, experiment.finer_nodes), Role(method, case, True)

    def _task(self, method: str, scenario: Scenario) -> tuple[str, str]:
        """What a solve minimises, and its seed, whichever chain it is in."""
        return self._study.prior_name(method), scenario.model_dump_json(exclude={"gait"})

    def _refine(self, solve: str, nodes: int) -> str:
        name = f"{solve}+refined={nodes}"
        scenario = self[solve].scenario.replace(solver={"nodes": nodes})
        self[name] = self[solve]._replace(scenario=scenario, start=solve)
        self._children[solve].append(name)
        return name

    def _at_speeds(self, gaits: Gaits | None, *, shared: list[str]) -> list[str]:
        return [self._at(gaits.method, v, shared) for v in gaits.speeds_mps] if gaits else []

    def _at(self, method: str, speed_mps: float, shared: list[str]) -> str:
        """The first shared solve at this speed, unless they differ in gait. Or else a cold one."""
        own = [s for s in shared if method_of(s) == method and self[s].scenario.speed == speed_mps]
        one_gait = len({self[solve].scenario.gait for solve in own}) == 1
        cold = self.scenario(method, {"speed": speed_mps})
        return own[0] if one_gait else self._add(method, cold)

    def scenario(self, method: str, *changes: dict[str, Any]) -> Scenario:
        """That of a method from the generic guess, after each of `changes` in turn."""
        scenario = self._study.methods[method].scenario.replace(start="generic")
        for change in changes:
            scenario = scenario.replace(**change)
        return scenario

    def _add(
        self, method: str, scenario: Scenario, suffix: str = "", start: str | None = None
    ) -> str:
        base = self.scenario(method)
        usual, own = (flatten(each.model_dump(mode="json")) for each in (base, scenario))
        # A later version's key that is off by default must not rename an archive's solves.
        stated = flatten(overrides(scenario))
        own = {key: v for key, v in own.items() if v or key in stated or key in usual}
        differing = [key for key in own if key == "speed" or own[key] != usual.get(key)]
        task = "+".join(f"{key}={own[key]}" for key in differing)
        if len(task) > _LONGEST_NAME or "/" in task:  # many edits, or a cost term's file
            task = f"speed={own['speed']}+edits={_digest(task)}"
        name = f"{method}/{task}{suffix}"
        self[name] = Solve(GENERIC_BODY, self._study.prior_name(method), scenario, start)
        if start:
            self._children[start].append(name)
        return name


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def method_of(solve: str) -> str:
    return solve.partition("/")[0]
